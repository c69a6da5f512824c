"""Why a scan must not be cut at all, or only after a second look."""

import math
from functools import cache

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.head import HeadReading
from catchline.stations.fish.measure.scan.height_map import NEIGHBOURS, HeightMap, LevelledScan
from catchline.stations.fish.measure.sections import TRUNK_LEVEL, Sections

# Places along the trunk, as shares of it.
_TRUNK = np.linspace(0, 1, 51)
_MID_BODY = np.linspace(0.25, 0.55, 7)
# Places across it, as shares of its width.
_ACROSS_TRUNK = np.linspace(-0.4, 0.4, 21)
_BAND = np.full(5, 1 / 5)


def check_shape(
    scan: LevelledScan, heights: HeightMap, sections: Sections, unit_advice: tuple[Reason, ...]
) -> None:
    """Raises InputError unless this is one whole fish."""
    top_mm, length_mm = sections.top_mm, sections.length_mm
    if top_mm > length_mm:
        raise InputError(text.TOO_TALL(top_mm=top_mm, length_mm=length_mm))
    if _is_cut_off(scan, heights, sections):
        raise InputError(text.CUT_OFF())
    if not limits.MIN_LENGTH_MM <= length_mm <= limits.MAX_LENGTH_MM:
        raise InputError(
            text.WRONG_LENGTH(
                length_mm=length_mm, least_mm=limits.MIN_LENGTH_MM, most_mm=limits.MAX_LENGTH_MM
            ),
            *unit_advice,
        )
    if (
        sections.twin_ridge_share > limits.MAX_TWIN_RIDGE_SHARE
        or sections.constriction > limits.MAX_CONSTRICTION
        or _solidity(heights, sections.above_fins_mm) < limits.MIN_SOLIDITY
    ):
        raise InputError(text.TWO_TOUCHING())
    if scan.border is not None and _has_cliff(heights, sections):
        raise InputError(text.TWO_STACKED())
    small_end, large_end = sections.end_sizes(scan)
    if (
        small_end > limits.MAX_SMALL_END
        or sections.taper < limits.MIN_TAPER
        or length_mm < limits.MIN_LENGTH_TO_WIDTH * sections.max_width_mm
    ):
        raise InputError(text.NO_HEAD_END())
    if large_end > limits.MAX_LARGE_END:
        raise InputError(text.CUT_OFF())


