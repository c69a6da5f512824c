"""Lots and their figures. All come from the record's running totals, never from its pieces."""

import json
import math
from collections import Counter, defaultdict
from typing import Annotated, Any

from pydantic import Field

from catchline.core.errors import InputError
from catchline.line.control.changes import Control
from catchline.line.record.store import Record
from catchline.web.site import Change, Id, Json, Name, Query, Site

PAGE_SIZE = 30
# A trend takes the shortest step that covers the lot, or else shows the lot's last steps.
TREND_STEPS_S = (60, 300, 900, 3600, 3 * 3600)
MAX_TREND_STEPS = 60
# Every piece counts once under this measure.
_EVERY_PIECE = "latency_ms"


class Listing(Query):
    search: str = ""
    before: Id = 2**53 - 1


def listing(_: Site, record: Record, query: Listing) -> Json:
    rows = record.db.execute(
        "SELECT * FROM lots WHERE id < ? AND instr(lower(name), lower(?)) ORDER BY id DESC LIMIT ?",
        (query.before, query.search, PAGE_SIZE + 1),
    ).fetchall()
    return {
        "lots": [dict(row) | {"count": _count(record, row["id"])} for row in rows[:PAGE_SIZE]],
        "more": len(rows) > PAGE_SIZE,
        "outside_count": _count(record, 0),
    }


def _count(record: Record, lot_id: int) -> int:
    query = "SELECT total(count) FROM totals WHERE span_s = 0 AND lot_id = ? AND measure = ?"
    return int(record.db.execute(query, (lot_id, _EVERY_PIECE)).fetchone()[0])


class Lot(Query):
    # Lot 0 holds the pieces that ran outside any lot.
    id: Id


def summary(_: Site, record: Record, query: Lot) -> Json:
    lot = record.db.execute("SELECT * FROM lots WHERE id = ?", (query.id,)).fetchone()
    if query.id and lot is None:
        raise InputError(f"The record has no lot {query.id}.")
    lanes: defaultdict[str, list[str]] = defaultdict(list)
    for name, station in record.db.execute(
        "SELECT name, station FROM lanes WHERE lot_id = :id OR name IN "
        "(SELECT lane FROM totals WHERE span_s = 0 AND lot_id = :id) ORDER BY rowid",
        {"id": query.id},
    ):
        lanes[station].append(name)
    return {
        "lot": dict(lot) if lot else {"id": 0},
        "stations": [
            {"station": station, "lanes": names}
            | _figures(record, query.id, names, span_s=0, step_s=1).get(0, _Figures()).json()
            | _trend(record, query.id, names)
            for station, names in lanes.items()
        ],
    }


class _Figures:
    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.classes: Counter[str] = Counter()
        self.sums: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0.0, 0.0])

    def add(self, outcome: str, keys: str, measure: str, count: int, *sums: float) -> None:
        if measure == _EVERY_PIECE:
            self.outcomes[outcome] += count
            if keys != "{}":
                self.classes[keys] += count
        else:
            added = zip(self.sums[measure], (count, *sums), strict=True)
            self.sums[measure] = [so_far + more for so_far, more in added]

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


def _figures(
    record: Record, lot_id: int, lanes: list[str], span_s: int, step_s: int, since_s: int = 0
) -> dict[int, _Figures]:
    """By the start of each step."""
    steps: defaultdict[int, _Figures] = defaultdict(_Figures)
    for start_s, *totals in record.db.execute(
        "SELECT start_s / :step * :step, outcome, class, measure, sum(count), sum(sum), "
        "sum(squares) FROM totals WHERE span_s = :span AND lot_id = :lot AND start_s >= :since "
        "AND lane IN (SELECT value FROM json_each(:lanes)) GROUP BY 1, 2, 3, 4 ORDER BY 1",
        {
            "step": step_s,
            "span": span_s,
            "lot": lot_id,
            "since": since_s,
            "lanes": json.dumps(lanes),
        },
    ):
        steps[start_s].add(*totals)
    return steps


def _trend(record: Record, lot_id: int, lanes: list[str]) -> dict[str, Any]:
    query = "SELECT {}(start_s) FROM totals WHERE span_s = 60 AND lot_id = ? AND lane = ?"
    ends_s = [
        end_s
        for lane in lanes
        for end in ("min", "max")
        if (end_s := record.db.execute(query.format(end), (lot_id, lane)).fetchone()[0])
    ] or [0]
    first_s, last_s = min(ends_s), max(ends_s)
    fitting = (s for s in TREND_STEPS_S if last_s // s - first_s // s < MAX_TREND_STEPS)
    step_s = next(fitting, TREND_STEPS_S[-1])
    since_s = (last_s // step_s - MAX_TREND_STEPS + 1) * step_s
    steps = _figures(record, lot_id, lanes, 60 if step_s < 3600 else 3600, step_s, since_s)
    return {
        "step_s": step_s,
        "trend": [{"time_s": time_s} | figures.json() for time_s, figures in steps.items()],
    }


def id_range(record: Record, lot_id: int | None) -> tuple[int, int]:
    """The first and last piece of a lot, or of the record, so that a search can skip the rest."""
    if lot_id is None:
        return 0, 2**53
    ends = (f"SELECT {end}(id) FROM pieces WHERE lot_id = ?" for end in ("min", "max"))
    first, last = (record.db.execute(query, (lot_id,)).fetchone()[0] or 0 for query in ends)
    return first, last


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
    lanes = record.db.execute("SELECT name FROM lanes WHERE lot_id = ?", (change.id,)).fetchall()
    if not lanes:
        raise InputError(f"Lot {change.id} is not running.")
    for (lane,) in lanes:
        Control(record, change.who).set_operator(lane, change.who)
    return {}
