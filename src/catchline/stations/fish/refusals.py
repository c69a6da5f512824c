"""Why a scan must not be cut at all, or only after a second look."""

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.stations.fish.heights import NEIGHBOURS, Raster, Scene
from catchline.stations.fish.sections import TRUNK_LEVEL, Sections

MIN_LENGTH_MM = 55.0
MAX_LENGTH_MM = 2500.0
MAX_MISSING_SHARE = 0.2
_TWO_FISH = "Two fish are {}. Feed them one at a time, with a gap."
_CUT_OFF = (
    "The fish is cut off by the scan's edge. Centre it under the laser, and record from before "
    "its first end until after its last."
)
_MID_BODY = np.linspace(0.25, 0.55, 7)
_ENDS = np.array([0.012, 0.988])


def check_shape(scene: Scene, heights: Raster, sections: Sections, unit_advice: str | None) -> None:
    """Raises InputError unless this is one whole fish."""
    top_mm, length_mm = sections.ridge_mm.max(), sections.length_mm
    if scene.rim is not None:
        # The edge may clip a side fin, but neither the trunk nor the tail.
        touching_mm = heights.height_mm[scene.rim.view(bool)]
        if touching_mm.max() > TRUNK_LEVEL * top_mm or (
            touching_mm.any() and _tail_reaches(scene, sections)
        ):
            raise InputError(_CUT_OFF)
    if not MIN_LENGTH_MM <= length_mm <= MAX_LENGTH_MM:
        raise InputError(
            f"No fish: the object is {length_mm:.0f} mm long, and a fish should be from "
            f"{MIN_LENGTH_MM:.0f} to {MAX_LENGTH_MM:.0f}. "
            + (unit_advice or "Check the scale, and clear the belt.")
        )
    if top_mm > length_mm:
        raise InputError(
            f"No fish: the object is {top_mm:.0f} mm high and {length_mm:.0f} mm long. Check the "
            "unit of the heights, and clear the belt."
        )
    if _has_two_humps(heights, top_mm) or sections.kink > 0.3 or sections.waist > 0.3:
        raise InputError(_TWO_FISH.format("touching"))
    if scene.rim is not None and _has_cliff(heights, sections):
        raise InputError(_TWO_FISH.format("stacked"))
    bulk = sections.width_mm * (sections.ridge_mm - 0.9 * sections.ridge_mm.min())
    ends = sections.at(bulk, _ENDS) / bulk.max()
    if ends.min() > 0.6 or length_mm < 1.3 * sections.depth_mm:
        raise InputError("No fish: the object has no snout or tail. Clear the belt.")
    if ends.max() > 0.45:
        raise InputError(_CUT_OFF)


def doubts(sections: Sections, missing_share: float, blind_share: float) -> list[str]:
    found = []
    thickness_mm, width_mm = (
        sections.at(values, _MID_BODY).sum() for values in (sections.ridge_mm, sections.width_mm)
    )
    if thickness_mm > 1.1 * width_mm:
        found.append("The fish is not lying on its side. Lay it flat.")
    elif sections.ridge_mm.max() > 0.3 * sections.length_mm:
        found.append("The fish is too thick for its length, and may lie on another. Lay it flat.")
    if missing_share > MAX_MISSING_SHARE:
        found.append(
            f"Too much data is missing at the head ({missing_share:.0%}). Clean the sensor's "
            "window, check its exposure, and scan again."
        )
    elif blind_share > 0.8 and sections.at(sections.width_mm, _ENDS)[0] > 0.42 * sections.depth_mm:
        found.append("Data is missing at the snout, which may be longer than it shows. Scan again.")
    if sections.taper < 0.25:
        found.append("Head and tail look alike. Check that this is one whole fish.")
    return found


def _tail_reaches(scene: Scene, sections: Sections) -> bool:
    assert scene.rim is not None
    cell = np.rint((sections.tail_mm - scene.coarse.origin_mm) / scene.coarse.cell_mm)
    row, column = np.maximum(cell - 2, 0).astype(int)
    return bool(scene.rim[row : row + 5, column : column + 5].any())


def _has_two_humps(heights: Raster, top_mm: float) -> bool:
    """One fish is one hill: at any level, it leaves a single island of any size."""
    for level in (0.45, 0.65, 0.8):
        above = (heights.height_mm > level * top_mm).view(np.uint8)
        outlines, _ = cv2.findContours(
            cv2.erode(above, NEIGHBOURS), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        areas = sorted(map(cv2.contourArea, outlines))
        if len(areas) > 1 and areas[-2] > max(0.2 * areas[-1], 20) and level < 0.7:
            return True
    return False


def _has_cliff(heights: Raster, sections: Sections) -> bool:
    """A fish on top of another ends in a long step, well inside the outline."""
    top_mm, cell_mm = sections.ridge_mm.max(), float(np.sqrt(heights.cell_mm.prod()))
    trunk = (heights.height_mm > TRUNK_LEVEL * top_mm).view(np.uint8)
    inset = 2 * max(2, round(0.07 * sections.depth_mm / cell_mm)) + 1
    inside = cv2.erode(trunk, np.ones((inset, inset), np.uint8))
    lowest = cv2.erode(heights.height_mm, NEIGHBOURS)
    steep = heights.height_mm - lowest > max(0.15 * top_mm, 3 * cell_mm)
    steps = np.count_nonzero(inside & steep & (lowest > 0.35 * top_mm))
    return bool(steps * cell_mm > 0.3 * sections.length_mm)
