"""The belt or table that a fish lies on."""

from dataclasses import dataclass

import cv2
import numpy as np

from catchline.learn.arrays import Floats

# Fixed draws, so that a scan always gives the same answer.
_TRIPLES = np.random.default_rng(0).random((3, 600))


@dataclass(frozen=True)
class Plane:
    """Height is `points @ normal - offset_mm`, and is positive on the fish's side."""

    normal: Floats
    offset_mm: float


def find_support(points: Floats, tolerance_mm: float, trials: int) -> Plane | None:
    """The plane under the fish, by RANSAC on points spread evenly over the scene.

    There is none if the best plane only grazes the fish's own flank, or cuts through its middle.
    """
    first, second, third = points[(_TRIPLES[:, :trials] * len(points)).astype(np.intp)]
    one, other = (second - first).T, (third - first).T
    normals = one[[1, 2, 0]] * other[[2, 0, 1]] - one[[2, 0, 1]] * other[[1, 2, 0]]
    sizes = np.sqrt((normals * normals).sum(axis=0))
    normals /= np.maximum(sizes, 1e-12)
    offsets = normals.T @ points.T - (first.T * normals).sum(axis=0)[:, None]
    near = np.abs(offsets) < tolerance_mm
    votes = near.sum(axis=1) * (sizes > 1e-9)
    if votes.max() < len(points) / 2:
        # A plane through the fish's outline gathers many points too, but has some on both sides.
        sides = [(sign * offsets > 2 * tolerance_mm).sum(axis=1) for sign in (-1, 1)]
        votes = np.where(votes, votes - np.minimum(*sides), -len(points))
    on_plane = near[votes.argmax()]
    for narrowing in (0.6, 1.0):
        if np.count_nonzero(on_plane) < 10:
            return None
        members = points[on_plane]
        centre = members.sum(axis=0) / len(members)
        members -= centre
        _, spreads, directions = cv2.eigen(members.T @ members / len(members))
        variances, axes = np.abs(spreads.ravel()[::-1]), np.asarray(directions[::-1].T, float)
        heights = (points - centre) @ axes[:, 0]
        on_plane = np.abs(heights) < narrowing * tolerance_mm

    # What lies beyond the plane's own patch, such as the floor, says nothing of which way is up.
    within = (((points - centre) @ axes[:, 1:]) ** 2 < 4 * variances[1:]).all(axis=1)
    above = np.count_nonzero(within & (heights > 3 * tolerance_mm))
    below = np.count_nonzero(within & (heights < -3 * tolerance_mm))
    if min(above, below) > max(0.6 * max(above, below), 0.1 * len(points)):
        return None
    normal = axes[:, 0] if above >= below else -axes[:, 0]
    plane = Plane(normal, float(centre @ normal))

    # A flank curves gently away from its plane, whereas a belt has little just above it.
    count = np.count_nonzero(on_plane)
    if count > 3 * (np.count_nonzero(np.abs(heights) < 3 * tolerance_mm) - count):
        return plane
    # A rough or patchy table still spreads wider than what lies on it, as a flank does not,
    # and reaches well clear of it, as fins do not.
    flat = (points - centre) @ axes[:, 1:]
    raised = flat[points @ normal - plane.offset_mm > 3 * tolerance_mm][:500]
    if not len(raised):
        return plane
    reach = np.median(np.abs(raised - np.median(raised, axis=0)), axis=0)
    is_wide = np.sqrt(variances[1:].prod()) > 3 * reach.prod()
    gaps = np.linalg.norm(flat[on_plane][:300, None] - raised, axis=2).min(axis=1)
    return plane if is_wide and np.mean(gaps > 12 * tolerance_mm) > 0.35 else None
