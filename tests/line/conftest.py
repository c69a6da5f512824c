import pytest

from catchline.line.record.raw import files


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """No test cuts the power, and a line on the fast clock would spend half its time on this."""
    monkeypatch.setattr(files, "sync", lambda path: None)
