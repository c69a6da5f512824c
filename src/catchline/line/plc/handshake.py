"""The handshake with the PLC, as a state machine over typed values. It knows no protocol."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from catchline.core.declaration.plc_mapping import MAX_CHUTES
from catchline.line.engine.entry import Outcome
from catchline.line.plc.messages import (
    BoxAck,
    Delivery,
    EncoderCount,
    FromPlc,
    Heartbeat,
    Loss,
    LotRequest,
    PlcState,
    PlcWeight,
    Posted,
    Result,
    Signals,
    ToPlc,
    Trigger,
    Untaken,
)
from catchline.line.plc.reasons import RESULT_EXPIRED
from catchline.line.telemetry.status import FaultCode

# Counters run from 1 to this and then start again, so they are positive in a signed INT.
LAST_NUMBER = 32767
CLOCK_HZ = 100
CLOCK_WRAP = 32768
BUFFER_SIZE = 8
LOOP_TIMEOUT_S = 1.0
PLC_TIMEOUT_S = 2.0
# A PLC has this long to connect after a start, before its silence is a fault.
PLC_CONNECT_S = 10.0
# The loop hears of a moving belt at most this often, and of a standing one this often.
MOVING_REPORT_S, STANDING_REPORT_S = 0.005, 0.1
_LONG_SILENCE_S = CLOCK_WRAP / CLOCK_HZ / 2
_LOOP_SILENT = Signals(fault=FaultCode.WORKER)


def next_number(number: int) -> int:
    return number % LAST_NUMBER + 1


@dataclass(frozen=True)
class PlcValues:
    """What the PLC says to one lane. None stands for a value that was not written."""

    job: int = 0
    encoder_count: int = 0
    stamp: int = 0
    trigger: int | None = None
    result_ack: int | None = None
    lot: int | None = None
    live_encoder_count: int | None = None
    # Bit 0 is chute 1.
    box_ack: int | None = None
    weight_g: float = 0.0
    # The trigger number of the piece that was weighed.
    weight_number: int | None = None


@dataclass(frozen=True)
class LaneValues:
    """What one lane shows the PLC. `result` is the oldest that has not been acknowledged."""

    clock: int
    signals: Signals
    trigger_ack: int
    buffered: int
    overrun: bool
    result: Result | None
    # Bit 0 is chute 1.
    box_full: int = 0


@dataclass(frozen=True)
class LineValues:
    """What the whole line shows the PLC."""

    heartbeat: int
    ready: bool
    fault: int


class Handshake:
    """Any thread may call it. `last_numbers` holds each lane's last recorded number, or 0."""

    def __init__(
        self,
        last_numbers: Sequence[int],
        clock: Callable[[], float],
        tell_loop: Callable[[FromPlc], None],
    ) -> None:
        self._clock = clock
        self._lanes = [
            _LaneHandshake(index, number, clock(), tell_loop)
            for index, number in enumerate(last_numbers)
        ]
        self._heartbeat = 0
        self._signals = (Signals(),) * len(self._lanes)
        self._loop_heard_s = math.inf
        self._lock = threading.Lock()
        self._news = threading.Event()

    def take(self, message: ToPlc) -> None:
        """From the loop. The other methods are for the transport."""
        with self._lock:
            now_s = self._clock()
            if isinstance(message, Heartbeat):
                self._heartbeat = next_number(self._heartbeat)
                self._signals, self._loop_heard_s = message.lanes, now_s
                for lane, signals in zip(self._lanes, message.lanes, strict=False):
                    lane.note_heartbeat(signals, now_s)
            else:
                self._lanes[message.trigger.lane].post(message, now_s)
        self._news.set()

    def write(self, lane: int, values: PlcValues) -> None:
        """Call it each time the PLC is heard, also with nothing new. Lanes count from 0."""
        with self._lock:
            self._lanes[lane].write(values, self._clock())

    def read(self, lane: int) -> LaneValues:
        """One consistent view, which must reach the PLC whole."""
        with self._lock:
            now_s = self._clock()
            return self._lanes[lane].values(self._live_signals(now_s)[lane], now_s)

    def read_line(self) -> LineValues:
        with self._lock:
            lanes = self._live_signals(self._clock())
            fault = min((lane.fault for lane in lanes if lane.fault), default=0)
            return LineValues(self._heartbeat, all(lane.ready for lane in lanes), fault)

    def wait(self, timeout_s: float) -> None:
        """A polling transport's pause. It ends early when the loop has news, such as a result."""
        self._news.wait(timeout_s)
        self._news.clear()

    def _live_signals(self, now_s: float) -> tuple[Signals, ...]:
        alive = now_s - self._loop_heard_s < LOOP_TIMEOUT_S
        return self._signals if alive else (_LOOP_SILENT,) * len(self._lanes)


