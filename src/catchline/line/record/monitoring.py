"""What the running line keeps beside its pieces: its losses and its drift alarms."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from catchline.core.declaration.station import Station
from catchline.line.plc.reasons import RESULT_EXPIRED
from catchline.line.record.store import Record, reasons_json
from catchline.line.record.totals import UNDELIVERED, Counted

# Each test's sum of evidence, and whether it is raised.
Tests = tuple[tuple[float, bool], ...]


class AlarmState(NamedTuple):
    """For one watched value. All but `tests` concern a sensor's values alone."""

    sensor: bool
    tests: Tests = ()
    # The latest values since the evidence began to grow: what an acceptance would cover.
    latest: tuple[float, ...] = ()
    # What the acceptance in force covers, and the tests for anything worse.
    accepted: tuple[float, ...] = ()
    worsening: Tests = ()


def losses(record: Record, lane: str) -> dict[str, int]:
    return dict(
        record.db.execute("SELECT kind, count FROM losses WHERE lane = ?", (lane,)).fetchall()
    )


def save_losses(record: Record, lane: str, counts: Mapping[str, int]) -> None:
    rows = [(lane, kind, count) for kind, count in counts.items()]
    record.db.executemany("INSERT OR REPLACE INTO losses VALUES (?, ?, ?)", rows)


def mark_undelivered(record: Record, station: Station, piece_id: int) -> None:
    """The PLC did not take the piece's `ok`, so from now on it counts as a recheck."""
    query = "SELECT * FROM pieces WHERE id = ? AND outcome = 'ok' AND undelivered IS NULL"
    with record.transaction() as db:
        if row := db.execute(query, (piece_id,)).fetchone():
            counted = Counted(
                *(station, row["lane"], row["lot_id"], row["time_s"], row["latency_ms"]),
                *(json.loads(row["facts"]), json.loads(row["results"])),
            )
            db.execute("UPDATE pieces SET undelivered = 1 WHERE id = ?", (piece_id,))
            counted.remove(db, "ok")
            counted.add(db, UNDELIVERED)
            counted.add_recheck(db, RESULT_EXPIRED.code, reasons_json([RESULT_EXPIRED()]))


def latest_ids_by_number(record: Record, lane: str, count: int) -> dict[int, int]:
    """The lane's latest pieces, by the PLC's number."""
    query = "SELECT number, id FROM pieces WHERE lane = ? ORDER BY id DESC LIMIT ?"
    return dict(reversed(record.db.execute(query, (lane, count)).fetchall()))


def alarms(record: Record, lane: str) -> dict[str, AlarmState]:
    rows = record.db.execute("SELECT name, sensor, tests FROM alarms WHERE lane = ?", (lane,))
    return {name: _alarm_state(bool(sensor), json.loads(tests)) for name, sensor, tests in rows}


def _alarm_state(sensor: bool, stored: dict[str, Any] | list[Any]) -> AlarmState:
    if isinstance(stored, list):  # The tests alone.
        return AlarmState(sensor, tuple(map(tuple, stored)))
    return AlarmState(
        sensor,
        tests=tuple(map(tuple, stored["tests"])),
        latest=tuple(stored["latest"]),
        accepted=tuple(stored["accepted"]),
        worsening=tuple(map(tuple, stored["worsening"])),
    )


def _stored(state: AlarmState) -> str:
    values = {"latest": state.latest, "accepted": state.accepted}
    return json.dumps({"tests": state.tests, "worsening": state.worsening} | values)


def save_alarms(record: Record, lane: str, states: Mapping[str, AlarmState]) -> None:
    """An acceptance ends when its alarm clears."""
    record.db.executemany(
        "INSERT INTO alarms (lane, name, sensor, tests, raised) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET sensor = excluded.sensor, tests = excluded.tests, "
        "raised = excluded.raised, accepted_by = iif(excluded.raised, accepted_by, NULL)",
        [
            (lane, name, state.sensor, _stored(state), any(raised for _, raised in state.tests))
            for name, state in states.items()
        ],
    )


def sensor_alarms(record: Record, lane: str) -> dict[str, str | None]:
    """Those that stand, each with who accepted it."""
    query = "SELECT name, accepted_by FROM alarms WHERE lane = ? AND sensor AND raised"
    return dict(record.db.execute(query, (lane,)).fetchall())


def accept_alarm(record: Record, lane: str, name: str, who: str | None) -> None:
    """None ends the acceptance."""
    update = "UPDATE alarms SET accepted_by = ? WHERE lane = ? AND name = ?"
    record.db.execute(update, (who, lane, name))


def recent_sound_ids(record: Record, station: str, count: int) -> Sequence[int]:
    """Pieces that were not invalid, and whose raw data is kept."""
    rows = record.db.execute(
        "SELECT id FROM (SELECT * FROM pieces ORDER BY id DESC LIMIT 1000) "
        "WHERE station = ? AND raw_bytes > 0 AND status != 'invalid' LIMIT ?",
        (station, count),
    )
    return [row["id"] for row in rows]
