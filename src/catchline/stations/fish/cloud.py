"""Heights from a point cloud or mesh in any pose, with or without a table."""

from collections.abc import Mapping
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats, Indices
from catchline.stations.fish.heights import (
    MISSING,
    NEIGHBOURS,
    Grid,
    Mask,
    Raster,
    Scene,
    as_grid,
    coarse_cell_mm,
    despiked,
    median,
)
from catchline.stations.fish.plane import find_support

MIN_POINTS = 300
UNIT_ADVICE = "If the scan is not in millimetres, set mm_per_unit (10 for cm, 25.4 for inches)."
# More than this adds time, and nothing that a groove needs.
_ENOUGH_POINTS = 400_000
_MESH_SAMPLES = 200_000
_SLICES = 20
_MAX_CELLS = 1_500_000


def survey_cloud(
    points: NDArray[Any], faces: NDArray[Any] | None, facts: Mapping[str, Any]
) -> list[Scene]:
    """The side that is up, or both sides of a fish that was scanned all round."""
    rng = np.random.default_rng(0)
    points = np.asarray(points, float) * facts.get("mm_per_unit", 1.0)
    if faces is not None and len(faces):
        points = _spread_over(points[faces], rng)
    if len(points) > _ENOUGH_POINTS:
        points = points[rng.choice(len(points), _ENOUGH_POINTS, replace=False)]
    points, size_mm = _scene_points(points)

    spread = points[_one_per_cube(points, size_mm / 36)]
    plane = find_support(spread[rng.permutation(len(spread))[:3000]], size_mm / 200, trials=600)
    if plane:
        return [_view(points, plane.normal, plane.offset_mm, size_mm, "table")]
    normal, closed = _own_normal(spread)
    return [
        _view(
            points,
            up,
            _floor_without_table(spread @ up),
            size_mm,
            "both sides" if closed else "one side",
        )
        for up in (normal, -normal)[: 1 + closed]
    ]


def _view(
    points: Floats,
    normal: Floats,
    floor_mm: float,
    size_mm: float,
    shows: Literal["table", "one side", "both sides"],
) -> Scene:
    # The fish's own spread fixes the grid, so that turning the scan changes nothing.
    level = points - points.mean(axis=0)
    level -= np.outer(level @ normal, normal)
    along = np.linalg.eigh(level.T @ level)[1][:, 2]
    axes = np.array([along, np.cross(normal, along), normal])
    local = points @ axes.T
    local[:, 2] -= floor_mm
    if shows == "both sides":
        local = _upper_half(local)

    raised = local[local[:, 2] >= 0.55 * np.quantile(local[:, 2], 0.98)]
    spacing_mm = _spacing_mm(raised if len(raised) >= MIN_POINTS else local)
    area_mm2 = float(np.ptp(local[:, :2], axis=0).prod())
    cell_mm = max(0.7 * spacing_mm, np.sqrt(area_mm2 / _MAX_CELLS), size_mm / 2000)
    fine = _upper_surface(local, cell_mm, max(spacing_mm, cell_mm))
    stride = max(1, round(coarse_cell_mm(area_mm2) / cell_mm))
    coarse = Raster(
        fine.height_mm[::stride, ::stride].copy(), fine.origin_mm, fine.cell_mm * stride
    )
    rim = _rim(local, coarse) if shows == "table" else None
    to_scan = np.column_stack([axes.T, floor_mm * normal])
    return Scene(coarse, lambda *_: fine, rim, spacing_mm, to_scan)


def _spread_over(triangles: Floats, rng: np.random.Generator) -> Floats:
    """Points spread evenly over a mesh, however coarse its triangles."""
    sides = triangles[:, 1:] - triangles[:, :1]
    areas = np.nan_to_num(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1))
    picks = np.searchsorted(np.cumsum(areas), np.linspace(0, areas.sum(), _MESH_SAMPLES + 2)[1:-1])
    picks = np.minimum(picks, len(areas) - 1)
    shares = rng.random((_MESH_SAMPLES, 2))
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    return np.asarray(triangles[picks, 0] + np.einsum("ij,ijk->ik", shares, sides[picks]))