def _count_ahead(earlier: int, later: int) -> int:
    """How many numbers on, or 0 if the PLC has plainly started counting afresh."""
    distance = (later - earlier) % LAST_NUMBER
    return distance if distance < LAST_NUMBER // 2 else 0


class _BoxHandshake:
    """Full rises, ack rises, full falls, ack falls. So one ack can never stand for two boxes."""

    def __init__(self) -> None:
        self._full: frozenset[int] = frozenset()
        # None until the PLC is heard: an ack that stands from before may be another box's.
        self._held: set[int] | None = None
        # The next heartbeat may have left the loop before an ack reached it, so it takes two.
        self._heartbeats_left: dict[int, int] = {}

    @property
    def shown(self) -> frozenset[int]:
        return self._full.difference(self._held or (), self._heartbeats_left)

    def note_heartbeat(self, full: frozenset[int]) -> None:
        self._full = full
        self._heartbeats_left = {
            chute: n - 1 for chute, n in self._heartbeats_left.items() if n > 1
        }

    def acknowledge(self, bits: int) -> list[int]:
        """Returns the chutes whose boxes have just been changed."""
        held = {chute for chute in range(1, MAX_CHUTES + 1) if bits >> (chute - 1) & 1}
        changed = [] if self._held is None else sorted(held & self.shown)
        self._held = held
        self._heartbeats_left |= dict.fromkeys(changed, 2)
        return changed


