"""One lane, from trigger to decision. Every trigger gets one answer, in order, by its deadline."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.line import reasons
from catchline.line.config import LaneConfig, plc_mapping_of
from catchline.line.control.setup import Job, LaneSetup
from catchline.line.engine.entry import Outcome
from catchline.line.engine.parts import Part
from catchline.line.engine.tracking import TrackedPiece, Tracker
from catchline.line.engine.workers import Inspected, Task, WorkerKey, WorkerPools
from catchline.line.plc.answers import Answer, AnswerCoder
from catchline.line.plc.messages import PlcState, Trigger
from catchline.line.plc.transport import Transport
from catchline.line.telemetry.drift import DriftMonitor, Reference
from catchline.line.telemetry.status import Fault, FaultCode


@dataclass(eq=False)
class PendingPiece:
    """A triggered piece on its way to a decision."""

    tracked: TrackedPiece
    setup: LaneSetup
    job: Job
    task: Task | None = None
    inspected: Inspected | None = None
    # Why the lane could not take the piece.
    refusal: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Decision:
    pending: PendingPiece
    piece: Piece
    outcome: Outcome
    verdict: Verdict
    # What the PLC is to act on. Only with the outcome `ok`.
    answer: Answer | None = None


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
    ) -> None:
        self.index, self.config, self.station, self.drift = index, config, station, drift
        self.setup = LaneSetup()
        self.plc_state = PlcState(index)
        # By input. Empty while its device works.
        self.device_faults: dict[str, tuple[Reason, ...]] = {}
        self.tracker = Tracker(config.inputs, config.settings, plc.trigger_tolerance_s)
        self._tolerance_s = plc.trigger_tolerance_s
        self._workers, self._reference_of = workers, reference_of
        self._mapping = plc_mapping_of(station)
        self._coder = AnswerCoder(self._mapping, plc, config.sort_by, config.codes)
        self._pending: deque[PendingPiece] = deque()
        for name in config.inputs:
            self.note_device(name, (reasons.NOT_CONNECTED(),), -math.inf)

    @property
    def worker_keys(self) -> set[WorkerKey]:
        return self.setup.worker_keys.union(*(each.job.worker_keys for each in self._pending))

    @property
    def wake_s(self) -> float:
        due_s = self._pending[0].tracked.due_s if self._pending else math.inf
        return min(self.tracker.wake_s, due_s)

    @property
    def wants_pause(self) -> bool:
        """Whether the feed should stop, so that an input can be shown to be in step."""
        return any(check.wants_pause for check in self.tracker.step_checks.values())

    def blocking_faults(self, job: int) -> list[Fault]:
        """What keeps the lane from inspecting a piece of this job now."""
        faults = [
            Fault(FaultCode.DEVICE, reasons.INPUT_DOWN(input=name), *why)
            for name, why in self.device_faults.items()
            if why
        ]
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
        faults += filter(None, (check.fault for check in self.tracker.step_checks.values()))
        if alarms := self.drift.unaccepted_alarms():
            faults.append(Fault(FaultCode.SENSOR, *alarms))
        return faults

    def add_trigger(self, trigger: Trigger, now_s: float) -> None:
        tracked = TrackedPiece(trigger, trigger.earliest_s + self.config.deadline_s)
        pending = PendingPiece(tracked, self.setup, self.setup.jobs.get(trigger.job, Job()))
        self._pending.append(pending)
        if trigger.latest_s - trigger.earliest_s > self._tolerance_s:
            pending.refusal = (reasons.STALE_TRIGGER(),)
            self.tracker.add_unseen(1, now_s)
            return
        faults = self.blocking_faults(trigger.job)
        pending.refusal = tuple(reason for fault in faults for reason in fault.reasons)
        self.tracker.add_trigger(tracked, now_s)

    def add_part(self, part: Part, now_s: float) -> None:
        first_name, first = next(iter(self.config.inputs.items()))
        if self.config.trigger == "sensor" and part.input == first_name:
            time_s = part.time_s - sum(first.after_s) / 2
            self.add_trigger(Trigger(self.index, None, time_s, time_s, self.plc_state.job), now_s)
        self.tracker.add_part(part, now_s)

    def note_device(self, name: str, faults: tuple[Reason, ...], now_s: float) -> None:
        """What a device gives for a piece that was on its way during an outage may be partial."""
        self.device_faults[name] = faults
        if check := self.tracker.step_checks.get(name):
            check.note_device(not faults, now_s)
        for pending in self._pending:
            if faults and name not in pending.tracked.parts:
                pending.refusal = pending.refusal or (reasons.INPUT_DOWN(input=name), *faults)

    def note_inspected(self, inspected: Inspected) -> None:
        for pending in self._pending:
            if pending.task is inspected.task:
                pending.inspected = inspected

    def advance(self, now_s: float) -> list[Decision]:
        for pending in self._pending:
            piece, model_id = pending.tracked.joined, pending.job.model_id
            if piece and model_id and not (piece.faults or pending.task or pending.refusal):
                pending.task = Task(self.index, WorkerKey(model_id), piece, pending.tracked.due_s)
                self._workers.submit(pending.task)
        decisions = []
        while self._pending and (decision := self._decide(self._pending[0], now_s)):
            decisions.append(decision)
            self._pending.popleft()
        return decisions

    def abandon(self) -> int:
        """The next `advance` answers every piece on its way with a fault. Returns how many."""
        for pending in self._pending:
            pending.refusal = (reasons.LINE_STOPPED(),)
        return len(self._pending)

    def _decide(self, pending: PendingPiece, now_s: float) -> Decision | None:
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
        if now_s >= tracked.due_s:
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
            cut = None
            if self._mapping.cut and (knife := self.config.knife):
                path_mm = verdict.values.get(self._mapping.cut, ())
                cut = knife.plan(path_mm, verdict.values.get("head_first"), piece.facts)
                points_mm = [list(point) for point in cut.points_mm]
                verdict = replace(verdict, values=verdict.values | {"knife_cut_mm": points_mm})
            answer = self._coder.answer(verdict.values, cut)
        except InputError as error:
            return Decision(pending, piece, Outcome.UNSURE, replace(verdict, reasons=error.reasons))
        return Decision(pending, piece, Outcome.OK, verdict, answer)
