"""A height map as a shaded picture."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


def _some(values: NDArray[Any]) -> NDArray[Any]:
    """Enough of them for a percentile."""
    return values[:: len(values) // 10_000 + 1]


def relief(heights: NDArray[Any]) -> NDArray[np.uint8]:
    """RGB, lit from one end, so that a groove far shallower than the body can be seen."""
    known = np.isfinite(heights)
    if not known.any():
        return np.zeros(heights.shape, np.uint8)
    low, high = np.percentile(_some(heights[known]), (1, 99)).tolist()
    level = np.where(known, (heights - low) / (high - low or 1), 0).astype(np.float32)

    def blurred(sigma_px: float) -> NDArray[Any]:
        """A wide blur loses nothing on a smaller copy."""
        size, shrink = level.shape[::-1], max(1, int(sigma_px / 2))
        small = [max(1, side // shrink) for side in size]
        total, weight = (
            cv2.GaussianBlur(
                cv2.resize(layer, small, interpolation=cv2.INTER_AREA), (0, 0), sigma_px / shrink
            )
            for layer in (level, known.astype(np.float32))
        )
        return np.asarray(cv2.resize(total / np.maximum(weight, 1e-3), size))

    fine_px = max(heights.shape) / 400
    smooth = blurred(max(fine_px, 0.4))
    slope = cv2.Sobel(smooth - blurred(6 * fine_px), cv2.CV_32F, 1, 0)
    light = np.tanh(slope / (float(np.percentile(np.abs(_some(slope[known])), 92)) or 1))
    inside = cv2.medianBlur(known.astype(np.uint8), 3)
    grey = np.clip(0.3 + 0.45 * smooth + 0.3 * light, 0, 1) * inside
    shaded = cv2.applyColorMap((255 * grey).astype(np.uint8), cv2.COLORMAP_BONE)
    return np.asarray(cv2.cvtColor(shaded, cv2.COLOR_BGR2RGB), np.uint8)
