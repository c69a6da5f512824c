"""USB cameras, through OpenCV."""

import cv2
import numpy as np

from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError, Frame
from catchline.devices.stable_names import CAMERAS, require_stable_name
from catchline.devices.usb.config import UsbCameraConfig

# After a longer pause, the driver's buffers hold old frames. Video4Linux keeps four.
_PAUSE_S = 0.1
_BUFFERED_FRAMES = 4
_RATE_TOLERANCE = 0.05


class UsbCamera:
    def __init__(self, config: UsbCameraConfig) -> None:
        self._config = config
        self._capture = cv2.VideoCapture()
        self._read_s = 0.0
        # Where the config names no size, the first frame's holds, also after reopening.
        self._size_px = (config.width_px, config.height_px)

    def open(self) -> None:
        config = self._config
        numbered = isinstance(config.device, int)
        require_stable_name(
            f"/dev/video{config.device}" if numbered else str(config.device), CAMERAS
        )
        if not self._capture.open(config.device):
            raise DeviceError(reasons.CAMERA_NOT_OPENED(device=config.device))
        # In this order: the format decides which sizes there are, and the size which rates.
        settings = {
            cv2.CAP_PROP_BUFFERSIZE: 1,
            cv2.CAP_PROP_FOURCC: int.from_bytes((config.pixel_format or "").encode(), "little"),
            cv2.CAP_PROP_FRAME_WIDTH: config.width_px,
            cv2.CAP_PROP_FRAME_HEIGHT: config.height_px,
            cv2.CAP_PROP_FPS: config.frame_rate_hz,
        }
        for feature, value in settings.items():
            if value:
                self._capture.set(feature, value)
        self._check_settings()
        self._read_s = clock.now_s()

    def read(self, timeout_s: float) -> list[Frame]:
        """Waits for the next frame: OpenCV has its own time-out, 10 s on Linux."""
        if clock.now_s() - self._read_s > _PAUSE_S:
            for _ in range(_BUFFERED_FRAMES):
                self._grab()
        self._grab()
        taken_s = clock.now_s()
        decoded, image = self._capture.retrieve()
        self._read_s = clock.now_s()
        if not decoded:
            return [Frame(None, taken_s, reasons.FRAME_DAMAGED(device=self._config.device))]
        # A camera silently picks its nearest size, which would change the millimetres a pixel.
        height_px, width_px = image.shape[:2]
        self._size_px = wanted = (self._size_px[0] or width_px, self._size_px[1] or height_px)
        if (width_px, height_px) != wanted:
            raise DeviceError(
                reasons.WRONG_FRAME_SIZE(
                    device=self._config.device,
                    width_px=width_px,
                    height_px=height_px,
                    wanted_width_px=wanted[0],
                    wanted_height_px=wanted[1],
                )
            )
        rgb = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.uint8)
        return [Frame(rgb, taken_s)]

    def close(self) -> None:
        self._capture.release()

    def _check_settings(self) -> None:
        """A camera silently keeps another format or rate. Not every back end says which."""
        config = self._config
        code = int(self._capture.get(cv2.CAP_PROP_FOURCC)) % (1 << 32)
        pixel_format = code.to_bytes(4, "little").decode("latin-1")
        stated = pixel_format.isascii() and pixel_format.isprintable()
        if stated and config.pixel_format not in (None, pixel_format):
            raise self._refusal("pixel_format", pixel_format, config.pixel_format)
        rate_hz, wanted_hz = self._capture.get(cv2.CAP_PROP_FPS), config.frame_rate_hz
        if wanted_hz and rate_hz > 0 and abs(rate_hz / wanted_hz - 1) > _RATE_TOLERANCE:
            raise self._refusal("frame_rate_hz", round(rate_hz, 2), wanted_hz)

    def _refusal(self, key: str, actual: object, wanted: object) -> DeviceError:
        return DeviceError(
            reasons.CAMERA_SETTING_REFUSED(
                device=self._config.device, key=key, actual=actual, wanted=wanted
            )
        )

    def _grab(self) -> None:
        if not self._capture.grab():
            raise DeviceError(reasons.CAMERA_STOPPED(device=self._config.device))
