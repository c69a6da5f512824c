"""Finds the one fish in a scene, its own axis and its size."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure import checks
from catchline.stations.fish.measure.isolate import isolate
from catchline.stations.fish.measure.scan.cloud import level_cloud
from catchline.stations.fish.measure.scan.height_map import (
    MISSING,
    Grid,
    HeightMap,
    LevelledScan,
    as_grid,
    despiked,
)
from catchline.stations.fish.measure.scan.profiles import level_profiles
from catchline.stations.fish.measure.sections import Sections, cross_sections

# The stretch of the length, from the snout, in which a gill cover is sought.
_HEAD_ZONE = (0.06, 0.44)
# The fine map reaches this far ahead of the snout, and this far behind it.
_AHEAD, _REACH = 0.09, _HEAD_ZONE[1] + 0.03
ROWS_ACROSS = 28
# The share of the body's half depth that is flat enough to show a groove.
_FLANK = 0.8
COLUMNS_PER_LENGTH = 320
FLANK_SHARES = np.arange(*np.rint(np.multiply(_HEAD_ZONE, COLUMNS_PER_LENGTH))) / COLUMNS_PER_LENGTH
_ROW_PLACES = np.linspace(-_FLANK, _FLANK, ROWS_ACROSS)[:, None]
_UNIT_DOUBT_MM = 100.0


class Flank(NamedTuple):
    """The head's side, in rows that follow its taper, so that the outline leaves no mark."""

    height_mm: Grid
    known: NDArray[np.bool_]
    along_mm: Floats
    across_mm: Floats


class MeasuredFish(NamedTuple):
    """In the fish's own frame, `along` runs back from the snout, parallel to the head's axis."""

    scan: LevelledScan
    # The fish alone, with holes filled.
    heights: HeightMap
    snout_mm: Floats
    # The scene's x, y of the two unit vectors, along and across.
    axes: Floats
    sections: Sections
    flank: Flank
    missing_share: float
    doubts: tuple[Reason, ...]

    @property
    def length_mm(self) -> float:
        return self.sections.length_mm

    def to_scan(self, along_mm: list[float], across_mm: list[float]) -> Floats:
        """Points on the fish's surface, one a row, in the scan's own coordinates."""
        points = np.array([along_mm, across_mm]).T @ self.axes + self.snout_mm
        if not self.scan.is_profiles:
            x_mm, y_mm = points.T
            laid = np.array([x_mm, y_mm, self.heights.at(x_mm[None], y_mm[None])[0]])
            points = (self.scan.unstraighten(laid) if self.scan.unstraighten else laid).T
        return np.asarray(points @ self.scan.to_scan[:, :-1].T + self.scan.to_scan[:, -1])


def measure_sides(piece: Piece) -> list[MeasuredFish]:
    """The side that is up, and the other too where the scan shows both."""
    if "profiles" in piece.arrays:
        return [_measure(level_profiles(piece.arrays["profiles"], piece.facts), ())]
    if "points" not in piece.arrays:
        raise InputError(text.NO_SCAN())
    scans = level_cloud(piece.arrays["points"], piece.arrays.get("faces"), piece.facts)
    unit_advice = () if "mm_per_unit" in piece.facts else (text.CLOUD_UNIT(),)
    sides = []
    refusal: tuple[Reason, ...] = ()
    for scan in scans:
        try:
            sides.append(_measure(scan, unit_advice))
        except InputError as error:  # Holes may spoil one side and not the other.
            refusal = error.reasons
    if not sides:
        raise InputError(*refusal)
    return sides


