"""A scan as heights above the belt: a coarse map of it all, and fine maps of parts on demand."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats, Indices

Grid = NDArray[np.float32]
Mask = NDArray[np.uint8]
# Three rows: x, y and z. NumPy is many times faster along a row than down a column.
Points = NDArray[np.float32]

# The height of a missing point, below any real one.
MISSING = -1000.0
NEIGHBOURS = np.ones((3, 3), np.uint8)


class HeightMap(NamedTuple):
    """Heights in mm, where cell [i, j] lies at x, y = origin_mm + (i, j) * cell_mm."""

    height_mm: Grid
    origin_mm: Floats
    cell_mm: Floats

    @property
    def side_mm(self) -> float:
        """Of a square as large as one cell."""
        return math.sqrt(self.cell_mm[0] * self.cell_mm[1])

    def at(self, x_mm: NDArray[np.floating], y_mm: NDArray[np.floating]) -> Grid:
        """Bilinear samples at a two-dimensional array of positions, with 0 outside."""
        (x0, y0), (step, pitch) = self.origin_mm.tolist(), self.cell_mm.tolist()
        rows, columns = as_grid((x_mm - x0) / step), as_grid((y_mm - y0) / pitch)
        return as_grid(cv2.remap(self.height_mm, columns, rows, cv2.INTER_LINEAR))

    def cells(self, points: Points) -> Indices:
        """The flat index of each point's nearest cell."""
        origin_mm, cell_mm = as_grid([self.origin_mm, self.cell_mm])[..., None]
        rows, columns = ((points[:2] - origin_mm) / cell_mm + 0.5).astype(np.int32)
        return np.asarray(rows * self.height_mm.shape[1] + columns, np.intp)

    def resampled(self, corner_mm: Floats, axes_mm: Floats, shape: tuple[int, int]) -> Grid:
        """A grid whose cell [i, j] lies at corner_mm + (i, j) @ axes_mm."""
        (xi, yi), (xj, yj) = (axes_mm / self.cell_mm).tolist()
        x, y = ((corner_mm - self.origin_mm) / self.cell_mm).tolist()
        to_cells = np.array([[yj, yi, y], [xj, xi, x]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return as_grid(cv2.warpAffine(self.height_mm, to_cells, shape[::-1], flags=flags))


class LevelledScan(NamedTuple):
    """Heights above the belt. x and y lie in its plane, and are a profile matrix's own."""

    # Cells of about 1.6 mm, with spikes still in, and MISSING where nothing was seen.
    coarse: HeightMap
    # The same between two corners, with cells no larger than the size given, if the sensor has.
    fine: Callable[[Floats, Floats, float], HeightMap]
    # The coarse cells at the edge of what was scanned. Without a belt, there is no telling.
    border: Mask | None
    # The sensor's spacing between points, the wider way.
    spacing_mm: float
    # To the scan's own coordinates, from (x, y, 1) for profiles or (x, y, height, 1) for clouds.
    to_scan: Floats
    # Applied before that, for a fish that was straightened to lay it out.
    unstraighten: Callable[[Floats], Floats] | None = None

    @property
    def is_profiles(self) -> bool:
        return len(self.to_scan) == 2


def as_grid(image: object) -> Grid:
    return np.asarray(image, np.float32)


def coarse_cell_mm(area_mm2: float) -> float:
    return max(1.6, math.sqrt(area_mm2 / 150_000))


def bridged(height_mm: Grid, width: int) -> Grid:
    """Gaps narrower than `width` cells take the height of their lower side."""
    kernel = NEIGHBOURS if width == 3 else np.ones((width, width), np.uint8)
    closed = cv2.morphologyEx(
        height_mm, cv2.MORPH_CLOSE, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=MISSING
    )
    return as_grid(cv2.copyTo(height_mm, (height_mm > MISSING).view(np.uint8), closed))


def despiked(height_mm: Grid) -> Grid:
    """Without lone dropouts and spikes."""
    return as_grid(cv2.medianBlur(bridged(height_mm, 3), 3))
