"""The narrowest part of the tail's root (the caudal peduncle)."""

from typing import NamedTuple

import cv2
import numpy as np

from catchline.learn.arrays import Floats
from catchline.stations.fish import limits
from catchline.stations.fish.measure.curves import fit_polynomial
from catchline.stations.fish.measure.sections import Sections

# A cut runs this many half widths to each side, to clear the fins.
_REACH = np.array([-1.6, 0.0, 1.6])


class TailCut(NamedTuple):
    """Three points in the fish's own frame, square to the midline there."""

    along_mm: Floats
    across_mm: Floats

    @property
    def from_snout_mm(self) -> float:
        return float(self.along_mm[1])


def find_tail_cut(sections: Sections) -> TailCut | None:
    """Where the body stops narrowing. None if it narrows to the end of what shows."""
    along_mm, count = sections.along_mm, len(sections.along_mm)
    half = max(round(limits.TAIL_SMOOTHING * count), 1)
    window = np.hanning(2 * half + 3)[1:-1]
    width_mm = cv2.filter2D(
        sections.width_mm[None], -1, window[None] / window.sum(), borderType=cv2.BORDER_REPLICATE
    )[0]
    slender = width_mm < limits.MAX_TAIL_ROOT_WIDTH * sections.max_width_mm
    slender &= sections.ridge_mm < limits.MAX_TAIL_ROOT_THICKNESS * sections.top_mm
    slender &= along_mm > limits.TAIL_ROOT_SEARCH[0] * sections.trunk_mm
    first = int(slender.argmax())
    last = min(int(along_mm.searchsorted(limits.TAIL_ROOT_SEARCH[1] * sections.trunk_mm)), count)
    if not slender[first] or last - first <= 2 * half:
        return None
    # A fin that lies flat may not show, so a width that has levelled off will do.
    tilted_mm = (width_mm + limits.LEVEL_TAPER * (along_mm - along_mm[first]))[first:last]
    flared = tilted_mm > (1 + limits.TAIL_FLARE) * np.minimum.accumulate(tilted_mm)
    level = tilted_mm[2 * half :] >= tilted_mm[: -2 * half]
    if flared.any():
        root = first + int(width_mm[first:][: flared.argmax()].argmin())
    else:
        root = first + int(level.argmax()) + half if level.any() else first
    if root == first:
        return None
    # The fin behind the root may lie any way, so the direction is that of the body before it.
    body = slice(max(root - 8 * half, 0), root + 1)
    slope, centre_mm = fit_polynomial(along_mm[body] - along_mm[root], sections.centre_mm[body], 1)
    offsets_mm = _REACH * width_mm[root] / 2 / np.hypot(1, slope)
    return TailCut(along_mm[root] - slope * offsets_mm, centre_mm + offsets_mm)
