"""Whether the fish moved evenly under the laser. If not, the scan's lengths are not the fish's."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.scan.height_map import Grid, HeightMap, as_grid
from catchline.stations.fish.measure.sections import TRUNK_LEVEL, Sections, water_level

# The body is followed along about this many lines.
_LINES_ACROSS = 24


class _Lines(NamedTuple):
    """Heights along the belt, with a row for each line and a column for each profile."""

    height_mm: Grid
    start_mm: float
    step_mm: float
    pitch_mm: float

    @classmethod
    def of(cls, heights: HeightMap, sections: Sections) -> "_Lines":
        step_mm, pitch_mm = heights.cell_mm.tolist()
        stride = max(int(sections.max_width_mm / _LINES_ACROSS / pitch_mm), 1)
        height_mm = np.ascontiguousarray(heights.height_mm[:, ::stride].T)
        return cls(height_mm, float(heights.origin_mm[0]), step_mm, stride * pitch_mm)


def travel_doubts(
    heights: HeightMap, fine: HeightMap, sections: Sections, heading: float, head_end_mm: float
) -> list[Reason]:
    """`heading` is the cosine of the head's angle to the belt. The head ends at that x."""
    front = _Lines.of(fine, sections)
    is_along = abs(heading) >= limits.MIN_ALONG_BELT
    level = TRUNK_LEVEL if is_along else limits.SEAM_LEVEL_ACROSS
    if _has_seam(front, sections, level * sections.top_mm):
        return [text.SEAM()]

    def head_dips(least_share: float, net: bool) -> bool:
        x_mm, pace = _pace(front, sections, limits.HEAD_PACE_SPAN, net)
        pace = pace[(x_mm - head_end_mm) * heading < 0]
        return bool((pace < least_share * water_level(pace)).any())

    _, body_pace = _pace(_Lines.of(heights, sections), sections, limits.BODY_PACE_SPAN, net=False)
    has_stalled = (
        (body_pace < limits.MIN_BODY_PACE).any()
        or head_dips(limits.MIN_HEAD_PACE, net=False)
        or (is_along and head_dips(limits.MIN_NET_HEAD_PACE, net=True))
    )
    return [text.STALLED()] if has_stalled else []


def _pace(lines: _Lines, sections: Sections, span: float, net: bool) -> tuple[Floats, Grid]:
    """Each profile's x, and the body's mean slope along the belt over `span` of its length.

    With `net`, only the span's two ends are compared. They are level where the belt turned back.
    They are also level over the ridge of a fish that lies across the belt, so `net` is not for one.
    """
    steps = 2 * max(round(span * sections.length_mm / lines.step_mm / 2), 1)
    window = np.ones((1, steps + 1), np.uint8)
    if net:
        window[0, 1:-1] = 0
    low_mm, high_mm = (each(lines.height_mm, window) for each in (cv2.erode, cv2.dilate))
    body = (high_mm > TRUNK_LEVEL * sections.top_mm) & (low_mm > -sections.top_mm)
    # The steep outline would outweigh the whole flank.
    slopes = np.minimum(as_grid(high_mm - low_mm) / (steps * lines.step_mm), 1)
    widths, sums = body.sum(axis=0), (slopes * body).sum(axis=0)
    profiles = _is_wide(widths * lines.pitch_mm, sections).nonzero()[0]
    return lines.start_mm + profiles * lines.step_mm, sums[profiles] / widths[profiles]


def _has_seam(lines: _Lines, sections: Sections, above_mm: float) -> bool:
    """Whether the head steps between two profiles over its whole width, as skin never does."""
    steps_mm = lines.height_mm[:, 1:] - lines.height_mm[:, :-1]
    # Despiking can spread a step over the next profile, so each is compared with the next but one.
    jumps_mm = np.abs(steps_mm[:, 2:-2] - (steps_mm[:, :-4] + steps_mm[:, 4:]) / 2)
    raised = (lines.height_mm > above_mm).view(np.uint8)
    body = np.asarray(cv2.erode(raised, np.ones((1, 9), np.uint8)), np.uint8)[:, 2:-3]
    usual_mm = cv2.mean(jumps_mm, body)[0]
    least_mm = max(limits.SEAM_STEP * sections.top_mm, limits.SEAM_OVER_USUAL * usual_mm)
    widths, stepped = body.sum(axis=0), (body & (jumps_mm > least_mm)).sum(axis=0)
    is_wide = _is_wide(widths * lines.pitch_mm, sections)
    return bool((is_wide & (stepped > limits.SEAM_SHARE * widths)).any())


def _is_wide(widths_mm: Floats, sections: Sections) -> NDArray[np.bool_]:
    return widths_mm > limits.MIN_PROFILE_WIDTH * sections.max_width_mm
