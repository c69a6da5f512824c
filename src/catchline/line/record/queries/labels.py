"""Pieces that wait for a label, and those that have one."""

import json
from collections.abc import Sequence

from catchline.line.record.database import Row
from catchline.line.record.queries.pieces import id_range
from catchline.line.record.store import Record

_LABELLED = "FROM pieces INDEXED BY pieces_labelled WHERE labels IS NOT NULL"
# The same way each time, so that stopping at any point leaves a fair sample.
_SHUFFLED = "id * 2654435761 % 4294967296"
_RECENT_COUNT = 500


def waiting(
    record: Record,
    lane: str,
    lot_id: int | None,
    status: str,
    *,
    sampled: bool,
    count: int,
    shuffled: bool = False,
) -> list[int]:
    """Unlabelled pieces that still have their raw data. Newest first, unless shuffled."""
    first, last = id_range(record, lot_id)
    rows = record.db.execute(
        "SELECT id FROM pieces INDEXED BY pieces_to_review "
        "WHERE raw_bytes > 0 AND labels IS NULL AND lane = ? AND sampled = ? AND status = ? "
        f"AND id BETWEEN ? AND ? AND {'? IS NULL' if lot_id is None else 'lot_id = ?'} "
        f"ORDER BY {_SHUFFLED if shuffled else 'id DESC'} LIMIT ?",
        (lane, sampled, status, first, last, lot_id, count),
    )
    return [piece_id for (piece_id,) in rows]


def history(record: Record, piece_id: int) -> list[Row]:
    """Every label that the piece was given, oldest first, undone ones included."""
    query = "SELECT * FROM labels WHERE piece_id = ? ORDER BY id"
    return record.db.execute(query, (piece_id,)).fetchall()


def labelled(record: Record, lanes: Sequence[str], job: int) -> list[Row]:
    """Oldest first."""
    return record.db.execute(
        f"SELECT id, time_s, lot, simulated, labels {_LABELLED} "
        "AND lane IN (SELECT value FROM json_each(?)) AND job = ? ORDER BY id",
        (json.dumps(lanes), job),
    ).fetchall()


def labelled_until(record: Record, station: str, until_s: float) -> set[int]:
    """The labelled pieces that were recorded by then."""
    query = f"SELECT id {_LABELLED} AND station = ? AND time_s <= ?"
    return {piece_id for (piece_id,) in record.db.execute(query, (station, until_s))}


def labelled_sample(record: Record, lane: str, model_id: int | None, count: int) -> list[Row]:
    """The newest of the random sample that this model found `ok`, with any of its options."""
    return record.db.execute(
        f"SELECT * {_LABELLED} AND lane = ? AND sampled AND status = 'ok' AND model_id IN "
        "(SELECT id FROM models WHERE origin_id = (SELECT origin_id FROM models WHERE id = ?)) "
        "ORDER BY id DESC LIMIT ?",
        (lane, model_id, count),
    ).fetchall()


def labelled_count(record: Record, lane: str) -> int:
    return int(
        record.db.execute(f"SELECT count(*) {_LABELLED} AND lane = ?", (lane,)).fetchone()[0]
    )


def answer_counts(
    record: Record, lane: str, job: int, answers: Sequence[tuple[str, object]]
) -> tuple[int, list[int]]:
    """How many of a job's pieces are labelled, and how many have each label's given answer."""
    sums = "".join(", total(json_extract(labels, ?) = ?)" for _ in answers)
    given = [part for name, answer in answers for part in (f"$.{name}", answer)]
    count, *counts = record.db.execute(
        f"SELECT count(*){sums} FROM pieces WHERE labels IS NOT NULL AND lane = ? AND job = ?",
        (*given, lane, job),
    ).fetchone()
    return count, list(map(int, counts))


def recent_answers(record: Record, lane: str, name: str) -> list[str]:
    """Such as the plant's grades: what people have typed lately, and what the model answers."""
    latest = (
        "SELECT json_extract(cell, :path) FROM (SELECT {} AS cell FROM pieces "
        "WHERE lane = :lane {} ORDER BY id DESC LIMIT :count)"
    )
    rows = record.db.execute(
        f"{latest.format('labels', 'AND labels IS NOT NULL')} UNION {latest.format('results', '')}",
        {"lane": lane, "path": f"$.{name}", "count": _RECENT_COUNT},
    )
    return [str(text) for (text,) in rows if text is not None]
