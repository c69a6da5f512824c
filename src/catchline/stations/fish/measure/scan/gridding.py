"""From scattered points to a height map."""

import math

import cv2
import numpy as np

from catchline.learn.arrays import Indices
from catchline.stations.fish.measure.scan.height_map import (
    MISSING,
    NEIGHBOURS,
    Grid,
    HeightMap,
    Points,
    as_grid,
    despiked,
)

# OpenCV samples no more than 32,767 positions a row.
_ROW_LENGTH = 1000


def cubes(points: Points, side_mm: float) -> tuple[Indices, list[int]]:
    """Each point's cube, or square if it has two coordinates, and the shape of their grid."""
    cells = ((points - points.min(axis=1, keepdims=True)) / side_mm).astype(np.int32)
    shape = (cells.max(axis=1) + 1).tolist()
    index = cells[0]
    for row, count in zip(cells[1:], shape[1:], strict=True):
        index = index * count + row
    return index.astype(np.intp), shape


def point_spacing_mm(places: Points, least_mm: float) -> float:
    """From how many points share a square with the typical one. `places` holds x and y."""
    side_mm = float(np.ptp(places, axis=1).max()) / 200 or 1.0
    while True:
        squares, _ = cubes(places, side_mm)
        crowd = np.quantile(as_grid(np.bincount(squares))[squares], 0.3)
        if crowd >= min(16, len(squares)):
            break
        side_mm *= 1.5
    # Profiles are dense one way and sparse the other, and the sparse way counts.
    spacing_mm = max(side_mm / math.sqrt(crowd), least_mm)
    while spacing_mm < 20 * least_mm and _neighbours(places, 1.5 * spacing_mm) < 7:
        spacing_mm *= 1.2
    return spacing_mm


def _neighbours(places: Points, side_mm: float) -> float:
    """How many of the nine squares around the typical point hold any."""
    squares, shape = cubes(places, side_mm)
    held = np.zeros(shape, np.float32)
    held.ravel()[squares] = 1
    return float(np.median(cv2.boxFilter(held, -1, (3, 3), normalize=False).ravel()[squares]))


def upper_surface(points: Points, cell_mm: float, spacing_mm: float) -> HeightMap:
    """What a profiler above would see. Undersides, ghosts and spikes are left out."""
    origin_mm = points[:2].min(axis=1).astype(float) - 8 * spacing_mm
    span_mm = points[:2].max(axis=1) + 8 * spacing_mm - origin_mm

    def blank(side_mm: float) -> HeightMap:
        shape = (span_mm / side_mm + 2).astype(int)
        return HeightMap(np.full(shape, MISSING, np.float32), origin_mm, np.full(2, side_mm))

    rough = blank(2.5 * spacing_mm)
    index, z_mm = rough.cells(points), points[2]
    np.maximum.at(rough.height_mm.ravel(), index, z_mm)
    top = despiked(rough.height_mm)
    highest_mm = cv2.dilate(top, NEIGHBOURS).ravel()[index]
    below_mm = top.ravel()[index] - z_mm
    slack_mm = 2 * spacing_mm + 3 * np.median(np.abs(below_mm))
    points = points.compress((below_mm < 2 * slack_mm) & (z_mm < highest_mm + slack_mm), 1)

    surface = blank(cell_mm)
    index = surface.cells(points)

    def summed(values: Grid) -> Grid:
        sums = np.zeros(surface.height_mm.shape, np.float32)
        np.add.at(sums.ravel(), index, values)
        return sums

    counts = summed(np.ones_like(points[2]))

    def smoothed(values: Grid, reach_mm: float) -> tuple[Grid, Grid]:
        layers = (summed(values), counts)
        total, weight = (as_grid(cv2.GaussianBlur(a, (0, 0), reach_mm / cell_mm)) for a in layers)
        return as_grid(total / (weight + 1e-6)), weight

    # Averaging scattered points on a slope adds noise, so only their offsets from it are averaged.
    slope, _ = smoothed(points[2], 2 * spacing_mm)
    padded = np.pad(points[:2], ((0, 0), (0, _ROW_LENGTH - len(index) % _ROW_LENGTH)))
    x_mm, y_mm = padded.reshape(2, -1, _ROW_LENGTH)
    under = surface._replace(height_mm=slope).at(x_mm, y_mm).ravel()[: len(index)]
    detail, weight = smoothed(points[2] - under, 0.7 * spacing_mm)
    # Closing the gaps between points, unlike blurring them, leaves the outline where it is.
    solid = cv2.morphologyEx(
        (counts > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)
    )
    seen = (solid > 0) & (weight > 0.02 * (cell_mm / spacing_mm) ** 2)
    cv2.copyTo(slope + detail, seen.view(np.uint8), surface.height_mm)
    return surface
