"""Choosing recorded pieces, and reading them without holding up the line."""

import json
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from catchline.line.record.store import Record

_PAGE = 1000
_CONDITIONS = {"since": "time_s >= :since", "until": "time_s < :until"}
IN_PAGE = "pieces.id IN (SELECT value FROM json_each(?))"
# Pieces that can be inspected again: whole when recorded, and with their raw data still kept.
INTACT = "raw_bytes > 0 AND fault IS NULL"


@dataclass(frozen=True)
class Selection:
    """`lot` is a name, which several lots may share. Times are seconds since 1970."""

    lane: str | None = None
    lot: str | None = None
    since: float | None = None
    until: float | None = None
    station: str | None = None
    lot_id: int | None = None

    def ids(self, record: Record, *conditions: str) -> Sequence[int]:
        """Oldest first. `conditions` are further SQL, never a user's text."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        tests = [_CONDITIONS.get(name, f"{name} = :{name}") for name in given]
        where = " AND ".join([*tests, *conditions]) or "1"
        found = record.db.execute(f"SELECT id FROM pieces WHERE {where} ORDER BY id", given)
        return array("q", (row[0] for row in found))


def paged(record: Record, query: str, ids: Sequence[int]) -> Iterator[sqlite3.Row]:
    """Runs a query that holds IN_PAGE. One long read would keep the record's log growing."""
    for first in range(0, len(ids), _PAGE):
        page = json.dumps(list(ids[first : first + _PAGE]))
        yield from record.db.execute(query, (page,)).fetchall()


@dataclass(frozen=True)
class SharedRecord:
    """A record that can be handed to worker processes, each of which opens it again."""

    record: Record

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.record.path,)


def _reopen(path: Path) -> SharedRecord:
    return SharedRecord(Record(path))
