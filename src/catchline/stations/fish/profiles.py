"""Heights from a profiler's matrix, which may hold heights or distances, and a belt or none."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.fish.heights import (
    MISSING,
    NEIGHBOURS,
    Grid,
    Raster,
    Scene,
    as_grid,
    coarse_cell_mm,
    median,
)
from catchline.stations.fish.plane import find_support

MAX_SIDE_MM = 10_000.0
# How far a belt may stray from its plane, through vibration and wear.
_BELT_TOLERANCE_MM = 1.5
_PLANE_SAMPLES = 256


def survey_profiles(profiles: NDArray[Any], facts: Mapping[str, Any]) -> Scene:
    spacing_mm = _spacing_mm(profiles, facts)
    size_mm = spacing_mm * profiles.shape
    strides = _strides(coarse_cell_mm(size_mm[0] * size_mm[1]), spacing_mm, profiles.shape)
    cell_mm = strides * spacing_mm
    z_mm = _sampled(profiles[:: strides[0], :: strides[1]])
    sign, floor, has_belt = _floor(z_mm, cell_mm)

    def heights(rows: slice, columns: slice) -> Grid:
        height_mm = _sampled(profiles[rows, columns])
        height_mm *= sign
        along, across = (
            (np.arange(*part.indices(count)) * (slope * spacing)).astype(np.float32)
            for part, count, slope, spacing in zip(
                (rows, columns), profiles.shape, floor[1:], spacing_mm, strict=True
            )
        )
        height_mm -= across + np.float32(floor[0])
        height_mm -= along[:, None]
        return height_mm

    def raster(rows: slice, columns: slice) -> Raster:
        height_mm = heights(rows, columns)
        if has_belt:
            whole = columns.start == 0 and columns.stop >= profiles.shape[1]
            across = height_mm if whole else heights(rows, slice(0, None, strides[1]))
            height_mm -= _vibration_mm(across)[:, None]
        return Raster(
            np.asarray(cv2.patchNaNs(height_mm, MISSING)),
            spacing_mm * (rows.start, columns.start),
            spacing_mm * (rows.step, columns.step),
        )

    def fine(low_mm: Floats, high_mm: Floats, finest_mm: float) -> Raster:
        first = np.maximum(low_mm / spacing_mm, 0).astype(int).tolist()
        end = (high_mm / spacing_mm + 2).astype(int).tolist()
        return raster(*map(slice, first, end, _strides(finest_mm, spacing_mm, profiles.shape)))

    coarse = raster(*map(slice, (0, 0), profiles.shape, strides))
    rim = np.ones(coarse.height_mm.shape, np.uint8)
    rim[1:-1, 1:-1] = 0
    # A guide rail runs the whole length of the scan, and narrows the view.
    raised = coarse.height_mm[::4] > 2 * _BELT_TOLERANCE_MM
    rails = np.count_nonzero(raised, axis=0) > 0.95 * len(raised)
    if has_belt and rails.any():
        coarse.height_mm[:, np.convolve(rails, np.ones(3), "same") > 0] = 0
        rim[:, np.convolve(rails, np.ones(5), "same") > 0] = 1
    to_scan = np.eye(2, 4)
    to_scan[:, 3] = facts.get("origin_mm", 0.0)
    return Scene(coarse, fine, rim if has_belt else None, float(spacing_mm.max()), to_scan)


def _spacing_mm(profiles: NDArray[Any], facts: Mapping[str, Any]) -> Floats:
    if missing := [name for name in ("step_mm", "pitch_mm") if not facts.get(name)]:
        raise InputError(
            f"The scan has no scale: {' and '.join(missing)} must be given, as a column or an "
            "option. step_mm is the belt's travel between profiles, and pitch_mm the distance "
            "between a profile's points."
        )
    if profiles.ndim != 2 or min(profiles.shape) < 16:
        raise InputError(
            "A scan needs at least 16 profiles of 16 points, but this one is "
            f"{' x '.join(map(str, profiles.shape))}. Record the whole fish."
        )
    spacing_mm = np.array([facts["step_mm"], facts["pitch_mm"]], float)
    length_mm, width_mm = spacing_mm * profiles.shape
    if not (15 < length_mm < MAX_SIDE_MM and 15 < width_mm < MAX_SIDE_MM):
        raise InputError(
            f"The scan covers {length_mm:.4g} x {width_mm:.4g} mm, and each side should be from "
            f"15 to {MAX_SIDE_MM:.0f} mm. Check that step_mm and pitch_mm are in millimetres."
        )
    return spacing_mm


def _strides(cell_mm: float, spacing_mm: Floats, shape: tuple[int, ...]) -> NDArray[np.intp]:
    strides = np.maximum(cell_mm / spacing_mm + 0.4, 1)
    return np.asarray(np.minimum(strides, min(shape) // 4), np.intp)


def _sampled(part: NDArray[Any]) -> Grid:
    """A copy with NaN for every missing point. Profilers write 0 for those."""
    z_mm = np.array(part, np.float32, order="C")
    size = np.abs(z_mm)
    z_mm[(size == 0) | (size > 9e4)] = np.nan
    return z_mm


def _floor(z_mm: Grid, cell_mm: Floats) -> tuple[float, Floats, bool]:
    """Height is sign * z - floor @ (1, x, y). The flag says whether a belt gave the floor."""
    known = z_mm == z_mm
    seen = np.flatnonzero(known)
    if len(seen) < 50:
        raise InputError("No fish: the scan is empty. Check the laser, its range and the trigger.")
    # Steps of the golden ratio never fall in with the row length.
    picks = seen[(np.arange(_PLANE_SAMPLES) * 0.6180339887 % 1 * len(seen)).astype(np.intp)]
    points = np.empty((_PLANE_SAMPLES, 3))
    points[:, 0], points[:, 1] = np.divmod(picks, z_mm.shape[1])
    points[:, :2] *= cell_mm
    points[:, 2] = z_mm.ravel()[picks]
    plane = find_support(points, _BELT_TOLERANCE_MM, trials=100)
    if plane and abs(plane.normal[2]) > 0.8:
        upright = abs(plane.normal[2])
        floor = np.array([plane.offset_mm, -plane.normal[0], -plane.normal[1]]) / upright
        return float(np.sign(plane.normal[2])), floor, True

    # With no belt in view, up is the way that the middle bulges from the outline.
    inside = cv2.distanceTransform(
        cv2.morphologyEx(known.view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS), cv2.DIST_L1, 3
    )[known]
    z_seen = z_mm[known]
    middle = inside >= median(inside)
    sign = 1.0 if middle.all() or median(z_seen[middle]) >= median(z_seen[~middle]) else -1.0
    low, high = np.quantile(sign * z_seen, [0.005, 0.98])
    is_height = -_BELT_TOLERANCE_MM < low < 0.6 * high
    return sign, np.array([0.0 if is_height else low - 0.05 * (high - low), 0, 0]), False


def _vibration_mm(height_mm: Grid) -> Grid:
    """Each profile's lift, from its bare belt. Left in, it would pass for a groove."""
    level = (np.abs(height_mm) < _BELT_TOLERANCE_MM).view(np.uint8)
    clear = as_grid(cv2.erode(level, NEIGHBOURS[:1]))
    belt = as_grid(cv2.copyTo(height_mm, level))
    ones = np.ones(height_mm.shape[1], np.float32)
    lift = np.vecdot(belt, clear) / np.maximum(clear @ ones, 1)
    # Thin fins also lie within the tolerance, and they only ever raise a profile.
    clear *= belt < (lift + 0.3)[:, None]
    return as_grid(np.vecdot(belt, clear) / (clear @ ones + 0.2))
