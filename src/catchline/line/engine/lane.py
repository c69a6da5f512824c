"""One lane, from trigger to decision. Every trigger gets one answer, in order, by its deadline."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Status, Verdict
from catchline.line import reasons
from catchline.line.config import LaneConfig, plc_mapping_of
from catchline.line.control.setup import Job, LaneSetup
from catchline.line.engine.belt import Belt, EncoderBelt
from catchline.line.engine.entry import Outcome
from catchline.line.engine.parts import Part
from catchline.line.engine.tracking import TrackedPiece, Tracker
from catchline.line.engine.workers import Inspected, Task, WorkerKey, WorkerPools
from catchline.line.packing.box import Placing
from catchline.line.packing.lane import LanePacker
from catchline.line.plc.answers import Answer, AnswerCoder, Cut
from catchline.line.plc.messages import EncoderCount, PlcState, PlcWeight, Trigger
from catchline.line.plc.transport import Transport
from catchline.line.setup import reasons as setup_reasons
from catchline.line.telemetry.drift import DriftMonitor, Reference
from catchline.line.telemetry.status import Fault, FaultCode


@dataclass(eq=False)
class PendingPiece:
    """A triggered piece on its way to a decision."""

    trigger: Trigger
    setup: LaneSetup
    job: Job
    # The same trigger in belt time. Until the belt's place is known, it is never due.
    tracked: TrackedPiece
    # By the clock: when it had all its readings.
    complete_s: float | None = None
    task: Task | None = None
    inspected: Inspected | None = None
    # Why the lane could not take the piece.
    refusal: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Decision:
    """What the lane makes of a piece, before it is recorded and the PLC is told."""

    pending: PendingPiece
    piece: Piece
    outcome: Outcome
    verdict: Verdict
    # What the PLC is to act on. Only with the outcome `ok`.
    answer: Answer | None = None
    # On a lane that packs: its chute, which is the answer's code, and its box.
    placing: Placing | None = None


class Lane:
    """`reference_of` gives what a model, by its id, saw in training."""

    def __init__(
        self,
        index: int,
        config: LaneConfig,
        station: Station,
        plc: Transport,
        workers: WorkerPools,
        drift: DriftMonitor,
        reference_of: Callable[[int], Reference],
        packer: LanePacker | None = None,
    ) -> None:
        self.index, self.config, self.station, self.drift = index, config, station, drift
        self.packer = packer
        self.setup = LaneSetup()
        self.plc_state = PlcState(index)
        # Set-up, or a failed daily check.
        self._holds: tuple[Fault, ...] = ()
        # The PLC's lot number, until the record has taken it.
        self.asked_lot: int | None = None
        # By input. Empty while its device works.
        self.device_faults: dict[str, tuple[Reason, ...]] = {}
        self._tolerance_s = tolerance_s = plc.trigger_tolerance_s
        self.belt = EncoderBelt(config.encoder, tolerance_s) if config.encoder else Belt()
        self._belt_fault = self.belt.fault
        self._tracker = Tracker(config.inputs, config.settings, tolerance_s, config.encoder)
        # What waits for the encoder's next count, which will place it on the belt. A number
        # stands for so many pieces that passed unseen.
        self._awaiting_count: deque[tuple[float, PendingPiece | Part | PlcWeight | int]] = deque()
        # Readings that turned out to have no piece, since the loop last asked.
        self.unmatched_count = 0
        self._workers, self._reference_of = workers, reference_of
        self._mapping = plc_mapping_of(station)
        self._coder = AnswerCoder(self._mapping, plc, config.sort_by, config.codes)
        self._pending: deque[PendingPiece] = deque()
        for name, given in config.inputs.items():
            if not given.from_plc:
                self.device_faults[name] = (reasons.NOT_CONNECTED(),)
        self._note_outages(-math.inf)

    @property
    def worker_keys(self) -> set[WorkerKey]:
        return self.setup.worker_keys.union(*(each.job.worker_keys for each in self._pending))

    @property
    def wake_s(self) -> float:
        due_s = self._pending[0].tracked.due_s if self._pending else math.inf
        return self.belt.wake_s(min(self._tracker.wake_s, due_s))

    @property
    def wants_pause(self) -> bool:
        """Whether the feed should stop, so that an input can be shown to be in step."""
        return any(check.wants_pause for check in self._tracker.step_checks.values())

    def blocking_faults(self, job: int) -> list[Fault]:
        """What keeps the lane from inspecting a piece of this job now."""
        faults = [*self._holds]
        faults += [
            Fault(FaultCode.DEVICE, reasons.INPUT_DOWN(input=name), *why)
            for name, why in self.device_faults.items()
            if why
        ]
        if self.asked_lot:
            faults.append(Fault(FaultCode.RECORD, reasons.LOT_NOT_STARTED(number=self.asked_lot)))
        if self.belt.fault:
            faults.append(Fault(FaultCode.DEVICE, self.belt.fault))
        if job not in self.setup.jobs:
            faults.append(Fault(FaultCode.JOB, reasons.UNKNOWN_JOB(job=job)))
        elif (model_id := self.setup.jobs[job].model_id) and not self._workers.ready(
            key := WorkerKey(model_id)
        ):
            warming = Fault(FaultCode.WORKER, reasons.MODEL_WARMING(model_id=model_id))
            faults.append(self._workers.fault(key) or warming)
        return faults

    def other_faults(self) -> list[Fault]:
        """Those under which pieces are still taken."""
        faults = []
        if self.plc_state.silent and self.config.trigger == "plc":
            faults.append(Fault(FaultCode.PLC_SILENT, reasons.PLC_SILENT()))
        if self.plc_state.overrun:
            faults.append(Fault(FaultCode.OVERRUN, reasons.BUFFER_OVERRUN()))
        # Objects sent by hand put the inputs out of step, which is no news during set-up.
        if all(hold.code is not FaultCode.SETUP for hold in self._holds):
            faults += filter(None, (check.fault for check in self._tracker.step_checks.values()))
        if alarms := self.drift.unaccepted_alarms():
            faults.append(Fault(FaultCode.SENSOR, *alarms))
        return faults

    def take_setup(self, config: LaneConfig, holds: tuple[Fault, ...], now_s: float) -> None:
        """No piece that is on its way at a hold or a new calibration can be `ok`."""
        self._holds = holds
        refusal = tuple(reason for hold in holds for reason in hold.reasons)
        if config != self.config:
            self.config, refusal = config, refusal or (setup_reasons.CHANGED_ON_THE_WAY(),)
            self._tracker = Tracker(
                config.inputs, config.settings, self._tolerance_s, config.encoder
            )
            self._note_outages(self.belt.advance(now_s))
            self.add_unseen(1, now_s)  # The new tracker does not know what is on the belt.
        for pending in self._pending:
            pending.refusal = pending.refusal or refusal

    def add_trigger(self, trigger: Trigger, now_s: float) -> None:
        job = self.setup.jobs.get(trigger.job, Job())
        pending = PendingPiece(trigger, self.setup, job, TrackedPiece(trigger, math.inf))
        self._pending.append(pending)
        self.belt.note_trigger()
        if trigger.latest_s - trigger.earliest_s > self._tolerance_s:
            pending.refusal = (reasons.STALE_TRIGGER(),)
            pending.tracked.due_s = self.belt.advance(now_s)
            self.add_unseen(1, now_s)
            return
        faults = self.blocking_faults(trigger.job)
        pending.refusal = tuple(reason for fault in faults for reason in fault.reasons)
        self._feed_tracker(now_s, (trigger.latest_s, pending))

    def add_unseen(self, count: int, now_s: float) -> None:
        self._feed_tracker(now_s, (-math.inf, count))

    def add_part(self, part: Part, now_s: float) -> None:
        first_name, first = next(iter(self.config.inputs.items()))
        if self.config.trigger == "sensor" and part.input == first_name and first.after_s:
            time_s = part.time_s - sum(first.after_s) / 2
            self.add_trigger(Trigger(self.index, None, time_s, time_s, self.plc_state.job), now_s)
        self._feed_tracker(now_s, (min(part.time_s, now_s), part))

    def add_weight(self, weight: PlcWeight, now_s: float) -> None:
        self._feed_tracker(now_s, (-math.inf, weight))

    def note_count(self, encoder: EncoderCount) -> None:
        self.belt.note_count(encoder.count, encoder.time_s)
        self._note_belt_fault(self.belt.at(encoder.time_s))

    def note_device(self, name: str, faults: tuple[Reason, ...], now_s: float) -> None:
        """What a device gives for a piece that was on its way during an outage may be partial."""
        self.device_faults[name] = faults
        self._note_outages(self.belt.advance(now_s), name)
        for pending in self._pending:
            if faults and name not in pending.tracked.parts:
                pending.refusal = pending.refusal or (reasons.INPUT_DOWN(input=name), *faults)

    def note_inspected(self, inspected: Inspected) -> None:
        for pending in self._pending:
            if pending.task is inspected.task:
                pending.inspected = inspected

    def advance(self, now_s: float) -> list[Decision]:
        belt_s = self._feed_tracker(now_s)
        self.unmatched_count += self._tracker.advance(belt_s)
        for pending in self._pending:
            tracked, model_id = pending.tracked, pending.job.model_id
            if now_s - pending.trigger.latest_s > (seconds := self.belt.longest_stop_s):
                pending.refusal = pending.refusal or (reasons.STOPPED_TOO_LONG(seconds=seconds),)
            if not (piece := tracked.joined):
                continue
            if pending.complete_s is None:
                tracked.joined = piece = replace(piece, trigger_time_s=pending.trigger.latest_s)
                pending.complete_s = min(self.belt.soonest_clock_s(tracked.complete_s), now_s)
            if model_id and not (piece.faults or pending.task or pending.refusal):
                # A belt that stands leaves the worker a whole deadline.
                due_s = now_s + self.config.deadline_s if self.config.encoder else tracked.due_s
                pending.task = Task(self.index, WorkerKey(model_id), piece, due_s)
                self._workers.submit(pending.task)
        decisions = []
        while self._pending and (decision := self._decide(self._pending[0], belt_s)):
            decisions.append(decision)
            self._pending.popleft()
        return decisions

    def abandon(self) -> int:
        """The next `advance` answers every piece on its way with a fault. Returns how many."""
        for pending in self._pending:
            pending.refusal = (reasons.LINE_STOPPED(),)
        return len(self._pending)

    def _feed_tracker(
        self, now_s: float, *arrived: tuple[float, PendingPiece | Part | PlcWeight | int]
    ) -> float:
        """Gives the tracker, in order, all whose moment has a place on the belt. Returns the belt
        time now."""
        self._awaiting_count += arrived
        belt, belt_s = self.belt, self.belt.advance(now_s)
        self._note_belt_fault(belt_s)
        for check in self._tracker.step_checks.values():
            check.note_speed(belt.steady_since_s)
        while self._awaiting_count and belt.knows(self._awaiting_count[0][0]):
            match self._awaiting_count.popleft()[1]:
                case PendingPiece(trigger=trigger, tracked=tracked):
                    earliest_s, latest_s = belt.at(trigger.earliest_s), belt.at(trigger.latest_s)
                    tracked.trigger = replace(trigger, earliest_s=earliest_s, latest_s=latest_s)
                    tracked.due_s = earliest_s + self.config.deadline_s
                    self._tracker.add_trigger(tracked, belt_s)
                case Part() as part:
                    if self.config.encoder:  # A device's clock does not stop with the belt.
                        part.clock_s, part.device_time_s = part.time_s, None
                        part.time_s = belt.at(part.time_s)
                    self._tracker.add_part(part, belt_s)
                case PlcWeight() as weight:
                    self.unmatched_count += not self._tracker.add_weight(weight, belt_s)
                case int(count):
                    self._tracker.add_unseen(count, belt_s)
        return belt_s

    def _note_belt_fault(self, belt_s: float) -> None:
        if self.packer:
            self.packer.note_belt(belt_s, known=not self.belt.fault)
        if fault := self.belt.fault:
            for pending in self._pending:
                pending.refusal = pending.refusal or (fault,)
        if fault != self._belt_fault:
            self._belt_fault = fault
            self._note_outages(belt_s)

    def _note_outages(self, belt_s: float, only: str | None = None) -> None:
        for name, check in self._tracker.step_checks.items():
            if only in (None, name):
                check.note_device(not (self.device_faults[name] or self.belt.fault), belt_s)

    def _decide(self, pending: PendingPiece, belt_s: float) -> Decision | None:
        tracked, model_id = pending.tracked, pending.job.model_id
        piece = tracked.joined or Piece(
            encoder_count=tracked.trigger.encoder_count, faults=pending.refusal
        )
        if tracked.doubt and not piece.faults:
            # Never to be replayed or learned from as sound.
            piece = replace(piece, faults=(tracked.doubt,))

        def recheck(outcome: Outcome, *why: Reason) -> Decision:
            return Decision(pending, piece, outcome, Verdict(Status.INVALID, why))

        if pending.refusal:
            return recheck(Outcome.FAULT, *pending.refusal)
        if tracked.joined and piece.faults:
            return recheck(Outcome.INVALID, *piece.faults)
        if belt_s >= tracked.due_s:
            return recheck(Outcome.LATE, reasons.PAST_DEADLINE(deadline_s=self.config.deadline_s))
        if tracked.joined and not model_id:
            verdict = Verdict(Status.UNSURE, (reasons.NO_MODEL(),))
            return Decision(pending, piece, Outcome.COLLECT, verdict)
        if not (model_id and pending.inspected):
            return None
        if pending.inspected.verdict is None:
            return recheck(Outcome.FAULT, reasons.WORKER_DIED(model_id=model_id))
        return self._act_on(pending, piece, pending.inspected.verdict, model_id)

    def _act_on(
        self, pending: PendingPiece, piece: Piece, verdict: Verdict, model_id: int
    ) -> Decision:
        """Where the lane withholds `ok`, the status stays the model's own, as a replay finds it."""
        sensor_doubts = self.drift.add(verdict, self._reference_of(model_id))
        if pending.setup.collect and verdict.status is not Status.INVALID:
            return Decision(pending, piece, Outcome.COLLECT, verdict)
        if verdict.status is not Status.OK:
            return Decision(pending, piece, Outcome(verdict.status), verdict)
        if sensor_doubts:
            return Decision(pending, piece, Outcome.UNSURE, replace(verdict, reasons=sensor_doubts))
        try:
            cut, tail_cut = self._plan_cuts(verdict, piece)
            cuts = {"knife_cut_mm": cut, "knife_tail_cut_mm": tail_cut}
            points_mm = {name: list(map(list, c.points_mm)) for name, c in cuts.items() if c}
            verdict = replace(verdict, values=verdict.values | points_mm)
            answer = self._coder.answer(verdict.values, cut, tail_cut)
            placing = None
            if self.packer:
                weight_g = verdict.values.get("weight_g", piece.facts.get("weight_g"))
                trigger_s = pending.tracked.trigger.latest_s
                placing = self.packer.place(answer.code, weight_g, pending.setup.lot_id, trigger_s)
                answer = replace(answer, code=placing.chute)
        except InputError as error:
            return Decision(pending, piece, Outcome.UNSURE, replace(verdict, reasons=error.reasons))
        return Decision(pending, piece, Outcome.OK, verdict, answer, placing)

    def _plan_cuts(self, verdict: Verdict, piece: Piece) -> tuple[Cut | None, Cut | None]:
        knife, values = self.config.knife, verdict.values
        if not (self._mapping.cut and knife):
            return None, None
        cut = knife.plan(values.get(self._mapping.cut, ()), values.get("head_first"), piece.facts)
        return cut, knife.plan_tail(values.get(self._mapping.tail_cut or ""), piece.facts)
