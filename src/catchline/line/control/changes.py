"""What an operator may change. Changes live in the record, so they outlast a restart.

The loop takes them up between pieces, once its workers have warmed any new model.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.reasons import ReasonCode
from catchline.line.control.gates import check_gates
from catchline.line.record import lanes as tables
from catchline.line.record import monitoring
from catchline.line.record.database import Row
from catchline.line.record.queries import lots
from catchline.line.record.store import NOT_IN_RECORD, Record

CONFIG_AUTHOR = "config"
LOT_NOT_RUNNING = ReasonCode(
    "lot_not_running", 610, "Lot {lot_id} is not running.", "批次 {lot_id} 已不在进行中。"
)
NO_SUCH_ALARM = ReasonCode(
    "no_such_alarm",
    611,
    "The lane {lane} has no sensor alarm on {name}.",
    "通道 {lane} 没有关于 {name} 的传感器报警。",
)
NO_EARLIER_MODEL = ReasonCode(
    "no_earlier_model",
    612,
    "Job {job} of {lane} has no earlier model to roll back to.",
    "{lane} 的作业 {job} 没有可回退的更早模型。",
)
NO_MODEL_TO_ADJUST = ReasonCode(
    "no_model_to_adjust",
    613,
    "Job {job} of {lane} has no model yet. Train and promote one first.",
    "{lane} 的作业 {job} 尚无模型。请先训练并启用一个模型。",
)
MODEL_OF_OTHER_STATION = ReasonCode(
    "model_of_other_station",
    614,
    "Model {model_id} is for {given}, and {lane} inspects {expected}.",
    "模型 {model_id} 适用于 {given}，而 {lane} 检测的是 {expected}。",
)
SIMULATED_MODEL = ReasonCode(
    "simulated_model_refused",
    615,
    "The model {name} was trained on simulated data, so it may not drive {lane}. Train on real "
    "animals or, for a dry run, set allow_simulated_model = true for that lane.",
    "模型 {name} 是用仿真数据训练的，不能控制 {lane}。请用真实产品训练；"
    "如仅为试运行，可为该通道设置 allow_simulated_model = true。",
)


class Control:
    """Every change is written to the audit trail under the name `who`."""

    def __init__(self, record: Record, who: str) -> None:
        self._record = record
        self._who = who

    def start_lot(self, name: str, lanes: Sequence[str], supplier: str = "") -> int:
        """Moves the lanes to a new lot, and ends any lot that is left with no lane."""
        if not (name.strip() and lanes):
            raise InputError("A lot needs a name and at least one lane.")
        with self._record.transaction():
            lot_id = tables.add_lot(self._record, name, self._who, supplier)
            for lane in lanes:
                self._change_lane(lane, "start_lot", {"lot_id": lot_id}, name=name)
                self.set_operator(lane, self._who)
            tables.end_lots_without_lanes(self._record)
        return lot_id

    def end_lot(self, lot_id: int) -> None:
        with self._record.transaction():
            if not (lanes := tables.lanes_in_lot(self._record, lot_id)):
                raise InputError(LOT_NOT_RUNNING(lot_id=lot_id))
            for lane, name in lanes:
                self._change_lane(lane, "end_lot", {"lot_id": 0}, lot_id=lot_id, name=name)
            tables.end_lots_without_lanes(self._record)

    def accept_alarm(self, lane: str, name: str) -> None:
        """Lets pieces pass under the sensor alarm on this value, until it clears or worsens."""
        if not self._who.strip():
            raise InputError("Give the name of the person who accepts the alarm.")
        with self._record.transaction():
            if name not in monitoring.sensor_alarms(self._record, lane):
                raise InputError(NO_SUCH_ALARM(lane=lane, name=name))
            monitoring.accept_alarm(self._record, lane, name, self._who)
            self._record.audit(self._who, lane, "accept_alarm", name=name)

    def set_operator(self, lane: str, operator: str) -> None:
        if (row := self._record.lane_row(lane))["operator"] != operator:
            self._change_lane(lane, "set_operator", {"operator": operator}, lot_id=row["lot_id"])

    def set_supplier(self, lot_id: int, supplier: str) -> None:
        """Of any lot: one that the PLC started has none, and the delivery note may come late."""
        if (lot := lots.by_id(self._record, lot_id)) is None:
            raise InputError(NOT_IN_RECORD(kind="lot", key=lot_id))
        with self._record.transaction():
            tables.set_supplier(self._record, lot_id, supplier)
            for lane in lots.lanes_of(self._record, lot_id):
                detail = {"lot_id": lot_id, "name": lot["name"], "supplier": supplier}
                self._record.audit(self._who, lane["name"], "set_supplier", **detail)

    def set_collect(self, lane: str, collect: bool) -> None:
        """A job with no model collects whatever this says."""
        self._change_lane(lane, "set_collect", {"collect": collect})

    def shadow(self, lane: str, job: int, model_id: int | None) -> None:
        """The model judges pieces for the record alone. None stops that."""
        if model_id is not None:
            self._check_station(lane, model_id)
        self._change_job(lane, job, "shadow", shadow_id=model_id)

    def promote(self, lane: str, job: int, model_id: int, stations: Mapping[str, Station]) -> None:
        self._check_station(lane, model_id)
        self._check_gates(lane, self._record.model(model_id, stations), model_id)
        with self._record.transaction():
            self._put_in_charge(lane, job, model_id, "promote")
            if self._record.job_row(lane, job)["shadow_id"] == model_id:
                self.shadow(lane, job, None)

    def roll_back(self, lane: str, job: int) -> None:
        """Undoes the last promotion or change of options."""
        with self._record.transaction():
            earlier_ids = json.loads(self._record.job_row(lane, job)["earlier_ids"])
            if not earlier_ids:
                raise InputError(NO_EARLIER_MODEL(job=job, lane=lane))
            model_id = earlier_ids.pop()
            self._check_may_drive(lane, model_id)
            self._change_job(
                lane, job, "roll_back", model_id=model_id, earlier_ids=json.dumps(earlier_ids)
            )

    def set_options(
        self, lane: str, job: int, changes: Mapping[str, Any], stations: Mapping[str, Station]
    ) -> int:
        """Stores the job's model with other adjustable options, and returns the new id."""
        row = self._adjustable(lane, job)
        model = self.try_options(lane, job, changes, stations)
        model_id = self._record.store_model(
            model, row["name"], json.loads(row["trained_on"]), row["origin_id"]
        )
        self._put_in_charge(lane, job, model_id, "set_options", changes=dict(changes))
        return model_id

    def try_options(
        self, lane: str, job: int, changes: Mapping[str, Any], stations: Mapping[str, Station]
    ) -> Model:
        """The model that `set_options` would store, or its refusal. Nothing is changed."""
        current_id = self._adjustable(lane, job)["id"]
        model = self._record.model(current_id, stations).with_options(**changes)
        self._check_gates(lane, model, current_id)
        return model

    def declare_lane(
        self,
        lane: str,
        station: str,
        jobs: Mapping[int, tuple[str, int | None]],
        *,
        allow_simulated_model: bool = False,
        sort_by: str | None = None,
        codes: dict[str, int] | None = None,
    ) -> None:
        """Enters a lane with each job's name and model id, as the config has them.

        A promoted model stays in charge until the config names a different one than before.
        """
        with self._record.transaction():
            tables.add_lane(self._record, lane, station)
            if (recorded := self._record.lane_row(lane)["station"]) != station:
                raise InputError(
                    f"In {self._record.path}, {lane} is a lane for {recorded}, not {station}. "
                    "Give the lane another name."
                )
            tables.update_lane(
                self._record,
                lane,
                allow_simulated_model=allow_simulated_model,
                sort_by=sort_by,
                codes=json.dumps(codes),
            )
            tables.name_jobs(self._record, lane, {job: name for job, (name, _) in jobs.items()})
            for job, (_, model_id) in jobs.items():
                row = self._record.job_row(lane, job)
                if row["configured_id"] != model_id or not self._may_drive(lane, row["model_id"]):
                    self._check_may_drive(lane, model_id)
                    self._change_job(
                        lane,
                        job,
                        "configure",
                        model_id=model_id,
                        configured_id=model_id,
                        earlier_ids="[]",
                    )

    def _adjustable(self, lane: str, job: int) -> Row:
        if (model_id := self._record.job_row(lane, job)["model_id"]) is None:
            raise InputError(NO_MODEL_TO_ADJUST(job=job, lane=lane))
        return self._record.model_row(model_id)

    def _put_in_charge(self, lane: str, job: int, model_id: int, action: str, **note: Any) -> None:
        with self._record.transaction():
            self._check_may_drive(lane, model_id)
            row = self._record.job_row(lane, job)
            if row["model_id"] != model_id:
                earlier_ids = json.dumps([*json.loads(row["earlier_ids"]), row["model_id"]])
                self._change_job(
                    lane, job, action, note, model_id=model_id, earlier_ids=earlier_ids
                )

    def _check_station(self, lane: str, model_id: int) -> None:
        expected, given = (
            self._record.lane_row(lane)["station"],
            self._record.model_row(model_id)["station"],
        )
        if expected != given:
            raise InputError(
                MODEL_OF_OTHER_STATION(model_id=model_id, given=given, lane=lane, expected=expected)
            )

    def _check_gates(self, lane: str, model: Model, model_id: int) -> None:
        row, name = self._record.lane_row(lane), self._record.model_row(model_id)["name"]
        check_gates(model, name, lane, row["sort_by"], json.loads(row["codes"] or "null"))

    def _check_may_drive(self, lane: str, model_id: int | None) -> None:
        if model_id is None:
            return
        self._check_station(lane, model_id)
        if not self._may_drive(lane, model_id):
            raise simulated_model_refusal(self._record.model_row(model_id)["name"], lane)

    def _may_drive(self, lane: str, model_id: int | None) -> bool:
        simulated = model_id and self._record.model_row(model_id)["simulated"]
        return not simulated or bool(self._record.lane_row(lane)["allow_simulated_model"])

    def _change_lane(self, lane: str, action: str, change: dict[str, Any], **note: Any) -> None:
        with self._record.transaction():
            self._record.lane_row(lane)
            tables.update_lane(self._record, lane, **change)
            self._record.audit(self._who, lane, action, **(change | note))

    def _change_job(
        self, lane: str, job: int, action: str, note: Mapping[str, Any] = {}, **columns: Any
    ) -> None:
        shown = "model_id" if "model_id" in columns else "shadow_id"
        with self._record.transaction():
            before = self._record.job_row(lane, job)[shown]
            tables.update_job(self._record, lane, job, **columns)
            self._record.audit(
                self._who, lane, action, job=job, before=before, after=columns[shown], **note
            )


def simulated_model_refusal(name: str, lane: str) -> InputError:
    return InputError(SIMULATED_MODEL(name=name, lane=lane))
