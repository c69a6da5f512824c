import importlib
import sys

import pytest

from catchline import InputError
from catchline.core.loading.extras import needs_extra


def test_a_missing_part_names_its_extra():
    message = r'MQTT needs the package absent_part.*pip install "catchline\[line\]"'
    with pytest.raises(InputError, match=message), needs_extra("line", "MQTT"):
        importlib.import_module("absent_part")


@pytest.mark.parametrize("name", ["evaluate", "reproduce"])
def test_a_report_names_its_extra_before_any_work(command, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = command(name, "fish", "no-such-sheet.csv", "--report", "report.html")
    assert result.status == 2
    assert "catchline[report]" in result.err
