import pytest
from pydantic import TypeAdapter, ValidationError

from catchline.devices.config import DeviceConfig
from tests.devices.peers import configured


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"kind": "ftp"}, "password"),
        ({"kind": "ftp", "password": ""}, "password"),
        ({"kind": "ftp", "password": "x", "address": ""}, "address"),
        ({"kind": "ftp", "password": "x", "passive_ports": [6001, 6000]}, "passive_ports"),
        ({"kind": "serial-text", "port": "a"}, "rate_hz"),
        ({"kind": "serial-frames", "port": "a", "silence_s": 500}, "silence_s"),
        ({"kind": "mt-sics", "port": "a", "bawd": 9600}, "bawd"),
        ({"kind": "genicam-camera", "producer": "a.cti", "serial_number": ""}, "serial_number"),
    ],
)
def test_mistakes_name_their_key(settings, key):
    with pytest.raises(ValidationError, match=key):
        configured(**settings)


def test_ftp_is_on_loopback_and_hides_its_password():
    config = configured(kind="ftp", password="sesame")
    assert config.address.is_loopback
    assert "sesame" not in repr(config)


def test_paths_start_at_the_config_file(tmp_path):
    settings = {"kind": "file-folder", "folder": "scans"}
    config = TypeAdapter(DeviceConfig).validate_python(settings, context={"folder": tmp_path})
    assert config.folder == tmp_path / "scans"
