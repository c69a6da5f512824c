"""Lots and their figures. They come from the record's running totals, so any lot is quick."""

import json
import math
from collections import Counter, defaultdict
from typing import Annotated, Any

from pydantic import Field

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.line.control.changes import Control
from catchline.line.record.queries import lots
from catchline.line.record.queries.pieces import NO_LIMIT, PieceFilter, find
from catchline.line.record.store import Record
from catchline.web.site import Change, Id, Json, Name, Query, Site

PAGE_SIZE = 30
# A trend takes the shortest step that covers the lot, or else shows the lot's last steps.
TREND_STEPS_S = (60, 300, 900, 3600, 3 * 3600)
MAX_TREND_STEPS = 60
FIGURE_PIECES = 2000


class Listing(Query):
    search: str = ""
    before: Id = NO_LIMIT


def listing(_: Site, record: Record, query: Listing) -> Json:
    rows = lots.search(record, query.search, query.before, PAGE_SIZE + 1)
    return {
        "lots": [
            dict(row) | {"count": lots.piece_count(record, row["id"])} for row in rows[:PAGE_SIZE]
        ],
        "more": len(rows) > PAGE_SIZE,
        "outside_count": lots.piece_count(record, 0),
    }


class Lot(Query):
    # Lot 0 holds the pieces that ran outside any lot.
    id: Id


def summary(site: Site, record: Record, query: Lot) -> Json:
    lot = lots.by_id(record, query.id)
    if query.id and lot is None:
        raise InputError(f"The record has no lot {query.id}.")
    lanes: defaultdict[str, list[str]] = defaultdict(list)
    for lane in lots.lanes_of(record, query.id):
        lanes[lane["station"]].append(lane["name"])
    return {
        "lot": dict(lot) if lot else {"id": 0},
        "archived_count": lots.archived_count(record, query.id),
        "stations": [
            {"station": station, "lanes": names}
            | _by_step(lots.totals(record, query.id, names)).get(0, _Figures()).json()
            | _trend(record, query.id, names)
            | _own_figures(site.stations.get(station), record, query.id, names)
            for station, names in lanes.items()
        ],
    }


def _own_figures(station: Station | None, record: Record, lot_id: int, lanes: list[str]) -> Json:
    """A station's own figures need single pieces, so they come from each lane's latest."""
    if station is None or station.lot_figures is None:
        return {"figures": {}}
    names, results = (*station.lot_keys, *station.lot_measures), []
    for lane in lanes:
        if any(total.measure in names for total in lots.totals(record, lot_id, [lane])):
            wanted = PieceFilter(lane=lane, lot_id=lot_id, outcome="ok")
            results += [json.loads(row["results"]) for row in find(record, wanted, FIGURE_PIECES)]
    pieces = ({name: each.get(name) for name in names} for each in results)
    return {"figures": dict(station.lot_figures.get()(pieces)), "figures_count": len(results)}


class _Figures:
    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.classes: Counter[str] = Counter()
        self.sums: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0.0, 0.0])

    def add(self, total: lots.Total) -> None:
        if total.measure == lots.EVERY_PIECE:
            self.outcomes[total.outcome] += total.piece_count
            if total.lot_keys != "{}":
                self.classes[total.lot_keys] += total.piece_count
        else:
            sums = self.sums[total.measure]
            sums[0] += total.piece_count
            sums[1] += total.sum
            sums[2] += total.squares

    def json(self) -> Json:
        return {
            "outcomes": self.outcomes,
            "classes": [{"keys": json.loads(k), "count": n} for k, n in self.classes.most_common()],
            "measures": {
                name: {
                    "total": total,
                    "mean": total / count,
                    "deviation": math.sqrt(max(squares - total**2 / count, 0) / max(count - 1, 1)),
                }
                for name, (count, total, squares) in self.sums.items()
            },
        }


def _by_step(totals: list[lots.Total]) -> dict[int, _Figures]:
    steps: defaultdict[int, _Figures] = defaultdict(_Figures)
    for total in totals:
        steps[total.start_s].add(total)
    return steps


def _trend(record: Record, lot_id: int, lanes: list[str]) -> dict[str, Any]:
    first_s, last_s = lots.first_and_last_minute(record, lot_id, lanes)
    fitting = (s for s in TREND_STEPS_S if last_s // s - first_s // s < MAX_TREND_STEPS)
    step_s = next(fitting, TREND_STEPS_S[-1])
    since_s = (last_s // step_s - MAX_TREND_STEPS + 1) * step_s
    steps = _by_step(lots.totals(record, lot_id, lanes, step_s, since_s))
    return {
        "step_s": step_s,
        "trend": [{"time_s": time_s} | figures.json() for time_s, figures in steps.items()],
    }


class Start(Change):
    name: Name
    lanes: Annotated[list[str], Field(min_length=1)]


def start(_: Site, record: Record, change: Start) -> Json:
    lanes = list(dict.fromkeys(change.lanes))
    return {"id": Control(record, change.who).start_lot(change.name, lanes)}


class Running(Change):
    id: Annotated[Id, Field(ge=1)]


def end(_: Site, record: Record, change: Running) -> Json:
    Control(record, change.who).end_lot(change.id)
    return {}


def take_over(_: Site, record: Record, change: Running) -> Json:
    """At a change of shift: the lot's later pieces carry the new operator's name."""
    lanes = [lane["name"] for lane in lots.all_lanes(record) if lane["lot_id"] == change.id]
    if not lanes:
        raise InputError(f"Lot {change.id} is not running.")
    for lane in lanes:
        Control(record, change.who).set_operator(lane, change.who)
    return {}
