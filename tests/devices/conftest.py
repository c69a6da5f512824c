import pytest

from tests.devices.peers import Cable


@pytest.fixture
def cable(tmp_path):
    cable = Cable(tmp_path / "tty")
    yield cable
    cable.unplug()
