"""What became of each lane's latest pieces. Only the new ones are read each time."""

import json
import threading
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from catchline.core.declaration.station import Station
from catchline.line.record.database import Row
from catchline.line.record.queries import pieces
from catchline.line.record.store import Record
from catchline.line.record.totals import UNDELIVERED, rejected_for

RECENT_COUNT = 200
Fate = Literal["pass", "reject", "recheck"]


def fate_of(station: Station | None, outcome: str, values: Mapping[str, Any]) -> Fate:
    """What happens to the product."""
    if outcome != "ok":
        return "recheck"
    return "reject" if rejected_for(station, values) else "pass"


def outcome_of(row: Row) -> str:
    """As the totals count it."""
    return UNDELIVERED if row["undelivered"] else str(row["outcome"])


class Summary(NamedTuple):
    # Both are newest first.
    fates: list[Fate]
    rows: list[Row]
    outcomes: Counter[str]
    last_recheck: Row | None


class RecentPieces:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By lane and id, oldest first.
        self._pieces: dict[str, dict[int, tuple[Row, Fate]]] = {}
        self._last_rechecks: dict[str, Row] = {}

    def of(self, record: Record, lane: str, station: Station | None) -> Summary:
        with self._lock:
            known = self._pieces.setdefault(lane, {})
            news = pieces.latest(record, lane, RECENT_COUNT, after_id=max(known, default=0))
            if known:  # That the PLC did not take a result is noted after its row is written.
                news += pieces.undelivered_between(record, lane, min(known), max(known))
            for row in reversed(news):
                fate = fate_of(station, outcome_of(row), json.loads(row["results"]))
                known[row["id"]] = row, fate
            for piece_id in list(known)[:-RECENT_COUNT]:
                del known[piece_id]
            latest = list(reversed(known.values()))
            if recheck := next((row for row, fate in latest if fate == "recheck"), None):
                self._last_rechecks[lane] = recheck
            return Summary(
                [fate for _, fate in latest],
                [row for row, _ in latest],
                Counter(outcome_of(row) for row, _ in latest),
                self._last_rechecks.get(lane),
            )
