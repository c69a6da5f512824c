"""Lots and their figures. They come from the record's running totals, so any lot is quick."""

from itertools import groupby
from operator import attrgetter
from typing import Annotated

from pydantic import Field

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.line.control.changes import Control
from catchline.line.record.queries import lots
from catchline.line.record.queries.pieces import NO_LIMIT
from catchline.line.record.queries.shifts import Period
from catchline.line.record.store import NOT_IN_RECORD, Record
from catchline.web.site import Change, Id, Json, Lanes, Name, NameOrBlank, Query, Site
from catchline.web.views.figures import by_station, figures_of

PAGE_SIZE = 30
# A trend takes the shortest step that covers the lot, or else shows the lot's last steps.
TREND_STEPS_S = (60, 300, 900, 3600, 3 * 3600)
MAX_TREND_STEPS = 60


class Listing(Query):
    search: str = ""
    lane: str | None = None
    before: Id = NO_LIMIT


def listing(_: Site, record: Record, query: Listing) -> Json:
    """The running lots lead the first page, however old they are."""
    running, ended = (
        lots.search(
            record, query.search, query.lane, running=state, before_id=query.before, count=count
        )
        for state, count in [
            (True, NO_LIMIT if query.before == NO_LIMIT else 0),
            (False, PAGE_SIZE + 1),
        ]
    )
    return {
        "lots": [
            dict(row) | {"count": lots.piece_count(record, row["id"], query.lane)}
            for row in running + ended[:PAGE_SIZE]
        ],
        "more": len(ended) > PAGE_SIZE,
        "outside_count": lots.piece_count(record, 0, query.lane),
        "suppliers": lots.recent_suppliers(record, PAGE_SIZE),
        "lanes": [
            {name: lane[name] for name in ("name", "lot_id")} for lane in lots.all_lanes(record)
        ],
    }


class Lot(Query):
    # Lot 0 holds the pieces that ran outside any lot.
    id: Id
    # Without its figures.
    brief: bool = False


def summary(site: Site, record: Record, query: Lot) -> Json:
    lot = lots.by_id(record, query.id)
    if query.id and lot is None:
        raise InputError(NOT_IN_RECORD(kind="lot", key=query.id))
    lanes = lots.lanes_of(record, query.id)
    running = [lane for lane in lanes if lane["lot_id"] == query.id]
    about = {
        "lanes": [lane["name"] for lane in lanes],
        "running_lanes": [lane["name"] for lane in running],
        "on_duty": list(dict.fromkeys(lane["operator"] for lane in running if lane["operator"])),
        "operators": lots.operators_of(record, lot) if lot else [],
    }
    whole = Period(0, NO_LIMIT)
    parts = by_station(site.stations, record, [] if query.brief else lanes, query.id, whole)
    return {
        "lot": (dict(lot) if lot else {"id": 0}) | about,
        "archived_count": lots.archived_count(record, query.id),
        "stations": [
            part | _trend(site.stations.get(part["station"]), record, query.id, part["lanes"])
            for part in parts
        ],
    }


def _trend(station: Station | None, record: Record, lot_id: int, lanes: list[str]) -> Json:
    first_s, last_s = lots.first_and_last_minute(record, lot_id, lanes)
    fitting = (s for s in TREND_STEPS_S if last_s // s - first_s // s < MAX_TREND_STEPS)
    step_s = next(fitting, TREND_STEPS_S[-1])
    since_s = (last_s // step_s - MAX_TREND_STEPS + 1) * step_s
    steps = groupby(lots.totals(record, lot_id, lanes, step_s, since_s), attrgetter("start_s"))
    return {
        "step_s": step_s,
        "trend": [{"time_s": time_s} | figures_of(station, totals) for time_s, totals in steps],
    }


class Start(Change):
    name: Name
    supplier: NameOrBlank = ""
    lanes: Lanes


def start(_: Site, record: Record, change: Start) -> Json:
    lanes = list(dict.fromkeys(change.lanes))
    return {"id": Control(record, change.who).start_lot(change.name, lanes, change.supplier)}


class OfLot(Change):
    id: Annotated[Id, Field(ge=1)]


def end(_: Site, record: Record, change: OfLot) -> Json:
    Control(record, change.who).end_lot(change.id)
    return {}


class Supplying(OfLot):
    supplier: NameOrBlank


def set_supplier(_: Site, record: Record, change: Supplying) -> Json:
    Control(record, change.who).set_supplier(change.id, change.supplier)
    return {}


class TakeOver(Change):
    lanes: Lanes


def take_over(_: Site, record: Record, change: TakeOver) -> Json:
    """At a change of shift, in a lot or outside one: later pieces carry the new name."""
    with record.transaction():
        for lane in change.lanes:
            Control(record, change.who).set_operator(lane, change.who)
    return {}
