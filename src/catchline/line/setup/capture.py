"""The running line's side of set-up: it keeps a held lane's latest readings, in its own thread."""

import logging
import queue
import threading
import time
from collections import defaultdict, deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from catchline.core.declaration.station import Station
from catchline.core.piece import Piece
from catchline.devices import clock
from catchline.devices.base import ExportedFile, Reading, Rows
from catchline.line.config import LaneConfig, LineConfig
from catchline.line.engine.belt import Belt, EncoderBelt
from catchline.line.engine.parts import Part, PartMaker
from catchline.line.plc.messages import EncoderCount, FromPlc, PlcWeight, Trigger
from catchline.line.setup.samples import Sample, SampleFolder, Timing
from catchline.line.setup.signals import is_scan
from catchline.line.setup.state import SetupState

WRITE_EVERY_S = 0.3
# How much of a stream the live signal shows.
SHOWN_PROFILES, SHOWN_SAMPLES = 32, 6000
_KEPT_TIMES = 200
_log = logging.getLogger(__name__)

# A name and a piece are a sample. A name and a time are a reading's, and None names the trigger.
_Noted = tuple[str, Rows | Piece] | tuple[str | None, float] | EncoderCount


class Capture:
    """The loop tells it each lane's state, and the PLC's and devices' threads what they hear."""

    def __init__(self, config: LineConfig) -> None:
        self._record_path, self._tolerance_s = config.record.path, config.plc.trigger_tolerance_s
        self.lanes = list(config.lane)
        self._rounds: dict[int, _Round] = {}
        self._written: dict[int, _Round] = {}

    def part_maker(self, lane: int, name: str, station: Station) -> PartMaker:
        return _CapturedParts(self, lane, name, station)

    def follow(self, lane: int, config: LaneConfig, state: SetupState) -> None:
        self.lanes[lane] = config
        if not state.mode:
            self._rounds.pop(lane, None)
        elif lane not in self._rounds or self._rounds[lane].number != state.round:
            self._rounds[lane] = _Round(self._record_path, config, state.round, self._tolerance_s)

    def round_of(self, lane: int) -> "_Round | None":
        return self._rounds.get(lane)

    def note(self, event: FromPlc) -> None:
        if not (current := self._rounds.get(event.lane)):
            return
        match event:
            case Trigger() if event.latest_s - event.earliest_s <= self._tolerance_s:
                current.noted.put((None, (event.earliest_s + event.latest_s) / 2))
            case EncoderCount():
                current.noted.put(event)
            case PlcWeight():
                for name, given in self.lanes[event.lane].inputs.items():
                    if given.from_plc:
                        current.noted.put((name, Piece(facts={name: event.weight_g})))

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(WRITE_EVERY_S):
            self.write()

    def write(self) -> None:
        rounds = self._rounds.copy()
        for lane in self._written.keys() | rounds.keys():
            if (current := rounds.get(lane)) is not self._written.get(lane):
                (current or self._written[lane]).folder.empty()
        self._written = rounds
        for current in rounds.values():
            try:
                current.write()
            except Exception as error:  # A full disk or a plug-in's facts must not end the thread.
                _log.warning("Set-up cannot keep a reading: %s", error)


class _CapturedParts(PartMaker):
    """Takes up new settings between readings, and shows what it makes to the lane's round."""

    def __init__(self, capture: Capture, lane: int, name: str, station: Station) -> None:
        super().__init__(lane, name, station, capture.lanes[lane].settings)
        self._capture = capture

    def take(self, reading: Reading) -> list[Part]:
        # The round is read first, so it never gets a reading made with an earlier one's settings.
        current = self._capture.round_of(self.lane)
        self.settings = self._capture.lanes[self.lane].settings
        if current is None:
            return super().take(reading)
        if isinstance(reading, Rows):  # Before it is split, which fails if a setting is missing.
            block = replace(reading.block, rows=reading.block.rows[-SHOWN_SAMPLES:].copy())
            shown = Rows(block, {**reading.facts, **self.settings}, reading.time_s)
            current.noted.put((self.name, shown))
        parts = super().take(reading)
        for part in parts:
            facts = {**self.settings, **part.content.facts}
            if isinstance(reading, ExportedFile):
                facts["stated_by_file"] = [k for k in facts if facts[k] != self.settings.get(k)]
            current.noted.put((self.name, replace(part.content, facts=facts)))
            current.noted.put((self.name, part.time_s))
        return parts


class _Round:
    """One lane's readings since set-up began, or since its last change."""

    def __init__(
        self, record_path: Path, lane: LaneConfig, number: int, tolerance_s: float
    ) -> None:
        self.number, self.folder = number, SampleFolder(record_path, lane.name, number)
        self.noted = queue.SimpleQueue[_Noted]()
        self._belt = EncoderBelt(lane.encoder, tolerance_s) if lane.encoder else Belt()
        self._streams: dict[str, Piece] = {}
        # Times by the clock that wait for the encoder's next count, and those in belt time.
        self._unplaced: list[tuple[str | None, float]] = []
        self._times_s = defaultdict[str | None, deque[float]](lambda: deque(maxlen=_KEPT_TIMES))

    def write(self) -> None:
        pieces, streamed = {}, set()
        for _ in range(self.noted.qsize()):
            match self.noted.get():
                case EncoderCount(count=count, time_s=time_s):
                    self._belt.note_count(count, time_s)
                case (str(name), Rows() as rows):
                    self._extend(name, rows)
                    streamed.add(name)
                case (str(name), Piece() as piece):
                    pieces[name] = piece
                case (source, float() | int() as time_s):
                    self._unplaced.append((source, time_s))
        for name, piece in pieces.items():
            self.folder.write(name, Sample(piece, time.time()))
        for name in streamed:
            self.folder.write(name, Sample(self._streams[name], time.time()), stream=True)
        self._write_timing()

    def _extend(self, name: str, rows: Rows) -> None:
        latest = rows.block.rows
        earlier = self._streams[name].arrays[name] if name in self._streams else latest[:0]
        if earlier.shape[1:] == latest.shape[1:]:
            latest = np.concatenate([earlier, latest])
        count = SHOWN_PROFILES if is_scan(latest) else SHOWN_SAMPLES
        self._streams[name] = Piece({name: latest[-count:]}, rows.facts)

    def _write_timing(self) -> None:
        self._belt.advance(clock.now_s())
        placed = [each for each in self._unplaced if self._belt.knows(each[1])]
        self._unplaced = [each for each in self._unplaced if not self._belt.knows(each[1])]
        for name, time_s in placed:
            self._times_s[name].append(self._belt.at(time_s))
        if placed:
            readings_s = {name: list(times) for name, times in self._times_s.items() if name}
            self.folder.write_timing(Timing(list(self._times_s[None]), readings_s))
