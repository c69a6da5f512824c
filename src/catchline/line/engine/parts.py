"""From a device's readings to the parts of pieces."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from catchline.core.columns import Row
from catchline.core.declaration.station import Station
from catchline.core.declaration.stream import Splitter
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import as_reasons
from catchline.devices.base import ExportedFile, Frame, Reading, Rows, Weighing
from catchline.line import reasons

_KEPT_BLOCKS = 4096
# A sensor's own clock is trusted over this stretch.
_STEADY_S = 3.0


@dataclass(eq=False)
class Part:
    """One input's part of a piece, such as its photo or its weight, and when that was taken."""

    lane: int
    input: str
    time_s: float
    content: Piece
    # The device's own count and clock, if it has them.
    number: int | None = None
    device_time_s: float | None = None
    # The tracker sets these: when it reached the loop, and how many pieces' windows it fits.
    received_s: float = 0.0
    window_count: int = 0
    # Where `time_s` has been turned into belt time: what it was by the clock.
    clock_s: float | None = None


class PartMaker:
    """For one input of one lane. The lane's settings override what the device reports."""

    def __init__(self, lane: int, name: str, station: Station, settings: Mapping[str, Any]) -> None:
        self.lane = lane
        self.name = name
        self._station = station
        self.settings = settings
        self._splitter: Splitter | None = None
        self._facts: dict[str, Any] = {}
        # Each block's first index, its last index, and when that last row arrived.
        self._blocks: deque[tuple[int, int, float]] = deque(maxlen=_KEPT_BLOCKS)

    def take(self, reading: Reading) -> list[Part]:
        match reading:
            case Rows():
                return self._split(reading)
            case Frame(image=image):
                time_s = reading.time_s
                content = Piece({} if image is None else {self.name: image})
            case Weighing(weight_g=weight_g):
                time_s = reading.start_s
                content = Piece(facts={} if weight_g is None else {self.name: weight_g})
            case ExportedFile(path=path):
                time_s = reading.time_s
                row = Row(path.name, {**self.settings, self.name: path})
                content = Piece() if reading.fault else self._station.read(row)
        if reading.fault:
            content = replace(content, faults=as_reasons(reading.fault))
        return [Part(self.lane, self.name, time_s, content, reading.number, reading.device_time_s)]

    def _split(self, rows: Rows) -> list[Part]:
        facts = {**rows.facts, **self.settings}
        if self._splitter is None or facts != self._facts:
            if self._station.streaming is None:
                raise InputError(reasons.NO_STREAM(station=self._station.name))
            self._splitter, self._facts = self._station.streaming.splitter.get()(facts), facts
        block = rows.block
        self._blocks.append(
            (block.first_index, block.first_index + len(block.rows) - 1, rows.time_s)
        )
        # A splitter that raises is in no known state, and is not used again.
        splitter, self._splitter = self._splitter, None
        pieces, self._splitter = splitter.push(block), splitter
        return [
            Part(self.lane, self.name, self._time_of(piece.facts["first_index"]), piece)
            for piece in pieces
        ]

    def _time_of(self, index: int) -> float:
        rate_hz = self._facts.get("rate_hz") or 0
        recent = []
        for block in reversed(self._blocks):
            recent.append(block)
            if block[1] < index - _STEADY_S * rate_hz:
                break
        first, last, arrived_s = np.array(recent[::-1]).T
        if not rate_hz:
            return float(np.interp(index, last, arrived_s))
        # Rows arrive late but never early, so the promptest block nearby tells the time best.
        # Indices say nothing of time across a gap.
        own = min(int(np.searchsorted(last, index)), len(last) - 1)
        runs = np.cumsum(np.append(False, first[1:] != last[:-1] + 1))
        nearby = (runs == runs[own]) & (np.abs(last - index) <= _STEADY_S * rate_hz)
        nearby[own] = True
        return float(np.min(arrived_s[nearby] - (last[nearby] - index) / rate_hz))
