"""What the running line keeps beside its pieces: its losses and its drift alarms."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catchline.line.record.store import Record


class AlarmState(NamedTuple):
    """For one watched value. Each test is its sum of evidence, and whether it is raised."""

    sensor: bool
    tests: tuple[tuple[float, bool], ...]


def losses(record: Record, lane: str) -> dict[str, int]:
    return dict(
        record.db.execute("SELECT kind, count FROM losses WHERE lane = ?", (lane,)).fetchall()
    )


def save_losses(record: Record, lane: str, counts: Mapping[str, int]) -> None:
    rows = [(lane, kind, count) for kind, count in counts.items()]
    record.db.executemany("INSERT OR REPLACE INTO losses VALUES (?, ?, ?)", rows)


def mark_undelivered(record: Record, piece_ids: Sequence[int]) -> None:
    update = "UPDATE pieces SET undelivered = 1 WHERE id = ?"
    record.db.executemany(update, [(piece_id,) for piece_id in piece_ids])


def alarms(record: Record, lane: str) -> dict[str, AlarmState]:
    rows = record.db.execute("SELECT name, sensor, tests FROM alarms WHERE lane = ?", (lane,))
    return {
        name: AlarmState(bool(sensor), tuple(map(tuple, json.loads(tests))))
        for name, sensor, tests in rows
    }


def save_alarms(record: Record, lane: str, states: Mapping[str, AlarmState]) -> None:
    """An acceptance ends when its alarm clears."""
    record.db.executemany(
        "INSERT INTO alarms (lane, name, sensor, tests, raised) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET sensor = excluded.sensor, tests = excluded.tests, "
        "raised = excluded.raised, accepted_by = iif(excluded.raised, accepted_by, NULL)",
        [
            (lane, name, sensor, json.dumps(tests), any(raised for _, raised in tests))
            for name, (sensor, tests) in states.items()
        ],
    )


def sensor_alarms(record: Record, lane: str) -> dict[str, str | None]:
    """Those that stand, each with who accepted it."""
    query = "SELECT name, accepted_by FROM alarms WHERE lane = ? AND sensor AND raised"
    return dict(record.db.execute(query, (lane,)).fetchall())


def accept_alarm(record: Record, lane: str, name: str, who: str) -> None:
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
