"""Finding any piece, and all that is known of it."""

import heapq
import sqlite3

from starlette.responses import Response

from catchline.line.engine.entry import Outcome
from catchline.line.record.store import Record
from catchline.web.pictures import LARGE_PX, SMALL_PX
from catchline.web.site import Id, Json, Query, Site, decoded, piece_json
from catchline.web.views.lots import id_range

PAGE_SIZE = 25


class Search(Query):
    id: Id | None = None
    number: Id | None = None
    lane: str | None = None
    lot: Id | None = None
    outcome: Outcome | None = None
    labelled: bool = False
    until_s: float | None = None
    # The last id of the page before.
    before: Id = 2**53 - 1


_CONDITIONS = {
    "id": "id = :id",
    "number": "number = :number",
    "lot": "lot_id = :lot",
    "outcome": "outcome = :outcome",
    "until_s": "time_s <= :until_s",
}


def find(_: Site, record: Record, search: Search) -> Json:
    """Newest first. Each lane is searched by the index that leaves the fewest rows to read."""
    given = search.model_dump()
    conditions = [sql for name, sql in _CONDITIONS.items() if given[name] is not None]
    if search.id is not None:
        index = "NOT INDEXED"
    elif search.number is not None:
        index = "INDEXED BY pieces_by_number"
    elif search.labelled:
        index = "INDEXED BY pieces_labelled"
    elif search.outcome not in (None, Outcome.OK):
        index = "INDEXED BY pieces_not_ok"
        conditions.append("outcome != 'ok'")
    else:
        index = "INDEXED BY pieces_by_lane"
    if search.labelled:
        conditions.append("labels IS NOT NULL")
    first, last = id_range(record, search.lot)
    last = min(last, search.before - 1, _last_id_until(record, search.until_s))
    where = " AND ".join(["lane = :lane", "id BETWEEN :first AND :last", *conditions])
    query = f"SELECT * FROM pieces {index} WHERE {where} ORDER BY id DESC LIMIT {PAGE_SIZE + 1}"
    found: list[sqlite3.Row] = []
    for lane in _lanes_to_search(record, search):
        found += record.db.execute(query, given | {"lane": lane, "first": first, "last": last})
    newest = heapq.nlargest(PAGE_SIZE, found, key=lambda row: row["id"])
    return {"pieces": [piece_json(row) for row in newest], "more": len(found) > PAGE_SIZE}


def _last_id_until(record: Record, until_s: float | None) -> int:
    if until_s is None:
        return 2**53
    # Ids follow time only roughly: a slow piece is recorded after quicker, later ones.
    latest = "SELECT id FROM pieces WHERE time_s <= ? ORDER BY time_s DESC LIMIT 1000"
    return record.db.execute(f"SELECT max(id) FROM ({latest})", (until_s,)).fetchone()[0] or 0


def _lanes_to_search(record: Record, search: Search) -> list[str]:
    """The totals tell which lanes hold a match, and so spare reading those that hold none."""
    lot = "" if search.lot is None else "AND lot_id = :lot"
    query = (
        f"SELECT DISTINCT lane FROM totals WHERE span_s = 0 {lot} "
        "AND outcome = coalesce(:outcome, outcome) AND lane = coalesce(:lane, lane)"
    )
    return [lane for (lane,) in record.db.execute(query, search.model_dump())]


class One(Query):
    id: Id


def detail(_: Site, record: Record, query: One) -> Json:
    row = record.row(query.id)
    labels = record.db.execute("SELECT * FROM labels WHERE piece_id = ? ORDER BY id", (query.id,))
    model = None if row["model_id"] is None else record.model_row(row["model_id"])
    return piece_json(row) | {
        "model": model and {name: model[name] for name in ("id", "name", "simulated")},
        "history": [decoded(label, "labels") for label in labels],
    }


class Picture(One):
    large: bool = False


def picture(site: Site, _: Record, query: Picture) -> Response:
    drawn = site.gallery.picture(query.id, LARGE_PX if query.large else SMALL_PX)
    return Response(drawn, media_type="application/json")
