"""A job's models: training one, trying it in shadow, promoting it and rolling back."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.line.control.changes import Control
from catchline.line.record.database import Row
from catchline.line.record.queries import labels, models
from catchline.line.record.queries.pieces import NO_LIMIT
from catchline.line.record.store import Record
from catchline.web.forms import check_fits, form_schema
from catchline.web.reasons import translated
from catchline.web.refusals import LANE_OF_OTHER_STATION
from catchline.web.site import Change, Id, Job, Json, Lanes, Name, Query, Site, decoded
from catchline.web.training.context import TrainingContext
from catchline.web.views.accuracy import label_counts, shadow_agreement
from catchline.web.views.options import JobChange, Revision, inherited_options

LISTED_COUNT = 8
HISTORY_PAGE_SIZE = 15


def overview(site: Site, record: Record, query: Job) -> Json:
    station, job = site.station_of(record, query.lane), query.row(record)
    earlier_ids = json.loads(job["earlier_ids"])
    rolled_back = models.rolled_back(record, job, LISTED_COUNT)
    if task := site.trainer.task:
        elapsed_s = time.time() - task["started_s"]
        task = task | {"elapsed_s": elapsed_s, "reasons": translated(task["reasons"])}
    return {
        "jobs": [dict(row) for row in models.jobs_of(record, query.lane)],
        "current": _model(record, job["model_id"]),
        "can_roll_back": bool(earlier_ids),
        "previous": _model(record, earlier_ids[-1]) if earlier_ids else None,
        "candidates": [
            {
                "model": _model(record, other),
                "comparison": _comparison(record, other, job),
                "rolled_back": other in rolled_back,
            }
            for other in models.candidates(record, station.name, job, LISTED_COUNT)
        ],
        "shadow": shadow_agreement(record, station, job),
        "labelled": label_counts(record, station, query.job),
        "task": task,
    }


def _model(record: Record, model_id: int | None) -> Json | None:
    """`stale_count` of the pieces that it learned from have had their labels changed since."""
    if model_id is None:
        return None
    model = decoded(record.model_row(model_id), "options", "card", "trained_on")
    changed: set[int] = set()
    if model["trained_on"]:
        read_s = models.labels_read_s(record, record.model_row(model["origin_id"]))
        changed = labels.changed_since(record, read_s).intersection(model["trained_on"])
    shown = ("id", "origin_id", "name", "method", "options", "simulated", "created_s")
    counts = {"animal_count": model["card"]["animal_count"], "stale_count": len(changed)}
    return {name: model[name] for name in shown} | counts


def _comparison(record: Record, model_id: int, job: Row) -> Json | None:
    if (row := models.last_comparison(record, model_id, job)) is None:
        return None
    detail = json.loads(row["detail"])
    # A comparison of format 1 names neither its pieces nor when it read their labels.
    changed = labels.changed_since(record, detail.get("read_s", row["time_s"]))
    stale_count = len(changed.intersection(detail.pop("ids", changed)))
    return {**detail, "time_s": row["time_s"], "stale_count": stale_count}


class OfModel(Job):
    model_id: Id


def notes(site: Site, record: Record, query: OfModel) -> Json:
    """What to know before relying on a model, such as what it has not learned."""
    declared = site.declarations.of(record, site.station_of(record, query.lane), query.model_id)
    return {"notes": translated(declared.notes)}


class Training(JobChange):
    name: Name
    method: str = "default"
    lanes: Lanes
    options: dict[str, Any] = Field(default_factory=dict)


def train(site: Site, record: Record, change: Training) -> Json:
    context = _training_context(site, record, change, change.lanes)
    method = context.station.method(change.method)
    check_fits(form_schema(method, method.options.model_fields), change.options)
    options = inherited_options(record, context.station, change, change.method) | change.options
    method.options.model_validate(options)

    def keep(result: tuple[Model, list[int], Json]) -> None:
        model, trained_on, comparison = result
        with Record(context.record_path) as kept_in:
            model_id = kept_in.store_model(model, change.name, trained_on)
        trained = {"count": len(trained_on), "read_s": comparison["read_s"]}
        _audit(context.record_path, change, "train", model_id=model_id, **trained)
        _audit(context.record_path, change, "compare", model_id=model_id, **comparison)

    work = partial(context.train, change.method, options)
    failed = partial(_audit, record.path, change, "train_failed")
    site.trainer.start(work, keep, failed, kind="train", lane=change.lane, job=change.job)
    return {}


class Choice(JobChange):
    model_id: Id


def compare(site: Site, record: Record, change: Choice) -> Json:
    context = _training_context(site, record, change, [change.lane])
    record.model_row(change.model_id)

    def keep(comparison: Json) -> None:
        _audit(context.record_path, change, "compare", model_id=change.model_id, **comparison)

    work = partial(context.compare, change.model_id)
    failed = partial(_audit, record.path, change, "compare_failed")
    site.trainer.start(work, keep, failed, kind="compare", lane=change.lane, job=change.job)
    return {}


def _audit(record_path: Path, change: JobChange, action: str, **detail: Any) -> None:
    """With a connection of its own, since the request has long been answered."""
    with Record(record_path) as record:
        record.audit(change.who, change.lane, action, job=change.job, **detail)


def _training_context(site: Site, record: Record, job: Job, lanes: list[str]) -> TrainingContext:
    station = site.station_of(record, job.lane)
    for lane in lanes:
        if site.station_of(record, lane) is not station:
            raise InputError(LANE_OF_OTHER_STATION(lane=lane, station=station.name))
    return TrainingContext(record.path, station, lanes, job.job, job.row(record)["model_id"])


def cancel(site: Site, record: Record, change: Change) -> Json:
    if task := site.trainer.cancel():
        record.audit(change.who, task["lane"], f"{task['kind']}_cancelled", job=task["job"])
    return {}


class Shadowing(JobChange):
    model_id: Id | None


def shadow(_: Site, record: Record, change: Shadowing) -> Json:
    Control(record, change.who).shadow(change.lane, change.job, change.model_id)
    return {}


def promote(site: Site, record: Record, change: Choice) -> Json:
    Control(record, change.who).promote(change.lane, change.job, change.model_id, site.stations)
    return {}


def roll_back(_: Site, record: Record, change: Revision) -> Json:
    with record.transaction():
        change.check(record)
        Control(record, change.who).roll_back(change.lane, change.job)
    return {}


class History(Query):
    lane: str
    before: Id = NO_LIMIT


def history(_: Site, record: Record, query: History) -> Json:
    rows = models.changes(record, query.lane, query.before, HISTORY_PAGE_SIZE + 1)
    entries = [decoded(row, "detail") for row in rows[:HISTORY_PAGE_SIZE]]
    for detail in (entry["detail"] for entry in entries if entry["action"] == "set_options"):
        old = json.loads(record.model_row(detail["before"])["options"])
        detail["replaced"] = {name: old.get(name) for name in detail["changes"]}
    return {"entries": entries, "more": len(rows) > HISTORY_PAGE_SIZE}
