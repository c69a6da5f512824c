"""The tables of what an operator or the config sets: lanes, their jobs and their lots."""

import json
import time
from collections.abc import Iterable
from typing import Any, cast

from catchline.line.record.database import Row
from catchline.line.record.store import Record


def add_lane(record: Record, lane: str, station: str) -> None:
    """A lane that is there already stays as it is."""
    record.db.execute("INSERT OR IGNORE INTO lanes (name, station) VALUES (?, ?)", (lane, station))


def update_lane(record: Record, lane: str, **columns: Any) -> None:
    update = f"UPDATE lanes SET {_assignments(columns)} WHERE name = ?"
    record.db.execute(update, (*columns.values(), lane))


def name_jobs(record: Record, lane: str, names: dict[int, str]) -> None:
    """Adds the jobs that are new, and deletes the lane's others."""
    record.db.execute(
        "DELETE FROM jobs WHERE lane = ? AND job NOT IN (SELECT value FROM json_each(?))",
        (lane, json.dumps(list(names))),
    )
    record.db.executemany(
        "INSERT INTO jobs (lane, job, name) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET name = excluded.name",
        [(lane, job, name) for job, name in names.items()],
    )


def update_job(record: Record, lane: str, job: int, **columns: Any) -> None:
    update = f"UPDATE jobs SET {_assignments(columns)} WHERE lane = ? AND job = ?"
    record.db.execute(update, (*columns.values(), lane, job))


def find_job(record: Record, lane: str, job: int) -> Row | None:
    found = record.db.execute("SELECT * FROM jobs WHERE lane = ? AND job = ?", (lane, job))
    return cast(Row | None, found.fetchone())


def jobs_with_lanes(record: Record) -> list[Row]:
    return record.db.execute(
        "SELECT lane, job, model_id, shadow_id, collect, lot_id, lots.name AS lot, "
        "lanes.operator, plc_lot "
        "FROM jobs JOIN lanes ON lanes.name = lane LEFT JOIN lots ON lots.id = lot_id"
    ).fetchall()


def add_lot(record: Record, name: str, operator: str, supplier: str = "") -> int:
    insert = "INSERT INTO lots (name, operator, supplier, started_s) VALUES (?, ?, ?, ?)"
    return cast(int, record.db.execute(insert, (name, operator, supplier, time.time())).lastrowid)


def set_supplier(record: Record, lot_id: int, supplier: str) -> None:
    record.db.execute("UPDATE lots SET supplier = ? WHERE id = ?", (supplier, lot_id))


def running_lot_id(record: Record, name: str) -> int | None:
    query = "SELECT max(id) FROM lots WHERE name = ? AND id IN (SELECT lot_id FROM lanes)"
    return cast(int | None, record.db.execute(query, (name,)).fetchone()[0])


def lanes_in_lot(record: Record, lot_id: int) -> list[Row]:
    return record.db.execute(
        "SELECT lanes.name AS lane, lots.name AS lot FROM lanes JOIN lots ON lots.id = lot_id "
        "WHERE lot_id = ?",
        (lot_id,),
    ).fetchall()


def end_lots_without_lanes(record: Record) -> None:
    record.db.execute(
        "UPDATE lots SET ended_s = ? "
        "WHERE ended_s IS NULL AND id NOT IN (SELECT lot_id FROM lanes)",
        (time.time(),),
    )


def has_had_promotion(record: Record, lane: str) -> bool:
    query = "SELECT 1 FROM audit WHERE lane = ? AND action = 'promote'"
    return bool(record.db.execute(query, (lane,)).fetchone())


def has_real_lane(record: Record) -> bool:
    query = (
        "SELECT 1 FROM lanes WHERE NOT allow_simulated_model "
        "UNION ALL SELECT 1 FROM pieces WHERE NOT simulated"
    )
    return bool(record.db.execute(query).fetchone())


def _assignments(columns: Iterable[str]) -> str:
    return ", ".join(f"{column} = ?" for column in columns)
