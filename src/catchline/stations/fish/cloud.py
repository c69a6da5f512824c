"""Heights from a point cloud or mesh in any pose, with or without a table."""

from collections.abc import Mapping
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats, Indices
from catchline.stations.fish.gridding import cubes, point_spacing_mm, upper_surface
from catchline.stations.fish.heights import (
    NEIGHBOURS,
    Mask,
    Raster,
    Scene,
    coarse_cell_mm,
    median,
)
from catchline.stations.fish.plane import Plane, find_support
from catchline.stations.fish.solid import laid_out, slices_of

MIN_POINTS = 300
UNIT_ADVICE = "If the scan is not in millimetres, set mm_per_unit (10 for cm, 25.4 for inches)."
# More than this adds time, and nothing that a groove needs.
_ENOUGH_POINTS = 400_000
_MESH_SAMPLES = 200_000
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
    return _views(points, rng)


def _views(points: Floats, rng: np.random.Generator) -> list[Scene]:
    points, size_mm = _scene_points(points)

    spread = points[_one_per_cube(points, size_mm / 36)]
    plane = find_support(spread[rng.permutation(len(spread))[:3000]], size_mm / 200, trials=600)
    if plane:
        heights = points @ plane.normal - plane.offset_mm
        if abs(middle_mm := median(heights)) > 0.15 * size_mm:
            # That was the floor, or a wall.
            return _views(points[heights / middle_mm > 0.4], rng)
        points = _steadied(points, plane, size_mm / 200)
        return [_view(points, plane.normal, plane.offset_mm, size_mm, "table")]
    points = _without_scraps(points, size_mm / 60)
    spread = points[_one_per_cube(points, size_mm / 50, least_share=0.15)]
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
    level = np.eye(3) - np.outer(normal, normal)
    along = np.linalg.eigh(level @ np.cov(points.T.copy()) @ level)[1][:, 2]
    axes = np.array([along, np.cross(normal, along), normal])
    local = (axes @ points.T).T
    local[:, 2] -= floor_mm
    local, unlay = laid_out(local) if shows == "both sides" else (local, None)

    raised = local[local[:, 2] >= 0.55 * np.quantile(local[:, 2], 0.98)]
    spacing_mm = point_spacing_mm(raised if len(raised) >= MIN_POINTS else local, size_mm / 1000)
    area_mm2 = float(np.ptp(local[:, :2], axis=0).prod())
    cell_mm = max(0.7 * spacing_mm, np.sqrt(area_mm2 / _MAX_CELLS))
    fine = upper_surface(local, cell_mm, max(spacing_mm, cell_mm))
    stride = max(1, round(coarse_cell_mm(area_mm2) / cell_mm))
    coarse = Raster(
        fine.height_mm[::stride, ::stride].copy(), fine.origin_mm, fine.cell_mm * stride
    )
    rim = _rim(local, coarse) if shows == "table" else None
    to_scan = np.column_stack([axes.T, floor_mm * normal])
    return Scene(coarse, lambda *_: fine, rim, spacing_mm, to_scan, unlay)


def _steadied(points: Floats, belt: Plane, tolerance_mm: float) -> Floats:
    """Without the belt's vibration, if the cloud is a profiler's: rows that share an x or a y."""
    heights = points @ belt.normal - belt.offset_mm
    bare = np.abs(heights) < tolerance_mm
    for axis in (0, 1):
        places, rows = np.unique(points[:, axis], return_inverse=True)
        if len(places) < len(points) / 30:
            lift = np.bincount(rows, heights * bare) / (np.bincount(rows, bare) + 1)
            heights = heights - lift[rows]
            points = points - np.outer(lift[rows], belt.normal)
    return points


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


def _one_per_cube(points: Floats, side_mm: float, least_share: float = 0.0) -> Indices:
    """Weighs surfaces by their area. Lone strays, which would each fill a cube, are left out.

    So are cubes with under `least_share` of the usual count, such as a sensor's ghosts.
    """
    _, first, counts = np.unique(cubes(points, side_mm), return_index=True, return_counts=True)
    crowd = float(counts @ counts) / len(points)
    return first[counts >= max(min(0.02 * crowd, 5), least_share * crowd)]


def _without_scraps(points: Floats, side_mm: float) -> Floats:
    """Drops the islands, such as patches of a table, that are small beside the largest."""
    centred = points - points.mean(axis=0)
    flat = centred @ np.linalg.eigh(centred.T @ centred)[1][:, 1:]
    rows, columns = ((flat - flat.min(axis=0)) / side_mm).astype(np.intp).T
    counts = np.zeros((rows.max() + 1, columns.max() + 1), np.intp)
    np.add.at(counts, (rows, columns), 1)
    solid = counts > 0.02 * median(counts[rows, columns].astype(float))
    islands = np.asarray(cv2.connectedComponents(solid.view(np.uint8))[1], np.intp)
    sizes = np.bincount(islands[rows, columns]) * (np.arange(islands.max() + 1) > 0)
    kept = cv2.dilate((sizes > 0.2 * sizes.max())[islands].view(np.uint8), NEIGHBOURS)
    return np.asarray(points[kept[rows, columns] > 0])


def _own_normal(points: Floats) -> tuple[Floats, bool]:
    """The flat of a fish seen alone: across its slices' narrow way, with the bulge upward.

    Every slice counts alike, so that the flat tail outvotes a broad head. The flag says whether
    the slices are rings, whose middles hold both their highest skin and their lowest.
    """
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    slices = slices_of(centred @ axes[:, 2])
    sections = [centred[slices == index] @ axes[:, :2] for index in np.unique(slices)]
    sections = [section - section.mean(axis=0) for section in sections]
    shape = sum(section.T @ section / ((section**2).sum() + 1e-9) for section in sections)
    narrow, wide = np.linalg.eigh(shape)[1].T
    bulges, spans = [], []
    for section in sections:
        up, aside = section @ narrow, np.abs(section @ wide)
        middle = up[aside <= np.quantile(aside, 0.3)]
        bulges.append(median(middle))
        inner, whole = (np.ptp(np.quantile(part, [0.25, 0.75])) for part in (middle, up))
        spans.append(inner / (whole + 1e-9))
    side = 1.0 if median(np.array(bulges)) >= 0 else -1.0
    return axes[:, :2] @ narrow * side, median(np.array(spans)) > 1


def _floor_without_table(z_mm: Floats) -> float:
    low, high = np.quantile(z_mm, [0.005, 0.99])
    return float(low - 0.05 * (high - low))


def _rim(points: Floats, coarse: Raster) -> Mask:
    corners = ((points[:, :2] - coarse.origin_mm) / coarse.cell_mm + 0.5).astype(np.int32)
    rim = np.zeros(coarse.height_mm.shape, np.uint8)
    cv2.polylines(rim, [cv2.convexHull(corners[:, ::-1].copy())], True, (1,), 2)
    return rim
