"""The images of Gocator's GenTL driver, which pack stamps and intensity in with the heights.

From LMI's manual. As Mono16, the heights come first, then any intensity, and the last row holds the
stamps. As RGB16, red holds the heights and blue the stamps. A stamp is 64 bits in four pixels,
highest first.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_STAMP_COUNT = 15
_MM_PER_NM = 1e-6
_COARSEST_NM = 100_000_000


class Surface(NamedTuple):
    raw_heights: NDArray[Any]
    first_point_mm: float
    pitch_mm: float
    step_mm: float
    z_scale_mm: float
    z_offset_mm: float


def unpack(image: NDArray[Any]) -> Surface | None:
    """From (rows, columns, 1 or 3) pixels. None if they hold no stamps that fit them."""
    grey = image.shape[2] == 1
    pixels = image[-1, :, 0] if grey else image[..., 2].ravel()
    if len(pixels) < 4 * _STAMP_COUNT:
        return None
    stamps = pixels[: 4 * _STAMP_COUNT].astype(">u2").view(">i8").tolist()
    x_offset, x_step, _, y_step, z_offset, z_step, width, length, intensity = stamps[6:]
    if not (
        all(0 < step_nm < _COARSEST_NM for step_nm in (x_step, y_step, z_step))
        and intensity in (0, 1)
        and min(width, length) > 0
    ):
        return None
    room = (len(image) - 1) // (1 + intensity) if grey else len(image)
    if length > room:  # The driver has cut the surface's end off.
        return None
    in_mm = np.multiply([x_offset, x_step, y_step, z_step, z_offset], _MM_PER_NM).round(9).tolist()
    return Surface(image[:length, :width, 0], *in_mm)
