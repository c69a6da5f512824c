"""Whether a photo shows anything at all."""

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.formats.resizing import resized
from catchline.stations.crab import limits, text
from catchline.vision.images import Image


def require_subject(grey: Image, name: str) -> None:
    """Refuses a frame that holds only even light, smoothly changing light or noise."""
    if min(grey.shape) < limits.MIN_PHOTO_SIDE_PX:
        raise InputError(text.PHOTO_TOO_SMALL(photo=name))
    small = resized(grey, 96, 96).astype(np.float32)
    smooth = cv2.blur(small, (11, 11))
    detail = cv2.blur(small, (3, 3)) - smooth
    if np.mean(np.abs(detail[5:-5, 5:-5]) >= limits.MIN_DETAIL_GREY) < limits.MIN_DETAIL_SHARE:
        raise InputError(text.EMPTY_PHOTO(photo=name))
    if smooth.std() < limits.MIN_SMOOTH_CONTRAST_SHARE * small.std():
        raise InputError(text.NOISE(photo=name))
