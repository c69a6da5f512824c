"""Finding pieces."""

import heapq
from dataclasses import dataclass

from catchline.line.record.database import Row
from catchline.line.record.store import Record
from catchline.line.record.totals import UNDELIVERED

# Above every id, and still exact in a browser.
NO_LIMIT = 2**53 - 1


@dataclass(frozen=True)
class PieceFilter:
    id: int | None = None
    number: int | None = None
    lane: str | None = None
    lot_id: int | None = None
    outcome: str | None = None
    labelled: bool = False
    until_s: float | None = None
    before_id: int = NO_LIMIT


def latest(record: Record, lane: str, count: int, after_id: int = 0) -> list[Row]:
    """Newest first."""
    query = "SELECT * FROM pieces WHERE lane = ? AND id > ? ORDER BY id DESC LIMIT ?"
    return record.db.execute(query, (lane, after_id, count)).fetchall()


def undelivered_between(record: Record, lane: str, first_id: int, last_id: int) -> list[Row]:
    query = "SELECT * FROM pieces WHERE lane = ? AND id BETWEEN ? AND ? AND undelivered"
    return record.db.execute(query, (lane, first_id, last_id)).fetchall()


def find(record: Record, wanted: PieceFilter, count: int) -> list[Row]:
    """Newest first. Each lane is searched by the index that leaves the fewest rows to read."""
    first, last = id_range(record, wanted.lot_id)
    last = min(last, wanted.before_id - 1, _last_id_until(record, wanted.until_s))
    optional = {
        "id = ?": wanted.id,
        "number = ?": wanted.number,
        "lot_id = ?": wanted.lot_id,
        "outcome = ?": wanted.outcome,
        "time_s <= ?": wanted.until_s,
    }
    given = {condition: value for condition, value in optional.items() if value is not None}
    conditions = ["lane = ?", "id BETWEEN ? AND ?", *given]
    if wanted.labelled:
        conditions.append("labels IS NOT NULL")
    if wanted.id is not None:
        index = "NOT INDEXED"
    elif wanted.number is not None:
        index = "INDEXED BY pieces_by_number"
    elif wanted.labelled:
        index = "INDEXED BY pieces_labelled"
    elif wanted.outcome not in (None, "ok"):
        index = "INDEXED BY pieces_not_ok"
        conditions.append("outcome != 'ok'")
    else:
        index = "INDEXED BY pieces_by_lane"
    query = (
        f"SELECT * FROM pieces {index} WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT ?"
    )
    found: list[Row] = []
    for lane in _lanes_to_search(record, wanted):
        found += record.db.execute(query, (lane, first, last, *given.values(), count))
    return heapq.nlargest(count, found, key=lambda row: row["id"])


def acted_on(
    record: Record, lane: str, lot_id: int | None, since_s: float, until_s: float, count: int
) -> list[str]:
    """The results of the lane's latest `ok` pieces that the PLC did not miss, as JSON."""
    first, last = id_range(record, lot_id)
    rows = record.db.execute(
        "SELECT results FROM pieces INDEXED BY pieces_by_lane WHERE lane = ? "
        "AND id BETWEEN ? AND ? AND lot_id = coalesce(?, lot_id) AND time_s BETWEEN ? AND ? "
        "AND outcome = 'ok' AND undelivered IS NULL ORDER BY id DESC LIMIT ?",
        (
            *(lane, max(first, _first_id_since(record, since_s))),
            *(min(last, _last_id_until(record, until_s)), lot_id, since_s, until_s, count),
        ),
    )
    return [results for (results,) in rows]


def id_range(record: Record, lot_id: int | None) -> tuple[int, int]:
    """The first and last piece of a lot, or of the record, so that a search can skip the rest."""
    if lot_id is None:
        return 0, NO_LIMIT
    ends = (f"SELECT {end}(id) FROM pieces WHERE lot_id = ?" for end in ("min", "max"))
    first, last = (record.db.execute(query, (lot_id,)).fetchone()[0] or 0 for query in ends)
    return first, last


def _first_id_since(record: Record, since_s: float) -> int:
    oldest = "SELECT id FROM pieces WHERE time_s >= ? ORDER BY time_s LIMIT 1000"
    return record.db.execute(f"SELECT min(id) FROM ({oldest})", (since_s,)).fetchone()[0] or 0


def _last_id_until(record: Record, until_s: float | None) -> int:
    if until_s is None:
        return NO_LIMIT
    # Ids follow time only roughly: a slow piece is recorded after quicker, later ones.
    newest = "SELECT id FROM pieces WHERE time_s <= ? ORDER BY time_s DESC LIMIT 1000"
    return record.db.execute(f"SELECT max(id) FROM ({newest})", (until_s,)).fetchone()[0] or 0


def _lanes_to_search(record: Record, wanted: PieceFilter) -> list[str]:
    """The totals tell which lanes hold a match, and so spare reading those that hold none."""
    lot = "" if wanted.lot_id is None else "AND lot_id = :lot"
    query = (
        f"SELECT DISTINCT lane FROM totals WHERE span_s = 0 {lot} "
        f"AND (:outcome IS NULL OR :outcome = iif(outcome = '{UNDELIVERED}', 'ok', outcome)) "
        "AND lane = coalesce(:lane, lane)"
    )
    given = {"lot": wanted.lot_id, "outcome": wanted.outcome, "lane": wanted.lane}
    return [lane for (lane,) in record.db.execute(query, given)]
