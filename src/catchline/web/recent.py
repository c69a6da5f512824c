"""What became of each lane's latest pieces. Only the new ones are read each time."""

import json
import threading
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from catchline.core.declaration.station import Station
from catchline.line.record.database import Row
from catchline.line.record.queries import pieces
from catchline.line.record.store import Record

RECENT_COUNT = 200
Fate = Literal["pass", "reject", "recheck"]


def fate_of(station: Station | None, outcome: str, values: Mapping[str, Any]) -> Fate:
    """What happens to the product."""
    if outcome != "ok":
        return "recheck"
    rejects = station.rejects if station else {}
    return "reject" if any(values.get(name) in words for name, words in rejects.items()) else "pass"


class Summary(NamedTuple):
    # Both are newest first.
    fates: list[Fate]
    rows: list[Row]
    outcomes: Counter[str]
    last_recheck: Row | None


class RecentPieces:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pieces: dict[str, deque[tuple[Row, Fate]]] = {}
        self._last_rechecks: dict[str, Row] = {}

    def of(self, record: Record, lane: str, station: Station | None) -> Summary:
        with self._lock:
            known = self._pieces.setdefault(lane, deque(maxlen=RECENT_COUNT))
            last_id = known[0][0]["id"] if known else 0
            for row in reversed(pieces.latest(record, lane, RECENT_COUNT, after_id=last_id)):
                fate = fate_of(station, row["outcome"], json.loads(row["results"]))
                known.appendleft((row, fate))
                if fate == "recheck":
                    self._last_rechecks[lane] = row
            rows = [row for row, _ in known]
            outcomes = Counter(row["outcome"] for row in rows)
            return Summary(
                [fate for _, fate in known], rows, outcomes, self._last_rechecks.get(lane)
            )
