"""The built package works away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_holds_every_file_of_the_package_and_runs(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    files = (path for path in (ROOT / "src" / "catchline").rglob("*") if path.is_file())
    assert {p.relative_to(ROOT / "src").as_posix() for p in files if p.suffix != ".pyc"} <= packed

    script = (
        "import catchline as c; print(c.__file__);"
        "print(next(c.inspect_sheet(c.untrained('crab'), c.simulate('crab', 'c', count=1))))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert output.startswith(str(tmp_path / "site"))
    assert "carapace_length_mm" in output
