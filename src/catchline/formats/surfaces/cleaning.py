"""Arrays as profilers and scanners save them become millimetres, without missing-point codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.formats import limits
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid

# A missing point's code lies below every true value. Gocator's is -32768 steps of 0.001 mm.
# scanCONTROL's raw 0 comes out of its formula as -32768 steps, with or without the z offset.
_CODES_MM = (-32.768, -65.536, -163.84, 32.232, 29.464, 86.16, -99.9999, -999.9999, -999.999)
# Keyence's -99999.9999 and the common -9999 lie beyond any scan.
_FARTHEST_MM = 9990.0
# No profiler stands this far away, so such values are counts or micrometres.
_FARTHEST_USUAL_MM = 3000.0
_MOST_POINT_COLUMNS = 12
# No animal is this small in mm, and none this large in metres.
_LARGEST_EXTENT_M = 5.0


def from_array(array: NDArray[Any], z_scale_mm: float | None) -> ProfileGrid | PointCloud:
    """A matrix of profiles, or points with x, y and z first along the short or the last axis."""
    if array.dtype.names:
        if not {"x", "y", "z"} <= set(array.dtype.names):
            raise InputError(f"Its fields are {', '.join(array.dtype.names)}. Save x, y and z.")
        return cloud(np.stack([array[axis].ravel() for axis in "xyz"], axis=1))
    array = array.squeeze()
    if array.ndim == 3 and array.shape[2] == 3:
        return cloud(array.reshape(-1, 3))
    if array.ndim != 2 or min(array.shape) < 3:
        raise InputError(
            f"Its numbers have the shape {array.shape}. "
            "Save a matrix with one profile a row, or one x, y, z point a row."
        )
    if holds_points(array):
        return cloud(array[:, :3])
    return cloud(array.T) if len(array) == 3 else grid(array, z_scale_mm)


def holds_points(table: NDArray[Any]) -> bool:
    rows, columns = table.shape
    return bool(columns == 3 or (3 < columns <= _MOST_POINT_COLUMNS and rows > 5 * columns))


def grid(matrix: NDArray[Any], z_scale_mm: float | None) -> ProfileGrid:
    """`z_scale_mm` is the size of one unit of the matrix, which may be changed in place."""
    limits.POINTS.check(matrix.size)
    z = np.ascontiguousarray(matrix, np.float32)
    sample = z.ravel()[:: 1 + z.size // 4999]
    sizes = np.abs(sample[(sample != 0) & (sample > -_FARTHEST_MM) & np.isfinite(sample)])
    raw = matrix.dtype.kind in "iu" and matrix.dtype.itemsize <= 2
    if raw or (sizes.size and np.median(sizes) > _FARTHEST_USUAL_MM):
        if z_scale_mm is None:
            raise InputError(
                "Its values are raw counts, and the file has no scale. Give z_scale_mm, the mm "
                "of one count: 0.001, 0.002 or 0.005 for a scanCONTROL -25, -50 or -100."
            )
        missing = (z == -(2**15)) | (z <= -(2**31)) | (z == 2**16 - 1) | ~np.isfinite(z)
        missing |= (z == 0) if matrix.dtype.kind == "u" or z.min() > -(2**15) else False
    else:
        missing = _missing(z)
    if z_scale_mm is not None:
        z *= np.float32(z_scale_mm)
    z[missing] = np.nan
    return ProfileGrid(z)


def cloud(
    points: NDArray[Any], faces: NDArray[Any] | None = None, unit_mm: float | None = None
) -> PointCloud:
    """Without `unit_mm`, points are in mm, or in metres where they span too little for that."""
    limits.POINTS.check(len(points))
    points = np.asarray(points, np.float64)
    kept = np.isfinite(points[:, 0] + points[:, 1] + points[:, 2])
    if faces is None:
        kept &= ~_missing(points[:, 2].copy(), unit_mm)
    elif faces.size and not 0 <= faces.min() <= faces.max() < len(points):
        raise InputError("Its faces refer to points that it does not have. Export it again.")
    if not kept.any():
        raise InputError("It holds no measured point. Check the sensor's range and exposure.")
    if not kept.all():
        points = points[kept]
        if faces is not None:
            faces = (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]]
    unit_mm = unit_mm or _unit_mm(points)
    return PointCloud(
        np.ascontiguousarray(points * unit_mm if unit_mm != 1 else points),
        None if faces is None else np.asarray(faces, np.int64),
    )


def _unit_mm(points: NDArray[np.float64]) -> float:
    sample = np.sort(points[:: 1 + len(points) // 4999], axis=0)
    strays = len(sample) // 50
    return 1000.0 if (sample[-1 - strays] - sample[strays]).max() < _LARGEST_EXTENT_M else 1.0


def _missing(z: NDArray[Any], unit_mm: float | None = None) -> NDArray[np.bool_]:
    farthest, lowest = _FARTHEST_MM / (unit_mm or 1), z.min(initial=np.inf)
    missing: NDArray[np.bool_] = np.zeros(z.shape, bool)
    if not -farthest < lowest <= z.max(initial=-np.inf) < farthest:
        missing = ~(np.abs(z) < farthest)
        lowest = z[~missing].min(initial=np.inf)
    if any(abs(lowest - code) < 1e-4 for code in _CODES_MM):
        # A true value may happen to equal a code, but then others lie close above it.
        coded: NDArray[np.bool_] = z == lowest
        if not (z < lowest + 0.5).any(where=~coded & ~missing):
            return missing | coded
    zero: NDArray[np.bool_] = z == 0
    # Zero is a missing point, unless it is the level of a belt that the other values rise from.
    # A belt that shows as noise around zero does not need its zeros, which may be dropouts.
    zero_share = np.count_nonzero(zero) / max(z.size, 1)
    if zero_share > 0.1 and (sizes := np.abs(z[~zero & ~missing])).size:
        low_share = np.mean(sizes < 0.15 * np.percentile(sizes, 95))
        if low_share > 0.002 and (low_share < 0.5 or zero_share > 0.5):
            return missing
    return missing | zero
