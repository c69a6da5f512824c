"""With curl as the camera."""

import io
import subprocess
from concurrent.futures import ThreadPoolExecutor
from ftplib import FTP, error_perm
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from catchline.devices.base import DeviceError
from catchline.devices.ftp import receiver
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
        ("", ["--append"]),
        ("", ["-Q", "DELE crab.png"]),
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
    monkeypatch.setattr(receiver._Handler, "auth_failed_timeout", 0)
    with opened(kind="ftp", port=port, password="sesame") as server:
        status, log, frames = push(server, port, photo, login=login)
    assert status
    assert "530" in log
    assert not frames


def test_damaged_oversized_and_side_files(photo, port, monkeypatch):
    with opened(kind="ftp", port=port, password="sesame") as server:
        assert not push(server, port, photo, to="result.xml")[2]
        photo.write_bytes(photo.read_bytes()[:3000])
        (half,) = push(server, port, photo)[2] or read_until(server)
        monkeypatch.setattr(receiver, "LARGEST_UPLOAD_BYTES", 1000)
        (large,) = push(server, port, photo)[2] or read_until(server)
    assert half.image is large.image is None
    assert "crab.png" in half.fault
    assert "broke off, or passed" in large.fault


def converse(port, talk):
    """The frames that arrive while Python's own FTP client talks."""

    def camera():
        with FTP() as client:
            client.connect("127.0.0.1", port)
            client.login("camera", "sesame")
            talk(client)

    with opened(kind="ftp", port=port, password="sesame") as server, ThreadPoolExecutor() as pool:
        talking = pool.submit(camera)
        frames = read_until(server, lambda _: talking.done()) + server.read(0.7)
        talking.result()
    return frames


def test_a_camera_can_check_list_and_delete_what_it_sent(photo, port):
    data = photo.read_bytes()

    def talk(client):
        client.mkd("day")
        client.cwd("day")
        client.storbinary("STOR a.tmp", io.BytesIO(data))
        client.rename("a.tmp", "a.png")
        assert client.size("a.png") == len(data)
        client.retrlines("LIST", (lines := []).append)
        assert [line.split()[4::4] for line in lines] == [[str(len(data)), "a.png"]]
        assert [name for name, _ in client.mlsd("/")] == ["day"]
        client.delete("a.png")
        assert client.nlst() == []
        with pytest.raises(error_perm):
            client.retrbinary("RETR a.png", print)

    assert len(converse(port, talk)) == 1


@pytest.mark.parametrize(("command", "rest"), [("APPE", None), ("STOR", 3000)])
def test_a_photo_sent_in_two_parts_is_one_frame(photo, port, command, rest, monkeypatch):
    monkeypatch.setattr(receiver, "_REST_WAIT_S", 60)
    data = photo.read_bytes()

    def talk(client):
        client.storbinary("STOR cam2_0041.png", io.BytesIO(data[:3000]))
        client.storbinary(f"{command} cam2_0041.png", io.BytesIO(data[3000:]), rest=rest)

    (frame,) = converse(port, talk)
    np.testing.assert_array_equal(frame.image, PIXELS)
    assert frame.number == 41


def test_an_upload_that_is_no_image_is_no_frame(port, caplog):
    def talk(client):
        for name, content in [("test", b"hello"), ("empty.jpg", b""), ("job.dat", bytes(99))]:
            client.storbinary(f"STOR {name}", io.BytesIO(content))

    assert converse(port, talk) == []
    assert caplog.text.count("no image") == 1


def test_a_port_in_use_is_a_fault_and_closing_frees_it(port):
    settings = {"kind": "ftp", "port": port, "password": "sesame"}
    with opened(**settings), pytest.raises(DeviceError, match="free port"), opened(**settings):
        pass
    with opened(**settings) as server:
        assert server.read(0.01) == []
