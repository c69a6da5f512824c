"""A panel cut down to what a screen can show, for pictures and the page alike."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Mark, Panel
from catchline.formats.pictures.relief import relief
from catchline.formats.resizing import resized

# The left, right, bottom and top edges.
Box = tuple[float, float, float, float]


def box_of(panel: Panel, image: NDArray[Any] | None) -> Box:
    """`image` is the panel's own, which is costly to make twice."""
    if image is None:
        left, right = _limits([mark.x for mark in panel.marks], 0.02)
        bottom, top = _limits([mark.y for mark in panel.marks], 0.05)
        return left, right, bottom, top
    height, width = image.shape[:2]
    left, right, bottom, top = panel.extent or (0, 0, 0, 0)
    if 0 < abs((right - left) * (top - bottom)) < np.inf:
        return left, right, bottom, top
    return -0.5, width - 0.5, height - 0.5, -0.5


def _limits(arrays: list[Any], margin: float) -> tuple[float, float]:
    values = np.concatenate([[], *map(np.ravel, arrays)])
    values = values[np.abs(values) < 1e300]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    pad = margin * (high - low) if high - low > 1e-12 * abs(high) else abs(high) or 1.0
    return low - pad, high + pad


def thinned(mark: Mark, most_points: int) -> tuple[NDArray[Any], NDArray[Any]]:
    x, y = np.asarray(mark.x, float).ravel(), np.asarray(mark.y, float).ravel()
    if len(y) <= most_points:
        return x, y
    stride = -(-2 * len(y) // most_points)
    kept = np.arange(0, len(y), stride)
    if mark.kind == "curve":  # Each stretch keeps its peak and its trough.
        stretches = np.pad(y, (0, -len(y) % stride), "edge").reshape(-1, stride)
        kept = np.union1d(kept + stretches.argmin(1), kept + stretches.argmax(1))
    return x[kept], y[kept]


def shown(image: NDArray[Any], width_px: int, height_px: int) -> NDArray[Any]:
    """A photo or a height map at this size, as 8-bit BGR for OpenCV."""
    if image.dtype != np.uint8:  # Averaging would spread a height map's gaps.
        stride = max(1, image.shape[1] // width_px)
        image = relief(image[::stride, ::stride])
    image = resized(image, width_px, height_px)
    return cv2.cvtColor(image, cv2.COLOR_RGB2BGR if image.ndim == 3 else cv2.COLOR_GRAY2BGR)
