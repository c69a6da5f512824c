"""Whether an input is in step: whether the reading in a piece's window is that piece's own.

On an evenly fed belt, a device that falls behind by whole pieces still fills every window. The one
sign is the empty window where it began, and a lost reading leaves the same sign. So every lag that
the missing readings allow is assumed, until the evidence rules it out. docs/explanation/line.md
lists that evidence.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.line import reasons
from catchline.line.engine.parts import Part
from catchline.line.plc.messages import Trigger
from catchline.line.telemetry.status import Fault, FaultCode

# No reading is taken to be later than this, in seconds or in pieces.
MAX_LAG_S, MAX_LAG_PIECES = 20.0, 32
# A lagging device's delay may wander by this much, or by its window's width if that is more.
LAG_WANDER_S = 1.0
# The shortest pause of the feed, and how many pieces are then let in to try the device.
PAUSE_S, TRIAL_PIECES = 3.0, 2
# Uneven spacing rules a lag out once this many readings have followed their own triggers this many
# times more closely than they follow the earlier ones. The lag must also have jumped this many
# times, since a reading that is lost at a gap in the feed makes one jump.
UNEVEN_PIECES, UNEVEN_RATIO, UNEVEN_JUMPS = 8, 3.0, 3
# A lag is lasting, and a device's numbers are a count, after this many readings in a row.
LASTING_READINGS = 3


@dataclass
class _Range:
    low: float = math.inf
    high: float = -math.inf
    latest: float = math.nan
    jump_count: int = 0

    def add(self, value: float, jump: float = math.inf) -> None:
        """A value that is more than `jump` from the one before it is counted."""
        self.jump_count += abs(value - self.latest) > jump
        self.latest = value
        if not math.isnan(value):
            self.low, self.high = min(self.low, value), max(self.high, value)

    @property
    def width(self) -> float:
        return self.high - self.low


class _DeviceCount:
    """A device's own numbers, against the lane's count of triggers.

    A number in a file's name may be anything, so it is believed only after it has risen by one a
    piece, and not by one a second.
    """

    def __init__(self) -> None:
        self.trusted = False
        self._offset: int | None = None
        self._first = (0, 0.0)

    def learn(self, index: int, part: Part) -> None:
        """From a reading that is known to be piece `index`'s."""
        offset = None if part.number is None else part.number - index
        time_s = part.time_s if part.clock_s is None else part.clock_s
        if offset is None or offset != self._offset:
            self.trusted, self._offset, self._first = False, offset, (index, time_s)
            return
        count, seconds = index - self._first[0], time_s - self._first[1]
        self.trusted |= count >= LASTING_READINGS and abs(count - seconds) > 1.5

    def index_of(self, part: Part) -> int | None:
        """The piece that the reading's number points to."""
        if not self.trusted or part.number is None or self._offset is None:
            return None
        return part.number - self._offset


class _LagMeter:
    """Pairs triggers and readings in their order, from the first piece that had no reading."""

    def __init__(self, readings_s: Sequence[float]) -> None:
        self.triggers_s: deque[float] = deque(maxlen=4 * MAX_LAG_PIECES)
        self.readings_s = deque(readings_s, maxlen=4 * MAX_LAG_PIECES)
        self.saw_stray = False
        self._delays_s: deque[float] = deque(maxlen=LASTING_READINGS)

    def delay_s(self, above_s: float) -> float | None:
        """The latest readings' delay, if each of them was later than `above_s`."""
        while self.triggers_s and self.readings_s:
            if (delay_s := self.readings_s[0] - self.triggers_s[0]) >= 0:
                self.triggers_s.popleft()
            if delay_s <= MAX_LAG_S:
                self.readings_s.popleft()
            if 0 <= delay_s <= MAX_LAG_S:
                self._delays_s.append(delay_s)
        lasting = len(self._delays_s) == LASTING_READINGS and min(self._delays_s) > above_s
        return median(self._delays_s) if lasting else None


