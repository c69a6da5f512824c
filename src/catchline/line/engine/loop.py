"""The loop: events in, decisions recorded, and only then told to the PLC.

It is handed its clock, workers and outputs, and never waits, so it runs as well on a fast clock.
"""

import json
import math
import random
import time
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace

from catchline.core.declaration.station import Station
from catchline.core.model import Card
from catchline.line import reasons
from catchline.line.config import LaneConfig, LineConfig
from catchline.line.control.lots import start_numbered_lot
from catchline.line.control.setup import read_setups
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.engine.lane import Decision, Lane
from catchline.line.engine.parts import Part
from catchline.line.engine.readers import DeviceState
from catchline.line.engine.workers import Inspected, Task, WorkerKey, WorkerPools
from catchline.line.packing.lane import LanePacker
from catchline.line.plc.handshake import BUFFER_SIZE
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
from catchline.line.record import monitoring
from catchline.line.record.database import RecordError
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from catchline.line.setup.state import SetupState, calibrated, read_states
from catchline.line.telemetry.drift import DriftMonitor, Reference
from catchline.line.telemetry.statistics import LaneStatistics
from catchline.line.telemetry.status import Fault, FaultCode, LaneStatus, LineStatus

HEARTBEAT_S = 0.2
SAVE_LOSSES_S = 1.0
CHECKPOINT_S = 5.0
SHADOW_DEADLINE_S = 60.0

Event = FromPlc | Part | DeviceState | Inspected


@dataclass(frozen=True)
class Outputs:
    plc: Callable[[ToPlc], None]
    status: Callable[[LineStatus], None]
    # Each piece with its id, once the PLC has been told. The id is 0 if it could not be recorded.
    piece: Callable[[int, Entry], None]
    # A lane's index, its config as calibrated and its set-up, whenever that changes.
    setup: Callable[[int, LaneConfig, SetupState], None] = lambda *_: None


