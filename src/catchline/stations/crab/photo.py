"""Small steps that several ways of reading a photo share."""

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.formats.resizing import resized

Image = NDArray[np.uint8]

_MIN_SIDE_PX = 32
_MIN_DETAIL_GREY, _MIN_DETAIL_SHARE = 5, 0.005


def to_grey(image: Image) -> Image:
    """Y = 0.299 R + 0.587 G + 0.114 B"""
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def shrunk(image: Image, long_side_px: int) -> tuple[Image, float]:
    """The photo at the given size, and how many of its old pixels each new one spans."""
    step = max(image.shape[:2]) / long_side_px
    height_px, width_px = (max(1, round(side / step)) for side in image.shape[:2])
    return resized(image, width_px, height_px), step


def require_subject(grey: Image, name: str) -> None:
    """Refuses a frame that holds only even or smoothly changing light."""
    if min(grey.shape) < _MIN_SIDE_PX:
        raise InputError(f"The {name} photo is too small or too narrow to show a crab. Retake it.")
    small = resized(grey, 96, 96).astype(np.float32)
    detail = cv2.blur(small, (3, 3)) - cv2.blur(small, (11, 11))
    if np.mean(np.abs(detail[5:-5, 5:-5]) >= _MIN_DETAIL_GREY) < _MIN_DETAIL_SHARE:
        raise InputError(
            f"No crab in the {name} photo: the frame is empty. Check the trigger and the lamp."
        )
