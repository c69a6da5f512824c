"""Cuts a stream of profiles into fish."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.stream import Block
from catchline.stations.fish.heights import Grid
from catchline.stations.fish.refusals import MAX_LENGTH_MM

# Something is on the belt where this width of a profile stands this far off it.
_MIN_WIDTH_MM, _MIN_HEIGHT_MM = 4.0, 3.0
# The belt kept at each end, which holds a thin tail fin, and the least gap between two fish.
_MARGIN_MM = 45.0
# Shorter things are drops and scales.
_MIN_LENGTH_MM = 15.0
_BELT_PROFILES = 32
_PROBES = 80
_MAX_POINTS = 30_000_000


class FishSplitter:
    """Facts: `pitch_mm`, and `step_mm` or an encoder's `mm_per_count`.

    The first profiles must show the empty belt, whose level is learned again after every fish.
    Given encoder counts, a stopped belt adds nothing, and profiles are spaced evenly by travel.
    """

    def __init__(self, facts: Mapping[str, Any]) -> None:
        if not (facts.get("pitch_mm") and (facts.get("step_mm") or facts.get("mm_per_count"))):
            raise InputError(
                "A stream of profiles needs pitch_mm, and step_mm or mm_per_count. "
                "Add them to the lane's settings."
            )
        self._facts = dict(facts)
        self._belt_mm: Grid | None = None
        self._next_index: int | None = None
        self._farthest_mm = -np.inf
        # Of each profile kept: its points, stream index, encoder count and travel.
        self._kept: list[tuple[NDArray[Any], int, int | None, float]] = []
        # The travel at the present fish's first and latest profile.
        self._fish_mm: tuple[float, float] | None = None
        self._fault: str | None = None

    def push(self, block: Block) -> list[Piece]:
        count = len(block.rows)
        indices = block.first_index + np.arange(count)
        counts = block.encoder_counts
        if counts is not None and self._facts.get("mm_per_count"):
            travel_mm = counts * float(self._facts["mm_per_count"])
        elif self._facts.get("step_mm"):
            travel_mm = indices * float(self._facts["step_mm"])
        else:
            raise InputError("The profiles carry no encoder counts, so step_mm must be given.")

        pieces = []
        if self._next_index not in (None, block.first_index):
            pieces += self._skip(block.first_index, float(travel_mm[0]) if count else 0.0)
        self._next_index = block.first_index + count
        belt_mm, occupied = None, np.zeros(count, bool)
        for row, here_mm in enumerate(travel_mm.tolist()):
            if here_mm <= self._farthest_mm:
                continue
            self._farthest_mm = here_mm
            if belt_mm is not self._belt_mm:
                belt_mm, occupied[row:] = self._belt_mm, self._occupied(block.rows[row:])
            encoder_count = None if counts is None else int(counts[row])
            self._kept.append((block.rows[row], int(indices[row]), encoder_count, here_mm))
            pieces += self._advance(here_mm, bool(occupied[row]))
        return pieces

    def finish(self) -> list[Piece]:
        return self._close()

    def _skip(self, first_index: int, here_mm: float) -> list[Piece]:
        """Profiles were lost. A fish that they may have crossed cannot be measured."""
        if self._fish_mm is None:
            self._kept.clear()
        else:
            self._fault = (
                f"The stream jumped from profile {self._next_index} to {first_index} during this "
                "fish. Check the profiler's cable and the network's load."
            )
        moved_on = not 0 <= here_mm - self._farthest_mm < _MARGIN_MM
        if moved_on:
            self._farthest_mm = -np.inf
        return self._close() if moved_on else []

    def _advance(self, here_mm: float, occupied: bool) -> list[Piece]:
        if self._belt_mm is None:
            if len(self._kept) == _BELT_PROFILES:
                self._learn_belt()
            return []
        if occupied:
            self._fish_mm = (self._fish_mm[0] if self._fish_mm else here_mm, here_mm)
        if self._fish_mm is None:
            while self._kept[0][3] < here_mm - _MARGIN_MM:
                del self._kept[0]
        if self._fish_mm is None:
            return []
        first_mm, latest_mm = self._fish_mm
        if here_mm - latest_mm >= _MARGIN_MM:
            self._learn_belt()
            return self._close()
        size = len(self._kept) * len(self._kept[0][0])
        if latest_mm - first_mm > MAX_LENGTH_MM or size > _MAX_POINTS:
            self._fault = (
                f"The belt has not been clear for {latest_mm - first_mm:.0f} mm. Leave a gap "
                "between fish, and start the line with the belt empty."
            )
            return self._close()
        return []

    def _probes(self, rows: NDArray[Any]) -> Grid:
        probes = rows[:, :: max(1, rows.shape[1] // _PROBES)].astype(np.float32)
        probes[probes == 0] = np.nan
        return probes

    def _learn_belt(self) -> None:
        """Each probe's median, or NaN where the belt mostly sends no light back."""
        probes = self._probes(np.array([kept[0] for kept in self._kept[-_BELT_PROFILES:]]))
        self._belt_mm = np.sort(probes, axis=0)[len(probes) // 2]

    def _occupied(self, rows: NDArray[Any]) -> NDArray[np.bool_]:
        assert self._belt_mm is not None
        probes = self._probes(rows)
        off_belt = ~np.isnan(probes) & ~(np.abs(probes - self._belt_mm) < _MIN_HEIGHT_MM)
        probe_mm = self._facts["pitch_mm"] * rows.shape[1] / probes.shape[1]
        # Neighbours must agree, which spikes do not.
        pairs = np.count_nonzero(off_belt[:, 1:] & off_belt[:, :-1], axis=1)
        return np.asarray(pairs >= max(2, _MIN_WIDTH_MM / probe_mm - 1))

    def _close(self) -> list[Piece]:
        fish_mm, fault, self._fish_mm, self._fault = self._fish_mm, self._fault, None, None
        if fish_mm is None or not (fault or fish_mm[1] - fish_mm[0] >= _MIN_LENGTH_MM):
            return []
        rows, indices, counts, travel_mm = zip(*self._kept, strict=True)
        # The belt behind this fish is also the belt ahead of the next.
        self._kept = [kept for kept in self._kept if kept[3] > fish_mm[1] and not fault]
        even_mm = np.linspace(travel_mm[0], travel_mm[-1], len(rows))
        nearest = np.rint(np.interp(even_mm, travel_mm, np.arange(len(rows)))).astype(int)
        facts = {**self._facts, "first_index": indices[0], "end_index": indices[-1] + 1}
        if len(rows) > 1:
            facts["step_mm"] = round(float(even_mm[1] - even_mm[0]), 9)
        profiles = np.array([rows[index] for index in nearest], np.float32)
        return [Piece({"profiles": profiles}, facts, encoder_count=counts[0], fault=fault)]
