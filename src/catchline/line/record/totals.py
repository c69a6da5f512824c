"""Running counts and sums, kept up with each piece so that a report reads no pieces."""

import json
import math
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple

from catchline.core.declaration.station import Station

# Every piece counts once under this measure.
EVERY_PIECE = "latency_ms"
# What an `ok` piece counts as, once it is known that the PLC did not take its result.
UNDELIVERED = "undelivered"

_ADD = """
    INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET count = count + excluded.count, sum = sum + excluded.sum,
        squares = squares + excluded.squares
"""
_DROP_EMPTY = """
    DELETE FROM totals
    WHERE (span_s, lot_id, lane, start_s, outcome, class, measure) = (?, ?, ?, ?, ?, ?, ?)
    AND count <= 0
"""
_ADD_RECHECK = """
    INSERT INTO rechecks VALUES (?, ?, ?, ?, 1, ?) ON CONFLICT DO UPDATE
    SET count = count + 1, example = excluded.example
"""


def rejected_for(station: Station | None, values: Mapping[str, Any]) -> list[str]:
    """The names of the values for which an `ok` piece is rejected."""
    rejects = station.rejects if station else {}
    return [name for name, answers in rejects.items() if values.get(name) in answers]


class Counted(NamedTuple):
    """One piece, as far as the totals know it."""

    station: Station
    lane: str
    lot_id: int
    time_s: float
    latency_ms: float
    facts: Mapping[str, Any]
    values: Mapping[str, Any]

    def add(self, db: sqlite3.Connection, outcome: str) -> None:
        db.executemany(_ADD, self._rows(outcome, 1))

    def remove(self, db: sqlite3.Connection, outcome: str) -> None:
        db.executemany(_ADD, rows := self._rows(outcome, -1))
        db.executemany(_DROP_EMPTY, [row[:-3] for row in rows])

    def add_recheck(self, db: sqlite3.Connection, cause: str, example: str | None) -> None:
        minute_s = int(self.time_s // 60 * 60)
        db.execute(_ADD_RECHECK, (minute_s, self.lane, self.lot_id, cause, example))

    def _rows(self, outcome: str, sign: int) -> list[tuple[Any, ...]]:
        values = self.values if outcome == "ok" else {}
        names = (*self.station.lot_keys, *rejected_for(self.station, values))
        keys = json.dumps({name: values[name] for name in names if name in values})
        # A piece that could not be inspected may still have been weighed.
        known = {**self.facts, **self.values, EVERY_PIECE: self.latency_ms}
        measures = {name: known.get(name) for name in (*self.station.lot_measures, EVERY_PIECE)}
        rows = []
        for span_s in (0, 60, 3600):
            start_s = int(self.time_s // span_s * span_s) if span_s else 0
            bucket = (span_s, self.lot_id, self.lane, start_s, outcome, keys)
            for name, value in measures.items():
                if isinstance(value, int | float) and math.isfinite(value * value):
                    rows.append((*bucket, name, sign, sign * value, sign * value * value))
        return rows
