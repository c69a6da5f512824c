"""Photos at another size."""

import cv2
import numpy as np
from numpy.typing import NDArray


def halved(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel is the mean of four. An odd last row or column is dropped."""
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * rows, : 2 * columns]
    return np.asarray(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA), np.uint8)


def resized(image: NDArray[np.uint8], width_px: int, height_px: int) -> NDArray[np.uint8]:
    """Without aliasing. Halving first is several times faster than one fractional step."""
    while image.shape[1] >= 2 * width_px and image.shape[0] >= 2 * height_px:
        image = halved(image)
    return np.asarray(cv2.resize(image, (width_px, height_px), interpolation=cv2.INTER_LINEAR))