class _LaneHandshake:
    def __init__(
        self, index: int, last_number: int, now_s: float, tell_loop: Callable[[FromPlc], None]
    ) -> None:
        self._index = index
        self._tell_loop = tell_loop
        self._job = 0
        self._started_s, self._plc_heard_s = now_s, -math.inf
        # A PLC that outlived Catchline's restart still writes its last trigger: that is not new.
        self._last_number = last_number
        self._resuming = bool(last_number)
        self._numbered_since_s = -math.inf
        self._results: deque[Result] = deque()
        self._overrun = False
        self._state = PlcState(index)
        self._lot = 0
        self._weight_number: int | None = None
        self._encoder: EncoderCount | None = None
        self._boxes = _BoxHandshake()

    def write(self, values: PlcValues, now_s: float) -> None:
        self._job, taken = values.job, values.result_ack
        if self._resuming and taken is not None:
            # Recorded results that the PLC had not taken went down with the last process.
            self._resuming = False
            if taken and self._last_number and (untaken := _count_ahead(taken, self._last_number)):
                back = range(min(untaken, BUFFER_SIZE))
                numbers = tuple((self._last_number - 1 - n) % LAST_NUMBER + 1 for n in back)
                self._tell_loop(Loss(self._index, "undelivered", len(numbers)))
                self._tell_loop(Untaken(self._index, numbers))
        self._expire(now_s)
        if self._results and self._results[0].trigger.number == taken:
            self._report_delivery(self._results.popleft(), taken=True)
            self._overrun &= bool(self._results)
        # The loop must know the lot and the belt's place before the piece.
        self._take_lot(values.lot)
        self._take_encoder(values.live_encoder_count, now_s)
        if values.trigger is not None and values.trigger != self._last_number:
            self._take_trigger(values.trigger, values, now_s)
        self._take_weight(values.weight_number, values.weight_g, now_s)
        if values.box_ack is not None:
            for chute in self._boxes.acknowledge(values.box_ack):
                self._tell_loop(BoxAck(self._index, chute))
        self._plc_heard_s = now_s

    def _take_lot(self, lot: int | None) -> None:
        if lot is not None and lot != self._lot:
            self._lot = lot
            if lot:
                self._tell_loop(LotRequest(self._index, lot))

    def _take_encoder(self, count: int | None, now_s: float) -> None:
        last = self._encoder
        if count is None or not (count or last):  # A PLC with no encoder leaves it at 0.
            return
        pause_s = STANDING_REPORT_S if last and last.count == count else MOVING_REPORT_S
        if not last or now_s - last.time_s >= pause_s:
            self._encoder = EncoderCount(self._index, count, now_s)
            self._tell_loop(self._encoder)

    def _take_weight(self, number: int | None, weight_g: float, now_s: float) -> None:
        if number is None:
            return
        # The number that stands when the PLC is first heard belongs to an earlier piece.
        if number and self._weight_number not in (None, number):
            self._tell_loop(PlcWeight(self._index, number, weight_g, now_s))
        self._weight_number = number

    def _take_trigger(self, number: int, values: PlcValues, now_s: float) -> None:
        last_number, self._last_number = self._last_number, number
        if not number:
            # The PLC has restarted, and will use its numbers again for other pieces.
            self._numbered_since_s, self._overrun = now_s, False
            while self._results:
                self._drop(self._results.popleft())
            return
        if (skipped := _count_ahead(last_number, number) - 1) > 0:
            self._tell_loop(Loss(self._index, "unseen", skipped))
        # The stamp is the last clock value that the PLC read before it saw the piece.
        stamp, tick = values.stamp, int(now_s * CLOCK_HZ)
        earliest_s = (tick - (tick - stamp) % CLOCK_WRAP) / CLOCK_HZ
        if now_s - self._plc_heard_s > _LONG_SILENCE_S:
            # The clock may have come round to an old stamp again.
            earliest_s = now_s - _LONG_SILENCE_S
        self._tell_loop(
            Trigger(self._index, number, earliest_s, now_s, values.job, stamp, values.encoder_count)
        )

    def post(self, result: Result, now_s: float) -> None:
        if result.inspect_ms:
            latency_ms = 1000 * (now_s - result.complete_s)
            self._tell_loop(Posted(self._index, latency_ms, result.inspect_ms))
        if result.trigger.number is None:
            return
        if result.trigger.latest_s < self._numbered_since_s:
            self._drop(result)
            return
        if len(self._results) == BUFFER_SIZE:
            self._drop(self._results.popleft())
            self._overrun = True
        self._results.append(result)

    def note_heartbeat(self, signals: Signals, now_s: float) -> None:
        self._boxes.note_heartbeat(signals.full_chutes)
        self._expire(now_s)
        is_due = self._plc_heard_s > -math.inf or now_s - self._started_s > PLC_CONNECT_S
        silent = is_due and now_s - self._plc_heard_s > PLC_TIMEOUT_S
        state = PlcState(self._index, self._job, silent, self._overrun)
        if state != self._state:
            self._state = state
            self._tell_loop(state)

    def values(self, signals: Signals, now_s: float) -> LaneValues:
        self._expire(now_s)
        clock, results = int(now_s * CLOCK_HZ) % CLOCK_WRAP, self._results
        oldest = results[0] if results else None
        box_full = sum(1 << (chute - 1) for chute in self._boxes.shown)
        return LaneValues(
            clock, signals, self._last_number, len(results), self._overrun, oldest, box_full
        )

    def _expire(self, now_s: float) -> None:
        """An `ok` does not outlive its deadline, so no later piece can inherit it."""
        for index in range(len(self._results)):
            result = self._results[index]
            if result.outcome is Outcome.OK and now_s > result.due_s:
                self._results[index] = replace(
                    result, outcome=Outcome.LATE, answer=None, reason_number=RESULT_EXPIRED.number
                )
                self._drop(result)

    def _drop(self, result: Result) -> None:
        if result.outcome is Outcome.OK:  # Any other piece goes to recheck as it should.
            self._tell_loop(Loss(self._index, "undelivered"))
        self._report_delivery(result, taken=False)

    def _report_delivery(self, result: Result, taken: bool) -> None:
        if result.outcome is Outcome.OK:
            number = result.trigger.number or 0
            self._tell_loop(Delivery(self._index, number, result.record_id, taken))
