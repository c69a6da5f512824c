"""Arrays as profilers and scanners save them become millimetres, without missing-point codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.formats import limits, reasons
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid

# Codes for a missing point. Gocator's is -32768 steps of 0.001 mm.
# scanCONTROL's raw 0 comes out of its formula as -32768 steps, with or without the z offset.
_CODES_MM = (
    *(-32.768, -65.536, -163.84, 32.232, 29.464, 86.16),
    *(-99.999, -99.9999, -999.0, -999.9, -999.99, -999.999, -999.9999, 999.999, 999.9999),
)
# A true value may happen to equal a code, but then others lie this close to it.
_NEAR_CODE_MM, _NEAR_CODE_COUNTS = 0.5, 100
# Keyence's -99999.9999 and the common -9999 lie beyond any scan.
_FARTHEST_MM = 9990.0
# No profiler stands this far away, so such values are counts or micrometres.
_FARTHEST_USUAL_MM = 3000.0
# A tall table is a list of points up to the first width, and may be one up to the second.
_FEW_COLUMNS, _MOST_POINT_COLUMNS = 12, 100
# No animal is this small in mm, and none this large in metres.
_LARGEST_EXTENT_M = 5.0


def from_array(array: NDArray[Any], z_scale_mm: float | None) -> ProfileGrid | PointCloud:
    """A matrix of profiles, or points with x, y and z first along the short or the last axis."""
    if array.dtype.names:
        if not {"x", "y", "z"} <= set(array.dtype.names):
            raise reasons.SCAN_FIELDS.error(names=array.dtype.names[:20])
        return cloud(np.stack([array[axis].ravel() for axis in "xyz"], axis=1))
    array = array.squeeze()
    if array.ndim == 3 and array.shape[2] == 3:
        return cloud(array.reshape(-1, 3))
    if array.ndim != 2 or min(array.shape) < 3:
        raise reasons.SCAN_SHAPE.error(shape=array.shape)
    if holds_points(array):
        return cloud(array[:, :3])
    if len(array) == 3 or (len(array) <= _FEW_COLUMNS and _starts_with_axes(array.T)):
        return cloud(array[:3].T)
    return grid(array, z_scale_mm)


def holds_points(table: NDArray[Any]) -> bool:
    rows, columns = table.shape
    if columns <= 3 or rows <= 5 * columns or columns > _MOST_POINT_COLUMNS:
        return bool(columns == 3)
    return columns <= _FEW_COLUMNS or _starts_with_axes(table[:, int(counts_rows(table)) :])


def counts_rows(table: NDArray[Any]) -> bool:
    """Whether the first column only numbers the rows."""
    return table.shape[1] > 3 and bool((np.diff(table[:, 0]) == 1).all())


def _starts_with_axes(table: NDArray[Any]) -> bool:
    """Whether the first columns differ as x, y and z do. Neighbours in a height map are alike."""
    first = table[:, :3].astype(np.float64)
    first = first[~_missing(first).any(axis=1)]
    if len(first) < 5 * table.shape[1] // 2:
        return False
    spreads = np.ptp(np.percentile(first, (10, 90), axis=0), axis=0)
    gaps = np.median(np.abs(np.diff(first)), axis=0)
    apart = gaps > 0.1 * np.maximum(spreads[:-1], spreads[1:])
    return bool(apart.all() and spreads.max() > 2 * spreads.min())


def grid(matrix: NDArray[Any], z_scale_mm: float | None) -> ProfileGrid:
    """`z_scale_mm` is the size of one unit of the matrix, which may be changed in place."""
    limits.POINTS.check(matrix.size)
    z = np.ascontiguousarray(matrix, np.float32)
    sample = z.ravel()[:: 1 + z.size // 4999]
    sizes = np.abs(sample[(sample != 0) & (sample > -_FARTHEST_MM) & np.isfinite(sample)])
    raw = matrix.dtype.kind in "iu" and matrix.dtype.itemsize <= 2
    if raw or (sizes.size and np.median(sizes) > _FARTHEST_USUAL_MM):
        if z_scale_mm is None:
            raise reasons.SCAN_RAW_COUNTS.error()
        missing = (z == -(2**15)) | (z <= -(2**31)) | (z == 2**16 - 1) | ~np.isfinite(z)
        # Beside a negative code, 0 may be the middle of the range.
        if z.min() > -(2**15) or not ((z != 0) & (np.abs(z) < _NEAR_CODE_COUNTS)).any():
            missing |= z == 0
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
        kept &= ~_missing(points[:, 2], unit_mm)
    elif faces.size and not 0 <= faces.min() <= faces.max() < len(points):
        raise ValueError("The faces refer to points that the file does not have.")
    if not kept.any():
        raise reasons.SCAN_NO_POINTS.error()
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
    missing: NDArray[np.bool_] = ~(np.abs(z) < _FARTHEST_MM / (unit_mm or 1))
    known = z[~missing] if missing.any() else z.ravel()
    lowest, highest = known.min(initial=np.inf), known.max(initial=-np.inf)
    for code in _CODES_MM:
        if lowest - 1e-4 < code < highest + 1e-4:
            near = known[np.abs(known - code) < _NEAR_CODE_MM]
            if near.size and _are_codes(near):
                missing |= np.abs(z - code) < _NEAR_CODE_MM
    zero: NDArray[np.bool_] = z == 0
    # Zero is a missing point, unless it is the level of a belt that the other values rise from.
    # A belt that shows as noise around zero does not need its zeros, which may be dropouts.
    zero_share = np.count_nonzero(zero) / max(z.size, 1)
    if zero_share > 0.1 and (sizes := np.abs(z[~zero & ~missing])).size:
        low_share = np.mean(sizes < 0.15 * np.percentile(sizes, 95))
        if low_share > 0.002 and (low_share < 0.5 or zero_share > 0.5):
            return missing
    return missing | zero


def _are_codes(z: NDArray[Any]) -> bool:
    return all(np.abs(np.subtract(_CODES_MM, value)).min() < 1e-4 for value in np.unique(z))
