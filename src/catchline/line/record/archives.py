"""Moving old lots to an archive, which is a record too, and finding them there again."""

import json
import sqlite3
import time
from array import array
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, cast

from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode
from catchline.evaluation.progress import Progress, silent
from catchline.line.record.backup import check_room, copy_file, make_empty_folder
from catchline.line.record.database import RecordInUseError, Row, lock_record
from catchline.line.record.raw import budget
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record

ARCHIVE_AWAY = ReasonCode(
    "archive_away",
    623,
    "Some of these pieces were moved to the archive {folder}, which is not there now. Put it back, "
    "or select later pieces. If it has moved, give its new folder to `catchline archive` once. To "
    "do without it, use `catchline export --no-archives`.",
    "部分产品已移至归档 {folder}，但该归档现在不在原处。请将其放回，或选择较新的产品。"
    "如归档已移动，请用新位置运行一次 `catchline archive`。"
    "如不需要归档，请用 `catchline export --no-archives`。",
)
# The line's next verdict waits while a batch is deleted, so each is small and leaves a gap.
_BATCH, _GAP_S = 200, 0.01
_AMONG = "IN (SELECT value FROM json_each(?))"
_OLD = (
    "time_s < :before AND (lot_id = 0 OR lot_id IN (SELECT id FROM lots WHERE ended_s < :before))"
)
# A lane's last piece holds the PLC's number for a restart, and keeps ids from being used again.
_LAST_OF_A_LANE = "SELECT max(id) FROM pieces GROUP BY lane"


class Archived(NamedTuple):
    moved_count: int
    # Old pieces that stay, because they are labelled or the last of their lane.
    kept_count: int


def move_to_archive(
    record: Record, folder: Path, before_s: float, progress: Progress = silent
) -> Archived:
    """Moves the lots that had ended by then, and the earlier pieces outside any lot.

    A piece leaves the record only once the archive has it on disk, so this may be interrupted.
    """
    try:
        with _open_archive(record, folder) as archive:
            ids, old_count = _old_ids(record, before_s)
            _copy_lots_and_models(record, archive)
            starts, moved_count = range(0, len(ids), _BATCH), 0
            for start in progress(starts, "Archiving", len(starts)):
                moved_count += _move(record, archive, ids[start : start + _BATCH])
                time.sleep(_GAP_S)
    except (sqlite3.Error, OSError) as error:
        raise InputError(
            f"Cannot archive {record.path} in {folder}: {error}. No piece is lost. Check both "
            "disks, and run this again."
        ) from None
    if moved_count:
        _shrink_if_idle(record)
    return Archived(moved_count, old_count - moved_count)


def archives_for(record: Record, selection: Selection) -> list[Path]:
    """The archives that may hold selected pieces. One that is away is an error."""
    rows = record.db.execute(
        "SELECT DISTINCT archives.* FROM archives JOIN archived_lots ON archive_id = archives.id "
        "LEFT JOIN lots ON lots.id = lot_id WHERE lot_id = coalesce(:lot_id, lot_id) "
        "AND (:lot IS NULL OR :lot = coalesce(lots.name, '')) "
        "AND last_s >= coalesce(:since, last_s) AND (:until IS NULL OR first_s < :until)",
        {
            "lot_id": selection.lot_id,
            "lot": selection.lot,
            "since": selection.since,
            "until": selection.until,
        },
    ).fetchall()
    folders = []
    for row in rows:
        folders.append(folder := record.path.parent / row["folder"])
        if (folder / "record.sqlite").is_file():
            with Record(folder) as archive:
                if _identity(archive)["id"] == row["id"]:
                    continue
        raise InputError(ARCHIVE_AWAY(folder=folder))
    return folders


def _identity(record: Record) -> Row:
    return cast(Row, record.db.execute("SELECT * FROM identity").fetchone())


def _open_archive(record: Record, folder: Path) -> Record:
    own_id = _identity(record)["id"]
    if not (folder / "record.sqlite").is_file():
        make_empty_folder(folder)
        with Record(folder, create=True) as archive:
            # With no write-ahead log, it can lie in a network folder or be made read-only.
            archive.db.execute("PRAGMA journal_mode = DELETE")
            archive.db.execute("UPDATE identity SET archive_of = ?", (own_id,))
    with Record(folder) as archive:
        archive_id, source_id = _identity(archive)
    if source_id != own_id:
        raise InputError(f"{folder} is not an archive of {record.path}. Give a new folder.")
    home, place = record.path.parent.resolve(), folder.resolve()
    stored = place.relative_to(home) if place.is_relative_to(home) else place
    record.db.execute("INSERT OR REPLACE INTO archives VALUES (?, ?)", (archive_id, str(stored)))
    return Record(folder)


