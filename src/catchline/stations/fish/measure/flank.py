"""The side of the head and shoulder, resampled on a grid that is the same for every fish."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.scan.height_map import MISSING, Grid, HeightMap, as_grid
from catchline.stations.fish.measure.sections import Sections

# The stretch of the length, from the snout, that the flank covers.
_HEAD_ZONE = (0.016, 0.44)
ROWS_ACROSS = 28
# The share of the body's half width that is flat enough to show a groove.
_FLAT_SHARE = 0.8
COLUMNS_PER_LENGTH = 320
FLANK_SHARES = np.arange(*np.rint(np.multiply(_HEAD_ZONE, COLUMNS_PER_LENGTH))) / COLUMNS_PER_LENGTH
# Ahead of this column the snout is so narrow that rows may slip off it.
SNOUT_COLUMNS = 14
_ROW_PLACES = np.linspace(-_FLAT_SHARE, _FLAT_SHARE, ROWS_ACROSS)[:, None]


class Flank(NamedTuple):
    """The head's side, in rows that follow its taper, so that the outline leaves no mark."""

    height_mm: Grid
    known: NDArray[np.bool_]
    along_mm: Floats
    across_mm: Floats

    @property
    def column_mm(self) -> float:
        return float(self.along_mm[1] - self.along_mm[0])


def resample_flank(fine: HeightMap, snout_mm: Floats, axes: Floats, sections: Sections) -> Flank:
    cell_mm = sections.length_mm / COLUMNS_PER_LENGTH
    along_mm = FLANK_SHARES * sections.length_mm
    centre_mm, half_width_mm = sections.head_outline(along_mm)
    across_mm = centre_mm + _ROW_PLACES * half_width_mm
    x_mm, y_mm = (snout_mm[i] + along_mm * axes[0, i] + across_mm * axes[1, i] for i in (0, 1))

    # Blurring over a sample's own patch first lets every point of the sensor count.
    patch_mm = np.abs(axes).T @ (cell_mm, 2 * _FLAT_SHARE * half_width_mm[-1] / ROWS_ACROSS)
    rows, columns = (2 * int(cells / 2) + 1 for cells in (patch_mm / fine.cell_mm).tolist())
    patch = np.full((rows, columns), 1 / (rows * columns), np.float32)

    def sampled(layer: Grid) -> Grid:
        return fine._replace(height_mm=as_grid(cv2.filter2D(layer, -1, patch))).at(x_mm, y_mm)

    if fine.height_mm.min() > MISSING:
        return Flank(sampled(fine.height_mm), np.ones(x_mm.shape, bool), along_mm, across_mm)
    seen = (fine.height_mm > MISSING).astype(np.float32)
    total, weight = sampled(fine.height_mm * seen), sampled(seen)
    known = weight > 0.6
    height_mm = total / np.maximum(weight, 1e-3)
    for row in np.flatnonzero(known.any(axis=1) & ~known.all(axis=1)):
        height_mm[row] = np.interp(along_mm, along_mm[known[row]], height_mm[row, known[row]])
    return Flank(height_mm, known, along_mm, across_mm)
