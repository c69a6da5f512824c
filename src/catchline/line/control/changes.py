"""What an operator may change. Changes live in the record, so they outlast a restart.

The loop takes them up between pieces, once its workers have warmed any new model.
"""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, cast

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.line.record.store import Record

CONFIG_AUTHOR = "config"


class Control:
    """Every change is written to the audit trail under the name `who`."""

    def __init__(self, record: Record, who: str) -> None:
        self._record = record
        self._who = who

    def start_lot(self, name: str, lanes: Sequence[str]) -> int:
        """Moves the lanes to a new lot, and ends any lot that is left with no lane."""
        if not (name.strip() and lanes):
            raise InputError("A lot needs a name and at least one lane.")
        with self._record.transaction() as db:
            lot_id = db.execute(
                "INSERT INTO lots VALUES (NULL, ?, ?, ?, NULL)", (name, self._who, time.time())
            ).lastrowid
            for lane in lanes:
                self._change_lane(lane, "start_lot", {"lot_id": lot_id}, name=name)
                self.set_operator(lane, self._who)
            self._close_lots()
        return cast(int, lot_id)

    def end_lot(self, lot_id: int) -> None:
        with self._record.transaction() as db:
            lanes = db.execute(
                "SELECT lanes.name, lots.name FROM lanes JOIN lots ON lots.id = lot_id "
                "WHERE lot_id = ?",
                (lot_id,),
            ).fetchall()
            if not lanes:
                raise InputError(f"Lot {lot_id} is not running.")
            for lane, name in lanes:
                self._change_lane(lane, "end_lot", {"lot_id": 0}, lot_id=lot_id, name=name)
            self._close_lots()

    def set_operator(self, lane: str, operator: str) -> None:
        if self._record.lane_row(lane)["operator"] != operator:
            self._change_lane(lane, "set_operator", {"operator": operator})

    def set_collect(self, lane: str, collect: bool) -> None:
        """A job with no model collects whatever this says."""
        self._change_lane(lane, "set_collect", {"collect": collect})

    def shadow(self, lane: str, job: int, model_id: int | None) -> None:
        """The model judges pieces for the record alone. None stops that."""
        if model_id is not None:
            self._check_station(lane, model_id)
        self._change_job(lane, job, "shadow", shadow_id=model_id)

    def promote(self, lane: str, job: int, model_id: int) -> None:
        with self._record.transaction():
            self._put_in_charge(lane, job, model_id, "promote")
            if self._record.job_row(lane, job)["shadow_id"] == model_id:
                self.shadow(lane, job, None)

    def roll_back(self, lane: str, job: int) -> None:
        """Undoes the last promotion or change of options."""
        with self._record.transaction():
            earlier_ids = json.loads(self._record.job_row(lane, job)["earlier_ids"])
            if not earlier_ids:
                raise InputError(f"Job {job} of {lane} has no earlier model to roll back to.")
            model_id = earlier_ids.pop()
            self._check_may_drive(lane, model_id)
            self._change_job(
                lane, job, "roll_back", model_id=model_id, earlier_ids=json.dumps(earlier_ids)
            )

    def set_options(
        self, lane: str, job: int, changes: Mapping[str, Any], stations: Mapping[str, Station]
    ) -> int:
        """Stores the job's model with other adjustable options, and returns the new id."""
        if (current_id := self._record.job_row(lane, job)["model_id"]) is None:
            raise InputError(f"Job {job} of {lane} has no model yet. Train and promote one first.")
        row = self._record.model_row(current_id)
        model = self._record.model(current_id, stations).with_options(**changes)
        model_id = self._record.store_model(
            model, row["name"], json.loads(row["trained_on"]), row["origin_id"]
        )
        self._put_in_charge(lane, job, model_id, "set_options", changes=dict(changes))
        return model_id

    def declare_lane(
        self,
        lane: str,
        station: str,
        jobs: Mapping[int, tuple[str, int | None]],
        *,
        allow_simulated_model: bool = False,
    ) -> None:
        """Enters a lane with each job's name and model id, as the config has them.

        A promoted model stays in charge until the config names a different one than before.
        """
        with self._record.transaction() as db:
            db.execute("INSERT OR IGNORE INTO lanes (name, station) VALUES (?, ?)", (lane, station))
            if (recorded := self._record.lane_row(lane)["station"]) != station:
                raise InputError(
                    f"In {self._record.path}, {lane} is a lane for {recorded}, not {station}. "
                    "Give the lane another name."
                )
            db.execute(
                "UPDATE lanes SET allow_simulated_model = ? WHERE name = ?",
                (allow_simulated_model, lane),
            )
            db.execute(
                "DELETE FROM jobs WHERE lane = ? AND job NOT IN (SELECT value FROM json_each(?))",
                (lane, json.dumps(list(jobs))),
            )
            for job, (name, model_id) in jobs.items():
                db.execute(
                    "INSERT INTO jobs (lane, job, name) VALUES (?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET name = excluded.name",
                    (lane, job, name),
                )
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
            raise InputError(f"Model {model_id} is for {given}, and {lane} inspects {expected}.")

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
        ((column, value),) = change.items()
        with self._record.transaction() as db:
            self._record.lane_row(lane)
            db.execute(f"UPDATE lanes SET {column} = ? WHERE name = ?", (value, lane))
            self._record.audit(self._who, lane, action, **(change | note))

    def _change_job(
        self, lane: str, job: int, action: str, note: Mapping[str, Any] = {}, **columns: Any
    ) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        shown = "model_id" if "model_id" in columns else "shadow_id"
        with self._record.transaction() as db:
            before = self._record.job_row(lane, job)[shown]
            db.execute(
                f"UPDATE jobs SET {assignments} WHERE lane = ? AND job = ?",
                (*columns.values(), lane, job),
            )
            self._record.audit(
                self._who, lane, action, job=job, before=before, after=columns[shown], **note
            )

    def _close_lots(self) -> None:
        self._record.db.execute(
            "UPDATE lots SET ended_s = ? "
            "WHERE ended_s IS NULL AND id NOT IN (SELECT lot_id FROM lanes)",
            (time.time(),),
        )


def simulated_model_refusal(name: str, lane: str) -> InputError:
    return InputError(
        f"The model {name} was trained on simulated data, so it may not drive {lane}. Train on "
        "real animals or, for a dry run, set allow_simulated_model = true for that lane."
    )
