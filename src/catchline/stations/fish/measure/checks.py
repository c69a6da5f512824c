"""Why a scan must not be cut at all, or only after a second look."""

import math

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure.scan.height_map import NEIGHBOURS, HeightMap, LevelledScan
from catchline.stations.fish.measure.sections import TRUNK_LEVEL, Sections

MIN_LENGTH_MM = 55.0
MAX_LENGTH_MM = 2500.0
_MAX_MISSING_SHARE = 0.2
_MID_BODY = np.linspace(0.25, 0.55, 7)
# Two deep, thin fish on top of each other are at least this share of their length thick.
_PLUMP = 0.2
_GAP = np.full(5, 1 / 5)


def check_shape(
    scan: LevelledScan, heights: HeightMap, sections: Sections, unit_advice: tuple[Reason, ...]
) -> None:
    """Raises InputError unless this is one whole fish."""
    top_mm, length_mm = sections.top_mm, sections.length_mm
    if top_mm > length_mm:
        raise InputError(text.TOO_TALL(top_mm=top_mm, length_mm=length_mm))
    if _is_cut_off(scan, heights, sections):
        raise InputError(text.CUT_OFF())
    if not MIN_LENGTH_MM <= length_mm <= MAX_LENGTH_MM:
        raise InputError(
            text.WRONG_LENGTH(length_mm=length_mm, least_mm=MIN_LENGTH_MM, most_mm=MAX_LENGTH_MM),
            *unit_advice,
        )
    if (
        sections.twin_ridge_share > 0.08
        or sections.constriction > 0.3
        or _solidity(heights, sections.above_fins_mm) < 0.8
    ):
        raise InputError(text.TWO_TOUCHING())
    if scan.border is not None and _has_cliff(heights, sections):
        raise InputError(text.TWO_STACKED())
    small_end, large_end = sections.end_sizes(scan)
    if small_end > 0.6 or sections.taper < 0.08 or length_mm < 1.3 * sections.depth_mm:
        raise InputError(text.NO_HEAD_END())
    if large_end > 0.45:
        raise InputError(text.CUT_OFF())


def doubts(
    heights: HeightMap, sections: Sections, missing: Floats, snout_hidden: bool
) -> list[Reason]:
    """`missing` is the share of each column of the head's side that the sensor did not see."""
    found = []
    thickness_mm, width_mm = (
        sections.at(values, _MID_BODY).sum() for values in (sections.ridge_mm, sections.width_mm)
    )
    # Round fish are slender, so a body that is both round and stout is two.
    stoutest = 0.19 if thickness_mm > 0.9 * width_mm else 0.3
    stoutness = sections.top_mm / sections.length_mm
    if thickness_mm > 1.1 * width_mm:
        found.append(text.UPRIGHT())
    elif stoutness > stoutest or (stoutness > _PLUMP and _has_ledge(heights, sections)):
        found.append(text.TOO_THICK())
    # A narrow gap is enough to hide the edge, and leave its rivals in view.
    worst = np.correlate(missing[len(missing) // 5 :], _GAP).max()
    if missing.sum() > _MAX_MISSING_SHARE * len(missing) or worst > 0.5:
        found.append(text.HEAD_UNSEEN(share=worst))
    elif snout_hidden and _is_blunt(sections):
        found.append(text.SNOUT_UNSEEN())
    if sections.taper < 0.25:
        found.append(text.ENDS_ALIKE())
    return found


def _is_blunt(sections: Sections) -> bool:
    """Even a round snout is only half as wide at its tip as a little way back."""
    tip_mm, behind_mm = sections.at(sections.width_mm, np.array([0.006, 0.045]))
    return bool(tip_mm > 0.68 * behind_mm)


def _is_cut_off(scan: LevelledScan, heights: HeightMap, sections: Sections) -> bool:
    height_mm, top_mm = heights.height_mm, sections.top_mm
    if scan.border is None:
        touching = float(max(height_mm[[0, -1]].max(), height_mm[:, [0, -1]].max()) / top_mm)
    else:
        touching = cv2.norm(height_mm, cv2.NORM_INF, scan.border) / top_mm
    if scan.border is None or not scan.is_profiles:
        # With a patchy table or none, the fish's own outline can be the edge of the scan.
        stump = scan.border is not None and sections.ridge_mm[-4] > TRUNK_LEVEL * top_mm
        return touching > (TRUNK_LEVEL if stump or _is_blunt(sections) else 0.85)
    if not 0 < touching <= TRUNK_LEVEL:
        return touching > 0
    # The edge may clip a side fin, but not the tail.
    cell = np.rint((sections.tail_mm - scan.coarse.origin_mm) / scan.coarse.cell_mm)
    row, column = np.maximum(cell - 2, 0).astype(int)
    return bool(scan.border[row : row + 5, column : column + 5].any())


def _solidity(heights: HeightMap, level_mm: float) -> float:
    """How much of its hull the upper body fills. One fish, even a bent one, fills most."""
    upper = (heights.height_mm > level_mm).view(np.uint8)
    outlines, _ = cv2.findContours(upper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    least = 0.15 * max(areas)
    large = [outline for outline, area in zip(outlines, areas, strict=True) if area >= least]
    return (sum(areas) + 1) / (cv2.contourArea(cv2.convexHull(np.concatenate(large))) + 1)


def _has_cliff(heights: HeightMap, sections: Sections) -> bool:
    """A fish on top of another ends in a long step, well inside the outline."""
    top_mm, cell_mm = sections.top_mm, heights.side_mm
    lowest = cv2.erode(heights.height_mm, NEIGHBOURS)
    # An oval's own side rises this much in its first cell, as it does from a fin.
    own_rise = math.sqrt(cell_mm / sections.depth_mm)
    steps = (heights.height_mm - lowest > max(0.15, own_rise) * top_mm) & (lowest > 0.35 * top_mm)
    least_count = 0.25 * sections.length_mm / cell_mm
    if np.count_nonzero(steps) <= least_count:
        return False
    trunk = (heights.height_mm > TRUNK_LEVEL * top_mm).view(np.uint8)
    inset = 2 * max(2, round(0.12 * sections.depth_mm / cell_mm)) + 1
    inside = cv2.erode(trunk, np.ones((inset, inset), np.uint8))
    return bool(np.count_nonzero(inside[steps]) > least_count)


def _has_ledge(heights: HeightMap, sections: Sections) -> bool:
    """One fish bulges everywhere above its fins. Under another, it shows as a narrow ledge."""
    hollow_mm = cv2.blur(heights.height_mm, (3, 3)) - heights.height_mm
    above_fins = cv2.erode(heights.height_mm, NEIGHBOURS) > 0.12 * sections.top_mm
    count = np.count_nonzero(above_fins & (hollow_mm > 0.015 * sections.top_mm))
    # The fins and holes of real fish make up to 0.4 lengths of it.
    return bool(count * heights.side_mm > 0.45 * sections.length_mm)
