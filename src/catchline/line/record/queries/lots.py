"""Lanes, lots and their running totals. None of these reads the pieces."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, cast

from catchline.line.record.database import Row
from catchline.line.record.store import Record
from catchline.line.record.totals import EVERY_PIECE


class Total(NamedTuple):
    start_s: int
    outcome: str
    # A JSON object of an `ok` piece's lot keys, and of the values that rejected it.
    lot_keys: str
    measure: str
    piece_count: int
    sum: float
    squares: float


def all_lanes(record: Record) -> list[Row]:
    """In the order that they were first declared."""
    return record.db.execute("SELECT * FROM lanes ORDER BY rowid").fetchall()


def lanes_of(record: Record, lot_id: int) -> list[Row]:
    """Those that run the lot now, or have had pieces of it."""
    return record.db.execute(
        "SELECT * FROM lanes WHERE lot_id = :id OR name IN "
        "(SELECT lane FROM totals WHERE span_s = 0 AND lot_id = :id) ORDER BY rowid",
        {"id": lot_id},
    ).fetchall()


def names(record: Record) -> list[str]:
    """Oldest first."""
    return [name for (name,) in record.db.execute("SELECT name FROM lots ORDER BY id")]


def by_id(record: Record, lot_id: int | None) -> Row | None:
    row = record.db.execute("SELECT * FROM lots WHERE id = ?", (lot_id,)).fetchone()
    return cast(Row | None, row)


def search(
    record: Record, text: str, lane: str | None, *, running: bool, before_id: int, count: int
) -> list[Row]:
    """By name or supplier, and by a lane that runs them or has. Newest first."""
    return record.db.execute(
        "SELECT * FROM lots WHERE id < :before AND (ended_s IS NULL) = :running "
        "AND (instr(lower(name), lower(:text)) OR instr(lower(supplier), lower(:text))) "
        "AND (:lane IS NULL OR id = (SELECT lot_id FROM lanes WHERE name = :lane) OR EXISTS "
        "(SELECT 1 FROM totals WHERE span_s = 0 AND lot_id = lots.id AND lane = :lane)) "
        "ORDER BY id DESC LIMIT :count",
        {"before": before_id, "running": running, "text": text, "lane": lane, "count": count},
    ).fetchall()


def recent_suppliers(record: Record, count: int) -> list[str]:
    query = (
        "SELECT supplier FROM lots WHERE supplier != '' GROUP BY 1 ORDER BY max(id) DESC LIMIT ?"
    )
    return [supplier for (supplier,) in record.db.execute(query, (count,))]


def operators_of(record: Record, lot: Row) -> list[str]:
    """Whoever started the lot, and then each who took it over."""
    rows = record.db.execute(
        "SELECT json_extract(detail, '$.operator') FROM audit WHERE action = 'set_operator' "
        "AND json_extract(detail, '$.lot_id') = ? ORDER BY id",
        (lot["id"],),
    )
    return [name for name, _ in groupby([lot["operator"], *(name for (name,) in rows)])]


def piece_count(record: Record, lot_id: int, lane: str | None = None) -> int:
    """With those that have been archived."""
    query = (
        "SELECT total(count) FROM totals WHERE span_s = 0 AND lot_id = ? AND measure = ? "
        "AND lane = coalesce(?, lane)"
    )
    return int(record.db.execute(query, (lot_id, EVERY_PIECE, lane)).fetchone()[0])


def archived_count(record: Record, lot_id: int) -> int:
    query = "SELECT total(count) FROM archived_lots WHERE lot_id = ?"
    return int(record.db.execute(query, (lot_id,)).fetchone()[0])


def totals(
    record: Record, lot_id: int, lanes: Sequence[str], step_s: int = 0, since_s: int = 0
) -> list[Total]:
    """In steps of whole minutes or whole hours, oldest first. With no step, of the whole lot."""
    rows = record.db.execute(
        "SELECT start_s / :step * :step, outcome, class, measure, sum(count), sum(sum), "
        "sum(squares) FROM totals WHERE span_s = :span AND lot_id = :lot AND start_s >= :since "
        "AND lane IN (SELECT value FROM json_each(:lanes)) GROUP BY 1, 2, 3, 4 ORDER BY 1",
        {
            "step": step_s or 1,
            "span": step_s and (60 if step_s % 3600 else 3600),
            "lot": lot_id,
            "since": since_s,
            "lanes": json.dumps(lanes),
        },
    )
    return list(map(Total._make, rows))


def first_and_last_minute(record: Record, lot_id: int, lanes: Sequence[str]) -> tuple[int, int]:
    query = "SELECT {}(start_s) FROM totals WHERE span_s = 60 AND lot_id = ? AND lane = ?"
    ends_s = [
        end_s
        for lane in lanes
        for end in ("min", "max")
        if (end_s := record.db.execute(query.format(end), (lot_id, lane)).fetchone()[0])
    ] or [0]
    return min(ends_s), max(ends_s)
