"""Opening the record's SQLite file, bringing its schema up to date, and locking it for a line."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias

import psutil

from catchline.core.errors import InputError

Row: TypeAlias = sqlite3.Row
RecordError = sqlite3.Error

_WAL_KEPT_BYTES = 64 << 20
_NETWORK_FILE_SYSTEMS = {"nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "fuse.sshfs"}


class RecordInUseError(InputError):
    """Another line is running on this record."""


def record_file(path: Path) -> Path:
    """A record is named by its file, or by its folder."""
    return path / "record.sqlite" if path.is_dir() else path


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    db = connect_unchanged(path, create=create)
    with _opening(db, path):
        if _format_of(db, path) < len(migrations := _migrations()):
            # A line has the lock already. Anyone else must not change the format under a line.
            with nullcontext() if create else _lock_for_upgrade(path):
                _migrate(db, path, migrations)
        if create:  # The file remembers it. A backup or an archive stays one file for its readers.
            db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
    return db


def connect_unchanged(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """To a record of this format or an earlier one, which is left as it is."""
    if not create and not path.is_file():
        raise InputError(f"There is no record at {path}. Give the record.sqlite that `run` wrote.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    except (sqlite3.Error, OSError) as error:
        raise _cannot_open(path, error) from None
    with _opening(db, path):
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA wal_autocheckpoint = 0")  # See Record.checkpoint.
        if not _format_of(db, path) and not create:
            raise InputError(f"{path} is empty, not a record. Give the one that `run` wrote.")
    return db


def lock_record(path: Path) -> sqlite3.Connection:
    """Held until closed. SQLite's lock works on every system, and dies with its process."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(path.with_name(f"{path.name}.lock"), timeout=0, isolation_level=None)
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error:
            lock.close()
            raise
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise RecordInUseError(
                f"The record {path} is in use by another Catchline. Stop that one, or choose "
                "another folder."
            ) from None
        raise InputError(
            f"Cannot write in {path.parent}: {error}. Choose another folder."
        ) from None
    return lock


def check_local_disk(path: Path) -> None:
    """SQLite's write-ahead log needs locks and shared memory, which a network folder lacks."""
    place = path.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if place.is_relative_to(m.mountpoint)]
    # Of two mounts at one place, the later one counts.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if place.drive.startswith("\\\\") or (nearest and nearest.fstype in _NETWORK_FILE_SYSTEMS):
        raise InputError(
            f"The record {path} is in a network folder, where it can be corrupted. Set record.path "
            "to a local disk, and copy it to the network with `catchline backup`."
        )


def _lock_for_upgrade(path: Path) -> closing[sqlite3.Connection]:
    try:
        return closing(lock_record(path))
    except RecordInUseError:
        raise RecordInUseError(
            f"The record {path} has an older format, and is in use by another Catchline. Stop "
            "that one first, or work on a copy from `catchline backup`."
        ) from None


@contextmanager
def _opening(db: sqlite3.Connection, path: Path) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.Error):
            raise _cannot_open(path, error) from None
        raise


def _cannot_open(path: Path, error: Exception) -> InputError:
    return InputError(
        f"Cannot open the record {path}: {error}. Check the path, the disk's free space and "
        "the folder's permissions."
    )


def _migrations() -> list[str]:
    scripts = files("catchline.line.record").joinpath("migrations").iterdir()
    return [each.read_text(encoding="utf-8") for each in sorted(scripts, key=lambda s: s.name)]


def _format_of(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > (newest := len(_migrations())):
        raise InputError(
            f"{path} has record format {version}, and this Catchline reads up to {newest}. "
            "Upgrade Catchline."
        )
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if (tables or version) and not (version and {"pieces", "lots"} <= tables):
        raise InputError(f"{path} is another program's database, not a record. Give another path.")
    return int(version)


def _migrate(db: sqlite3.Connection, path: Path, migrations: list[str]) -> None:
    done = _format_of(db, path)
    for number, script in enumerate(migrations[done:], done + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}\nPRAGMA user_version = {number}; COMMIT;")
