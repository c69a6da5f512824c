"""The loop: events in, decisions recorded, and only then told to the PLC.

It is handed its clock, inspectors and outputs, and never waits, so it runs as well on a fast clock.
"""

import math
import random
import time
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace

from catchline.core.station import Station
from catchline.line.config import LineConfig
from catchline.line.control.orders import read_orders
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.engine.lane import Decision, Lane
from catchline.line.engine.readers import Health
from catchline.line.engine.tracking import Arrival
from catchline.line.engine.workers import Inspected, Inspectors, Role, Task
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
from catchline.line.record.database import RecordError
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from catchline.line.telemetry.status import Fault, FaultCode, LaneStatus, LineStatus
from catchline.line.telemetry.tally import Tally

HEARTBEAT_S = 0.2
SAVE_LOSSES_S = 1.0
CHECKPOINT_S = 5.0
SHADOW_DEADLINE_S = 60.0

Event = FromPlc | Arrival | Health | Inspected


@dataclass(frozen=True)
class Outputs:
    plc: Callable[[ToPlc], None]
    status: Callable[[LineStatus], None]
    # Each piece with its id, once the PLC has been told. The id is 0 if it could not be recorded.
    piece: Callable[[int, Entry], None]


class Loop:
    def __init__(
        self,
        config: LineConfig,
        stations: Mapping[str, Station],
        record: Record,
        raw_writer: RawWriter,
        inspectors: Inspectors,
        outputs: Outputs,
        clock: Callable[[], float],
        simulated_lanes: Set[str] = frozenset(),
    ) -> None:
        self._record, self._raw_writer, self._inspectors = record, raw_writer, inspectors
        self._outputs, self._clock = outputs, clock
        self._sample_share = config.record.sample_share
        self._lanes = [
            Lane(index, lane, stations[lane.station], config.plc, inspectors)
            for index, lane in enumerate(config.lane)
        ]
        self._tallies = [
            Tally(record, lane, lane.config.name in simulated_lanes, clock())
            for lane in self._lanes
        ]
        self._wanted = read_orders(record)
        self._record_fault: Fault | None = None
        self._heartbeat_s = self._save_s = clock()
        self._checkpoint_s = clock()
        record.limit_waiting()
        self._take_orders()

    @property
    def wake_s(self) -> float:
        """When `advance` is next needed, if no event comes first."""
        return min(self._heartbeat_s, *(lane.wake_s for lane in self._lanes))

    def handle(self, event: Event) -> None:
        index = event.task.lane if isinstance(event, Inspected) else event.lane
        lane, tally = self._lanes[index], self._tallies[index]
        match event:
            case Arrival():
                lane.offer(event, self._clock())
            case Trigger() if lane.config.trigger == "plc":
                lane.trigger(event, self._clock())
            case Inspected(task=task) if not task.role.shadow:
                lane.answer(event)
            case Inspected(task=task, verdict=verdict) if verdict:
                self._raw_writer.keep_shadow(index, task.piece_id, task.role.model_id, verdict)
            case Inspected():
                tally.losses["shadow"] += 1
            case Posted():
                tally.time(event, self._clock())
            case Loss():
                tally.losses[event.kind] += event.count
            case PlcState():
                lane.plc_state = event
            case Health():
                lane.note_health(event.name, event.fault)

    def advance(self) -> None:
        now_s = self._clock()
        decided: list[tuple[Lane, Decision]] = []
        for lane, tally in zip(self._lanes, self._tallies, strict=True):
            if strays := lane.tracker.advance(now_s):
                tally.losses["unmatched"] += strays
            decided += [(lane, decision) for decision in lane.advance(now_s)]
        if decided:
            self._answer(decided, now_s)
        if now_s >= self._heartbeat_s:
            self._heartbeat_s = now_s + HEARTBEAT_S
            self._heartbeat(now_s)

    def finish(self) -> None:
        """Sends the pieces still on their way to recheck, and saves the counts."""
        for lane, tally in zip(self._lanes, self._tallies, strict=True):
            tally.abandoned = lane.abandon("Catchline was stopped.")
        self._heartbeat_s = self._save_s = -math.inf
        self.advance()

    def _answer(self, decided: list[tuple[Lane, Decision]], now_s: float) -> None:
        entries = [self._entry(lane, decision, now_s) for lane, decision in decided]
        sizes = [self._raw_writer.room_for(e.piece) if _has_raw(e) else 0 for e in entries]
        if (piece_ids := self._write(entries, sizes)) is None:
            piece_ids = [0] * len(entries)
            entries = [replace(entry, outcome=Outcome.FAULT, code=0) for entry in entries]
        for (_, decision), entry, piece_id in zip(decided, entries, piece_ids, strict=True):
            claim = decision.slot.claim
            self._outputs.plc(
                Result(
                    claim.trigger,
                    claim.due_s,
                    entry.outcome,
                    decision.answer if entry.outcome is Outcome.OK else None,
                    entry.verdict.reasons[0].number if entry.verdict.reasons else 0,
                    entry.piece.encoder_count or 0,
                    piece_id,
                    claim.complete_s,
                    entry.inspect_ms,
                )
            )
        for (lane, decision), entry, piece_id, size in zip(
            decided, entries, piece_ids, sizes, strict=True
        ):
            self._follow_up(lane, decision, entry, piece_id, size, now_s)

    def _entry(self, lane: Lane, decision: Decision, now_s: float) -> Entry:
        slot = decision.slot
        trigger, orders = slot.claim.trigger, slot.orders
        complete_s = slot.claim.complete_s if slot.claim.piece else now_s
        return Entry(
            lane=lane.config.name,
            station=lane.station,
            time_s=time.time() - (now_s - trigger.latest_s),
            piece=decision.piece,
            verdict=decision.verdict,
            outcome=decision.outcome,
            number=trigger.number,
            code=decision.answer.code if decision.answer else 0,
            lot_id=orders.lot_id,
            lot=orders.lot,
            job=trigger.job,
            operator=orders.operator,
            model_id=slot.job.model_id,
            latency_ms=1000 * (now_s - complete_s),
            inspect_ms=slot.answer.inspect_ms if slot.answer else 0.0,
            simulated=self._tallies[lane.index].simulated,
            sampled=random.random() < self._sample_share,
        )

    def _follow_up(
        self, lane: Lane, decision: Decision, entry: Entry, piece_id: int, size: int, now_s: float
    ) -> None:
        tally, slot = self._tallies[lane.index], decision.slot
        tally.count(entry.outcome, now_s)
        self._outputs.piece(piece_id, entry)
        if slot.answer and slot.answer.verdict:
            tally.watch(slot.answer.task.role.model_id, slot.answer.verdict)
        if not piece_id:
            tally.losses["unrecorded"] += 1
            return
        if size:
            self._raw_writer.keep(lane.index, piece_id, entry.piece, size, entry.verdict.panels)
        elif _has_raw(entry):
            tally.losses["raw"] += 1
        if slot.job.shadow_id and not entry.piece.fault:
            role = Role(slot.job.shadow_id, shadow=True)
            due_s = now_s + SHADOW_DEADLINE_S
            self._inspectors.submit(Task(lane.index, role, entry.piece, due_s, piece_id))

    def _heartbeat(self, now_s: float) -> None:
        self._take_orders()
        if now_s >= self._save_s:
            self._save_s = now_s + SAVE_LOSSES_S
            self._write()
        if now_s >= self._checkpoint_s:
            self._checkpoint_s = now_s + CHECKPOINT_S
            self._record.checkpoint()
        lanes = tuple(tally.status(self._record_fault, now_s) for tally in self._tallies)
        self._outputs.plc(Heartbeat(tuple(map(_signals, lanes))))
        self._outputs.status(LineStatus(time.time(), lanes, self._raw_writer.storage))

    def _take_orders(self) -> None:
        with suppress(RecordError):  # The last orders stand, and the next write reports it.
            self._wanted |= read_orders(self._record)
        roles: set[Role] = set()
        for lane in self._lanes:
            wanted = self._wanted[lane.config.name]
            lane.orders = lane.orders.towards(wanted, self._inspectors)
            roles |= lane.roles | wanted.roles
        self._inspectors.keep(roles)

    def _write(self, entries: Sequence[Entry] = (), sizes: Sequence[int] = ()) -> list[int] | None:
        """Commits the rows with the counts of losses. Returns their ids, or None if that failed.

        After a failure there is always a loss to save, so a later call finds the recovery.
        """
        changed = [tally for tally in self._tallies if tally.losses != tally.saved_losses]
        if not (entries or changed):
            return []
        try:
            with self._record.transaction():
                piece_ids = list(map(self._record.add, entries, sizes))
                for tally in changed:
                    tally.save_losses()
        except RecordError as error:
            self._record_fault = Fault(FaultCode.RECORD, f"Cannot write the record: {error}.")
            return None
        self._record_fault = None
        for tally in changed:
            tally.saved_losses = tally.losses.copy()
        return piece_ids


def _has_raw(entry: Entry) -> bool:
    return bool(entry.piece.arrays) or not entry.piece.fault


def _signals(lane: LaneStatus) -> Signals:
    fault = min((fault.code for fault in lane.faults), default=0)
    known = all(fault.code is not FaultCode.JOB for fault in lane.faults)
    return Signals(lane.ready, fault, lane.collect, lane.job if known else -1, lane.model_id or 0)
