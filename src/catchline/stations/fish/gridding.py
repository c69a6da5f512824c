"""From scattered points to a height map."""

import cv2
import numpy as np

from catchline.learn.arrays import Floats, Indices
from catchline.stations.fish.heights import (
    MISSING,
    NEIGHBOURS,
    Grid,
    Raster,
    as_grid,
    despiked,
    median,
)


def cubes(points: Floats, side_mm: float) -> Indices:
    # NumPy reduces a column ten times faster where it is contiguous.
    points = np.asfortranarray(points)
    cells = ((points - points.min(axis=0)) / side_mm).astype(np.intp)
    return np.asarray(np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1)))


def point_spacing_mm(points: Floats, least_mm: float) -> float:
    """From how many points share a square with the typical one."""
    points = np.asfortranarray(points)
    side_mm = float(np.ptp(points[:, :2], axis=0).max()) / 200 or 1.0
    while True:
        squares = cubes(points[:, :2], side_mm)
        crowd = float(np.quantile(np.bincount(squares)[squares], 0.3))
        if crowd >= 16:
            break
        side_mm *= 1.5
    # Profiles are dense one way and sparse the other, and the sparse way counts.
    spacing_mm = max(side_mm / float(np.sqrt(crowd)), least_mm)
    while spacing_mm < 20 * least_mm and _neighbours(points, 1.5 * spacing_mm) < 7:
        spacing_mm *= 1.2
    return spacing_mm


def _neighbours(points: Floats, side_mm: float) -> float:
    """How many of the nine squares around the typical point hold any."""
    rows, columns = ((points[:, :2] - points[:, :2].min(axis=0)) / side_mm).astype(np.intp).T
    held = np.zeros((rows.max() + 1, columns.max() + 1), np.float32)
    held[rows, columns] = 1
    return median(as_grid(cv2.boxFilter(held, -1, (3, 3), normalize=False))[rows, columns])


def upper_surface(points: Floats, cell_mm: float, spacing_mm: float) -> Raster:
    """What a profiler above would see. Undersides, ghosts and spikes are left out."""
    points = np.asfortranarray(points)
    origin_mm = points[:, :2].min(axis=0) - 8 * spacing_mm
    span_mm = points[:, :2].max(axis=0) + 8 * spacing_mm - origin_mm

    def cells(side_mm: float) -> tuple[Indices, tuple[int, int]]:
        rows, columns = (span_mm / side_mm + 2).astype(int).tolist()
        row, column = ((points[:, :2] - origin_mm) / side_mm + 0.5).astype(np.intp).T
        return row * columns + column, (rows, columns)

    index, shape = cells(2.5 * spacing_mm)
    top = np.full(shape, MISSING, np.float32)
    np.maximum.at(top.ravel(), index, points[:, 2].astype(np.float32))
    top = despiked(top)
    highest = cv2.dilate(top, NEIGHBOURS).ravel()[index]
    slack_mm = 2 * spacing_mm + 3 * median(np.abs(points[:, 2] - top.ravel()[index]))
    points = points[
        (points[:, 2] > top.ravel()[index] - 2 * slack_mm) & (points[:, 2] < highest + slack_mm)
    ]

    index, shape = cells(cell_mm)
    counts = np.bincount(index, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)

    def smoothed(values: Floats, reach_mm: float) -> tuple[Grid, Grid]:
        sums = np.bincount(index, values, counts.size).reshape(shape).astype(np.float32)
        total, weight = (cv2.GaussianBlur(a, (0, 0), reach_mm / cell_mm) for a in (sums, counts))
        return as_grid(total / (weight + 1e-6)), as_grid(weight)

    # Averaging scattered points on a slope adds noise, so only their offsets from it are averaged.
    slope, weight = smoothed(points[:, 2], 2 * spacing_mm)
    base = Raster(slope, origin_mm, np.full(2, cell_mm))
    padded = np.resize(points, (len(points) // 1000 + 1, 1000, 3))
    under = base.at(padded[..., 0], padded[..., 1], 0.0).ravel()[: len(points)]
    detail, weight = smoothed(points[:, 2] - under, 0.7 * spacing_mm)
    # Closing the gaps between points, unlike blurring them, leaves the outline where it is.
    solid = cv2.morphologyEx(
        (counts > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)
    )
    seen = (solid > 0) & (weight > 0.02 * (cell_mm / spacing_mm) ** 2)
    return Raster(as_grid(np.where(seen, slope + detail, MISSING)), origin_mm, base.cell_mm)