class Loop:
    def __init__(
        self,
        config: LineConfig,
        stations: Mapping[str, Station],
        record: Record,
        raw_writer: RawWriter,
        workers: WorkerPools,
        outputs: Outputs,
        clock: Callable[[], float],
        simulated_lanes: Set[str] = frozenset(),
    ) -> None:
        self._record, self._raw_writer, self._workers = record, raw_writer, workers
        self._outputs, self._clock = outputs, clock
        self._sample_share = config.record.sample_share
        self._references: dict[int, Reference] = {}
        self._lanes: list[Lane] = []
        self._statistics: list[LaneStatistics] = []
        self._configured, states = config.lane, read_states(record)
        self._setup_states: dict[str, SetupState] = {}
        for index, given in enumerate(config.lane):
            given = calibrated(given, states.get(given.name, SetupState()).values)
            station, name = stations[given.station], given.name
            drift = DriftMonitor(station, monitoring.alarms(record, name))
            packer = LanePacker(record, name, given.packing, clock()) if given.packing else None
            lane = Lane(
                index, given, station, config.plc, workers, drift, self._reference_of, packer
            )
            lane.belt.advance(clock())
            losses, simulated = monitoring.losses(record, name), name in simulated_lanes
            self._lanes.append(lane)
            self._statistics.append(LaneStatistics(lane, losses, simulated, clock()))
        self._wanted = read_setups(record)
        self._undelivered: list[tuple[Station, int]] = []
        # The pieces whose results may have been waiting for the PLC at the last stop.
        self._earlier_ids = [
            monitoring.latest_ids_by_number(record, each.name, BUFFER_SIZE) for each in config.lane
        ]
        self._record_fault: Fault | None = None
        self._heartbeat_s = self._save_s = clock()
        self._checkpoint_s = clock()
        record.limit_waiting()
        self._take_changes()

    @property
    def wake_s(self) -> float:
        """When `advance` is next needed, if no event comes first."""
        return min(self._heartbeat_s, *(lane.wake_s for lane in self._lanes))

    def handle(self, event: Event) -> None:
        index = event.task.lane if isinstance(event, Inspected) else event.lane
        lane, statistics = self._lanes[index], self._statistics[index]
        match event:
            case Part():
                lane.add_part(event, self._clock())
            case Trigger() if lane.config.trigger == "plc":
                lane.add_trigger(event, self._clock())
            case Inspected(task=task) if not task.key.shadow:
                lane.note_inspected(event)
            case Inspected(task=task, verdict=verdict) if verdict:
                self._raw_writer.keep_shadow(index, task.piece_id, task.key.model_id, verdict)
            case Inspected():
                statistics.losses["shadow"] += 1
            case Posted():
                statistics.time(event, self._clock())
            case Loss():
                statistics.losses[event.kind] += event.count
                if event.kind == "unseen" and lane.config.trigger == "plc":
                    lane.add_unseen(event.count, self._clock())
            case EncoderCount():
                lane.note_count(event)
            case PlcWeight():
                lane.add_weight(event, self._clock())
            case LotRequest():
                lane.asked_lot = event.number
                self._take_changes()
            case Delivery():
                if not event.taken:
                    self._undelivered.append((lane.station, event.record_id))
                if lane.packer:
                    lane.packer.note_delivery(event.record_id, event.taken)
            case Untaken(numbers=numbers):
                ids = self._earlier_ids[index]
                self._undelivered += [(lane.station, ids[n]) for n in numbers if n in ids]
            case BoxAck() if lane.packer:
                lane.packer.note_changed(event.chute)
            case PlcState():
                lane.plc_state = event
            case DeviceState():
                lane.note_device(event.name, event.faults, self._clock())

    def advance(self) -> None:
        now_s = self._clock()
        decided: list[tuple[Lane, Decision]] = []
        for lane, statistics in zip(self._lanes, self._statistics, strict=True):
            decided += [(lane, decision) for decision in lane.advance(now_s)]
            if lane.unmatched_count:
                statistics.losses["unmatched"] += lane.unmatched_count
                lane.unmatched_count = 0
        if decided:
            self._record_and_tell(decided, now_s)
        elif self._boxes_unsaved and not self._record_fault:
            self._write()
        if now_s >= self._heartbeat_s:
            self._heartbeat_s = now_s + HEARTBEAT_S
            self._heartbeat(now_s)

    def finish(self) -> None:
        """Sends the pieces still on their way to recheck, and saves the counts."""
        for lane, statistics in zip(self._lanes, self._statistics, strict=True):
            statistics.abandoned = lane.abandon()
        self._heartbeat_s = self._save_s = -math.inf
        self.advance()

    @property
    def _boxes_unsaved(self) -> bool:
        return any(lane.packer.has_unsaved for lane in self._lanes if lane.packer)

    def _record_and_tell(self, decided: list[tuple[Lane, Decision]], now_s: float) -> None:
        entries = [self._entry(lane, decision, now_s) for lane, decision in decided]
        sizes = [self._raw_writer.room_for(e.piece) if _has_raw(e) else 0 for e in entries]
        if (piece_ids := self._write(entries, sizes, decided)) is None:
            piece_ids = [0] * len(entries)
            entries = [self._unrecorded(entry) for entry in entries]
        for (lane, decision), entry, piece_id in zip(decided, entries, piece_ids, strict=True):
            pending = decision.pending
            if lane.packer and decision.placing:
                lane.packer.note_recorded(decision.placing, piece_id)
            self._outputs.plc(
                Result(
                    pending.trigger,
                    lane.belt.soonest_clock_s(pending.tracked.due_s),
                    entry.outcome,
                    decision.answer if entry.outcome is Outcome.OK else None,
                    entry.verdict.reasons[0].number if entry.verdict.reasons else 0,
                    entry.piece.encoder_count or 0,
                    piece_id,
                    pending.complete_s or now_s,
                    entry.inspect_ms,
                )
            )
        for (lane, decision), entry, piece_id, size in zip(
            decided, entries, piece_ids, sizes, strict=True
        ):
            self._follow_up(lane, decision, entry, piece_id, size, now_s)

    def _unrecorded(self, entry: Entry) -> Entry:
        why = self._record_fault.reasons if self._record_fault else ()
        verdict = replace(entry.verdict, reasons=(*why, *entry.verdict.reasons))
        return replace(entry, verdict=verdict, outcome=Outcome.FAULT, code=0)

    def _entry(self, lane: Lane, decision: Decision, now_s: float) -> Entry:
        pending = decision.pending
        trigger, setup = pending.trigger, pending.setup
        complete_s = pending.complete_s or now_s
        return Entry(
            lane=lane.config.name,
            station=lane.station,
            time_s=time.time() - (now_s - trigger.latest_s),
            piece=decision.piece,
            verdict=decision.verdict,
            outcome=decision.outcome,
            number=trigger.number,
            code=decision.answer.code if decision.answer else 0,
            lot_id=setup.lot_id,
            lot=setup.lot,
            job=trigger.job,
            operator=setup.operator,
            model_id=pending.job.model_id,
            latency_ms=1000 * (now_s - complete_s),
            inspect_ms=pending.inspected.inspect_ms if pending.inspected else 0.0,
            simulated=self._statistics[lane.index].simulated,
            sampled=random.random() < self._sample_share,
        )

    def _follow_up(
        self, lane: Lane, decision: Decision, entry: Entry, piece_id: int, size: int, now_s: float
    ) -> None:
        statistics, pending = self._statistics[lane.index], decision.pending
        statistics.count(entry.outcome, now_s)
        self._outputs.piece(piece_id, entry)
        if not piece_id:
            statistics.losses["unrecorded"] += 1
            return
        if size:
            self._raw_writer.keep(lane.index, piece_id, entry.piece, size, entry.verdict.panels)
        elif _has_raw(entry):
            statistics.losses["raw"] += 1
        if pending.job.shadow_id and not entry.piece.fault:
            key = WorkerKey(pending.job.shadow_id, shadow=True)
            due_s = now_s + SHADOW_DEADLINE_S
            self._workers.submit(Task(lane.index, key, entry.piece, due_s, piece_id))

    def _heartbeat(self, now_s: float) -> None:
        self._take_changes()
        if now_s >= self._save_s:
            self._save_s = now_s + SAVE_LOSSES_S
            self._write()
        if now_s >= self._checkpoint_s:
            self._checkpoint_s = now_s + CHECKPOINT_S
            self._record.checkpoint()
        lanes = tuple(
            statistics.status(self._record_fault, now_s) for statistics in self._statistics
        )
        self._outputs.plc(Heartbeat(tuple(map(_signals, self._lanes, lanes))))
        self._outputs.status(LineStatus(time.time(), lanes, self._raw_writer.storage))

    def _take_changes(self) -> None:
        with suppress(RecordError):  # The last setups stand, and the next write reports it.
            for lane in self._lanes:
                if lane.asked_lot:
                    start_numbered_lot(self._record, lane.config.name, lane.asked_lot)
            self._wanted |= read_setups(self._record)
            self._take_setup_states(read_states(self._record))
            for lane in self._lanes:
                lane.asked_lot = None
                if lane.packer:
                    lane.packer.take_changes()
                if lane.drift.sensor_alarms:
                    lane.drift.note_accepted(
                        monitoring.sensor_alarms(self._record, lane.config.name)
                    )
        keys: set[WorkerKey] = set()
        for lane in self._lanes:
            wanted = self._wanted[lane.config.name]
            lane.setup = lane.setup.towards(wanted, self._workers)
            keys |= lane.worker_keys | wanted.worker_keys
        self._workers.keep(keys)
        for model_id in self._references.keys() - {key.model_id for key in keys}:
            del self._references[model_id]

    def _take_setup_states(self, states: dict[str, SetupState]) -> None:
        for lane, given in zip(self._lanes, self._configured, strict=True):
            if (state := states.get(given.name)) and state != self._setup_states.get(given.name):
                lane.take_setup(calibrated(given, state.values), state.holds, self._clock())
                self._outputs.setup(lane.index, lane.config, state)
        self._setup_states = states

    def _reference_of(self, model_id: int) -> Reference:
        if model_id not in self._references:
            card = Card(**json.loads(self._record.model_row(model_id)["card"]))
            self._references[model_id] = Reference(card)
        return self._references[model_id]

    def _write(
        self,
        entries: Sequence[Entry] = (),
        sizes: Sequence[int] = (),
        decided: Sequence[tuple[Lane, Decision]] = (),
    ) -> list[int] | None:
        """Commits the rows with boxes, losses and alarms. Returns their ids, or None on failure.

        After a failure there is always a loss to save, so a later call finds the recovery.
        """
        lanes = list(zip(self._lanes, self._statistics, strict=True))
        changed = [(lane, each) for lane, each in lanes if each.losses != each.saved_losses]
        if not (entries or changed or self._boxes_unsaved or self._undelivered):
            return []
        try:
            with self._record.transaction():
                piece_ids = list(map(self._record.add, entries, sizes))
                for station, piece_id in self._undelivered:
                    monitoring.mark_undelivered(self._record, station, piece_id)
                for lane, statistics in changed:
                    monitoring.save_losses(self._record, lane.config.name, statistics.losses)
                for lane in self._lanes:
                    if lane.drift.unsaved:
                        monitoring.save_alarms(self._record, lane.config.name, lane.drift.unsaved)
                    for name in lane.drift.worsened:
                        monitoring.accept_alarm(self._record, lane.config.name, name, None)
                    if lane.packer:
                        lane.packer.save(
                            {
                                piece_id: decision.placing
                                for piece_id, (of, decision) in zip(piece_ids, decided, strict=True)
                                if of is lane and decision.placing
                            }
                        )
        except RecordError as error:
            self._record_fault = Fault(
                FaultCode.RECORD, reasons.RECORD_UNWRITABLE(error=str(error))
            )
            return None
        self._record_fault = None
        self._undelivered.clear()
        for lane in self._lanes:
            lane.drift.note_saved()
            if lane.packer:
                lane.packer.note_saved()
        for _, statistics in changed:
            statistics.saved_losses = statistics.losses.copy()
        return piece_ids


def _has_raw(entry: Entry) -> bool:
    return bool(entry.piece.arrays) or not entry.piece.fault


def _signals(lane: Lane, status: LaneStatus) -> Signals:
    known = all(fault.code is not FaultCode.JOB for fault in status.faults)
    return Signals(
        ready=status.ready,
        fault=min((fault.code for fault in status.faults), default=0),
        collect=status.collect,
        job=status.job if known else -1,
        model_id=status.model_id or 0,
        lot=lane.setup.plc_lot if lane.setup.lot == str(lane.setup.plc_lot) else 0,
        full_chutes=frozenset(chute.chute for chute in status.chutes if chute.full),
    )
