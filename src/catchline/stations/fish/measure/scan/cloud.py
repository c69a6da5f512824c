"""Heights from a point cloud or mesh in any pose, with or without a table."""

from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure.scan.gridding import cubes, point_spacing_mm, upper_surface
from catchline.stations.fish.measure.scan.height_map import (
    NEIGHBOURS,
    Grid,
    HeightMap,
    LevelledScan,
    Mask,
    Points,
    as_grid,
    coarse_cell_mm,
)
from catchline.stations.fish.measure.scan.plane import Plane, find_support
from catchline.stations.fish.measure.scan.straighten import sliced, straightened

_MIN_POINTS = 300
# More than this adds time, and nothing that a groove needs.
_ENOUGH_POINTS = 400_000
_MESH_SAMPLES = 200_000
_MAX_CELLS = 1_500_000
# In a wider scan, the tolerance on the belt could swallow a small fish.
_WIDE_MM = 800.0


def level_cloud(
    vertices: NDArray[Any], faces: NDArray[Any] | None, facts: Mapping[str, Any]
) -> list[LevelledScan]:
    """The side that is up, or both sides of a fish that was scanned all round."""
    rng = np.random.default_rng(0)
    if faces is not None and len(faces):
        points = _sample_mesh(np.array(vertices.T, float, order="C"), faces, rng)
    else:
        if len(vertices) > _ENOUGH_POINTS:
            vertices = vertices.take(_random_subset(len(vertices), rng), axis=0)
        points = np.array(vertices.T, float, order="C")
    points *= facts.get("mm_per_unit", 1.0)
    return _levelled_sides(
        points.compress(np.isfinite(points).all(0) & points.any(0), 1), np.zeros(3), rng
    )


