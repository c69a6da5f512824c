"""Pieces that wait for a label, and those that have one."""

import json
from collections.abc import Sequence

from catchline.line.record.database import Row
from catchline.line.record.queries import lots
from catchline.line.record.queries.pieces import id_range
from catchline.line.record.store import Record

_LABELLED = "FROM pieces INDEXED BY pieces_labelled WHERE labels IS NOT NULL"
_OF_LOT = "FROM pieces INDEXED BY pieces_by_lot WHERE lot_id = ? AND lane = ?"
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
    """The newest of the random sample that this model, with these very options, found `ok`."""
    return record.db.execute(
        f"SELECT * {_LABELLED} AND lane = ? AND sampled AND status = 'ok' AND model_id = ? "
        "ORDER BY id DESC LIMIT ?",
        (lane, model_id, count),
    ).fetchall()


def of_lot(record: Record, lane: str, lot_id: int, count: int) -> list[Row]:
    """The lot's pieces on this lane that can be labelled, or have been."""
    return record.db.execute(
        f"SELECT id, labels {_OF_LOT} AND raw_bytes > 0 "
        "AND (status != 'invalid' OR labels IS NOT NULL) LIMIT ?",
        (lot_id, lane, count),
    ).fetchall()


def left_out_of_lot(record: Record, lane: str, lot_id: int) -> dict[str, int]:
    """How many of its others are `invalid`, have `no_raw` data, or are `archived`."""
    present, invalid, no_raw = record.db.execute(
        "SELECT count(*), total(status = 'invalid' AND labels IS NULL), "
        f"total(status != 'invalid' AND raw_bytes = 0) {_OF_LOT}",
        (lot_id, lane),
    ).fetchone()
    archived = lots.piece_count(record, lot_id, lane) - present
    return {"invalid": int(invalid), "no_raw": int(no_raw), "archived": max(archived, 0)}


def changed_since(record: Record, time_s: float) -> set[int]:
    """The pieces whose labels of that time have since been undone or replaced."""
    rows = record.db.execute(
        "SELECT piece_id FROM labels INDEXED BY labels_undone WHERE undone_s > :then "
        "AND time_s <= :then UNION SELECT piece_id FROM labels AS later INDEXED BY labels_by_time "
        "WHERE time_s > :then AND undone_s IS NULL AND labels != (SELECT labels FROM labels "
        "WHERE piece_id = later.piece_id AND time_s <= :then AND undone_s IS NULL "
        "ORDER BY id DESC LIMIT 1)",
        {"then": time_s},
    )
    return {piece_id for (piece_id,) in rows}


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
    """What people have lately given for this label, such as the plant's own grades."""
    rows = record.db.execute(
        f"SELECT DISTINCT json_extract(labels, :path) FROM (SELECT labels {_LABELLED} "
        "AND lane = :lane ORDER BY id DESC LIMIT :count) ORDER BY 1",
        {"lane": lane, "path": f"$.{name}", "count": _RECENT_COUNT},
    )
    return [str(text) for (text,) in rows if text is not None]
