import logging
from contextlib import ExitStack
from types import SimpleNamespace

from catchline.line.record.raw.storage import Storage
from catchline.line.telemetry.reports import Reports
from catchline.line.telemetry.status import LineStatus, StatusBoard


def test_the_log_speaks_of_storage_again_only_when_it_has_changed_much(caplog):
    caplog.set_level(logging.INFO)
    reports = Reports(SimpleNamespace(mqtt=None, metrics=None), StatusBoard(), ExitStack())
    for hours, days in ((40, 31), (30, 29), (25, 20), (0.52, 6)):
        reports.status(LineStatus(0.0, (), Storage(raw_hours={"crab": hours}, days_left=days)))
    expected = ("about 40 hours", "within 30 d", "within 7 d", "about 31 minutes")
    assert all(part in line for part, line in zip(expected, caplog.messages, strict=True))
