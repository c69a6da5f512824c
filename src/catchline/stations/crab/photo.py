"""Small steps that several ways of reading a photo share."""

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.formats.resizing import resized
from catchline.vision.images import Image

_MIN_SIDE_PX = 32
_MIN_DETAIL_GREY, _MIN_DETAIL_SHARE = 5, 0.005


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