def _measure(scan: LevelledScan, unit_advice: tuple[Reason, ...]) -> MeasuredFish:
    heights = isolate(scan)
    sections, tip_mm, axes = cross_sections(heights)
    checks.check_shape(scan, heights, sections, unit_advice)
    length_mm = sections.length_mm

    front = sections.along_mm.searchsorted(_REACH * length_mm)
    breadth_mm = (sections.width_mm[:front] + 2 * np.abs(sections.centre_mm[:front])).max()
    middle_mm = tip_mm + (_REACH - _AHEAD) / 2 * length_mm * axes[0]
    half_mm = ((_REACH + _AHEAD) / 2 * length_mm, breadth_mm / 2) @ np.abs(axes)
    fine = scan.fine(middle_mm - half_mm, middle_mm + half_mm, length_mm / 550)
    fine = fine._replace(height_mm=despiked(fine.height_mm))

    shift_mm, blind_share = _snout(fine, tip_mm, axes, sections)
    snout_mm = tip_mm + shift_mm * axes[0]
    sections = sections.from_snout(shift_mm)
    flank = _flank(fine, snout_mm, axes, sections)
    missing = 1 - flank.known[:, : int(0.28 * COLUMNS_PER_LENGTH)].sum(axis=0) / ROWS_ACROSS
    doubts = checks.doubts(heights, sections, missing, blind_share > 0.6)
    if unit_advice and length_mm < _UNIT_DOUBT_MM:
        doubts += [text.VERY_SMALL(length_mm=length_mm), *unit_advice]
    missing_share = float(missing.sum()) / len(missing)
    return MeasuredFish(
        scan, heights, snout_mm, axes, sections, flank, missing_share, tuple(doubts)
    )


def _snout(
    fine: HeightMap, tip_mm: Floats, axes: Floats, sections: Sections
) -> tuple[float, float]:
    """How far the snout lies behind the coarse tip, and the share of unseen belt ahead of it."""
    cell_mm = sections.length_mm / 800
    ahead, behind, half = 64, 24, 12
    steps_mm = axes * [[cell_mm], [2 * cell_mm]]
    nearby = sections.along_mm.searchsorted(0.01 * sections.length_mm)
    corner_mm = tip_mm + sections.centre_mm[nearby] * axes[1] - (ahead, half) @ steps_mm
    shape = (ahead + behind, 2 * half + 1)
    solid = fine._replace(height_mm=np.maximum(fine.height_mm, 0))
    ridge_mm = solid.resampled(corner_mm, steps_mm, shape).max(axis=1)
    low = (ridge_mm < 0.4 * ridge_mm[ahead : ahead + behind // 2].max()).nonzero()[0]
    shift_mm = (low[-1] + 0.5 - ahead) * cell_mm if len(low) else 0.0
    blind = fine.resampled(corner_mm, steps_mm, (ahead, shape[1])) < MISSING / 2
    return float(shift_mm), np.count_nonzero(blind) / blind.size


def _flank(fine: HeightMap, snout_mm: Floats, axes: Floats, sections: Sections) -> Flank:
    cell_mm = sections.length_mm / COLUMNS_PER_LENGTH
    along_mm = FLANK_SHARES * sections.length_mm
    centre_mm, half_depth_mm = sections.head_outline(along_mm)
    across_mm = centre_mm + _ROW_PLACES * half_depth_mm
    x_mm, y_mm = (snout_mm[i] + along_mm * axes[0, i] + across_mm * axes[1, i] for i in (0, 1))

    # Blurring over a sample's own patch first lets every point of the sensor count.
    patch_mm = np.abs(axes).T @ (cell_mm, 2 * _FLANK * half_depth_mm[-1] / ROWS_ACROSS)
    rows, columns = (2 * int(cells / 2) + 1 for cells in (patch_mm / fine.cell_mm).tolist())
    patch = np.full((rows, columns), 1 / (rows * columns), np.float32)

    def sampled(layer: Grid) -> Grid:
        return fine._replace(height_mm=as_grid(cv2.filter2D(layer, -1, patch))).at(x_mm, y_mm)

    if fine.height_mm.min() > MISSING:
        return Flank(sampled(fine.height_mm), np.ones(x_mm.shape, bool), along_mm, across_mm)
    seen = (fine.height_mm > MISSING).astype(np.float32)
    total, weight = sampled(fine.height_mm * seen), sampled(seen)
    known = weight > 0.6
    height_mm = total / np.maximum(weight, 1e-3)
    for row in np.flatnonzero(known.any(axis=1) & ~known.all(axis=1)):
        height_mm[row] = np.interp(along_mm, along_mm[known[row]], height_mm[row, known[row]])
    return Flank(height_mm, known, along_mm, across_mm)
