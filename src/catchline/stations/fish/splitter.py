"""Cuts a stream of profiles into fish."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.scan.height_map import Grid

_BELT_PROFILES = 32
# Only this many points of each profile, the probes, are compared with the belt.
_PROBES = 80
_MAX_POINTS = 30_000_000


class _Profile(NamedTuple):
    points: Grid
    stream_index: int
    encoder_count: int | None
    travel_mm: float


class FishSplitter:
    """Facts: `pitch_mm`, and `step_mm` or an encoder's `mm_per_count`.

    The first profiles must show the empty belt, whose level is learned again after every fish.
    Given encoder counts, a stopped belt adds nothing, and profiles are spaced evenly by travel.
    """

    def __init__(self, facts: Mapping[str, Any]) -> None:
        if not (facts.get("pitch_mm") and (facts.get("step_mm") or facts.get("mm_per_count"))):
            raise InputError(text.STREAM_NO_SCALE())
        self._facts = dict(facts)
        self._belt_height_mm: Grid | None = None
        self._next_index: int | None = None
        self._farthest_mm = -np.inf
        self._kept: list[_Profile] = []
        # The travel at the present fish's first and latest profile.
        self._fish_span_mm: tuple[float, float] | None = None
        self._fault: Reason | None = None

    def push(self, block: Block) -> list[Piece]:
        # A copy, since a device may use its buffer again.
        rows, counts = np.array(block.rows, np.float32), block.encoder_counts
        indices = block.first_index + np.arange(len(rows))
        if counts is not None and self._facts.get("mm_per_count"):
            travel_mm = counts * float(self._facts["mm_per_count"])
        elif self._facts.get("step_mm"):
            travel_mm = indices * float(self._facts["step_mm"])
        else:
            raise InputError(text.STREAM_NO_COUNTS())

        pieces = []
        belt_height_mm, occupied = None, np.zeros(len(rows), bool)
        for row, (index, here_mm) in enumerate(
            zip(indices.tolist(), travel_mm.tolist(), strict=True)
        ):
            if self._next_index not in (None, index):
                pieces += self._skip(index, here_mm)
            elif here_mm < self._farthest_mm - limits.MAX_BACKLASH_MM:
                pieces += self._turn_back()
            self._next_index = index + 1
            if here_mm <= self._farthest_mm:
                continue
            self._farthest_mm = here_mm
            if belt_height_mm is not self._belt_height_mm:
                belt_height_mm, occupied[row:] = self._belt_height_mm, self._occupied(rows[row:])
            count = None if counts is None else int(counts[row])
            self._kept.append(_Profile(rows[row], index, count, here_mm))
            pieces += self._advance(here_mm, bool(occupied[row]))
        return pieces

    def finish(self) -> list[Piece]:
        return self._close()

    def _skip(self, index: int, here_mm: float) -> list[Piece]:
        """Profiles were lost. A fish that they may have crossed cannot be measured."""
        fault = text.PROFILES_LOST(expected=self._next_index, arrived=index)
        self._fault = fault
        if self._fish_span_mm and 0 <= here_mm - self._farthest_mm < limits.MIN_GAP_MM:
            return []
        pieces = self._restart()
        self._fault = fault
        return pieces

    def _turn_back(self) -> list[Piece]:
        self._fault = text.ENCODER_BACKWARDS()
        self._fish_span_mm = self._fish_span_mm or (self._farthest_mm, self._farthest_mm)
        return self._restart()

    def _restart(self) -> list[Piece]:
        pieces = self._close()
        self._kept.clear()
        self._farthest_mm = -np.inf
        return pieces

    def _advance(self, here_mm: float, occupied: bool) -> list[Piece]:
        if self._belt_height_mm is None:
            if len(self._kept) == _BELT_PROFILES:
                self._learn_belt()
            return []
        if occupied:
            self._fish_span_mm = (self._fish_span_mm[0] if self._fish_span_mm else here_mm, here_mm)
        if self._fish_span_mm is None:
            # The belt is empty after a gap, so the gap spoils no later fish.
            self._fault = None
            while self._kept[0].travel_mm < here_mm - limits.MAX_GAP_MM:
                del self._kept[0]
            return []
        first_mm, latest_mm = self._fish_span_mm
        size = len(self._kept) * len(self._kept[0].points)
        if latest_mm - first_mm > limits.MAX_LENGTH_MM or size > _MAX_POINTS:
            self._fault = text.NO_GAP(length_mm=latest_mm - first_mm)
        elif here_mm - latest_mm < _gap_mm(latest_mm - first_mm):
            return []
        self._learn_belt()
        return self._close()

    def _learn_belt(self) -> None:
        """Each probe's median, or NaN if the belt sends no light back."""
        probes = _probes(np.array([kept.points for kept in self._kept[-_BELT_PROFILES:]]))
        seen_counts, places = np.count_nonzero(probes == probes, axis=0), np.arange(probes.shape[1])
        self._belt_height_mm = np.sort(probes, axis=0)[seen_counts // 2, places]
        seen = seen_counts > 2
        if seen.any():
            self._belt_height_mm = np.interp(
                places, places[seen], self._belt_height_mm[seen]
            ).astype(np.float32)

    def _occupied(self, rows: Grid) -> NDArray[np.bool_]:
        assert self._belt_height_mm is not None
        probes = _probes(rows)
        off_belt = ~np.isnan(probes) & ~(
            np.abs(probes - self._belt_height_mm) < limits.OBJECT_HEIGHT_MM
        )
        probe_mm = self._facts["pitch_mm"] * rows.shape[1] / probes.shape[1]
        # Neighbours must agree, which spikes do not.
        pairs = np.count_nonzero(off_belt[:, 1:] & off_belt[:, :-1], axis=1)
        return np.asarray(pairs >= max(2, limits.OBJECT_WIDTH_MM / probe_mm - 1))

    def _close(self) -> list[Piece]:
        span_mm, fault = self._fish_span_mm, self._fault
        self._fish_span_mm = self._fault = None
        if span_mm is None or not (fault or span_mm[1] - span_mm[0] >= limits.OBJECT_LENGTH_MM):
            return []
        start_mm = span_mm[0] - _gap_mm(span_mm[1] - span_mm[0])
        own = (kept for kept in self._kept if kept.travel_mm >= start_mm)
        rows, indices, counts, travel_mm = zip(*own, strict=True)
        # The belt behind this fish is also the belt ahead of the next.
        *earlier, latest = self._kept
        self._kept = [*(kept for kept in earlier if kept.travel_mm > span_mm[1]), latest]
        even_mm = np.linspace(travel_mm[0], travel_mm[-1], len(rows))
        nearest = np.rint(np.interp(even_mm, travel_mm, np.arange(len(rows)))).astype(int)
        facts = {**self._facts, "first_index": indices[0], "end_index": indices[-1] + 1}
        if len(rows) > 1:
            facts["step_mm"] = round(float(even_mm[1] - even_mm[0]), 9)
        if counts[0] is None:
            # The belt kept ahead of a fish varies, so a photo-eye's count marks only its edge.
            facts["edge_mm"] = round(span_mm[0] - travel_mm[0], 9)
        profiles = np.array([rows[index] for index in nearest])
        faults = (fault,) if fault else ()
        return [Piece({"profiles": profiles}, facts, encoder_count=counts[0], faults=faults)]


def _gap_mm(length_mm: float) -> float:
    return min(max(limits.MIN_GAP_MM, limits.GAP_SHARE * length_mm), limits.MAX_GAP_MM)


def _probes(rows: Grid) -> Grid:
    probes = rows[:, :: max(1, rows.shape[1] // _PROBES)].copy()
    probes[probes == 0] = np.nan
    return probes
