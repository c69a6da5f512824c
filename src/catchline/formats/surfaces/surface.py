"""A scan as it was read. z is as in the file: a height, or a distance from the sensor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ProfileGrid:
    # (profiles, points), with NaN for a missing point.
    z_mm: NDArray[np.float32]
    step_mm: float | None = None
    pitch_mm: float | None = None
    # Of the first point of the first profile: (along, across).
    origin_mm: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class PointCloud:
    # (points, 3), all finite.
    points_mm: NDArray[np.float64]
    # (triangles, 3) indices of points.
    faces: NDArray[np.int64] | None = None
