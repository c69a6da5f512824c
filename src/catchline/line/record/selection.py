"""Choosing recorded pieces, and reading them without holding up the line."""

import json
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catchline.line.record.database import Row
from catchline.line.record.queries import lots
from catchline.line.record.store import Record, group_of

_PAGE = 1000
IN_PAGE = "pieces.id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Selection:
    """`lot` is a name, which several lots may share. Times are seconds since 1970."""

    lane: str | None = None
    lot: str | None = None
    since: float | None = None
    until: float | None = None
    station: str | None = None
    lot_id: int | None = None

    def ids(
        self, record: Record, *, intact: bool = False, labelled: bool = False, judged: bool = False
    ) -> Sequence[int]:
        """Oldest first. An `intact` piece was whole when recorded, and still has its raw data."""
        optional = {
            "lane = ?": self.lane,
            "lot = ?": self.lot,
            "time_s >= ?": self.since,
            "time_s < ?": self.until,
            "station = ?": self.station,
            "lot_id = ?": self.lot_id,
        }
        given = {condition: value for condition, value in optional.items() if value is not None}
        if self.lot and self.lot in lots.names(record):  # Only the lot's id has an index.
            given["lot_id IN (SELECT id FROM lots WHERE name = ?)"] = self.lot
        flags = {
            "raw_bytes > 0 AND fault IS NULL": intact,
            "labels IS NOT NULL": labelled,
            "model_id IS NOT NULL": judged,
        }
        where = " AND ".join([*given, *filter(flags.get, flags)]) or "1"
        query = f"SELECT id FROM pieces WHERE {where} ORDER BY id"
        return array("q", (row[0] for row in record.db.execute(query, tuple(given.values()))))


def paged(record: Record, query: str, ids: Sequence[int]) -> Iterator[Row]:
    """Runs a query that holds IN_PAGE. One long read would keep the record's log growing."""
    for first in range(0, len(ids), _PAGE):
        page = json.dumps(list(ids[first : first + _PAGE]))
        yield from record.db.execute(query, (page,)).fetchall()


def groups_of(record: Record, ids: Sequence[int]) -> set[str]:
    return set(map(group_of, paged(record, f"SELECT lot, time_s FROM pieces WHERE {IN_PAGE}", ids)))


@dataclass(frozen=True)
class SharedRecord:
    """A record that can be handed to worker processes, each of which opens it again."""

    record: Record

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.record.path,)


def _reopen(path: Path) -> SharedRecord:
    return SharedRecord(Record(path))
