"""When each lane could inspect, and otherwise why not."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from catchline.line.record.database import RecordError
from catchline.line.record.store import Record
from catchline.line.telemetry.status import LaneStatus, LineStatus

# Any other state is the name of a fault's code.
READY, NOT_READY, STOPPED = "ready", "not_ready", "stopped"
# After a crash, up to this much running counts as stopped.
SAVE_S = 10.0


class _Span(NamedTuple):
    id: int
    state: str
    lot_id: int


class StateLog:
    """Give it each status of the line. It writes at a change, and otherwise now and then."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._spans: dict[str, _Span] = {}
        self._changed_s: dict[str, float] = {}
        self._states: dict[str, tuple[str, int]] = {}
        self._saved_s = 0.0

    def note(self, status: LineStatus) -> None:
        states = {lane.name: (_state_of(lane), lane.lot_id) for lane in status.lanes}
        if states == self._states and 0 <= status.time_s - self._saved_s < SAVE_S:
            return
        for lane, state in states.items():
            if state != self._states.get(lane):
                self._changed_s[lane] = status.time_s
        self._states, self._saved_s = states, status.time_s
        # The line reports a record that cannot be written, and a later save covers the gap.
        with suppress(RecordError):
            with self._record.transaction():
                spans = {lane: self._save(lane, *state) for lane, state in states.items()}
            self._spans = spans

    def _save(self, lane: str, state: str, lot_id: int) -> _Span:
        span, changed_s = self._spans.get(lane), self._changed_s[lane]
        extend = "UPDATE lane_states SET end_s = max(start_s, ?) WHERE id = ?"
        if span is None:
            query = "SELECT max(end_s) FROM lane_states WHERE lane = ?"
            if last_s := self._record.db.execute(query, (lane,)).fetchone()[0]:
                self._add(lane, STOPPED, lot_id, last_s, changed_s)
        elif (span.state, span.lot_id) == (state, lot_id):
            self._record.db.execute(extend, (self._saved_s, span.id))
            return span
        else:
            self._record.db.execute(extend, (changed_s, span.id))
        return self._add(lane, state, lot_id, changed_s, self._saved_s)

    def _add(self, lane: str, state: str, lot_id: int, start_s: float, end_s: float) -> _Span:
        row = (lane, lot_id, state, start_s, max(start_s, end_s))
        added = self._record.db.execute("INSERT INTO lane_states VALUES (NULL, ?, ?, ?, ?, ?)", row)
        return _Span(cast(int, added.lastrowid), state, lot_id)


def _state_of(lane: LaneStatus) -> str:
    if lane.faults:
        return min(fault.code for fault in lane.faults).name
    return READY if lane.ready else NOT_READY


class StateTime(NamedTuple):
    lane: str
    state: str
    span_count: int
    duration_s: float


def state_times(
    record: Record, lanes: Sequence[str], lot_id: int | None, since_s: float, until_s: float
) -> list[StateTime]:
    """Longest first."""
    rows = record.db.execute(
        "SELECT lane, state, count(*), sum(min(end_s, :until) - max(start_s, :since)) "
        "FROM lane_states WHERE lane IN (SELECT value FROM json_each(:lanes)) AND end_s > :since "
        "AND start_s < :until AND lot_id = coalesce(:lot, lot_id) GROUP BY 1, 2 ORDER BY 4 DESC",
        {"lanes": json.dumps(lanes), "lot": lot_id, "since": since_s, "until": until_s},
    )
    return list(map(StateTime._make, rows))
