"""A whole copy of a record, made while its line runs, or after it was stopped or killed."""

import os
import shutil
import sqlite3
import time
from array import array
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from catchline.core.errors import InputError
from catchline.evaluation.progress import Progress, silent
from catchline.line.record.database import connect_unchanged, record_file
from catchline.line.record.raw import files
from catchline.line.record.raw.forecast import RESERVE_BYTES
from catchline.line.record.store import model_folder_of

# A running line writes a raw file within this time of its row.
_RAW_DELAY_S = 2.0
# Larger files would pile up in memory, and then stall the line's commits.
_SYNCED_BYTES = 256 << 10


class BackedUp(NamedTuple):
    piece_count: int
    raw_count: int
    # Files that the record lists, and that were not there to copy.
    missing_raw_count: int
    missing_model_count: int


def back_up(record: Path, folder: Path, progress: Progress = silent) -> BackedUp:
    """The copy keeps the record's format. Its record.sqlite comes last, once all is there."""
    source, target = record_file(record), folder / "record.sqlite"
    draft = folder / "record.draft"
    with closing(connect_unchanged(source)) as db:
        make_empty_folder(folder)
        try:
            try:
                (raw_bytes,) = db.execute("SELECT total(raw_bytes) FROM pieces").fetchone()
                check_room(folder, source.stat().st_size + int(raw_bytes))
                with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
                    db.backup(copy)  # In one step, so that it is of one moment.
                    _make_whole_file(copy, source)
                    counts = _copy_files(copy, source, target, progress)
                draft.replace(target)
                if hasattr(os, "sync"):
                    os.sync()
            except (sqlite3.Error, OSError) as error:
                raise InputError(
                    f"Cannot back up {source} to {folder}: {error}. Check both disks."
                ) from None
        except BaseException:
            for made in (files.raw_folder_of(target), model_folder_of(target)):
                shutil.rmtree(made, ignore_errors=True)
            draft.unlink(missing_ok=True)
            raise
    return counts


def make_empty_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Give a new folder.")
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def check_room(folder: Path, needed_bytes: int) -> None:
    """The disk may be the line's own, and a full disk sends every piece to recheck."""
    if (free := shutil.disk_usage(folder).free) < needed_bytes + RESERVE_BYTES:
        raise InputError(
            f"{folder} needs {(needed_bytes + RESERVE_BYTES) / 1e9:.2f} GB, and its disk has "
            f"{free / 1e9:.2f} GB free. Give a folder on another disk."
        )


def copy_file(source: Path, target: Path, *, sync: bool = True) -> bool:
    """Returns False if there is no source. A large file is synced in any case."""
    try:
        content = source.read_bytes()
    except FileNotFoundError:
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    if sync or len(content) > _SYNCED_BYTES:
        files.sync(target)
    return True


def _make_whole_file(copy: sqlite3.Connection, source: Path) -> None:
    """With no write-ahead log beside it, which could be left behind."""
    copy.execute("PRAGMA journal_mode = DELETE")
    if (finding := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise InputError(f"{source} is damaged: {finding}. Keep your earlier backups.")


def _copy_files(
    copy: sqlite3.Connection, source: Path, target: Path, progress: Progress
) -> BackedUp:
    raw_folders = files.raw_folder_of(source), files.raw_folder_of(target)

    def copy_raw(piece_id: int) -> bool:
        old, new = (files.raw_path_in(folder, piece_id) for folder in raw_folders)
        # One sync at the end is far quicker than one for each small file, but Windows has none.
        return copy_file(old, new, sync=not hasattr(os, "sync"))

    listed = copy.execute("SELECT id FROM pieces WHERE raw_bytes > 0 ORDER BY id")
    ids = array("q", (piece_id for (piece_id,) in listed))
    if missing := [each for each in progress(ids, "Copying", len(ids)) if not copy_raw(each)]:
        time.sleep(_RAW_DELAY_S)
        missing = [each for each in missing if not copy_raw(each)]
    models = [f"{digest}.model" for (digest,) in copy.execute("SELECT digest FROM models")]
    copied = sum(
        copy_file(model_folder_of(source) / name, model_folder_of(target) / name) for name in models
    )
    (piece_count,) = copy.execute("SELECT count(*) FROM pieces").fetchone()
    return BackedUp(piece_count, len(ids) - len(missing), len(missing), len(models) - copied)
