"""Photos as 8-bit arrays: (rows, columns) for grey, and (rows, columns, 3) for RGB."""

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.formats.resizing import resized

Image = NDArray[np.uint8]


def to_grey(image: Image) -> Image:
    """Y = 0.299 R + 0.587 G + 0.114 B"""
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def to_rgb(image: Image) -> Image:
    return image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))


def shrunk(image: Image, long_side_px: int) -> tuple[Image, float]:
    """The photo at the given size, and how many of its old pixels each new one spans."""
    step = max(image.shape[:2]) / long_side_px
    height_px, width_px = (max(1, round(side / step)) for side in image.shape[:2])
    return resized(image, width_px, height_px), step


def is_grey(image: Image) -> bool:
    """Also where a grey photo was saved with three equal channels."""
    return image.ndim == 2 or int(np.ptp(image[::8, ::8], axis=2).max()) <= 2
