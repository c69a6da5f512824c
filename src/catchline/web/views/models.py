"""A job's models: training one, trying it in shadow, promoting it and rolling back."""

import json
import time
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.station import Station
from catchline.line.control.changes import Control
from catchline.line.record.database import Row
from catchline.line.record.queries import lots, models
from catchline.line.record.queries.pieces import NO_LIMIT, PieceFilter, find
from catchline.line.record.store import Record
from catchline.web.forms import check_fits, form_schema
from catchline.web.reasons import translated
from catchline.web.site import Change, Id, Job, Json, Name, Query, Site, decoded
from catchline.web.training.context import TrainingContext
from catchline.web.views.accuracy import label_counts, shadow_agreement

LISTED_COUNT = 8
HISTORY_PAGE_SIZE = 15


class JobChange(Job, Change):
    pass


def overview(site: Site, record: Record, query: Job) -> Json:
    station, job = site.station_of(record, query.lane), query.row(record)
    earlier_ids = json.loads(job["earlier_ids"])
    task = site.trainer.task
    return {
        "jobs": [dict(row) for row in models.jobs_of(record, query.lane)],
        "current": _model(record, job["model_id"]),
        "can_roll_back": bool(earlier_ids),
        "previous": _model(record, earlier_ids[-1]) if earlier_ids else None,
        "candidates": [
            {"model": _model(record, other), "comparison": _comparison(record, other, job)}
            for other in models.candidates(record, station.name, job, LISTED_COUNT)
        ],
        "shadow": shadow_agreement(record, station, job),
        "labelled": label_counts(record, station, query.job),
        "task": task and task | {"elapsed_s": time.time() - task["started_s"]},
    }


def _model(record: Record, model_id: int | None) -> Json | None:
    if model_id is None:
        return None
    model = decoded(record.model_row(model_id), "options", "card")
    shown = ("id", "origin_id", "name", "method", "options", "simulated", "created_s")
    return {name: model[name] for name in shown} | {"animal_count": model["card"]["animal_count"]}


def _comparison(record: Record, model_id: int, job: Row) -> Json | None:
    row = models.last_comparison(record, model_id, job)
    return json.loads(row["detail"]) | {"time_s": row["time_s"]} if row else None


class Form(Job):
    # With a method, the form for training it; without, for adjusting the current model.
    method: str | None = None


def form(site: Site, record: Record, query: Form) -> Json:
    station, current = site.station_of(record, query.lane), _current(record, query)
    name = query.method or (current["method"] if current else "default")
    method = station.method(name)
    fixed = method.options.model_fields.keys() - method.adjustable
    model = record.model(current["id"], site.stations) if current and not query.method else None
    adjustable = method.adjustable - set(model.unused() if model else ())
    return {
        "notes": translated(model.notes() if model else ()),
        "other_sensors": _lanes_with_other_sensors(record, query.lane) if query.method else [],
        "methods": list(station.methods),
        "summary": method.summary,
        "schema": form_schema(method, fixed if query.method else adjustable),
        "values": _inherited_options(station, name, current),
    }


def _lanes_with_other_sensors(record: Record, lane: str) -> list[str]:
    """Their pieces would train a model that needs a sensor which this lane lacks."""
    station, arrays = record.lane_row(lane)["station"], {}
    for name in (row["name"] for row in lots.all_lanes(record) if row["station"] == station):
        latest = find(record, PieceFilter(lane=name, labelled=True), 3)
        arrays[name] = {array for row in latest for array in record.piece(row["id"]).arrays}
    return [name for name, own in arrays.items() if arrays[lane] and own - arrays[lane]]


def _current(record: Record, job: Job) -> Json | None:
    return _model(record, job.row(record)["model_id"])


def _inherited_options(station: Station, method: str, current: Json | None) -> Json:
    """A new model keeps the plant's recipe and risk, even under another method."""
    known = station.method(method)
    defaults = known.parse_options({}).model_dump(mode="json")
    if current is None:
        return defaults
    kept = defaults if current["method"] == method else known.adjustable
    return defaults | {name: value for name, value in current["options"].items() if name in kept}


class Training(JobChange):
    name: Name
    method: str = "default"
    lanes: Annotated[list[str], Field(min_length=1)]
    options: dict[str, Any] = Field(default_factory=dict)


def train(site: Site, record: Record, change: Training) -> Json:
    context = _training_context(site, record, change, change.lanes)
    method = context.station.method(change.method)
    check_fits(form_schema(method, method.options.model_fields), change.options)
    options = _inherited_options(context.station, change.method, _current(record, change))
    options |= change.options
    method.parse_options(options)

    def keep(result: tuple[Model, list[int], Json]) -> None:
        model, trained_on, comparison = result
        with Record(context.record_path) as kept_in:
            model_id = kept_in.store_model(model, change.name, trained_on)
            about = {"job": change.job, "model_id": model_id}
            kept_in.audit(change.who, change.lane, "train", **about, count=len(trained_on))
            kept_in.audit(change.who, change.lane, "compare", **about, **comparison)

    work = partial(context.train, change.method, options)
    site.trainer.start(work, keep, kind="train", lane=change.lane)
    return {}


class Choice(JobChange):
    model_id: Id


def compare(site: Site, record: Record, change: Choice) -> Json:
    context = _training_context(site, record, change, [change.lane])
    record.model_row(change.model_id)

    def keep(comparison: Json) -> None:
        with Record(context.record_path) as kept_in:
            about = {"job": change.job, "model_id": change.model_id}
            kept_in.audit(change.who, change.lane, "compare", **about, **comparison)

    work = partial(context.compare, change.model_id)
    site.trainer.start(work, keep, kind="compare", lane=change.lane)
    return {}


def _training_context(site: Site, record: Record, job: Job, lanes: list[str]) -> TrainingContext:
    station = site.station_of(record, job.lane)
    for lane in lanes:
        if site.station_of(record, lane) is not station:
            raise InputError(f"{lane} does not inspect {station.name}. Choose other lanes.")
    return TrainingContext(record.path, station, lanes, job.job, job.row(record)["model_id"])


def cancel(site: Site, _: Record, __: Change) -> Json:
    site.trainer.cancel()
    return {}


class Shadowing(JobChange):
    model_id: Id | None


def shadow(_: Site, record: Record, change: Shadowing) -> Json:
    Control(record, change.who).shadow(change.lane, change.job, change.model_id)
    return {}


def promote(site: Site, record: Record, change: Choice) -> Json:
    Control(record, change.who).promote(change.lane, change.job, change.model_id, site.stations)
    return {}


class Revision(JobChange):
    # The model that the page showed, so that a second press or a second page undoes no more.
    current_id: Id

    def check(self, record: Record) -> None:
        if self.row(record)["model_id"] != self.current_id:
            raise InputError(f"The model of {self.lane} has changed meanwhile. Look again.")


def roll_back(_: Site, record: Record, change: Revision) -> Json:
    with record.transaction():
        change.check(record)
        Control(record, change.who).roll_back(change.lane, change.job)
    return {}


class Adjustment(Revision):
    options: Annotated[dict[str, Any], Field(min_length=1)]


def adjust(site: Site, record: Record, change: Adjustment) -> Json:
    change.check(record)
    name = record.model_row(change.current_id)["method"]
    method = site.station_of(record, change.lane).method(name)
    check_fits(form_schema(method, method.adjustable), change.options)
    Control(record, change.who).set_options(change.lane, change.job, change.options, site.stations)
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