def doubts(
    heights: HeightMap, sections: Sections, missing: Floats, unseen_ahead: float
) -> list[Reason]:
    """`missing` is the share of each column of the head's side that the sensor did not see."""
    found = []
    thickness_mm, width_mm = (
        sections.at(values, _MID_BODY).sum() for values in (sections.ridge_mm, sections.width_mm)
    )
    is_round = thickness_mm > limits.ROUND_BODY * width_mm
    stoutest = limits.MAX_ROUND_STOUTNESS if is_round else limits.MAX_STOUTNESS
    stoutness = sections.top_mm / sections.length_mm
    if thickness_mm > limits.UPRIGHT_BODY * width_mm:
        found.append(text.UPRIGHT())
    elif stoutness > stoutest or (
        stoutness > limits.MAX_LEDGED_STOUTNESS and _has_ledge(heights, sections)
    ):
        found.append(text.TOO_THICK())
    # A narrow gap is enough to hide the edge, and leave its rivals in view.
    worst = np.correlate(missing[len(missing) // 5 :], _BAND).max()
    if missing.mean() > limits.MAX_MISSING_SHARE or worst > limits.MAX_MISSING_BAND:
        found.append(text.HEAD_UNSEEN(share=worst))
    elif unseen_ahead > limits.MAX_UNSEEN_AHEAD and _is_blunt(sections):
        found.append(text.SNOUT_UNSEEN())
    if sections.taper < limits.CLEAR_TAPER:
        found.append(text.ENDS_ALIKE())
    for name, value in proportions(sections).items():
        least, most = limits.PROPORTIONS[name]
        if not least <= value <= most:
            return [*found, text.ODD_OUTLINE(proportion=name, value=value, least=least, most=most)]
    return found


def proportions(sections: Sections) -> dict[str, float]:
    """The outline in numbers that do not depend on the fish's size."""
    trunk_mm, max_width_mm, top_mm = sections.trunk_mm, sections.max_width_mm, sections.top_mm
    width, ridge, midline = (
        np.interp(_TRUNK * trunk_mm, sections.along_mm, values)
        for values in (
            sections.width_mm / max_width_mm,
            sections.ridge_mm / top_mm,
            sections.centre_mm / max_width_mm,
        )
    )
    return {
        "width": max_width_mm / trunk_mm,
        "thickness": top_mm / trunk_mm,
        "snout_width": float(np.interp(0.04, _TRUNK, width)),
        "peduncle_width": float(width[(_TRUNK > 0.71) & (_TRUNK < 0.97)].min()),
        "outline_ripple": _ripple(width, 0.03, 0.71, 4),
        "ridge_ripple": _ripple(ridge, 0.05, 0.83, 4),
        "midline_kink": _ripple(midline, 0.01, 0.51, 2),
    }


def _ripple(values: Floats, first: float, last: float, degree: int) -> float:
    """The furthest that the values stray from a smooth curve, on that stretch of the trunk."""
    return float(np.abs(_residual_matrix(first, last, degree) @ values).max())


@cache
def _residual_matrix(first: float, last: float, degree: int) -> Floats:
    """Turns values along the trunk into their residuals from a polynomial."""
    part = np.eye(len(_TRUNK))[slice(*_TRUNK.searchsorted((first, last)))]
    powers = np.vander(part @ _TRUNK, degree + 1)
    return np.asarray(part - powers @ np.linalg.pinv(powers) @ part)


def check_sections(heights: HeightMap, sections: Sections, tip_mm: Floats, axes: Floats) -> None:
    """Raises InputError unless the body bulges from back to belly, as two side by side do not."""
    along_mm = _TRUNK[5:36:2, None] * sections.trunk_mm
    centre_mm, width_mm = (
        np.interp(along_mm, sections.along_mm, values)
        for values in (sections.centre_mm, sections.width_mm)
    )
    across_mm = centre_mm + _ACROSS_TRUNK * width_mm
    z_mm = heights.at(*(tip_mm[i] + along_mm * axes[0, i] + across_mm * axes[1, i] for i in (0, 1)))
    dips_mm = ((z_mm[:, :-8] + z_mm[:, 8:]) / 2 - z_mm[:, 4:-4]).max(axis=1)
    if np.count_nonzero(dips_mm > limits.MAX_SECTION_DIP * sections.top_mm) > len(dips_mm) / 2:
        raise InputError(text.TWO_TOUCHING())


def check_head(
    head: HeadReading, sections: Sections, spacing_mm: float, missing: float
) -> list[Reason]:
    """The doubts about the head. Raises InputError if a scan that would show one has none."""
    # The head is about a fifth of the length.
    is_fine = spacing_mm < limits.MAX_SPACING * sections.length_mm / 5
    if head.no_head_chance > limits.NO_HEAD and is_fine and missing < limits.MAX_MISSING_BAND:
        raise InputError(text.NO_HEAD())
    if head.no_head_chance > limits.DOUBTFUL_HEAD:
        return [text.DOUBTFUL_HEAD()]
    return [text.STRETCHED()] if head.stretch_chance > limits.MAX_STRETCH_CHANCE else []


def _is_blunt(sections: Sections) -> bool:
    tip_mm, behind_mm = sections.at(sections.width_mm, np.array([0.006, 0.045]))
    return bool(tip_mm > limits.BLUNT_SNOUT * behind_mm)


def _is_cut_off(scan: LevelledScan, heights: HeightMap, sections: Sections) -> bool:
    height_mm, top_mm = heights.height_mm, sections.top_mm
    if scan.border is None:
        touching = float(max(height_mm[[0, -1]].max(), height_mm[:, [0, -1]].max()) / top_mm)
    else:
        touching = cv2.norm(height_mm, cv2.NORM_INF, scan.border) / top_mm
    if scan.border is None or not scan.is_profiles:
        # With a patchy table or none, the fish's own outline can be the edge of the scan.
        stump = scan.border is not None and sections.ridge_mm[-4] > TRUNK_LEVEL * top_mm
        most = TRUNK_LEVEL if stump or _is_blunt(sections) else limits.MAX_HEIGHT_AT_BORDER
        return touching > most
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
    own_rise = math.sqrt(cell_mm / sections.max_width_mm)
    steps = heights.height_mm - lowest > max(limits.CLIFF_RISE, own_rise) * top_mm
    steps &= lowest > limits.CLIFF_FOOT * top_mm
    least_count = limits.MAX_CLIFF * sections.length_mm / cell_mm
    if np.count_nonzero(steps) <= least_count:
        return False
    trunk = (heights.height_mm > TRUNK_LEVEL * top_mm).view(np.uint8)
    inset = 2 * max(2, round(0.12 * sections.max_width_mm / cell_mm)) + 1
    inside = cv2.erode(trunk, np.ones((inset, inset), np.uint8))
    return bool(np.count_nonzero(inside[steps]) > least_count)


def _has_ledge(heights: HeightMap, sections: Sections) -> bool:
    """One fish bulges everywhere above its fins. Under another, it shows as a narrow ledge."""
    hollow_mm = cv2.blur(heights.height_mm, (3, 3)) - heights.height_mm
    above_fins = cv2.erode(heights.height_mm, NEIGHBOURS) > limits.LEDGE_HEIGHT * sections.top_mm
    count = np.count_nonzero(above_fins & (hollow_mm > limits.LEDGE_DEPTH * sections.top_mm))
    return bool(count * heights.side_mm > limits.MAX_LEDGE * sections.length_mm)
