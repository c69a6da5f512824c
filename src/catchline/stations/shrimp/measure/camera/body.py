"""A shrimp laid straight, so that its pose, its size and the belt no longer matter."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.formats.resizing import halved
from catchline.stations.shrimp.measure.camera import reasons
from catchline.stations.shrimp.measure.camera.midline import arc_lengths, sample, trace_midline
from catchline.stations.shrimp.measure.camera.outline import Floats, Outline, find_shrimp
from catchline.vision.backbone import PATCH_PX
from catchline.vision.images import Image

# The strip, in the backbone's patches.
ROWS, COLUMNS = 6, 20
# Of the body's length at each end, and of its greatest width at each side.
_END_MARGIN, _SIDE_MARGIN = 0.04, 0.2
_LEAST_LENGTH_PX = 80


@dataclass(frozen=True, eq=False)
class Body:
    """The strip has the front at the left and the back at the top."""

    outline: Outline
    midline_px: Floats
    # (height, width, 2): where in the photo each of the strip's pixels lies.
    places_px: Floats
    strip: Image
    # Each of the strip's pixels: 1 on the shrimp, and 0 on the belt.
    cover: Floats

    @property
    def length_px(self) -> float:
        return float(arc_lengths(self.midline_px)[-1])


def straighten(photo: Image) -> Body:
    """Raises InputError unless the photo shows one whole, long body."""
    outline = find_shrimp(photo)
    midline = trace_midline(outline.mask)
    length = float(arc_lengths(midline)[-1])
    if (length_px := length * outline.step_px) < _LEAST_LENGTH_PX:
        raise InputError(reasons.TOO_FEW_PIXELS(length_px=length_px, least_px=_LEAST_LENGTH_PX))
    depth = cv2.distanceTransform(outline.mask, cv2.DIST_L2, cv2.DIST_MASK_5)
    width = 2 * float(np.quantile(sample(depth, midline), 0.9))
    places = _places(midline, length, width)
    places_px = outline.to_photo(places)
    source, step = photo, 1
    while 2 * step * places.shape[1] < 1.2 * length_px:
        source, step = halved(source), 2 * step
    strip = sample(source, (places_px + 0.5) / step - 0.5)
    cover = sample(outline.mask.astype(np.float32), places)
    return Body(outline, outline.to_photo(midline), places_px, strip, cover)


def _places(midline: Floats, length: float, width: float) -> NDArray[Any]:
    heading = np.gradient(midline, axis=0)
    heading /= np.hypot(*heading.T)[:, None]
    known = np.r_[-1, np.linspace(0, 1, len(midline)), 2]
    extended = np.vstack(
        [midline[0] - length * heading[0], midline, midline[-1] + length * heading[-1]]
    )
    wanted = np.linspace(-_END_MARGIN, 1 + _END_MARGIN, COLUMNS * PATCH_PX)
    centres = np.column_stack([np.interp(wanted, known, axis) for axis in extended.T])
    angles = np.unwrap(np.arctan2(heading[:, 1], heading[:, 0]))
    # A shrimp curls towards its belly.
    belly_side = 1 if angles[len(angles) // 2 :].mean() > angles[: len(angles) // 2].mean() else -1
    angles = np.interp(wanted, known[1:-1], angles) + belly_side * np.pi / 2
    down = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = np.linspace(-1, 1, ROWS * PATCH_PX) * (0.5 + _SIDE_MARGIN) * width
    return np.asarray(
        centres.astype(np.float32) + (offsets[:, None, None] * down).astype(np.float32)
    )
