"""Opening the record's SQLite file, and bringing its schema up to date."""

import sqlite3
from importlib.resources import files
from pathlib import Path

from catchline.core.errors import InputError


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    if not create and not path.is_file():
        raise InputError(f"There is no record at {path}. Give the record.sqlite that `run` wrote.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            db.row_factory = sqlite3.Row
            _migrate(db, path)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
        except BaseException:
            db.close()
            raise
    except (sqlite3.Error, OSError) as error:
        raise InputError(
            f"Cannot open the record {path}: {error}. Check the path, the disk's free space and "
            "the folder's permissions."
        ) from None
    return db


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    scripts = sorted(
        files("catchline.line.record").joinpath("migrations").iterdir(), key=lambda s: s.name
    )
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(scripts):
        raise InputError(
            f"{path} has record format {version}, and this Catchline reads up to {len(scripts)}. "
            "Upgrade Catchline."
        )
    if not version and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"{path} is another program's database, not a record. Give another path.")
    for number, script in enumerate(scripts[version:], version + 1):
        statements = script.read_text(encoding="utf-8")
        db.executescript(f"BEGIN IMMEDIATE; {statements} PRAGMA user_version = {number}; COMMIT;")
