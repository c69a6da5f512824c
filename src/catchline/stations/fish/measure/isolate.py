"""The fish apart from the belt, and from whatever else lies there."""

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.learn.arrays import middle
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.scan.height_map import (
    MISSING,
    NEIGHBOURS,
    Grid,
    HeightMap,
    LevelledScan,
    Mask,
    as_grid,
    bridged,
    despiked,
)
from catchline.stations.fish.measure.sections import TRUNK_LEVEL, cross_sections

# Fins stand above this share of the fish's thickness.
_FIN_LEVEL = 0.025


def isolate(scan: LevelledScan) -> HeightMap:
    """The largest thing on the belt, with its holes filled and 0 all around it."""
    height = despiked(scan.coarse.height_mm)
    top_mm = float(cv2.erode(height, NEIGHBOURS, iterations=2).max())
    if top_mm < limits.MIN_THICKNESS_MM:
        raise InputError(text.NO_FISH())
    belt = np.abs(height[::3, ::3])
    belt = belt[belt < 0.1 * top_mm]
    noise_mm = 1.5 * float(middle(belt)) if scan.border is not None and len(belt) else 0.0
    fin_mm = min(max(_FIN_LEVEL * top_mm, 3 * noise_mm), 0.15 * top_mm)
    if height[1:-1, 1:-1].min() == MISSING:
        height = _filled(height, scan, top_mm, fin_mm)

    count, labels = cv2.connectedComponents(_above(height, TRUNK_LEVEL * top_mm))
    fish = labels > 0
    if count > 2:
        volumes = np.bincount(labels[fish], height[fish])
        # The ends of the fish before and after may be larger than this one.
        whole = np.ones(count)
        if scan.border is not None:
            whole[labels[scan.border.view(bool)]] = 0.3
        main = int((volumes * whole).argmax())
        for other in np.flatnonzero(volumes > 0.1 * volumes[main]):
            if other != main and _is_whole_fish(height * (labels == other), scan):
                raise InputError(text.TWO_APART())
        height[fish & (labels != main)] = 0
        fish = labels == main
    raised = _above(height, fin_mm)
    row, column = divmod(int(fish.argmax()), fish.shape[1])
    cv2.floodFill(raised, None, (column, row), (2,), flags=8)
    return scan.coarse._replace(height_mm=height * (raised == 2))


def _above(height: Grid, level_mm: float) -> Mask:
    return np.asarray(
        cv2.morphologyEx((height > level_mm).view(np.uint8), cv2.MORPH_OPEN, NEIGHBOURS), np.uint8
    )


def _filled(height: Grid, scan: LevelledScan, top_mm: float, fin_mm: float) -> Grid:
    """Glare can blank a patch as wide as the fish is thick."""
    width = min(2 * int(0.7 * top_mm / scan.coarse.cell_mm.min()) + 3, 101)
    unseen, wide = height == MISSING, bridged(height, width)
    if scan.border is None:
        # Nothing but the outline tells a hole from the gap between two fins.
        solid = (bridged(height, width // 8 * 2 + 3) > MISSING).view(np.uint8)
        outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(solid, outlines, -1, (1,), cv2.FILLED)
        return as_grid(np.maximum(wide, 0) * solid)
    if np.count_nonzero(unseen) > unseen.size / 2:
        trunk = _above(height, TRUNK_LEVEL * top_mm)
        around = cv2.dilate(trunk, np.ones((width, width), np.uint8)) > trunk
        if unseen[around].mean() > 0.6:
            # The table sends little light back, so whatever does so beside the fish is fin.
            wide = np.maximum(wide, np.float32(1.01 * fin_mm))
            unseen &= bridged(height, 5) == MISSING
    return np.where(unseen & (wide < 0.3 * top_mm), np.float32(0), wide)


def _is_whole_fish(height: Grid, scan: LevelledScan) -> bool:
    """Rails, and the ends of the fish before and after, run out of the scan or end abruptly."""
    if scan.border is not None and height[scan.border > 0].any():
        return False
    try:
        sections, _, _ = cross_sections(scan.coarse._replace(height_mm=height))
    except InputError:
        return False
    is_wedge = sections.taper > 2
    return sections.end_sizes(scan)[1] < (limits.WEDGE_END if is_wedge else limits.NEIGHBOUR_END)