def _random_subset(count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Random, since a fixed stride would fall in with a profiler's rows."""
    ends = np.linspace(0, count, _ENOUGH_POINTS + 1).astype(np.intp)
    return rng.integers(ends[:-1], ends[1:])


def _levelled_sides(
    raw: NDArray[Any], origin_mm: Floats, rng: np.random.Generator
) -> list[LevelledScan]:
    points, centre_mm, size_mm = _centred_points(raw)
    origin_mm = origin_mm + centre_mm

    spread = _one_per_cube(points, size_mm / 36)
    plane = find_support(spread[:, rng.permutation(spread.shape[1])[:3000]], size_mm / 200, 600)
    closed = False
    if plane:
        heights = plane.normal @ points - plane.offset_mm
        if abs(middle_mm := np.median(heights)) > 0.15 * size_mm:
            # That was the floor, or a wall.
            return _levelled_sides(points.compress(heights / middle_mm > 0.4, 1), origin_mm, rng)
        if size_mm > _WIDE_MM and (near := _near_fish(points, heights, size_mm)) is not None:
            return _levelled_sides(near, origin_mm, rng)
        points = _without_vibration(points, plane, size_mm / 200)
        normal, floor_mm = plane
    else:
        points = _without_scraps(points, size_mm / 60)
        spread = _one_per_cube(points, size_mm / 50, least_share=0.15)
        normal, closed = _fish_normal(spread)
        low_mm, high_mm = (np.quantile(normal @ spread, share) for share in (0.005, 0.99))
        floor_mm = low_mm - 0.05 * (high_mm - low_mm)

    # The fish's own spread fixes the grid, so that turning the scan changes nothing.
    level = np.eye(3) - np.outer(normal, normal)
    along = np.linalg.eigh(level @ _scatter(points) @ level)[1][:, 2]
    axes = np.array([along, np.cross(normal, along), normal])
    local = as_grid(axes) @ points
    local[2] -= floor_mm
    to_scan = np.column_stack([axes.T, origin_mm + floor_mm * normal])
    if closed:
        return [
            _levelled(side, size_mm, to_scan, unstraighten=back)
            for side, back in straightened(local)
        ]
    return [_levelled(local, size_mm, to_scan, has_table=plane is not None)]


def _near_fish(points: Points, heights_mm: Grid, size_mm: float) -> Points | None:
    """The part of a long belt around all that lies on it, if that is much smaller."""
    raised = points.compress(np.abs(heights_mm) > 5.0, 1)
    if raised.shape[1] < _MIN_POINTS:
        return None
    centre_mm, _, raised_mm = _bounding_ball(raised)
    if not 25 < raised_mm < size_mm / 4:
        return None
    return points.compress(np.linalg.norm(points - centre_mm[:, None], axis=0) < raised_mm, 1)


def _levelled(
    points: Points,
    size_mm: float,
    to_scan: Floats,
    has_table: bool = False,
    unstraighten: Callable[[Floats], Floats] | None = None,
) -> LevelledScan:
    raised = points[:2].compress(points[2] >= 0.55 * np.quantile(points[2], 0.98), 1)
    spacing_mm = point_spacing_mm(
        raised if raised.shape[1] >= _MIN_POINTS else points[:2], size_mm / 1000
    )
    area_mm2 = float(np.ptp(points[:2], axis=1).prod())
    cell_mm = max(0.7 * spacing_mm, (area_mm2 / _MAX_CELLS) ** 0.5)
    fine = upper_surface(points, cell_mm, max(spacing_mm, cell_mm))
    stride = max(1, round(coarse_cell_mm(area_mm2) / cell_mm))
    coarse = HeightMap(
        fine.height_mm[::stride, ::stride].copy(), fine.origin_mm, fine.cell_mm * stride
    )
    border = _border(points, coarse) if has_table else None
    return LevelledScan(coarse, lambda *_: fine, border, spacing_mm, to_scan, unstraighten)


def _without_vibration(points: Points, belt: Plane, tolerance_mm: float) -> Points:
    """Without the belt's vibration, if the cloud is a profiler's: rows that share an x or a y."""
    for places in points[:2]:
        ordered = np.sort(places)
        starts = ordered[1:][ordered[1:] > ordered[:-1]]
        if len(starts) < len(places) / 30:
            rows = np.searchsorted(starts, places, "right")
            heights = belt.normal @ points - belt.offset_mm
            bare = np.abs(heights) < tolerance_mm
            lift = np.bincount(rows, heights * bare) / (np.bincount(rows, bare) + 1)
            points = points - belt.normal[:, None] * as_grid(lift)[rows]
    return points


def _sample_mesh(vertices: Floats, faces: NDArray[Any], rng: np.random.Generator) -> Floats:
    """Points spread evenly over a mesh, however coarse its triangles."""
    first, one, other = (vertices.take(corner, axis=1) for corner in faces.T)
    one -= first
    other -= first
    areas = np.nan_to_num(np.linalg.norm(np.cross(one, other, axis=0), axis=0))
    picks = np.searchsorted(np.cumsum(areas), np.linspace(0, areas.sum(), _MESH_SAMPLES + 2)[1:-1])
    first, one, other = np.take([first, one, other], picks, axis=2, mode="clip")
    u, v = rng.random((_MESH_SAMPLES, 2)).T
    # Half of each parallelogram lies outside its triangle, and is folded back in.
    outside = u + v > 1
    return np.asarray(first + np.abs(outside - u) * one + np.abs(outside - v) * other)


def _centred_points(raw: NDArray[Any]) -> tuple[Points, Floats, float]:
    """The points without far strays and measured from their centre, the centre, and the size."""
    if raw.shape[1] < _MIN_POINTS:
        raise InputError(text.TOO_FEW_POINTS(count=raw.shape[1], least=_MIN_POINTS))
    centre_mm, distances_mm, size_mm = _bounding_ball(raw)
    if not 50 < size_mm < 10_000:
        raise InputError(text.CLOUD_SIZE(size_mm=size_mm), text.CLOUD_UNIT())
    near = raw.compress(distances_mm < 1.5 * size_mm, 1)
    return as_grid(near - centre_mm[:, None]), centre_mm, size_mm


def _bounding_ball(points: NDArray[Any]) -> tuple[Floats, Floats, float]:
    """The points' centre, their distances from it, and the width of the ball that holds most."""
    centre_mm = np.array([np.median(row) for row in points])
    offsets = points - centre_mm[:, None]
    distances_mm = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
    return centre_mm, distances_mm, 2 * np.quantile(distances_mm, 0.95)


def _one_per_cube(points: Points, side_mm: float, least_share: float = 0.0) -> Points:
    """Weighs surfaces by their area. Lone strays, which would each fill a cube, are left out.

    So are cubes with under `least_share` of the usual count, such as a sensor's ghosts.
    """
    cube, _ = cubes(points, side_mm)
    counts = np.bincount(cube)
    first = np.empty_like(counts)
    first[cube[::-1]] = np.arange(len(cube))[::-1]
    crowd = float(counts @ counts) / len(cube)
    return points[:, first[counts >= max(min(0.02 * crowd, 5), least_share * crowd)]]


def _scatter(points: Points) -> Floats:
    centred = points - points.mean(axis=1, keepdims=True)
    return np.asarray(np.vecdot(centred[:, None], centred), float)


def _principal_axes(points: Points) -> Grid:
    """One a row, from the narrowest way to the longest."""
    return as_grid(np.linalg.eigh(_scatter(points))[1].T)


def _without_scraps(points: Points, side_mm: float) -> Points:
    """Drops the islands, such as patches of a table, that are small beside the largest."""
    square, shape = cubes(_principal_axes(points)[1:] @ points, side_mm)
    counts = np.bincount(square, minlength=shape[0] * shape[1])
    solid = counts.reshape(shape) > 0.02 * np.median(counts[square])
    islands = np.asarray(cv2.connectedComponents(solid.view(np.uint8))[1], np.intp)
    sizes = np.bincount(islands.ravel(), counts)
    sizes[0] = 0
    kept = cv2.dilate((sizes > 0.2 * sizes.max())[islands].view(np.uint8), NEIGHBOURS)
    return points.compress(kept.ravel()[square] > 0, 1)


def _fish_normal(points: Points) -> tuple[Grid, bool]:
    """The flat of a fish seen alone: across its slices' narrow way, with the bulge upward.

    Every slice counts alike, so that the flat tail outvotes a broad head. The flag says whether
    the slices are rings, whose middles hold both their highest skin and their lowest.
    """
    axes = _principal_axes(points)
    sections = [part[1:] for part in sliced(axes[[2, 0, 1]] @ points, 1)]
    sections = [section - section.mean(axis=1, keepdims=True) for section in sections]
    shape = sum(section @ section.T / ((section**2).sum() + 1e-9) for section in sections)
    narrow, wide = np.linalg.eigh(shape)[1].T
    bulges, spans = [], []
    for section in sections:
        up, aside = narrow @ section, np.abs(wide @ section)
        middle = up[aside <= np.quantile(aside, 0.3)]
        bulges.append(np.median(middle))
        inner, whole = (np.quantile(part, 0.75) - np.quantile(part, 0.25) for part in (middle, up))
        spans.append(inner / (whole + 1e-9))
    side = 1 if np.median(np.array(bulges)) >= 0 else -1
    return as_grid(side * narrow @ axes[:2]), np.median(np.array(spans)) > 1


def _border(points: Points, coarse: HeightMap) -> Mask:
    held, border = np.zeros((2, *coarse.height_mm.shape), np.uint8)
    held.ravel()[coarse.cells(points)] = 1
    outlines, _ = cv2.findContours(held, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.polylines(border, [cv2.convexHull(np.concatenate(outlines))], True, (1,), 2)
    return np.asarray(border)
