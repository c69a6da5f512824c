"""Heights from a profiler's matrix, which may hold heights or distances, and a belt or none."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure.scan.height_map import (
    MISSING,
    NEIGHBOURS,
    Grid,
    HeightMap,
    LevelledScan,
    Mask,
    as_grid,
    coarse_cell_mm,
)
from catchline.stations.fish.measure.scan.plane import find_support

MAX_SIDE_MM = 10_000.0
# How far a belt may stray from its plane, through vibration and wear.
_BELT_TOLERANCE_MM = 1.5
# Where the belt's plane is sampled. Steps of the golden ratio never fall in with the row length.
_SAMPLE_SHARES = np.arange(256) * 0.6180339887 % 1


class _BasePlane(NamedTuple):
    """Height is z, or -z for distances, less level_mm + rise_along * x + rise_across * y."""

    is_height: bool
    is_belt: bool
    level_mm: float
    rise_along: float = 0.0
    rise_across: float = 0.0


def level_profiles(profiles: NDArray[Any], facts: Mapping[str, Any]) -> LevelledScan:
    step_mm, pitch_mm = _spacing_mm(profiles, facts)
    row_count, column_count = profiles.shape

    def strides(cell_mm: float) -> tuple[int, int]:
        return _stride(cell_mm / step_mm, row_count), _stride(cell_mm / pitch_mm, column_count)

    row_stride, column_stride = strides(coarse_cell_mm(step_mm * pitch_mm * profiles.size))
    coarse_rows, coarse_columns = slice(0, None, row_stride), slice(0, None, column_stride)
    z_mm = with_nan(profiles[coarse_rows, coarse_columns])
    floor = _base_plane(z_mm, row_stride * step_mm, column_stride * pitch_mm)
    along_mm = np.arange(row_count, dtype=np.float32) * (floor.rise_along * step_mm)
    across_mm = np.arange(column_count, dtype=np.float32) * (floor.rise_across * pitch_mm)
    across_mm += floor.level_mm

    def levelled(z_mm: Grid, rows: slice, columns: slice) -> Grid:
        if not floor.is_height:
            z_mm *= -1
        z_mm -= across_mm[columns]
        z_mm -= along_mm[rows, None]
        return z_mm

    def heights(rows: slice, columns: slice) -> Grid:
        return levelled(with_nan(profiles[rows, columns]), rows, columns)

    def height_map(height_mm: Grid, rows: slice, columns: slice) -> HeightMap:
        if floor.is_belt:
            whole = height_mm if columns == coarse_columns else heights(rows, coarse_columns)
            height_mm -= _vibration_mm(whole)[:, None]
        return HeightMap(
            as_grid(cv2.patchNaNs(height_mm, MISSING)),
            np.array([rows.start * step_mm, columns.start * pitch_mm]),
            np.array([rows.step * step_mm, columns.step * pitch_mm]),
        )

    def fine(low_mm: Floats, high_mm: Floats, finest_mm: float) -> HeightMap:
        rows, columns = (
            slice(max(int(low / spacing), 0), int(high / spacing + 2), stride)
            for low, high, spacing, stride in zip(
                low_mm.tolist(),
                high_mm.tolist(),
                (step_mm, pitch_mm),
                strides(finest_mm),
                strict=True,
            )
        )
        return height_map(heights(rows, columns), rows, columns)

    coarse = height_map(levelled(z_mm, coarse_rows, coarse_columns), coarse_rows, coarse_columns)
    x_mm, y_mm = facts.get("origin_mm", (0.0, 0.0))
    to_scan = np.array([[1.0, 0.0, x_mm], [0.0, 1.0, y_mm]])
    border = _border(coarse.height_mm) if floor.is_belt else None
    return LevelledScan(coarse, fine, border, max(step_mm, pitch_mm), to_scan)


def _border(height_mm: Grid) -> Mask:
    """Clears any guide rail, which runs the whole length of the scan and narrows the view."""
    border = np.zeros(height_mm.shape, np.uint8)
    border[0] = border[-1] = border[:, 0] = border[:, -1] = 1
    raised = height_mm[::4] > 2 * _BELT_TOLERANCE_MM
    rails = raised.sum(axis=0) > 0.95 * len(raised)
    if np.count_nonzero(rails):
        height_mm[:, np.convolve(rails, np.ones(3), "same") > 0] = 0
        border[:, np.convolve(rails, np.ones(5), "same") > 0] = 1
    return border


def _spacing_mm(profiles: NDArray[Any], facts: Mapping[str, Any]) -> tuple[float, float]:
    if missing := [name for name in ("step_mm", "pitch_mm") if not facts.get(name)]:
        raise InputError(text.NO_SCALE(settings=", ".join(missing)))
    if profiles.ndim != 2 or min(profiles.shape) < 16:
        raise InputError(text.TOO_FEW_PROFILES(shape=" x ".join(map(str, profiles.shape))))
    step_mm, pitch_mm = float(facts["step_mm"]), float(facts["pitch_mm"])
    length_mm, width_mm = step_mm * profiles.shape[0], pitch_mm * profiles.shape[1]
    if not (15 < length_mm < MAX_SIDE_MM and 15 < width_mm < MAX_SIDE_MM):
        raise InputError(text.PROFILES_SIZE(length_mm=length_mm, width_mm=width_mm))
    return step_mm, pitch_mm


def _stride(wanted: float, count: int) -> int:
    return min(max(int(wanted + 0.4), 1), count // 5)


def with_nan(part: NDArray[Any]) -> Grid:
    """A copy with NaN for every missing point. Profilers write 0 for those."""
    z_mm = np.array(part, np.float32, order="C")
    size = np.abs(z_mm)
    z_mm[(size == 0) | (size > 9e4)] = np.nan
    return z_mm


def _base_plane(z_mm: Grid, step_mm: float, pitch_mm: float) -> _BasePlane:
    known = z_mm == z_mm
    seen = known.ravel().nonzero()[0]
    if len(seen) < 50:
        raise InputError(text.EMPTY_SCAN())
    rows, columns = np.divmod(seen[(_SAMPLE_SHARES * len(seen)).astype(np.intp)], z_mm.shape[1])
    points = np.array([rows * step_mm, columns * pitch_mm, z_mm[rows, columns]], np.float32)
    if plane := find_support(points, _BELT_TOLERANCE_MM, trials=100):
        x, y, z = plane.normal.tolist()
        if abs(z) > 0.8:
            return _BasePlane(z > 0, True, plane.offset_mm / abs(z), -x / abs(z), -y / abs(z))

    # With no belt in view, up is the way that the middle bulges from the outline.
    inside = cv2.distanceTransform(
        cv2.morphologyEx(known.view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS), cv2.DIST_L1, 3
    )[known]
    z_seen = z_mm[known]
    # With no point missing, every distance is the largest float.
    middle = inside >= np.median(np.minimum(inside, len(seen)))
    is_height = bool(middle.all()) or np.median(z_seen[middle]) >= np.median(z_seen[~middle])
    low, high = (np.quantile(z_seen if is_height else -z_seen, share) for share in (0.005, 0.98))
    starts_at_zero = -_BELT_TOLERANCE_MM < low < 0.6 * high
    return _BasePlane(is_height, False, 0.0 if starts_at_zero else low - 0.05 * (high - low))


def _vibration_mm(height_mm: Grid) -> Grid:
    """Each profile's lift, from its bare belt. Left in, it would pass for a groove."""
    level = cv2.erode((np.abs(height_mm) < _BELT_TOLERANCE_MM).view(np.uint8), NEIGHBOURS[:1])
    belt, clear = as_grid(cv2.copyTo(height_mm, level)), as_grid(level)
    lift = np.vecdot(belt, clear) / np.maximum(np.vecdot(clear, clear), 1)
    # Thin fins also lie within the tolerance, and they only ever raise a profile.
    clear *= belt < (lift + 0.3)[:, None]
    return as_grid(np.vecdot(belt, clear) / (np.vecdot(clear, clear) + 0.2))
