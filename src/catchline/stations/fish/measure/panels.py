"""The fish's height map, in its own frame."""

import numpy as np

from catchline.core.marks import Mark, Panel
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.scan.height_map import Grid, despiked

_CELLS_PER_LENGTH = 700
_BORDER = 0.04


def height_panel(fish: MeasuredFish, marks: tuple[Mark, ...]) -> Panel:
    sections = fish.sections
    cell_mm, border_mm = fish.length_mm / _CELLS_PER_LENGTH, _BORDER * fish.length_mm
    reach_mm = 0.6 * sections.depth_mm + border_mm
    top_mm = float(sections.centre_mm.max()) + reach_mm
    rows = int((top_mm - sections.centre_mm.min() + reach_mm) / cell_mm)
    columns = int((1 + 2 * _BORDER) * _CELLS_PER_LENGTH)

    def image() -> Grid:
        corner_mm = fish.snout_mm + (cell_mm / 2 - border_mm, top_mm - cell_mm / 2) @ fish.axes
        grid = corner_mm, fish.axes[::-1] * [[-cell_mm], [cell_mm]], (rows, columns)
        coarse = fish.heights
        far_mm = coarse.origin_mm + coarse.cell_mm * coarse.height_mm.shape
        fine = fish.scan.fine(coarse.origin_mm, far_mm, cell_mm)
        detail = fine._replace(height_mm=despiked(fine.height_mm)).resampled(*grid)
        return np.where((coarse.resampled(*grid) > 0) & (detail > 0), detail, np.float32(np.nan))

    extent = (-border_mm, columns * cell_mm - border_mm, top_mm - rows * cell_mm, top_mm)
    return Panel("fish", "mm from the snout", "mm across", marks, image, extent)
