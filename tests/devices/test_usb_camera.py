"""A video file stands in for the camera, behind the same OpenCV calls."""

import time

import cv2
import numpy as np
import pytest

from catchline.devices import usb_camera
from catchline.devices.base import DeviceError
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
