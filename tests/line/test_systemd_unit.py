import subprocess
import sys
from pathlib import Path

UNIT = Path(__file__).parents[2] / "deploy" / "catchline.service"


def test_systemd_accepts_the_unit(tmp_path):
    # It also checks that the program exists.
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/catchline/bin/catchline", sys.executable))
    result = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert UNIT.name not in result.stderr
