"""Giving labels and taking them back. A step of many pieces is written whole or not at all."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any

from catchline.line.record.database import Row
from catchline.line.record.store import Record

_AMONG = "IN (SELECT value FROM json_each(:ids))"
_STANDING = "FROM labels WHERE piece_id = pieces.id AND undone_s IS NULL ORDER BY id DESC LIMIT 1"


def add_to_pieces(
    record: Record, piece_ids: Sequence[int], labels: Mapping[str, Any], who: str
) -> list[int]:
    """Pieces keep their labels of other names, and those without raw data are passed over.

    Returns the ids of the new rows of `labels`.
    """
    given = {"ids": json.dumps(piece_ids), "new": json.dumps(labels), "who": who}
    with record.transaction() as db:
        rows = db.execute(
            "INSERT INTO labels (piece_id, labels, who, time_s) "
            "SELECT id, json_patch(coalesce(labels, '{}'), :new), :who, :now FROM pieces "
            f"WHERE id {_AMONG} AND raw_bytes > 0 RETURNING id",
            given | {"now": time.time()},
        )
        label_ids = [label_id for (label_id,) in rows]
        _update_pieces(record, label_ids)
    return label_ids


def standing(record: Record, label_ids: Sequence[int]) -> list[Row]:
    """Those of these that are not undone, each with whether a later one has `replaced` it."""
    return record.db.execute(
        f"SELECT given.*, lane, given.id != (SELECT id {_STANDING}) AS replaced "
        "FROM labels AS given JOIN pieces ON pieces.id = given.piece_id "
        f"WHERE given.id {_AMONG} AND given.undone_s IS NULL",
        {"ids": json.dumps(label_ids)},
    ).fetchall()


def undo(record: Record, label_ids: Sequence[int]) -> None:
    """Each piece is left with the latest of its other labels, or none."""
    with record.transaction() as db:
        db.execute(
            f"UPDATE labels SET undone_s = :now WHERE id {_AMONG} AND undone_s IS NULL",
            {"ids": json.dumps(label_ids), "now": time.time()},
        )
        _update_pieces(record, label_ids)


def _update_pieces(record: Record, label_ids: Sequence[int]) -> None:
    record.db.execute(
        f"UPDATE pieces SET labels = (SELECT labels {_STANDING}) "
        f"WHERE id IN (SELECT piece_id FROM labels WHERE id {_AMONG})",
        {"ids": json.dumps(label_ids)},
    )
