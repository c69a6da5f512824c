"""USB cameras, through OpenCV."""

import time

import cv2
import numpy as np

from catchline.devices.base import DeviceError, Frame
from catchline.devices.config import UsbCameraConfig

# After a longer pause, the driver's buffers hold old frames. Video4Linux keeps four.
_PAUSE_S = 0.1
_BUFFERED_FRAMES = 4


class UsbCamera:
    def __init__(self, config: UsbCameraConfig) -> None:
        self._config = config
        self._capture = cv2.VideoCapture()
        self._read_s = 0.0

    def open(self) -> None:
        config = self._config
        if not self._capture.open(config.device):
            raise DeviceError(
                f"Cannot open the camera {config.device}. Check its cable, and that no other "
                "program is using it."
            )
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
        sizes = {
            cv2.CAP_PROP_FRAME_WIDTH: config.width_px,
            cv2.CAP_PROP_FRAME_HEIGHT: config.height_px,
        }
        for feature, size_px in sizes.items():
            if size_px:
                self._capture.set(feature, size_px)
        self._read_s = time.monotonic()

    def read(self, timeout_s: float) -> list[Frame]:
        """Waits for the next frame: OpenCV has its own time-out, 10 s on Linux."""
        if time.monotonic() - self._read_s > _PAUSE_S:
            for _ in range(_BUFFERED_FRAMES):
                self._grab()
        self._grab()
        taken_s = time.monotonic()
        decoded, image = self._capture.retrieve()
        self._read_s = time.monotonic()
        if not decoded:
            fault = f"The camera {self._config.device} sent a damaged frame. Check its cable."
            return [Frame(None, taken_s, fault=fault)]
        # A camera silently picks its nearest size, which would change the millimetres a pixel.
        height_px, width_px = image.shape[:2]
        wanted = (self._config.width_px or width_px, self._config.height_px or height_px)
        if (width_px, height_px) != wanted:
            raise DeviceError(
                f"The camera {self._config.device} gives {width_px} x {height_px} pixels, not "
                f"{wanted[0]} x {wanted[1]}. Set width_px and height_px to a size that it offers."
            )
        rgb = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.uint8)
        return [Frame(rgb, taken_s)]

    def close(self) -> None:
        self._capture.release()

    def _grab(self) -> None:
        if not self._capture.grab():
            raise DeviceError(f"The camera {self._config.device} stopped. Check its cable.")
