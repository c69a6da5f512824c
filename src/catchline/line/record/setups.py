"""The tables of set-up: each lane's mode, its stored changes and its daily checks."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, cast

from catchline.line.record.database import Row
from catchline.line.record.store import Record


def describe_lane(record: Record, lane: str, description: str) -> None:
    record.db.execute(
        "INSERT INTO setup_lanes (lane, description) VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET description = excluded.description",
        (lane, description),
    )


def lane_row(record: Record, lane: str) -> Row | None:
    found = record.db.execute("SELECT * FROM setup_lanes WHERE lane = ?", (lane,))
    return cast(Row | None, found.fetchone())


def set_mode(record: Record, lane: str, mode: str | None, who: str) -> None:
    update = "UPDATE setup_lanes SET mode = ?, who = ? WHERE lane = ?"
    record.db.execute(update, (mode, who, lane))


def next_round(record: Record, lane: str) -> None:
    record.db.execute("UPDATE setup_lanes SET round = round + 1 WHERE lane = ?", (lane,))


def add_change(record: Record, lane: str, who: str, step: str, values: Mapping[str, Any]) -> None:
    record.db.execute(
        "INSERT INTO setup_changes (lane, time_s, who, step, new_values) VALUES (?, ?, ?, ?, ?)",
        (lane, time.time(), who, step, json.dumps(values, allow_nan=False)),
    )


def changes(record: Record, lane: str) -> list[Row]:
    """Oldest first, with those that were rolled back."""
    query = "SELECT * FROM setup_changes WHERE lane = ? ORDER BY id"
    return record.db.execute(query, (lane,)).fetchall()


def undo_change(record: Record, change_id: int) -> None:
    update = "UPDATE setup_changes SET undone_s = ? WHERE id = ?"
    record.db.execute(update, (time.time(), change_id))


def add_check(
    record: Record, lane: str, who: str, passed: bool, findings: Sequence[Mapping[str, Any]]
) -> None:
    record.db.execute(
        "INSERT INTO daily_checks (lane, time_s, who, passed, findings) VALUES (?, ?, ?, ?, ?)",
        (lane, time.time(), who, passed, json.dumps(findings, allow_nan=False)),
    )


def checks(record: Record, lane: str, count: int) -> list[Row]:
    """Newest first."""
    query = "SELECT * FROM daily_checks WHERE lane = ? ORDER BY id DESC LIMIT ?"
    return record.db.execute(query, (lane, count)).fetchall()


def lane_states(record: Record) -> list[Row]:
    """For the loop, which asks often: each lane's mode, its changes in force and its last check."""
    return record.db.execute(
        "SELECT lane, mode, who, round, "
        "(SELECT json_group_object(id, json(new_values)) FROM setup_changes "
        " WHERE lane = own.lane AND undone_s IS NULL) AS changes, "
        "(SELECT iif(passed, NULL, findings) FROM daily_checks "
        " WHERE lane = own.lane ORDER BY id DESC LIMIT 1) AS failed_findings "
        "FROM setup_lanes AS own"
    ).fetchall()
