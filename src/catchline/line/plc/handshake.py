"""The handshake with the PLC, as a state machine over holding registers."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from catchline.line.engine.entry import Outcome
from catchline.line.plc.messages import (
    Contact,
    FromPlc,
    Loss,
    Posted,
    Pulse,
    Result,
    Signals,
    ToPlc,
    Trigger,
)
from catchline.line.plc.registers import (
    BUFFER_SIZE,
    CLOCK_HZ,
    CLOCK_WRAP,
    LANE_SPAN,
    LAST_NUMBER,
    MAP_VERSION,
    MEASURE_COUNT,
    NO_VALUE,
    WRITE_COUNT,
    At,
    following,
    words,
)
from catchline.line.telemetry.status import FaultCode

PULSE_TIMEOUT_S = 1.0
PLC_TIMEOUT_S = 2.0
_LONG_SILENCE_S = CLOCK_WRAP / CLOCK_HZ / 2
_LOOP_SILENT = Signals(fault=FaultCode.WORKER)


class Handshake:
    """`last_numbers` holds each lane's last recorded piece number, or 0."""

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
        self._pulse = Pulse((Signals(),) * len(self._lanes))
        self._pulse_s = math.inf

    def take(self, message: ToPlc) -> None:
        now_s = self._clock()
        if isinstance(message, Result):
            self._lanes[message.trigger.lane].post(message, now_s)
            return
        self._heartbeat = following(self._heartbeat)
        self._pulse, self._pulse_s = message, now_s
        for lane in self._lanes:
            lane.review(now_s)

    def read(self, address: int, count: int) -> list[int]:
        now_s = self._clock()
        first, offset = divmod(address, LANE_SPAN)
        pages = range(first, (address + count - 1) // LANE_SPAN + 1)
        registers = [value for page in pages for value in self._page(page, now_s)]
        return [value & 0xFFFF for value in registers[offset : offset + count]]

    def write(self, address: int, values: Sequence[int]) -> bool:
        """False if these are not the PLC's registers."""
        page, offset = divmod(address, LANE_SPAN)
        if not 1 <= page <= len(self._lanes) or offset + len(values) > WRITE_COUNT:
            return False
        self._lanes[page - 1].write(offset, values, self._clock())
        return True

    def _page(self, page: int, now_s: float) -> list[int]:
        alive = now_s - self._pulse_s < PULSE_TIMEOUT_S
        signals = self._pulse.lanes if alive else (_LOOP_SILENT,) * len(self._lanes)
        registers: list[int] = []
        if page == 0:
            ready = all(lane.ready for lane in signals)
            fault = min((lane.fault for lane in signals if lane.fault), default=0)
            registers = [self._heartbeat, ready, fault, len(self._lanes), MAP_VERSION]
        elif page <= len(self._lanes):
            registers = self._lanes[page - 1].registers(self._heartbeat, signals[page - 1], now_s)
        return registers + [0] * (LANE_SPAN - len(registers))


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
        self._written = [0] * At.HEARTBEAT
        self._started_s, self._written_s = now_s, -math.inf
        # A PLC that outlived Catchline's restart still writes its last trigger: that is not new.
        self._last_number = last_number
        self._resuming = bool(last_number)
        self._numbered_since_s = -math.inf
        self._results: deque[Result] = deque()
        self._overrun = False
        self._contact = Contact(index)

    def write(self, offset: int, values: Sequence[int], now_s: float) -> None:
        self._written[offset : offset + len(values)] = values
        covered = range(offset, offset + len(values))
        if self._resuming and At.RESULT_ACK in covered:
            # Recorded results that the PLC had not taken went down with the last process.
            self._resuming = False
            untaken = _distance(self._written[At.RESULT_ACK], self._last_number)
            if untaken and self._written[At.RESULT_ACK] and self._last_number:
                self._tell_loop(Loss(self._index, "undelivered", min(untaken, BUFFER_SIZE)))
        if (
            At.RESULT_ACK in covered
            and self._results
            and self._results[0].trigger.number == self._written[At.RESULT_ACK]
        ):
            self._results.popleft()
            self._overrun &= bool(self._results)
        if At.TRIGGER in covered and self._written[At.TRIGGER] != self._last_number:
            self._trigger(self._written[At.TRIGGER], now_s)
        self._written_s = now_s

    def _trigger(self, number: int, now_s: float) -> None:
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
        stamp, tick = self._written[At.STAMP], int(now_s * CLOCK_HZ)
        earliest_s = (tick - (tick - stamp) % CLOCK_WRAP) / CLOCK_HZ
        if now_s - self._written_s > _LONG_SILENCE_S:
            # The clock may have come round to an old stamp again.
            earliest_s = now_s - _LONG_SILENCE_S
        encoder_count = self._written[At.ENCODER_HIGH] << 16 | self._written[At.ENCODER_LOW]
        job = self._written[At.JOB]
        self._tell_loop(Trigger(self._index, number, earliest_s, now_s, job, stamp, encoder_count))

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
        contact = Contact(self._index, self._written[At.JOB], silent, self._overrun)
        if contact != self._contact:
            self._contact = contact
            self._tell_loop(contact)

    def registers(self, heartbeat: int, signals: Signals, now_s: float) -> list[int]:
        self._expire(now_s)
        registers = [
            *self._written,
            *(heartbeat, int(now_s * CLOCK_HZ) % CLOCK_WRAP),
            *(signals.ready, signals.fault, signals.collect, signals.job, signals.model_id),
            *(self._last_number, len(self._results), self._overrun),
        ]
        measures: tuple[int, ...] = ()
        if self._results:
            result = self._results[0]
            trigger, measures = result.trigger, result.measures
            registers += [1, trigger.number or 0, trigger.stamp, result.outcome.register]
            registers += [result.code, trigger.job]
            registers += [*words(result.encoder_count), *words(result.record_id)]
        registers += [0] * (At.VALUES - len(registers))
        return [*registers, *measures, *[NO_VALUE] * (MEASURE_COUNT - len(measures))]

    def _expire(self, now_s: float) -> None:
        """An `ok` does not outlive its deadline, so no later piece can inherit it."""
        for index in range(len(self._results)):
            result = self._results[index]
            if result.outcome is Outcome.OK and now_s > result.due_s:
                self._results[index] = replace(result, outcome=Outcome.LATE, code=0, measures=())
                self._drop(result)

    def _drop(self, result: Result) -> None:
        if result.outcome is Outcome.OK:  # Any other piece goes to recheck as it should.
            self._tell_loop(Loss(self._index, "undelivered"))
