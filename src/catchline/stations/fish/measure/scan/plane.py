"""The belt or table that a fish lies on."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.stations.fish.measure.scan.height_map import Grid, Points, as_grid

# Fixed draws, so that a scan always gives the same answer.
_TRIPLES = np.random.default_rng(0).random((3, 600))


class Plane(NamedTuple):
    """Height is `normal @ points - offset_mm`, and is positive on the fish's side."""

    normal: Grid
    offset_mm: float


def find_support(points: Points, tolerance_mm: float, trials: int) -> Plane | None:
    """The plane under the fish, from points spread evenly over the scan.

    There is none if the best plane only grazes the fish's own flank, or cuts through its middle.
    """
    on_plane = _ransac(points, tolerance_mm, trials)
    for narrowing in (0.6, 1.0):
        members = points.compress(on_plane, axis=1)
        if members.shape[1] < 10:
            return None
        centre = members.sum(axis=1, keepdims=True) / members.shape[1]
        members -= centre
        _, variances, axes = map(as_grid, cv2.eigen(members @ members.T / members.shape[1]))
        local = axes @ (points - centre)
        distances = np.abs(local[2])
        on_plane = distances < narrowing * tolerance_mm

    # What lies beyond the plane's own patch, such as the floor, says nothing of which way is up.
    flat, off_plane = local[:2], distances > 3 * tolerance_mm
    within = flat * flat < 4 * variances[:2]
    heights = local[2][within[0] & within[1] & off_plane]
    above = np.count_nonzero(heights > 0)
    below = len(heights) - above
    if min(above, below) > max(0.6 * max(above, below), 0.1 * len(distances)):
        return None
    up = 1 if above >= below else -1
    plane = Plane(up * axes[2], up * float(axes[2] @ centre[:, 0]))

    # A flank curves gently away from its plane, whereas a belt has little just above it.
    count = np.count_nonzero(on_plane)
    if count > 3 * (len(distances) - np.count_nonzero(off_plane) - count):
        return plane
    # A rough or patchy table still spreads wider than what lies on it, as a flank does not,
    # and reaches well clear of it, as fins do not.
    raised = flat[:, up * local[2] > 3 * tolerance_mm][:, :500]
    if not raised.size:
        return plane
    reach = np.median(np.abs(raised - np.median(raised, axis=1, keepdims=True)), axis=1)
    is_wide = np.sqrt(np.abs(variances[:2].prod())) > 3 * reach.prod()
    apart = flat[:, on_plane][:, :300, None] - raised[:, None]
    gaps = np.sqrt((apart * apart).sum(axis=0).min(axis=1))
    return plane if is_wide and np.mean(gaps > 12 * tolerance_mm) > 0.35 else None


def _ransac(points: Points, tolerance_mm: float, trials: int) -> NDArray[np.bool_]:
    """RANSAC: the points near the best of the planes through three of them."""
    count = points.shape[1]
    first, second, third = points.T[(_TRIPLES[:, :trials] * count).astype(np.intp)]
    normals = np.cross(second - first, third - first)
    sizes = np.linalg.norm(normals, axis=1)
    normals /= sizes[:, None] + 1e-12
    offsets = normals @ points - np.vecdot(normals, first)[:, None]
    near = np.abs(offsets) < tolerance_mm
    votes = near.sum(axis=1, dtype=np.int16) * (sizes > 1e-9)
    if votes.max() < count / 2:
        # A plane through the fish's outline gathers many points too, but has some on both sides.
        sides = (offsets > 2 * tolerance_mm, offsets < -2 * tolerance_mm)
        fewer = np.minimum(*(side.sum(axis=1) for side in sides))
        votes = np.where(votes, votes - fewer, -count)
    return np.asarray(near[votes.argmax()])
