"""A shrimp laid flat, so that its pose, its size and the belt no longer matter."""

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
from catchline.vision.images import Image, to_grey

# The surface, in the backbone's patches.
ROWS, COLUMNS = 4, 18
# The grid on which the body's two edges are found, and its height in body widths.
_GRID_ROWS, _GRID_COLUMNS, _GRID_WIDTHS = 56, 126, 1.6
# The rim is left out, where the body curves away from the light: a share of width and of length.
_SIDE_INSET, _END_INSET = 0.06, 0.015
_LEAST_LENGTH_PX = 80
_LEAST_LENGTH_TO_WIDTH = 1.8


@dataclass(frozen=True, eq=False)
class Body:
    """`surface` is the body stretched to a rectangle: front at the left, and back at the top."""

    outline: Outline
    midline_px: Floats
    # Evenly spaced from front to tail, without legs and shreds.
    widths_px: Floats
    surface: Image
    # (height, width, 2): where in the photo each of the surface's pixels lies.
    places_px: Floats

    @property
    def length_px(self) -> float:
        return float(arc_lengths(self.midline_px)[-1])

    @property
    def area_px(self) -> float:
        return float(self.outline.cover.sum()) * self.outline.step_px**2

    @property
    def grey(self) -> float:
        return float(np.median(to_grey(self.surface)[::2, ::2]))


def find_body(photo: Image) -> Body:
    """Raises InputError unless the photo shows one whole, long body."""
    outline = find_shrimp(photo)
    midline = trace_midline(outline)
    length = float(arc_lengths(midline)[-1])
    if (length_px := length * outline.step_px) < _LEAST_LENGTH_PX:
        raise InputError(reasons.TOO_FEW_PIXELS(length_px=length_px, least_px=_LEAST_LENGTH_PX))
    depth = cv2.distanceTransform(outline.mask, cv2.DIST_L2, cv2.DIST_MASK_5)
    width = 2 * float(np.quantile(sample(depth, midline), 0.9))
    if not 0 < _LEAST_LENGTH_TO_WIDTH * width < length:
        raise InputError(reasons.NOT_A_BODY())
    centres, down = _frame(midline)
    back, belly = _edges(outline, centres, down, width)
    across = np.linspace(_SIDE_INSET, 1 - _SIDE_INSET, ROWS * PATCH_PX // 2, dtype=np.float32)
    places = centres + (back + across[:, None] * (belly - back))[..., None] * down
    places = cv2.resize(places, (COLUMNS * PATCH_PX, ROWS * PATCH_PX))
    places_px = outline.to_photo(places)
    source, step = photo, 1
    while 2 * step * places.shape[1] < 1.2 * length_px:
        source, step = halved(source), 2 * step
    seen = sample(source, (places_px + 0.5) / step - 0.5)
    surface = _without_belt(seen, sample(outline.inner.astype(np.float32), places))
    widths_px = (belly - back) * outline.step_px
    return Body(outline, outline.to_photo(midline), widths_px, surface, places_px)


def _frame(midline: Floats) -> tuple[Floats, Floats]:
    """A point on the midline for each of the grid's columns, and the direction of the belly."""
    known = np.linspace(0, 1, len(midline))
    wanted = np.linspace(_END_INSET, 1 - _END_INSET, _GRID_COLUMNS)
    centres = np.column_stack([np.interp(wanted, known, axis) for axis in midline.T])
    heading = np.gradient(midline, axis=0)
    angles = np.interp(wanted, known, np.unwrap(np.arctan2(heading[:, 1], heading[:, 0])))
    # A shrimp curls towards its belly.
    front, tail = np.split(angles, 2)
    angles += np.pi / 2 if tail.mean() > front.mean() else -np.pi / 2
    down = np.column_stack([np.cos(angles), np.sin(angles)])
    return centres.astype(np.float32), down.astype(np.float32)


def _edges(outline: Outline, centres: Floats, down: Floats, width: float) -> tuple[Floats, Floats]:
    """How far towards the belly of each centre the back lies, and the belly."""
    step = _GRID_WIDTHS * width / _GRID_ROWS
    offsets = (np.arange(_GRID_ROWS, dtype=np.float32) - (_GRID_ROWS - 1) / 2) * step
    cover = sample(outline.cover, centres + offsets[:, None, None] * down)
    cover = cv2.morphologyEx(cover, cv2.MORPH_OPEN, np.ones((1, 7), np.uint8))
    solid = sample(outline.mask, centres + offsets[:, None, None] * down)
    reaches = []
    for outward in (np.s_[_GRID_ROWS // 2 - 1 :: -1], np.s_[_GRID_ROWS // 2 :]):
        # Only up to the first gap, beyond which lies the other end of a curl.
        reach = (cover[outward] * np.minimum.accumulate(solid[outward])).sum(axis=0)
        reaches.append(cv2.GaussianBlur(np.maximum(reach, 1)[None], (0, 0), 1.5)[0] * step)
    return -reaches[0], reaches[1]


def _without_belt(seen: Image, inner: NDArray[Any]) -> Image:
    """Where belt may show, as between shreds, the flesh around takes its place."""
    pixels = np.atleast_3d(seen).astype(np.float32)
    known = inner + np.float32(1e-4)
    weighted = np.atleast_3d(cv2.blur(pixels * known[..., None], (17, 17)))
    around = weighted / cv2.blur(known, (17, 17))[..., None]
    mixed = around + (pixels - around) * inner[..., None]
    return np.asarray(cv2.convertScaleAbs(mixed), np.uint8)
