import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import catchline
from catchline.cli.main import main
from catchline.core.system import workers
from catchline.stations import STATIONS
from tests.toy import TOY

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The real recordings, which lie beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED_DATA


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CATCHLINE_FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("A test was skipped, and CATCHLINE_FORBID_SKIPS is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def oysters(monkeypatch, tmp_path):
    """A simulated sheet of the toy station, which is listed for the length of the test."""
    monkeypatch.setitem(STATIONS, "oyster", TOY)
    return catchline.simulate("oyster", tmp_path / "oysters", count=60)


@pytest.fixture
def command(capsys):
    """Runs `catchline WORDS...` in this process, and gives its status and output."""

    def run(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def eager_workers(monkeypatch):
    """Shares even the shortest work between two other processes."""
    for name in ("_SAMPLE_S", "_WORTH_SHARING_S", "_WORTH_WARM_WORKERS_S"):
        monkeypatch.setattr(workers, name, 1e-9)
    monkeypatch.setattr(workers, "_core_count", lambda: 2)
