"""A lane's running counts and timings, and its live status."""

from bisect import insort
from collections import Counter, deque
from collections.abc import Mapping

from catchline.line.control.setup import Job
from catchline.line.engine.lane import Lane
from catchline.line.plc.messages import Posted
from catchline.line.telemetry.status import Fault, LaneStatus

WINDOW_S = 60.0


class LaneStatistics:
    def __init__(
        self, lane: Lane, losses: Mapping[str, int], simulated: bool, now_s: float
    ) -> None:
        self._lane, self._started_s = lane, now_s
        # Only a mark on the rows and the status: nothing is decided differently.
        self.simulated = simulated
        self.outcomes = Counter[str]()
        self.abandoned = 0
        self.losses = Counter[str](losses)
        self.saved_losses = self.losses.copy()
        self._counted_s: deque[float] = deque()
        self._posted: deque[tuple[float, Posted]] = deque()
        self._latencies_ms: list[float] = []
        self._overheads_ms: list[float] = []

    def count(self, outcome: str, now_s: float) -> None:
        self.outcomes[outcome] += 1
        self._counted_s.append(now_s)

    def time(self, posted: Posted, now_s: float) -> None:
        self._posted.append((now_s, posted))
        insort(self._latencies_ms, posted.latency_ms)
        insort(self._overheads_ms, posted.latency_ms - posted.inspect_ms)

    def status(self, record_fault: Fault | None, now_s: float) -> LaneStatus:
        lane, setup, job_number = self._lane, self._lane.setup, self._lane.plc_state.job
        job = setup.jobs.get(job_number, Job())
        self._forget(now_s)
        blocking = [*filter(None, [record_fault]), *lane.blocking_faults(job_number)]
        latency_p50_ms, latency_p99_ms, overhead_p99_ms = self._timings_ms()
        return LaneStatus(
            name=lane.config.name,
            station=lane.station.name,
            ready=not (blocking or lane.wants_pause),
            simulated=self.simulated,
            job=job_number,
            model_id=job.model_id,
            shadow_id=job.shadow_id,
            collect=setup.collect or not job.model_id,
            lot_id=setup.lot_id,
            lot=setup.lot,
            operator=setup.operator,
            devices={name: next(iter(why), None) for name, why in lane.device_faults.items()},
            faults=(*blocking, *lane.other_faults()),
            drifted=lane.drift.drifted,
            sensor_alarms=lane.drift.sensor_alarms,
            outcomes=dict(self.outcomes),
            abandoned=self.abandoned,
            losses=dict(self.losses),
            per_minute=self._per_minute(now_s),
            latency_p50_ms=latency_p50_ms,
            latency_p99_ms=latency_p99_ms,
            overhead_p99_ms=overhead_p99_ms,
            chutes=lane.packer.chutes(lane.belt.advance(now_s)) if lane.packer else (),
        )

    def _forget(self, now_s: float) -> None:
        while self._counted_s and self._counted_s[0] < now_s - WINDOW_S:
            self._counted_s.popleft()
        while self._posted and self._posted[0][0] < now_s - WINDOW_S:
            _, posted = self._posted.popleft()
            self._latencies_ms.remove(posted.latency_ms)
            self._overheads_ms.remove(posted.latency_ms - posted.inspect_ms)

    def _per_minute(self, now_s: float) -> float:
        return 60 * len(self._counted_s) / min(max(now_s - self._started_s, 1.0), WINDOW_S)

    def _timings_ms(self) -> tuple[float | None, float | None, float | None]:
        """The latency's median and p99, and the p99 of its part outside the inspection."""
        if not (latencies := self._latencies_ms):
            return None, None, None
        p99 = int(0.99 * len(latencies))
        return latencies[len(latencies) // 2], latencies[p99], self._overheads_ms[p99]
