"""The curve along a shrimp's body, from its thick front end to its tail."""

from typing import Any

import cv2
import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from catchline.core.errors import InputError
from catchline.stations.shrimp.measure.camera import reasons
from catchline.stations.shrimp.measure.camera.outline import Floats, Mask, Outline

POINT_COUNT = 64
# The path is sought on a copy of the mask with about this area.
_GRID_AREA_PX = 700
# The polynomial's degree: enough for a hook, and too few to follow a torn end.
_DEGREE = 5


def trace_midline(outline: Outline) -> Floats:
    """Evenly spaced (x, y) points in the mask's pixels, from one end of the body to the other."""
    left, top, width, height = cv2.boundingRect(outline.mask)
    box = np.s_[top : top + height, left : left + width]
    crop, cover = np.pad(outline.mask[box], 4), np.pad(outline.cover[box], 4)
    zoom = min(1.0, float(np.sqrt(_GRID_AREA_PX / np.count_nonzero(crop))))
    grid = cv2.resize(crop * np.uint8(255), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    path = (_ridge_path((grid > 100).astype(np.uint8)) + 0.5) / zoom - 0.5
    depth = cv2.distanceTransform(crop, cv2.DIST_L2, cv2.DIST_MASK_5)
    curve = _smoothed(_without_ends(path, sample(depth, path)))
    curve = _evenly(np.vstack([_run_out(cover, curve[::-1]), curve, _run_out(cover, curve)]))
    # Near its ends, the depth says more of their shape than of the body's width.
    first, second = np.split(sample(depth, curve)[POINT_COUNT // 8 : -POINT_COUNT // 8], 2)
    curve = curve if first.mean() >= second.mean() else curve[::-1]
    return np.asarray(np.add(curve, (left - 4, top - 4)), np.float32)


def sample(image: NDArray[Any], points: NDArray[Any]) -> NDArray[Any]:
    """The image's values at (x, y) points, and 0 outside it."""
    at = np.ascontiguousarray(points, np.float32).reshape(-1, points.shape[-2], 2)
    values = cv2.remap(image, at, None, cv2.INTER_LINEAR)
    return np.asarray(values).reshape(points.shape[:-1] + image.shape[2:])


def arc_lengths(points: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


def _ridge_path(grid: Mask) -> NDArray[Any]:
    """The path between the body's two farthest points that keeps farthest from its edge."""
    grid = np.pad(grid, 1)
    rows, columns = np.nonzero(grid)
    if len(rows) < 20:
        raise InputError(reasons.NOT_A_BODY())
    numbers = np.full(grid.shape, -1, np.int32)
    numbers[rows, columns] = np.arange(len(rows))
    down, across = np.array([[-1, -1, -1, 0, 0, 1, 1, 1], [-1, 0, 1, -1, 1, -1, 0, 1]])
    neighbours = numbers[rows[:, None] + down, columns[:, None] + across]
    linked = neighbours >= 0
    targets, starts = neighbours[linked], np.r_[0, np.cumsum(linked.sum(axis=1))].astype(np.int32)
    steps = np.broadcast_to(np.hypot(down, across), linked.shape)[linked]
    depth = cv2.distanceTransform(grid, cv2.DIST_L2, cv2.DIST_MASK_5)[rows, columns]

    def graph(costs: NDArray[Any]) -> csr_array:
        return csr_array((costs, targets, starts), (len(rows), len(rows)))

    def farthest(start: int) -> int:
        distances = dijkstra(plain, indices=start)
        # Depth counts too, so that the end is the body's and not that of a leg or a shred.
        return int(np.argmax(np.where(np.isfinite(distances), distances + 1.5 * depth, -1)))

    plain = graph(steps)
    first = farthest(int(depth.argmax()))
    path = [farthest(first)]
    before = dijkstra(graph(steps / depth[targets] ** 2), indices=first, return_predecessors=True)[
        1
    ]
    while path[-1] != first:
        path.append(before[path[-1]])
    return np.column_stack([columns[path], rows[path]]) - 1.0


def _without_ends(path: NDArray[Any], radii: NDArray[Any]) -> NDArray[Any]:
    """Near a blunt end the path turns off into a corner, where its circle lies inside another."""
    gaps = np.hypot(*(path[:, None] - path).T)
    inside = (radii[None] - radii[:, None] > 0.55 * gaps + 0.5).any(axis=1)
    kept = np.flatnonzero(~inside)
    if kept[-1] - kept[0] <= _DEGREE:
        raise InputError(reasons.NOT_A_BODY())
    return path[kept[0] : kept[-1] + 1]


def _smoothed(path: NDArray[Any]) -> NDArray[Any]:
    along = arc_lengths(path)
    terms = legendre.legvander(2 * along / along[-1] - 1, _DEGREE)
    # Stiffness keeps the ends, which set the direction of the last stretch, from swinging.
    stiffness = np.diag(len(path) * 2e-5 * np.r_[0, 0, np.arange(2, _DEGREE + 1) ** 4])
    weights = np.linalg.solve(terms.T @ terms + stiffness, terms.T @ path)
    return np.asarray(legendre.legvander(np.linspace(-1, 1, POINT_COUNT), _DEGREE) @ weights)


def _run_out(cover: Floats, curve: NDArray[Any]) -> NDArray[Any]:
    """The point, straight on from the curve's last, that is level with the end of the body."""
    ahead = curve[-1] - curve[-4]
    ahead /= np.hypot(*ahead)
    reach = np.arange(0, max(cover.shape) / 2, 0.25)
    side = np.linspace(-1, 1, 9) * 0.05 * arc_lengths(curve)[-1]
    points = curve[-1] + reach[:, None, None] * ahead + side[:, None] * (-ahead[1], ahead[0])
    covered = sample(cover, points).max(axis=1)
    on_body = (covered > 0.5) & np.logical_and.accumulate(covered > 0)
    return np.asarray(curve[-1] + ahead * reach[on_body].max(initial=0.1))


def _evenly(points: NDArray[Any]) -> NDArray[Any]:
    along = arc_lengths(points)
    wanted = np.linspace(0, along[-1], POINT_COUNT)
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T])
