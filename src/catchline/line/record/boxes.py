"""The boxes of lanes that pack, and the pieces in them."""

import json
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from catchline.core.errors import InputError
from catchline.line.packing.box import Box, BoxState, Placing
from catchline.line.record.database import Row
from catchline.line.record.store import Record

_AT_CHUTES = "lane = ? AND state IN ('open', 'full')"


def save(record: Record, lane: str, boxes: Iterable[Box], pieces: Mapping[int, Placing]) -> None:
    """A box that someone has emptied meanwhile stays as they left it."""
    record.db.executemany(
        "INSERT INTO boxes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
        "SET count = excluded.count, weight_g = excluded.weight_g, state = excluded.state, "
        "lot_id = excluded.lot_id, closed_s = excluded.closed_s WHERE state IN ('open', 'full')",
        [
            (
                *(lane, box.number, box.chute, box.code, box.product),
                *(box.target_g, box.target_count, box.count, box.weight_g),
                *(box.state, box.lot_id, box.opened_s, box.closed_s),
            )
            for box in boxes
        ],
    )
    record.db.executemany(
        "INSERT OR REPLACE INTO box_pieces VALUES (?, ?, ?, ?, ?)",
        [
            (piece_id, lane, placing.box.number, placing.weight_g, placing.taken)
            for piece_id, placing in pieces.items()
            if placing.box
        ],
    )


def at_chutes(record: Record, lane: str) -> list[Box]:
    return [
        Box(
            *(row["number"], row["chute"], row["code"], row["product"]),
            target_g=row["target_g"],
            target_count=row["target_count"],
            opened_s=row["opened_s"],
            count=row["count"],
            weight_g=row["weight_g"],
            state=BoxState(row["state"]),
            lot_id=row["lot_id"],
            closed_s=row["closed_s"],
        )
        for row in record.db.execute(f"SELECT * FROM boxes WHERE {_AT_CHUTES}", (lane,))
    ]


def last_number(record: Record, lane: str) -> int:
    query = "SELECT coalesce(max(number), 0) FROM boxes WHERE lane = ?"
    return int(record.db.execute(query, (lane,)).fetchone()[0])


def recent_weights_g(record: Record, lane: str, code: int, count: int) -> list[float]:
    """Of a product's pieces, oldest first."""
    rows = record.db.execute(
        "SELECT box_pieces.weight_g FROM boxes CROSS JOIN box_pieces "
        "ON box_pieces.lane = boxes.lane AND box = number "
        "WHERE boxes.lane = ? AND code = ? AND box_pieces.weight_g > 0 "
        "ORDER BY number DESC LIMIT ?",
        (lane, code, count),
    )
    return [weight_g for (weight_g,) in rows][::-1]


def emptied(record: Record, lane: str, numbers: Sequence[int]) -> list[int]:
    """Those of these boxes that have been taken away by hand."""
    rows = record.db.execute(
        "SELECT number FROM boxes WHERE lane = ? AND number IN (SELECT value FROM json_each(?)) "
        "AND state NOT IN ('open', 'full')",
        (lane, json.dumps(numbers)),
    )
    return [number for (number,) in rows]


def empty_box(record: Record, lane: str, chute: int, who: str) -> int:
    """Someone has taken the chute's box away, full or not. Returns its number."""
    if not who.strip():
        raise InputError("Give the name of the person who took the box away.")
    with record.transaction() as db:
        box = next((box for box in at_chutes(record, lane) if box.chute == chute), None)
        if box is None:
            raise InputError(f"Chute {chute} of {lane} has no box with pieces in it.")
        state = BoxState.CHANGED if box.state is BoxState.FULL else BoxState.EMPTIED
        db.execute(
            "UPDATE boxes SET state = ?, closed_s = coalesce(closed_s, ?) "
            "WHERE lane = ? AND number = ?",
            (state, time.time(), lane, box.number),
        )
        record.audit(who, lane, "empty_box", chute=chute, box=box.number)
    return box.number


def packing(
    record: Record, lot_id: int | None, since_s: float = 0.0, until_s: float = math.inf
) -> list[Row]:
    """The boxes that became full then, by lane and product. Only those by weight give away."""
    of_lot = "" if lot_id is None else "lot_id = :lot AND"
    return record.db.execute(
        "SELECT lane, product, count(*) AS box_count, total(weight_g) AS weight_g, "
        "sum(weight_g - target_g) AS given_away_g, "
        "sum(weight_g - target_g) / sum(target_g) AS given_away_share FROM boxes "
        f"WHERE {of_lot} closed_s >= :since AND closed_s < :until "
        "AND state IN ('full', 'changed') GROUP BY lane, product",
        {"lot": lot_id, "since": since_s, "until": until_s},
    ).fetchall()


def box_of(record: Record, piece_id: int) -> Row | None:
    found = record.db.execute(
        "SELECT boxes.*, taken FROM box_pieces JOIN boxes ON boxes.lane = box_pieces.lane "
        "AND number = box WHERE piece_id = ? AND taken IS NOT 0",
        (piece_id,),
    )
    return cast(Row | None, found.fetchone())
