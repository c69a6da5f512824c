"""The record's account of its raw files, and which of them to delete when the budget is full.

A file is deleted only after the record has marked it for that, so nothing is ever deleted because
rows and files disagree.
"""

from collections.abc import Iterable
from contextlib import suppress

from catchline.line.record.store import Record

# The random sample, and pieces that are not `ok`, are kept this many times as long as the others.
LONGER = 20
# The line's next verdict waits for the transaction that evicts them.
_EVICTED_AT_ONCE = 20
_OLDEST_OF_EACH_KIND = " UNION ALL ".join(
    f"""SELECT * FROM (
        SELECT id, raw_bytes, (:newest - id) / {LONGER if sampled or status != "ok" else 1}.0 AS age
        FROM pieces INDEXED BY pieces_to_review
        WHERE raw_bytes > 0 AND labels IS NULL AND lane = :lane AND id <= :newest
        AND sampled = {sampled} AND status = '{status}' ORDER BY id LIMIT :count)"""
    for sampled in (0, 1)
    for status in ("ok", "unsure", "invalid")
)


def usage(record: Record) -> dict[str, int]:
    """Bytes by lane."""
    return dict(record.db.execute("SELECT lane, bytes FROM raw_usage").fetchall())


def labelled_usage(record: Record) -> dict[str, int]:
    query = (
        "SELECT lane, sum(raw_bytes) FROM pieces INDEXED BY pieces_labelled "
        "WHERE labels IS NOT NULL GROUP BY lane"
    )
    return dict(record.db.execute(query).fetchall())


def pending(record: Record) -> list[tuple[int, bool]]:
    """Each piece whose file is in transit, and whether it is being written or else deleted."""
    query = "SELECT piece_id, raw_bytes FROM raw_pending LEFT JOIN pieces ON id = piece_id"
    return [(piece_id, bool(size)) for piece_id, size in record.db.execute(query)]


def enter(record: Record, piece_id: int, size: int) -> None:
    """Enters the true size of a file that was promised, or 0 if it could not be written."""
    with record.transaction() as db:
        if db.execute("DELETE FROM raw_pending WHERE piece_id = ?", (piece_id,)).rowcount:
            db.execute("UPDATE pieces SET raw_bytes = ? WHERE id = ?", (size, piece_id))
            db.execute(
                "INSERT INTO raw_usage SELECT lane, raw_bytes FROM pieces WHERE id = ? "
                "ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes",
                (piece_id,),
            )


def evict(record: Record, lane: str, newest_id: int, budget_bytes: int) -> list[int]:
    """Marks some files for deletion to make room for a lane's newest piece, which goes last.

    The lane that holds most gives way, and none gives way to a lane that holds more than itself.
    So lanes share the budget equally, and what one does not need is lent to the others.
    """
    with record.transaction() as db:
        held = usage(record)
        excess = sum(held.values()) - budget_bytes
        larger = [name for name in held if held[name] > held[lane]]
        chosen: list[int] = []
        for name in [*sorted(larger, key=held.__getitem__, reverse=True), lane]:
            if chosen or excess <= 0:
                break
            given = {"lane": name, "newest": newest_id, "count": _EVICTED_AT_ONCE}
            oldest = f"{_OLDEST_OF_EACH_KIND} ORDER BY age DESC LIMIT :count"
            for piece_id, size, _ in db.execute(oldest, given).fetchall():
                if excess > 0:
                    chosen.append(piece_id)
                    excess -= size
        mark_for_deletion(record, chosen)
    return chosen


def mark_for_deletion(record: Record, piece_ids: Iterable[int]) -> None:
    with record.transaction() as db:
        for piece_id in piece_ids:
            if db.execute("INSERT OR IGNORE INTO raw_pending VALUES (?)", (piece_id,)).rowcount:
                db.execute(
                    "UPDATE raw_usage SET bytes = bytes - raw_bytes FROM pieces "
                    "WHERE id = ? AND raw_usage.lane = pieces.lane",
                    (piece_id,),
                )
            db.execute("UPDATE pieces SET raw_bytes = 0 WHERE id = ?", (piece_id,))


def delete_marked(record: Record, piece_ids: Iterable[int]) -> set[int]:
    """Returns those to try again: Windows cannot delete a file that a program has open."""
    deleted, refused = [], set()
    for piece_id in piece_ids:
        path = record.raw_path(piece_id)
        try:
            path.unlink(missing_ok=True)
        except OSError:
            refused.add(piece_id)
            continue
        deleted.append(piece_id)
        with suppress(OSError):  # It still holds other pieces.
            path.parent.rmdir()
    if deleted:
        with record.transaction() as db:
            db.executemany("DELETE FROM raw_pending WHERE piece_id = ?", zip(deleted))
    return refused