def _scene_points(points: Floats) -> tuple[Floats, float]:
    """The points without the far strays, and the width of the ball that holds most."""
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]
    if len(points) < MIN_POINTS:
        raise InputError(
            f"No fish: the scan has {len(points)} points, and needs at least {MIN_POINTS}. "
            "Check the scanner's range, and export the whole scan."
        )
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    size_mm = 2 * float(np.quantile(distances, 0.95))
    if not 50 < size_mm < 10_000:
        raise InputError(
            f"The scan is {size_mm:.3g} mm across, and should be from 50 to 10000. {UNIT_ADVICE}"
        )
    return points[distances < 1.5 * size_mm], size_mm


def _cubes(points: Floats, side_mm: float) -> Indices:
    cells = ((points - points.min(axis=0)) / side_mm).astype(np.intp)
    return np.asarray(np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1)))


def _one_per_cube(points: Floats, side_mm: float) -> Indices:
    """Weighs surfaces by their area. Lone strays, which would each fill a cube, are left out."""
    _, first, counts = np.unique(_cubes(points, side_mm), return_index=True, return_counts=True)
    crowd = counts @ counts / len(points)
    return first[counts >= min(0.02 * crowd, 5)]


def _spacing_mm(points: Floats) -> float:
    """From how many points share a square with the typical one."""
    side_mm = float(np.ptp(points[:, :2], axis=0).max()) / 200 or 1.0
    while True:
        squares = _cubes(points[:, :2], side_mm)
        crowd = float(np.quantile(np.bincount(squares)[squares], 0.3))
        if crowd >= 16:
            return side_mm / float(np.sqrt(crowd))
        side_mm *= 1.5


def _own_normal(points: Floats) -> tuple[Floats, bool]:
    """The flat of a fish seen alone: across its slices' narrow way, with the bulge upward.

    Every slice counts alike, so that the flat tail outvotes a broad head. The flag says whether
    the slices are rings, with as much skin below their middle as above.
    """
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    slices = _slices(centred @ axes[:, 2])
    sections = [centred[slices == index] @ axes[:, :2] for index in np.unique(slices)]
    sections = [section - section.mean(axis=0) for section in sections]
    shape = sum(section.T @ section / ((section**2).sum() + 1e-9) for section in sections)
    narrow, wide = np.linalg.eigh(shape)[1].T
    pooled = np.vstack(sections)
    up, aside = pooled @ narrow, np.abs(pooled @ wide)
    middle = up[aside <= np.quantile(aside, 0.3)]
    above = float(np.mean(middle > 0))
    return axes[:, :2] @ narrow * (1.0 if above >= 0.5 else -1.0), 0.3 < above < 0.7


def _upper_half(points: Floats) -> Floats:
    """Or the far side would show through wherever the near side's points are sparse."""
    slices = _slices(points[:, 0])
    lowest = np.zeros(_SLICES)
    for index in np.unique(slices):
        low, high = np.quantile(points[slices == index, 2], [0.03, 0.97])
        lowest[index] = low + 0.35 * (high - low) - 0.003 * np.ptp(points[:, 0])
    return points[points[:, 2] > lowest[slices]]


def _slices(along: Floats) -> Indices:
    return np.asarray(_SLICES * (along - along.min()) / (np.ptp(along) + 1e-6), np.intp)


def _floor_without_table(z_mm: Floats) -> float:
    low, high = np.quantile(z_mm, [0.005, 0.99])
    return float(low - 0.05 * (high - low))


def _upper_surface(points: Floats, cell_mm: float, spacing_mm: float) -> Raster:
    """What a profiler above would see. Undersides, ghosts and spikes are left out."""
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


def _rim(points: Floats, coarse: Raster) -> Mask:
    corners = ((points[:, :2] - coarse.origin_mm) / coarse.cell_mm + 0.5).astype(np.int32)
    rim = np.zeros(coarse.height_mm.shape, np.uint8)
    cv2.polylines(rim, [cv2.convexHull(corners[:, ::-1].copy())], True, (1,), 2)
    return rim
