"""A scan as heights above the belt: a coarse map of it all, and fine maps of parts on demand."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats

Grid = NDArray[np.float32]
Mask = NDArray[np.uint8]

# The height of a missing point, below any real one.
MISSING = -1000.0
NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Raster:
    """Heights in mm, where cell [i, j] lies at x, y = origin_mm + (i, j) * cell_mm."""

    height_mm: Grid
    origin_mm: Floats
    cell_mm: Floats

    def at(self, x_mm: NDArray[np.floating], y_mm: NDArray[np.floating], outside: float) -> Grid:
        """Bilinear samples at a two-dimensional array of positions."""
        rows = ((x_mm - self.origin_mm[0]) / self.cell_mm[0]).astype(np.float32)
        columns = ((y_mm - self.origin_mm[1]) / self.cell_mm[1]).astype(np.float32)
        return as_grid(
            cv2.remap(self.height_mm, columns, rows, cv2.INTER_LINEAR, borderValue=outside)
        )

    def turned(self, corner_mm: Floats, axes_mm: Floats, shape: tuple[int, int]) -> Grid:
        """A grid whose cell [i, j] lies at corner_mm + (i, j) @ axes_mm."""
        to_cells = np.empty((2, 3))
        to_cells[:, :2] = (axes_mm / self.cell_mm).T[::-1, ::-1]
        to_cells[:, 2] = ((corner_mm - self.origin_mm) / self.cell_mm)[::-1]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return as_grid(cv2.warpAffine(self.height_mm, to_cells, shape[::-1], flags=flags))


@dataclass(frozen=True)
class Scene:
    """x and y lie in the belt's plane, and for profiles they are the scan's own."""

    # Cells of about 1.6 mm, with spikes still in, and MISSING where nothing was seen.
    coarse: Raster
    # The same between two corners, with cells no larger than the size given, if the sensor has.
    fine: Callable[[Floats, Floats, float], Raster]
    # The coarse cells at the edge of what was scanned. Without a belt, there is no telling.
    rim: Mask | None
    # The sensor's spacing between points, the wider way.
    spacing_mm: float
    # From (x, y, height, 1) to the scan's own coordinates: two for profiles, three for clouds.
    to_scan: Floats
    # Applied before that, for a fish that was straightened to lay it out.
    unlay: Callable[[Floats], Floats] | None = None

    @property
    def is_profiles(self) -> bool:
        return len(self.to_scan) == 2


def as_grid(image: object) -> Grid:
    return np.asarray(image, np.float32)


def coarse_cell_mm(area_mm2: float) -> float:
    return max(1.6, float(np.sqrt(area_mm2 / 150_000)))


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


def median(values: NDArray[np.floating]) -> float:
    """The upper median, at a fifth of `np.median`'s overhead."""
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2])