def _old_ids(record: Record, before_s: float) -> tuple[Sequence[int], int]:
    """Those that may move, and how many old pieces there are in all."""
    given = {"before": before_s}
    rows = record.db.execute(
        f"SELECT id FROM pieces WHERE {_OLD} AND labels IS NULL AND id NOT IN ({_LAST_OF_A_LANE}) "
        "AND id NOT IN (SELECT piece_id FROM raw_pending) ORDER BY id",
        given,
    )
    ids = array("q", (piece_id for (piece_id,) in rows))
    return ids, record.db.execute(f"SELECT count(*) FROM pieces WHERE {_OLD}", given).fetchone()[0]


def _copy_lots_and_models(record: Record, archive: Record) -> None:
    with archive.transaction():
        for table in ("lanes", "lots", "models"):
            _insert(archive, table, record.db.execute(f"SELECT * FROM {table}").fetchall())
    for (model_id,) in archive.db.execute("SELECT id FROM models").fetchall():
        if not (path := archive.model_path(model_id)).is_file():
            copy_file(record.model_folder / path.name, path)


def _move(record: Record, archive: Record, ids: Sequence[int]) -> int:
    batch = (json.dumps(list(ids)),)
    pieces = record.db.execute(f"SELECT * FROM pieces WHERE id {_AMONG}", batch).fetchall()
    times_s = dict(archive.db.execute(f"SELECT id, time_s FROM pieces WHERE id {_AMONG}", batch))
    if any(times_s.get(row["id"], row["time_s"]) != row["time_s"] for row in pieces):
        raise InputError(
            f"{archive.path.parent} has other pieces with the same ids, as after a backup was "
            "restored. Give a new folder."
        )
    check_room(archive.path.parent, sum(row["raw_bytes"] for row in pieces))
    with_raw = {row["id"] for row in pieces if row["raw_bytes"]}
    for piece_id in with_raw:
        copy_file(record.raw_path(piece_id), archive.raw_path(piece_id))
    of_batch = {
        "labels": f"piece_id {_AMONG}",
        "shadows": f"model_id IN (SELECT id FROM models) AND piece_id {_AMONG}",
    }
    with archive.transaction():
        _insert(archive, "pieces", pieces)
        for table, condition in of_batch.items():
            archive.db.execute(f"DELETE FROM {table} WHERE {condition}", batch)  # Of a broken run.
            rows = record.db.execute(f"SELECT * FROM {table} WHERE {condition}", batch).fetchall()
            _insert(archive, table, rows)
    with record.transaction() as db:
        # A piece that someone has labelled meanwhile stays.
        unlabelled = f"SELECT id FROM pieces WHERE id {_AMONG} AND labels IS NULL"
        moved = [piece_id for (piece_id,) in db.execute(unlabelled, batch)]
        batch = (json.dumps(moved),)
        budget.mark_for_deletion(record, with_raw.intersection(moved))
        db.execute(
            "INSERT INTO archived_lots SELECT lot_id, ?, min(time_s), max(time_s), count(*) "
            f"FROM pieces WHERE id {_AMONG} GROUP BY lot_id ON CONFLICT DO UPDATE SET "
            "first_s = min(first_s, excluded.first_s), last_s = max(last_s, excluded.last_s), "
            "count = count + excluded.count",
            (_identity(archive)["id"], *batch),
        )
        for table, condition in (of_batch | {"pieces": f"id {_AMONG}"}).items():
            db.execute(f"DELETE FROM {table} WHERE {condition}", batch)
    budget.delete_marked(record, with_raw.intersection(moved))
    record.checkpoint()
    return len(moved)


def _insert(archive: Record, table: str, rows: Sequence[Row]) -> None:
    if rows:
        # The record may give the id of a label that has left it to a later one.
        names = [name for name in rows[0].keys() if (table, name) != ("labels", "id")]  # noqa: SIM118
        archive.db.executemany(
            f"INSERT OR REPLACE INTO {table} ({', '.join(names)}) "
            f"VALUES ({', '.join('?' * len(names))})",
            ([row[name] for name in names] for row in rows),
        )


def _shrink_if_idle(record: Record) -> None:
    """Under a running line, or with no room to do this, new rows use the freed space instead."""
    with suppress(RecordInUseError, sqlite3.Error), closing(lock_record(record.path)):
        record.db.execute("VACUUM")
