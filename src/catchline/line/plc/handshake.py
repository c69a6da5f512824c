"""The handshake with the PLC, as a state machine over typed values. It knows no protocol."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from catchline.line.engine.entry import Outcome
from catchline.line.plc.messages import (
    FromPlc,
    Heartbeat,
    Loss,
    PlcState,
    Posted,
    Result,
    Signals,
    ToPlc,
    Trigger,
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
_LONG_SILENCE_S = CLOCK_WRAP / CLOCK_HZ / 2
_LOOP_SILENT = Signals(fault=FaultCode.WORKER)


def following(number: int) -> int:
    return number % LAST_NUMBER + 1


@dataclass(frozen=True)
class PlcValues:
    """What the PLC says to one lane. `trigger` or `result_ack` is None if it was not written."""

    job: int = 0
    encoder_count: int = 0
    stamp: int = 0
    trigger: int | None = None
    result_ack: int | None = None


@dataclass(frozen=True)
class LaneValues:
    """What one lane shows the PLC. `result` is the oldest that has not been acknowledged."""

    clock: int
    signals: Signals
    trigger_ack: int
    buffered: int
    overrun: bool
    result: Result | None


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
            _Lane(index, number, clock(), tell_loop) for index, number in enumerate(last_numbers)
        ]
        self._heartbeat = 0
        self._signals = (Signals(),) * len(self._lanes)
        self._heard_s = math.inf
        self._lock = threading.Lock()
        self._news = threading.Event()

    def take(self, message: ToPlc) -> None:
        """From the loop. The other methods are for the transport."""
        with self._lock:
            now_s = self._clock()
            if isinstance(message, Heartbeat):
                self._heartbeat = following(self._heartbeat)
                self._signals, self._heard_s = message.lanes, now_s
                for lane in self._lanes:
                    lane.review(now_s)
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
        alive = now_s - self._heard_s < LOOP_TIMEOUT_S
        return self._signals if alive else (_LOOP_SILENT,) * len(self._lanes)


def _distance(earlier: int, later: int) -> int:
    """How many numbers on, or 0 if the PLC has plainly started counting afresh."""
    distance = (later - earlier) % LAST_NUMBER
    return distance if distance < LAST_NUMBER // 2 else 0


class _Lane:
    def __init__(
        self, index: int, last_number: int, now_s: float, tell_loop: Callable[[FromPlc], None]
    ) -> None:
        self._index = index
        self._tell_loop = tell_loop
        self._job = 0
        self._started_s, self._written_s = now_s, -math.inf
        # A PLC that outlived Catchline's restart still writes its last trigger: that is not new.
        self._last_number = last_number
        self._resuming = bool(last_number)
        self._numbered_since_s = -math.inf
        self._results: deque[Result] = deque()
        self._overrun = False
        self._state = PlcState(index)

    def write(self, values: PlcValues, now_s: float) -> None:
        self._job, taken = values.job, values.result_ack
        if self._resuming and taken is not None:
            # Recorded results that the PLC had not taken went down with the last process.
            self._resuming = False
            if taken and self._last_number and (untaken := _distance(taken, self._last_number)):
                self._tell_loop(Loss(self._index, "undelivered", min(untaken, BUFFER_SIZE)))
        if self._results and self._results[0].trigger.number == taken:
            self._results.popleft()
            self._overrun &= bool(self._results)
        if values.trigger is not None and values.trigger != self._last_number:
            self._trigger(values.trigger, values, now_s)
        self._written_s = now_s

    def _trigger(self, number: int, values: PlcValues, now_s: float) -> None:
        last_number, self._last_number = self._last_number, number
        if not number:
            # The PLC has restarted, and will use its numbers again for other pieces.
            self._numbered_since_s, self._overrun = now_s, False
            while self._results:
                self._drop(self._results.popleft())
            return
        if (skipped := _distance(last_number, number) - 1) > 0:
            self._tell_loop(Loss(self._index, "unseen", skipped))
        # The stamp is the last clock value that the PLC read before it saw the piece.
        stamp, tick = values.stamp, int(now_s * CLOCK_HZ)
        earliest_s = (tick - (tick - stamp) % CLOCK_WRAP) / CLOCK_HZ
        if now_s - self._written_s > _LONG_SILENCE_S:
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

    def review(self, now_s: float) -> None:
        self._expire(now_s)
        silent = now_s - max(self._written_s, self._started_s) > PLC_TIMEOUT_S
        state = PlcState(self._index, self._job, silent, self._overrun)
        if state != self._state:
            self._state = state
            self._tell_loop(state)

    def values(self, signals: Signals, now_s: float) -> LaneValues:
        self._expire(now_s)
        clock, results = int(now_s * CLOCK_HZ) % CLOCK_WRAP, self._results
        oldest = results[0] if results else None
        return LaneValues(clock, signals, self._last_number, len(results), self._overrun, oldest)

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
