"""A model's options, such as its recipe and risk: their form, a change's effect, and the change."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.verdict import Status, Verdict
from catchline.line.control.changes import Control
from catchline.line.record.queries import lots
from catchline.line.record.queries.pieces import PieceFilter, find, latest
from catchline.line.record.replay import changes_between
from catchline.line.record.store import Record
from catchline.web.forms import check_fits, form_schema
from catchline.web.reasons import translated
from catchline.web.recent import fate_of
from catchline.web.refusals import MODEL_CHANGED
from catchline.web.site import Change, Id, Job, Json, Site

# A change is tried on the lane's latest pieces: this many, or as many as fit into this time.
TRIED_COUNT, TRIED_S = 60, 4.0


class JobChange(Job, Change):
    pass


class Form(Job):
    # With a method, the form for training it; without, for adjusting the current model.
    method: str | None = None


def form(site: Site, record: Record, query: Form) -> Json:
    station, model_id = site.station_of(record, query.lane), query.row(record)["model_id"]
    model = record.model(model_id, site.stations) if model_id and not query.method else None
    name = query.method or (model.method_name if model else "default")
    method = station.method(name)
    fixed = method.options.model_fields.keys() - method.adjustable
    adjustable = method.adjustable - set(model.unused() if model else ())
    return {
        "notes": translated(model.notes() if model else ()),
        "other_sensors": _lanes_with_other_sensors(record, query.lane) if query.method else [],
        "methods": list(station.methods),
        "summary": method.summary,
        "schema": form_schema(method, fixed if query.method else adjustable),
        "values": inherited_options(record, station, query, name),
    }


def _lanes_with_other_sensors(record: Record, lane: str) -> list[str]:
    """Their pieces would train a model that needs a sensor which this lane lacks."""
    station, arrays = record.lane_row(lane)["station"], {}
    for name in (row["name"] for row in lots.all_lanes(record) if row["station"] == station):
        rows = find(record, PieceFilter(lane=name, labelled=True), 3)
        arrays[name] = {array for row in rows for array in record.piece(row["id"]).arrays}
    return [name for name, own in arrays.items() if arrays[lane] and own - arrays[lane]]


def inherited_options(record: Record, station: Station, job: Job, method: str) -> Json:
    """A new model keeps the plant's recipe and risk, even under another method."""
    known = station.method(method)
    defaults = known.parse_options({}).model_dump(mode="json")
    if (model_id := job.row(record)["model_id"]) is None:
        return defaults
    current = record.model_row(model_id)
    kept = defaults if current["method"] == method else known.adjustable
    options = json.loads(current["options"])
    return defaults | {name: value for name, value in options.items() if name in kept}


class Revision(JobChange):
    # The model that the page showed, so that a second press or a second page undoes no more.
    current_id: Id

    def check(self, record: Record) -> None:
        if self.row(record)["model_id"] != self.current_id:
            raise InputError(MODEL_CHANGED(lane=self.lane))


class Adjustment(Revision):
    options: Annotated[dict[str, Any], Field(min_length=1)]


def adjust(site: Site, record: Record, change: Adjustment) -> Json:
    _check(site, record, change)
    Control(record, change.who).set_options(change.lane, change.job, change.options, site.stations)
    return {}


def _check(site: Site, record: Record, change: Adjustment) -> None:
    change.check(record)
    current = record.model_row(change.current_id)
    method = site.station_of(record, change.lane).method(current["method"])
    check_fits(form_schema(method, method.adjustable), change.options)
    # Its own error names each field, which the form then marks.
    method.options.model_validate(json.loads(current["options"]) | change.options)


def effect(site: Site, record: Record, change: Adjustment) -> Json:
    """What the change would have done to the lane's latest pieces. Nothing is changed."""
    _check(site, record, change)
    control = Control(record, change.who)
    old = record.model(change.current_id, site.stations)
    new = control.try_options(change.lane, change.job, change.options, site.stations)
    pairs = list(_tried(record, change, old, new))
    known = set(old.notes())
    return {
        "notes": translated(note for note in new.notes() if note not in known),
        "count": len(pairs),
        "changed_count": sum(bool(changes_between(*pair, new.station)) for pair in pairs),
        "before": _sorted(new.station, [before for before, _ in pairs]),
        "after": _sorted(new.station, [after for _, after in pairs]),
    }


def _tried(record: Record, job: Job, old: Model, new: Model) -> Iterator[tuple[Verdict, Verdict]]:
    """Both inspect anew: a recorded verdict also holds the doubts of the line itself."""
    until_s = time.monotonic() + TRIED_S
    for row in latest(record, job.lane, TRIED_COUNT):
        if row["job"] == job.job and row["status"] != "invalid":
            if not (piece := record.piece(row["id"])).faults:
                yield old.inspect(piece), new.inspect(piece)
            if time.monotonic() > until_s:
                return


def _sorted(station: Station, verdicts: Sequence[Verdict]) -> Json:
    """Counts by fate, and of sure pieces by their first lot key, such as the grade."""
    sure = [verdict.values for verdict in verdicts if verdict.status is Status.OK]
    answers = Counter(each[name] for each in sure for name in station.lot_keys[:1] if name in each)
    return {
        "fates": Counter(fate_of(station, each.status, each.values) for each in verdicts),
        "answers": list(answers.items()),
    }
