"""Whether the fish moved evenly under the laser. If not, the scan's lengths are not the fish's."""

import cv2
import numpy as np

from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.scan.height_map import Grid, HeightMap, as_grid
from catchline.stations.fish.measure.sections import TRUNK_LEVEL, Sections, water_level

# The head is followed at about this many points across the body.
_POINTS_ACROSS = 24


def travel_doubts(
    heights: HeightMap, fine: HeightMap, sections: Sections, heading: float, head_end_mm: float
) -> list[Reason]:
    """`heading` is the cosine of the head's angle to the scan's x, where it ends at the last."""
    stride = max(int(sections.max_width_mm / _POINTS_ACROSS / fine.cell_mm[1]), 1)
    fine = fine._replace(
        height_mm=np.ascontiguousarray(fine.height_mm[:, ::stride]),
        cell_mm=fine.cell_mm * (1, stride),
    )
    level = TRUNK_LEVEL if abs(heading) >= limits.MIN_ALONG_BELT else limits.SEAM_LEVEL_ACROSS
    if _has_seam(fine, sections, level * sections.top_mm):
        return [text.SEAM()]
    x_mm, pace = _pace(fine, sections, limits.HEAD_PACE_SPAN)
    pace = pace[(x_mm - head_end_mm) * heading < 0]
    has_dip = (pace < limits.MIN_HEAD_PACE * water_level(pace)).any()
    is_still = (_pace(heights, sections, limits.BODY_PACE_SPAN)[1] < limits.MIN_BODY_PACE).any()
    return [text.STALLED()] if has_dip or is_still else []


def _pace(heights: HeightMap, sections: Sections, span: float) -> tuple[Floats, Grid]:
    """Each profile's x, and the body's mean slope along the belt over `span` of its length."""
    step_mm, pitch_mm = heights.cell_mm.tolist()
    steps = max(round(span * sections.length_mm / step_mm), 1)
    window = np.ones((steps + 1, 1), np.uint8)
    low_mm, high_mm = (each(heights.height_mm, window) for each in (cv2.erode, cv2.dilate))
    body = as_grid((high_mm > TRUNK_LEVEL * sections.top_mm) & (low_mm > -sections.top_mm))
    # The steep outline would outweigh the whole flank.
    slopes = np.minimum(as_grid(high_mm - low_mm) / (steps * step_mm), 1)
    widths = np.vecdot(body, body)
    rows = _is_wide(widths * pitch_mm, sections).nonzero()[0]
    return heights.origin_mm[0] + rows * step_mm, np.vecdot(slopes, body)[rows] / widths[rows]


def _has_seam(fine: HeightMap, sections: Sections, above_mm: float) -> bool:
    """Whether the head steps between two profiles over its whole width, as skin never does."""
    steps_mm = fine.height_mm[1:] - fine.height_mm[:-1]
    # Despiking can spread a step over the next profile, so each is compared with the next but one.
    jumps_mm = np.abs(steps_mm[2:-2] - (steps_mm[:-4] + steps_mm[4:]) / 2)
    raised = (fine.height_mm > above_mm).view(np.uint8)
    body = np.asarray(cv2.erode(raised, np.ones((9, 1), np.uint8)), np.uint8)[2:-3]
    usual_mm = cv2.mean(jumps_mm, body)[0]
    least_mm = max(limits.SEAM_STEP * sections.top_mm, limits.SEAM_OVER_USUAL * usual_mm)
    widths, stepped = body.sum(axis=1), (body & (jumps_mm > least_mm)).sum(axis=1)
    is_wide = _is_wide(widths * fine.cell_mm[1], sections)
    return bool((is_wide & (stepped > limits.SEAM_SHARE * widths)).any())


def _is_wide(widths_mm: Floats | Grid, sections: Sections) -> np.ndarray:
    return widths_mm > limits.MIN_PROFILE_WIDTH * sections.max_width_mm
