"""With curl as the camera."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from catchline.devices import ftp
from catchline.devices.base import DeviceError
from tests.devices.peers import free_port, opened, read_until

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "crab.png")
    return tmp_path / "crab.png"


@pytest.fixture
def port():
    return free_port()


def push(server, port, file, *options, login="camera:sesame", to=""):
    """curl's exit status and log, and the frames that arrived."""
    command = ["curl", "-sv", "--noproxy", "*", "-u", login, "-T", file, *options]
    url = f"ftp://127.0.0.1:{port}/{to}"
    with subprocess.Popen([*command, url], stderr=subprocess.PIPE, text=True) as curl:
        frames = read_until(server, lambda _: curl.poll() is not None) + server.read(0.1)
        return curl.returncode, curl.stderr.read(), frames


@pytest.mark.parametrize(
    ("to", "options"),
    [
        ("", []),
        ("", ["--disable-epsv"]),
        ("", ["--ftp-port", "127.0.0.1"]),
        ("images/2024/", ["--ftp-create-dirs"]),
        ("crab.tmp", ["-Q", "-RNFR crab.tmp", "-Q", "-RNTO crab.png"]),
    ],
)
def test_uploads_as_cameras_make_them(photo, port, to, options):
    before = Path.cwd()
    with opened(kind="ftp", port=port, password="sesame") as server:
        status, _, (frame,) = push(server, port, photo, *options, to=to)
    assert (status, Path.cwd()) == (0, before)
    np.testing.assert_array_equal(frame.image, PIXELS)


def test_passive_ports(photo, port):
    first = free_port()
    with opened(kind="ftp", port=port, password="sesame", passive_ports=[first, first]) as server:
        assert f"(|||{first}|)" in push(server, port, photo)[1]


@pytest.mark.parametrize("login", ["camera:wrong", "anonymous:"])
def test_no_upload_without_the_password(photo, port, login, monkeypatch):
    monkeypatch.setattr(ftp._Handler, "auth_failed_timeout", 0)
    with opened(kind="ftp", port=port, password="sesame") as server:
        status, log, frames = push(server, port, photo, login=login)
    assert status
    assert "530" in log
    assert not frames


def test_damaged_oversized_and_side_files(photo, port, monkeypatch):
    with opened(kind="ftp", port=port, password="sesame") as server:
        assert not push(server, port, photo, to="result.xml")[2]
        photo.write_bytes(photo.read_bytes()[:3000])
        (half,) = push(server, port, photo)[2]
        monkeypatch.setattr(ftp, "LARGEST_UPLOAD_BYTES", 1000)
        (large,) = push(server, port, photo)[2]
    assert half.image is large.image is None
    assert "crab.png" in half.fault
    assert "broke off, or passed" in large.fault


def test_a_port_in_use_is_a_fault_and_closing_frees_it(port):
    settings = {"kind": "ftp", "port": port, "password": "sesame"}
    with opened(**settings), pytest.raises(DeviceError, match="free port"), opened(**settings):
        pass
    with opened(**settings) as server:
        assert server.read(0.01) == []
