"""A video file stands in for the camera, behind the same OpenCV calls."""

import time

import cv2
import numpy as np
import pytest

from catchline.devices import stable_names
from catchline.devices.base import DeviceError
from catchline.devices.usb import camera as usb_camera
from tests.devices.peers import opened


@pytest.fixture
def video(tmp_path, monkeypatch):
    monkeypatch.setattr(usb_camera, "_PAUSE_S", 60)
    path = str(tmp_path / "camera.avi")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    for number in range(6):
        writer.write(np.full((48, 64, 3), (0, 40 * number, 200), np.uint8))
    writer.release()
    return path


def test_frames_are_rgb_old_ones_are_dropped_and_the_end_is_a_fault(video, monkeypatch):
    with opened(kind="usb-camera", device=video) as camera:
        (first,) = camera.read(1)
        monkeypatch.setattr(usb_camera, "_PAUSE_S", 0.01)
        time.sleep(0.02)
        (later,) = camera.read(1)
        with pytest.raises(DeviceError, match="stopped"):
            camera.read(1)
    assert first.image[0, 0] == pytest.approx((200, 0, 0), abs=5)
    assert later.image[0, 0] == pytest.approx((200, 200, 0), abs=5)


def test_another_size_than_asked_for_is_a_fault(video):
    with (
        opened(kind="usb-camera", device=video, width_px=1920) as camera,
        pytest.raises(DeviceError, match="64 x 48 pixels, not 1920"),
    ):
        camera.read(1)


def test_a_missing_camera(tmp_path):
    absent = str(tmp_path / "video0")
    with pytest.raises(DeviceError, match="Cannot open"), opened(kind="usb-camera", device=absent):
        pass


def test_the_format_and_rate_are_asked_for_in_order(video, monkeypatch):
    asked, real = [], cv2.VideoCapture

    class Recording:
        def __init__(self):
            self.capture = real()

        def __getattr__(self, name):
            return getattr(self.capture, name)

        def set(self, feature, value):
            asked.append((feature, value))

    monkeypatch.setattr(cv2, "VideoCapture", Recording)
    settings = {"pixel_format": "MJPG", "width_px": 64, "frame_rate_hz": 30}
    with opened(kind="usb-camera", device=video, **settings) as camera:
        assert camera.read(1)[0].fault is None
    assert asked[1:] == [
        (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
        (cv2.CAP_PROP_FRAME_WIDTH, 64),
        (cv2.CAP_PROP_FPS, 30),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"pixel_format": "YUYV"}, "MJPG, not YUYV"), ({"frame_rate_hz": 60}, "30.0, not 60")],
)
def test_a_setting_that_the_camera_ignores_is_a_fault(video, settings, message):
    with (
        pytest.raises(DeviceError, match=message),
        opened(kind="usb-camera", device=video, **settings),
    ):
        pass


def test_a_camera_that_comes_back_at_another_size_is_a_fault(video):
    with opened(kind="usb-camera", device=video) as camera:
        camera.read(1)
        camera.close()
        writer = cv2.VideoWriter(video, cv2.VideoWriter.fourcc(*"MJPG"), 30, (32, 24))
        writer.write(np.zeros((24, 32, 3), np.uint8))
        writer.release()
        camera.open()
        with pytest.raises(DeviceError, match="32 x 24 pixels, not 64 x 48"):
            camera.read(1)


def test_a_number_is_refused_while_two_cameras_could_swap(tmp_path, monkeypatch):
    monkeypatch.setattr(stable_names, "DEV", tmp_path)
    (links := tmp_path / "v4l/by-path").mkdir(parents=True)
    for number in (900, 902):
        (links / f"usb-{number}-video-index0").symlink_to(tmp_path / f"video{number}")
    with (
        pytest.raises(DeviceError, match="usb-902-video"),
        opened(kind="usb-camera", device=str(tmp_path / "video902")),
    ):
        pass
