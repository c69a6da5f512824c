"""Finds the one fish in a scan, its own axis and its size."""

from typing import NamedTuple

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure import checks
from catchline.stations.fish.measure.flank import FLANK_SHARES, SNOUT_COLUMNS, Flank, resample_flank
from catchline.stations.fish.measure.head import HeadReading, read_head
from catchline.stations.fish.measure.isolate import isolate
from catchline.stations.fish.measure.scan.cloud import level_cloud
from catchline.stations.fish.measure.scan.height_map import (
    MISSING,
    HeightMap,
    LevelledScan,
    despiked,
)
from catchline.stations.fish.measure.scan.profiles import level_profiles
from catchline.stations.fish.measure.sections import Sections, cross_sections
from catchline.stations.fish.measure.travel import travel_doubts

# The fine map reaches this share of the length ahead of the snout, and this share behind it.
_AHEAD, _REACH = 0.09, 0.47
# A larger step between two points of the belt is a spike or an object, and not noise.
_SPIKE_MM = 1.5
# The head reaches to where the gill cover has ended with this chance.
_LAST_GROOVE = 0.95


class MeasuredFish(NamedTuple):
    """In the fish's own frame, `along` runs back from the snout, parallel to the head's axis."""

    scan: LevelledScan
    # The fish alone, with holes filled.
    heights: HeightMap
    snout_mm: Floats
    # The levelled scan's x, y of the two unit vectors, along and across.
    axes: Floats
    sections: Sections
    flank: Flank
    head: HeadReading
    missing_share: float
    doubts: tuple[Reason, ...]

    @property
    def length_mm(self) -> float:
        return self.sections.length_mm

    @property
    def height_noise_mm(self) -> float | None:
        """The standard deviation of the bare belt's points, if enough of them show."""
        height_mm = self.scan.coarse.height_mm[::6]
        bare = (height_mm > MISSING) & (self.heights.height_mm[::6] == 0)
        steps_mm = np.abs(height_mm[:, 1:] - height_mm[:, :-1])
        steps_mm = steps_mm[bare[:, 1:] & bare[:, :-1] & (steps_mm < _SPIKE_MM)]
        if self.scan.border is None or len(steps_mm) < 100:
            return None
        # For normal noise, the mean step between two points is 1.128 deviations.
        return float(steps_mm.mean()) / 1.128

    def scan_points_mm(self, along_mm: list[float], across_mm: list[float]) -> Floats:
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
    checks.check_sections(heights, sections, tip_mm, axes)
    length_mm = sections.length_mm

    front = sections.along_mm.searchsorted(_REACH * length_mm)
    breadth_mm = (sections.width_mm[:front] + 2 * np.abs(sections.centre_mm[:front])).max()
    middle_mm = tip_mm + (_REACH - _AHEAD) / 2 * length_mm * axes[0]
    half_mm = ((_REACH + _AHEAD) / 2 * length_mm, breadth_mm / 2) @ np.abs(axes)
    fine = scan.fine(middle_mm - half_mm, middle_mm + half_mm, length_mm / 550)
    fine = fine._replace(height_mm=despiked(fine.height_mm))

    shift_mm, unseen_ahead = _snout(fine, tip_mm, axes, sections)
    snout_mm = tip_mm + shift_mm * axes[0]
    sections = sections.from_snout(shift_mm)
    flank = resample_flank(fine, snout_mm, axes, sections)
    missing = 1 - flank.known[:, SNOUT_COLUMNS : FLANK_SHARES.searchsorted(0.335)].mean(axis=0)
    doubts = checks.doubts(heights, sections, missing, unseen_ahead)
    if unit_advice and length_mm < limits.SMALL_FISH_MM:
        doubts += [text.VERY_SMALL(length_mm=length_mm), *unit_advice]
    head = read_head(flank)
    if scan.is_profiles:
        head_mm = flank.along_mm[head.groove_chances.cumsum().searchsorted(_LAST_GROOVE)]
        heading = float(axes[0, 0])
        doubts += travel_doubts(heights, fine, sections, heading, snout_mm[0] + heading * head_mm)
    doubts += checks.check_head(head, sections, scan.spacing_mm, float(missing.max()))
    return MeasuredFish(
        scan, heights, snout_mm, axes, sections, flank, head, float(missing.mean()), tuple(doubts)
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
