"""A lane's running counts, timings and drift, and its live status."""

import json
from bisect import insort
from collections import Counter, deque
from collections.abc import Iterable

from catchline.core.model import Card
from catchline.core.verdict import Verdict
from catchline.line.control.orders import Job
from catchline.line.engine.lane import Lane
from catchline.line.plc.messages import Posted
from catchline.line.record.store import Record
from catchline.line.telemetry.drift import DriftMonitor
from catchline.line.telemetry.status import Fault, FaultCode, LaneStatus

WINDOW_S = 60.0


class Tally:
    def __init__(self, record: Record, lane: Lane, simulated: bool, now_s: float) -> None:
        self._record, self._lane, self._started_s = record, lane, now_s
        # Only a mark on the rows and the status: nothing is decided differently.
        self.simulated = simulated
        self.outcomes = Counter[str]()
        self.abandoned = 0
        rows = record.db.execute(
            "SELECT kind, count FROM losses WHERE lane = ?", (lane.config.name,)
        )
        self.losses = Counter[str](dict(rows.fetchall()))
        self.saved_losses = self.losses.copy()
        self._counted_s: deque[float] = deque()
        self._posted: deque[tuple[float, Posted]] = deque()
        self._latencies_ms: list[float] = []
        self._overheads_ms: list[float] = []
        self._monitors: dict[int, DriftMonitor] = {}

    def count(self, outcome: str, now_s: float) -> None:
        self.outcomes[outcome] += 1
        self._counted_s.append(now_s)

    def time(self, posted: Posted, now_s: float) -> None:
        self._posted.append((now_s, posted))
        insort(self._latencies_ms, posted.latency_ms)
        insort(self._overheads_ms, posted.latency_ms - posted.inspect_ms)

    def watch(self, model_id: int, verdict: Verdict) -> None:
        if model_id not in self._monitors:
            card = Card(**json.loads(self._record.model_row(model_id)["card"]))
            self._monitors[model_id] = DriftMonitor(self._lane.station, card)
        self._monitors[model_id].add(verdict)

    def status(self, record_fault: Fault | None, now_s: float) -> LaneStatus:
        lane, orders, contact = self._lane, self._lane.orders, self._lane.plc_state
        job = orders.jobs.get(contact.job, Job())
        self._forget(now_s, (role.model_id for role in orders.roles))
        faults = [*filter(None, [record_fault]), *lane.obstacles(contact.job)]
        ready = not faults
        if contact.silent and lane.config.trigger == "plc":
            faults.append(Fault(FaultCode.PLC_SILENT, "The PLC has stopped writing."))
        if contact.overrun:
            faults.append(Fault(FaultCode.OVERRUN, "The result buffer has overflowed."))
        latency_p50_ms, latency_p99_ms, overhead_p99_ms = self._timings_ms()
        return LaneStatus(
            name=lane.config.name,
            station=lane.station.name,
            ready=ready,
            simulated=self.simulated,
            job=contact.job,
            model_id=job.model_id,
            shadow_id=job.shadow_id,
            collect=orders.collect or not job.model_id,
            lot_id=orders.lot_id,
            lot=orders.lot,
            operator=orders.operator,
            devices=dict(lane.devices),
            faults=tuple(faults),
            drifted=self._drifted(job.model_id),
            outcomes=dict(self.outcomes),
            abandoned=self.abandoned,
            losses=dict(self.losses),
            per_minute=self._per_minute(now_s),
            latency_p50_ms=latency_p50_ms,
            latency_p99_ms=latency_p99_ms,
            overhead_p99_ms=overhead_p99_ms,
        )

    def _drifted(self, model_id: int | None) -> tuple[str, ...]:
        monitor = self._monitors.get(model_id or 0)
        return monitor.drifted if monitor else ()

    def _forget(self, now_s: float, model_ids: Iterable[int]) -> None:
        """Drops what is older than the window, and the drift of any other model."""
        while self._counted_s and self._counted_s[0] < now_s - WINDOW_S:
            self._counted_s.popleft()
        while self._posted and self._posted[0][0] < now_s - WINDOW_S:
            _, posted = self._posted.popleft()
            self._latencies_ms.remove(posted.latency_ms)
            self._overheads_ms.remove(posted.latency_ms - posted.inspect_ms)
        for model_id in self._monitors.keys() - model_ids:
            del self._monitors[model_id]

    def _per_minute(self, now_s: float) -> float:
        return 60 * len(self._counted_s) / min(max(now_s - self._started_s, 1.0), WINDOW_S)

    def _timings_ms(self) -> tuple[float | None, float | None, float | None]:
        """The latency's median and p99, and the p99 of its part outside the inspection."""
        if not (latencies := self._latencies_ms):
            return None, None, None
        p99 = int(0.99 * len(latencies))
        return latencies[len(latencies) // 2], latencies[p99], self._overheads_ms[p99]

    def save_losses(self) -> None:
        self._record.db.executemany(
            "INSERT OR REPLACE INTO losses VALUES (?, ?, ?)",
            [(self._lane.config.name, kind, count) for kind, count in self.losses.items()],
        )
