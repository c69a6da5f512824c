"""One lane, from trigger to decision. Every trigger gets one answer, in order, by its deadline."""

import math
from collections import deque
from dataclasses import dataclass, replace

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import as_reason, as_reasons
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.line.config import LaneConfig, plc_mapping_of
from catchline.line.control.orders import Job, Orders
from catchline.line.engine.entry import Outcome
from catchline.line.engine.tracking import Arrival, Claim, Tracker
from catchline.line.engine.workers import Inspected, Inspectors, Role, Task
from catchline.line.plc.answers import Answer, AnswerCoder, Cut
from catchline.line.plc.messages import PlcState, Trigger
from catchline.line.plc.transport import Transport
from catchline.line.telemetry.status import Fault, FaultCode


@dataclass(eq=False)
class Slot:
    """A triggered piece on its way to a decision."""

    claim: Claim
    orders: Orders
    job: Job
    task: Task | None = None
    answer: Inspected | None = None
    # Why the lane could not take the piece.
    refusal: str | None = None


@dataclass(frozen=True)
class Decision:
    slot: Slot
    piece: Piece
    outcome: Outcome
    verdict: Verdict
    answer: Answer | None = None


class Lane:
    def __init__(
        self,
        index: int,
        config: LaneConfig,
        station: Station,
        plc: Transport,
        inspectors: Inspectors,
    ) -> None:
        self.index = index
        self.config = config
        self.station = station
        self.orders = Orders()
        self.plc_state = PlcState(index)
        self.devices: dict[str, str | None] = dict.fromkeys(config.inputs, "Not connected yet.")
        self.tracker = Tracker(config.inputs, config.settings, plc.trigger_tolerance_s)
        self._tolerance_s = plc.trigger_tolerance_s
        self._inspectors = inspectors
        self._coder = AnswerCoder(plc_mapping_of(station), plc, config.sort_by, config.codes)
        self._slots: deque[Slot] = deque()

    @property
    def roles(self) -> set[Role]:
        return self.orders.roles.union(*(slot.job.roles for slot in self._slots))

    @property
    def wake_s(self) -> float:
        return min(self.tracker.wake_s, self._slots[0].claim.due_s if self._slots else math.inf)

    def obstacles(self, job: int) -> list[Fault]:
        """What keeps the lane from inspecting a piece of this job now."""
        faults = [
            Fault(FaultCode.DEVICE, f"{name}: {fault}")
            for name, fault in self.devices.items()
            if fault
        ]
        if job not in self.orders.jobs:
            faults.append(Fault(FaultCode.JOB, f"The PLC asks for job {job}, which is unknown."))
        elif (model_id := self.orders.jobs[job].model_id) and not self._inspectors.ready(
            Role(model_id)
        ):
            warming = Fault(FaultCode.WORKER, f"Model {model_id} is warming up.")
            faults.append(self._inspectors.fault(Role(model_id)) or warming)
        return faults

    def trigger(self, trigger: Trigger, now_s: float) -> None:
        claim = Claim(trigger, trigger.earliest_s + self.config.deadline_s)
        slot = Slot(claim, self.orders, self.orders.jobs.get(trigger.job, Job()))
        self._slots.append(slot)
        if trigger.latest_s - trigger.earliest_s > self._tolerance_s:
            slot.refusal = (
                "The trigger came too long after its stamp to tell which piece it meant. "
                "Check the PLC's connection and polling rate."
            )
            return
        slot.refusal = " ".join(fault.detail for fault in self.obstacles(trigger.job)) or None
        self.tracker.expect(claim, now_s)

    def offer(self, arrival: Arrival, now_s: float) -> None:
        first_name, first = next(iter(self.config.inputs.items()))
        if self.config.trigger == "sensor" and arrival.name == first_name:
            time_s = arrival.time_s - sum(first.after_s) / 2
            self.trigger(Trigger(self.index, None, time_s, time_s, self.plc_state.job), now_s)
        self.tracker.offer(arrival, now_s)

    def note_health(self, name: str, fault: str | None) -> None:
        """What a device gives for a piece that was on its way during an outage may be partial."""
        self.devices[name] = fault
        for slot in self._slots:
            if fault and name not in slot.claim.parts:
                slot.refusal = slot.refusal or f"{name}: {fault}"

    def answer(self, inspected: Inspected) -> None:
        for slot in self._slots:
            if slot.task is inspected.task:
                slot.answer = inspected

    def advance(self, now_s: float) -> list[Decision]:
        for slot in self._slots:
            piece, model_id = slot.claim.piece, slot.job.model_id
            if piece and model_id and not (piece.fault or slot.task or slot.refusal):
                slot.task = Task(self.index, Role(model_id), piece, slot.claim.due_s)
                self._inspectors.submit(slot.task)
        decisions = []
        while self._slots and (decision := self._decide(self._slots[0], now_s)):
            decisions.append(decision)
            self._slots.popleft()
        return decisions

    def abandon(self, reason: str) -> int:
        """The next `advance` answers every piece on its way with a fault. Returns how many."""
        for slot in self._slots:
            slot.refusal = reason
        return len(self._slots)

    def _decide(self, slot: Slot, now_s: float) -> Decision | None:
        claim = slot.claim
        piece = claim.piece or Piece(
            encoder_count=claim.trigger.encoder_count, faults=as_reasons(slot.refusal)
        )

        def recheck(outcome: Outcome, reason: str) -> Decision:
            return Decision(slot, piece, outcome, Verdict(Status.INVALID, (as_reason(reason),)))

        if slot.refusal:
            return recheck(Outcome.FAULT, slot.refusal)
        if claim.piece and (fault := piece.fault or claim.doubt):
            piece = replace(
                piece, faults=as_reasons(fault)
            )  # Never to be replayed or learned from as sound.
            return recheck(Outcome.INVALID, fault)
        if now_s >= claim.due_s:
            reason = f"No verdict within the deadline of {self.config.deadline_s:g} s."
            return recheck(Outcome.LATE, reason)
        if claim.piece and not slot.job.model_id:
            verdict = Verdict(
                Status.UNSURE, (as_reason("Collected for labelling: there is no model yet."),)
            )
            return Decision(slot, piece, Outcome.COLLECT, verdict)
        if slot.answer is None:
            return None
        if slot.answer.verdict is None:
            return recheck(Outcome.FAULT, "The worker died or hung before it answered.")
        return self._act_on(slot, piece, slot.answer.verdict)

    def _act_on(self, slot: Slot, piece: Piece, verdict: Verdict) -> Decision:
        if slot.orders.collect and verdict.status is not Status.INVALID:
            return Decision(slot, piece, Outcome.COLLECT, verdict)
        if verdict.status is not Status.OK:
            return Decision(slot, piece, Outcome(verdict.status), verdict)
        try:
            cut = None
            if (name := plc_mapping_of(self.station).cut) and self.config.knife:
                edge_mm = piece.facts.get("edge_mm", 0.0)
                path_mm = [(x - edge_mm, y) for x, y, *_ in verdict.values[name]]
                cut = Cut.through(self.config.knife.place(path_mm))
            answer = self._coder.answer(verdict.values, cut)
        except InputError as error:
            # The status stays the model's own, or a replay would report a change.
            return Decision(
                slot, piece, Outcome.UNSURE, replace(verdict, reasons=as_reasons(str(error)))
            )
        return Decision(slot, piece, Outcome.OK, verdict, answer)