class StepCheck:
    """One input of one lane. It is shown each piece in trigger order."""

    def __init__(self, name: str, window_s: tuple[float, float], tolerance_s: float) -> None:
        self._name, self._window_s, self._tolerance_s = name, window_s, tolerance_s
        self._wander_s = max(LAG_WANDER_S, window_s[1] - window_s[0] + tolerance_s)
        self._index = 0
        # NaN for a trigger whose time is not known.
        self._triggers_s = deque([math.nan] * (MAX_LAG_PIECES + 1), maxlen=MAX_LAG_PIECES + 1)
        self._readings_s: deque[float] = deque(maxlen=4 * MAX_LAG_PIECES)
        self._strays: deque[Part] = deque(maxlen=1024)
        self._device_count = _DeviceCount()
        # The device's clock less the line's, at a piece that was in step.
        self._clock_offset_s = math.nan
        self._usual_delay_s = sum(window_s) / 2
        self._working_since_s = self._active_s = self._steady_since_s = -math.inf
        self._back_in_step()

    def _back_in_step(self) -> None:
        # Pieces whose reading may still come: those that had none in their window, and those that
        # passed while the device or the PLC was cut off.
        self._missed = self._unwatched = 0
        # Readings that came outside their windows since then. If there is one for each missed piece
        # and no more follow, the belt has cleared.
        self._extra_count = 0
        self._unread_indices: deque[int] = deque(maxlen=4 * MAX_LAG_PIECES)
        # After an extra reading, the readings may be those of later pieces.
        self._may_lead = self._count_disturbed = False
        self._meter: _LagMeter | None = None
        self._start_run()

    def _start_run(self) -> None:
        """A run is the pieces in a row that had exactly one reading each."""
        most = min(self._missed + self._unwatched, MAX_LAG_PIECES)
        # For each lag in pieces that is still possible, the delays that it would imply.
        self._lags = {lag: _Range() for lag in range(1, most + 1)}
        self._own_delays = _Range()
        self._run_length, self._run_end_s, self._delivery_s = 0, math.nan, 0.0
        self._trials_left, self._belt_cleared = 0, False

    @property
    def in_step(self) -> bool:
        return not (self._lags or self._may_lead)

    @property
    def wants_pause(self) -> bool:
        return not (self.in_step or self._trials_left)

    @property
    def fault(self) -> Fault | None:
        if self.in_step:
            return None
        latest_s = self._window_s[1]
        if not (self._meter and (delay_s := self._meter.delay_s(latest_s))):
            return Fault(FaultCode.OUT_OF_STEP, reasons.OUT_OF_STEP(input=self._name))
        late = {"input": self._name, "late_s": delay_s - self._usual_delay_s}
        if not self._meter.saw_stray:
            return Fault(FaultCode.OUT_OF_STEP, reasons.LOST_OR_LAGGING(**late))
        return Fault(FaultCode.LAG, reasons.LAGGING(**late, delay_s=delay_s, allowed_s=latest_s))

    def note_device(self, works: bool, belt_s: float) -> None:
        self._working_since_s = belt_s if works else math.inf
        self._meter = None

    def note_speed(self, steady_since_s: float) -> None:
        """A device's delay is a steady length of belt only while the speed is steady. So triggers
        from before a change of speed are no evidence against a lag."""
        if steady_since_s != self._steady_since_s:
            self._steady_since_s = steady_since_s
            self._triggers_s.extend([math.nan] * (MAX_LAG_PIECES + 1))
            self._start_run()

    def note_reading(self, part: Part, belt_s: float) -> None:
        self._active_s = belt_s
        self._readings_s.append(part.time_s)
        if self._meter:
            self._meter.readings_s.append(part.time_s)

    def note_stray(self, part: Part) -> None:
        """A stray is a reading that fell in no piece's window."""
        # Without its photo: while the photo-eye is dead, every reading is a stray.
        self._strays.append(replace(part, content=Piece()))
        self._extra_count += bool(self._missed)
        self._belt_cleared = False
        if self._meter:
            self._meter.saw_stray = True

    def note_unseen(self, count: int, belt_s: float) -> None:
        """Pieces passed, at times that are not known."""
        self._active_s = belt_s
        self._triggers_s.extend([math.nan] * min(count, MAX_LAG_PIECES + 1))
        self._unread_indices.extend(range(self._index + 1, self._index + count + 1))
        self._index += count
        self._unwatched += count
        self._meter = None
        self._start_run()

    def check_piece(
        self, trigger: Trigger, parts: Sequence[Part], next_trigger_s: float
    ) -> Reason | None:
        """Takes the readings in the piece's window. Returns why they may be another piece's."""
        self._index += 1
        steady = trigger.earliest_s > self._steady_since_s
        self._triggers_s.append(trigger.latest_s if steady else math.nan)
        self._active_s = max(self._active_s, trigger.latest_s)
        self._trials_left = max(self._trials_left - 1, 0)
        alone = len(parts) == 1 and parts[0].window_count == 1
        if not alone:
            self._unread_indices.append(self._index)
        self._take_strays(trigger, parts if len(parts) > 1 else ())
        if len(parts) > 1:
            self._may_lead = True
            self._extra_count += len(parts) - 1 if self._missed else 0
        elif not alone or self._count_is_behind(parts[0]):
            self._note_missed(trigger)
            alone = False
        if self._meter:
            self._meter.triggers_s.append(trigger.latest_s)
        if not alone:
            self._start_run()
        else:
            self._extend_run(trigger, parts[0], next_trigger_s)
        return fault.reasons[0] if (fault := self.fault) else None

    def note_idle(self, belt_s: float) -> None:
        """No piece is on its way. A lagging device would now go on giving readings."""
        if self.in_step:
            return
        quiet_since_s = max(self._active_s, self._working_since_s)
        if self._meter and self._meter.saw_stray:
            # The last piece's reading is not due before this.
            delay_s = self._meter.delay_s(self._window_s[1]) or 0.0
            quiet_since_s = max(quiet_since_s, self._triggers_s[-1] + delay_s)
        if belt_s >= quiet_since_s + PAUSE_S:
            self._unwatched = 0
            self._lags = {lag: delays for lag, delays in self._lags.items() if lag <= self._missed}
            self._may_lead = False
            self._belt_cleared = self._extra_count == self._missed
        overdue_s = self._when_lags_are_overdue()
        self._lags = {
            lag: delays
            for lag, delays in self._lags.items()
            if not belt_s > overdue_s.get(lag, belt_s)
        }
        if self.in_step or belt_s >= quiet_since_s + MAX_LAG_S:
            self._back_in_step()
            self._device_count.trusted = False
        elif belt_s >= max(
            quiet_since_s + PAUSE_S, self._steady_since_s + PAUSE_S, *overdue_s.values()
        ):
            self._trials_left = TRIAL_PIECES

    def _when_lags_are_overdue(self) -> dict[int, float]:
        """For each lag that says when the next reading would come, when it has plainly not."""
        if not self._readings_s or self._readings_s[-1] != self._run_end_s:
            return {}
        margin_s = self._wander_s + self._delivery_s
        due_s = {lag: self._triggers_s[-lag] + delays.low for lag, delays in self._lags.items()}
        return {lag: time_s + margin_s for lag, time_s in due_s.items() if math.isfinite(time_s)}

    def _take_strays(self, trigger: Trigger, rivals: Sequence[Part]) -> None:
        """Those that came before this piece's window closed."""
        strays = []
        while self._strays and self._strays[0].time_s <= trigger.latest_s + self._window_s[1]:
            strays.append(self._strays.popleft())
        for part in (*strays, *rivals):
            index = self._device_count.index_of(part)
            if index is not None and abs(index - self._index) <= MAX_LAG_PIECES:
                self._count_disturbed |= index not in self._unread_indices
        if not strays or self._belt_cleared:
            return
        # Pieces whose triggers were not seen have these for their readings.
        explained = min(self._unwatched, len(strays))
        self._unwatched -= explained
        self._may_lead |= any(part.time_s >= trigger.earliest_s for part in strays[explained:])
        self._start_run()

    def _count_is_behind(self, part: Part) -> bool:
        """A repeated or foreign reading can fill the window that a lag would have left empty."""
        if not self._device_count.trusted:
            return False
        index = self._device_count.index_of(part)
        behind = 1 if index is None else self._index - index
        return self._missed + self._unwatched < behind <= MAX_LAG_PIECES

    def _note_missed(self, trigger: Trigger) -> None:
        if self._working_since_s > trigger.earliest_s:
            self._unwatched += 1
            return
        self._missed += 1
        if not self._meter:
            opens_s = trigger.earliest_s + self._window_s[0]
            self._meter = _LagMeter([time_s for time_s in self._readings_s if time_s >= opens_s])

    def _extend_run(self, trigger: Trigger, part: Part, next_trigger_s: float) -> None:
        self._run_length += 1
        self._run_end_s = part.time_s
        self._delivery_s = max(self._delivery_s, part.received_s - part.time_s)
        self._own_delays.add(part.time_s - trigger.latest_s)
        own_width_s = self._own_delays.width
        for lag, delays in list(self._lags.items()):
            delays.add(part.time_s - self._triggers_s[-1 - lag], own_width_s + self._tolerance_s)
            uneven = (
                self._run_length >= UNEVEN_PIECES
                and delays.jump_count >= UNEVEN_JUMPS
                and delays.width > UNEVEN_RATIO * own_width_s + self._tolerance_s
            )
            if uneven or delays.width > self._wander_s:
                del self._lags[lag]
        # The next animal had not reached the photo-eye, so this reading cannot be a later piece's.
        self._may_lead &= next_trigger_s <= part.time_s
        clock_offset_s = math.nan
        if part.device_time_s is not None:
            clock_offset_s = part.device_time_s - trigger.latest_s
        counted = self._device_count.index_of(part) == self._index and not self._count_disturbed
        if (
            self.in_step
            or self._belt_cleared
            or counted
            or self._device_time_agrees(clock_offset_s)
        ):
            self._back_in_step()
            self._device_count.learn(self._index, part)
            self._clock_offset_s = clock_offset_s
            self._usual_delay_s = part.time_s - trigger.latest_s

    def _device_time_agrees(self, clock_offset_s: float) -> bool:
        """A device's time says when the reading was taken, but not of which animal, if several
        are between the photo-eye and the sensor."""
        gap_s = self._triggers_s[-1] - self._triggers_s[-2]
        return gap_s > self._window_s[1] and abs(clock_offset_s - self._clock_offset_s) < gap_s / 3
