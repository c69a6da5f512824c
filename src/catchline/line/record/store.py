"""The record: one row a piece, with its raw data, its labels and the models that judged it."""

import hashlib
import json
import os
import sqlite3
import time
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from catchline.core import model_file
from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.reasons import as_reason, as_reasons
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.record import overlays
from catchline.line.record.database import connect

_SYNCED_BYTES = 256 << 10
_ZIP_COMMENT_BYTES = 65535
_ADD_TO_TOTALS = """
    INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?, ?) ON CONFLICT DO UPDATE
    SET count = count + 1, sum = sum + excluded.sum, squares = squares + excluded.squares
"""
_PLAIN_FIELDS = (
    *("time_s", "lane", "number", "lot_id", "lot", "job", "operator", "outcome", "code"),
    *("model_id", "latency_ms", "inspect_ms", "simulated", "sampled"),
)


class Record:
    """One connection, for one thread at a time. Read with plain SQL on `db`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path / "record.sqlite" if path.is_dir() else path
        self.db = connect(self.path, create=create)
        # Named after the file, so that two records can share a folder.
        self.raw_folder = self.path.with_name(f"{self.path.stem}-raw")
        self.model_folder = self.path.with_name(f"{self.path.stem}-models")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Keep it short: the line's next verdict waits for it."""
        if self.db.in_transaction:
            yield self.db
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield self.db

    def add(self, entry: Entry, raw_bytes: int = 0) -> int:
        """Returns the piece's id. `raw_bytes` promises a call of `write_raw`."""
        row = {name: getattr(entry, name) for name in _PLAIN_FIELDS} | {
            "station": entry.station.name,
            "encoder_count": entry.piece.encoder_count,
            "status": entry.verdict.status,
            "reason": _storable(entry.verdict.reason),
            "results": json.dumps(entry.verdict.values),
            "facts": json.dumps(dict(entry.piece.facts), default=lambda value: value.tolist()),
            "fault": entry.piece.fault and _storable(entry.piece.fault),
            "raw_bytes": raw_bytes,
        }
        insert = f"INSERT INTO pieces ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self.transaction() as db:
            piece_id = db.execute(insert, tuple(row.values())).lastrowid
            db.executemany(_ADD_TO_TOTALS, _totals(entry))
        return cast(int, piece_id)

    def row(self, piece_id: int) -> sqlite3.Row:
        return self._one(f"piece {piece_id}", "pieces WHERE id = ?", piece_id)

    def model_row(self, model_id: int) -> sqlite3.Row:
        return self._one(f"model {model_id}", "models WHERE id = ?", model_id)

    def lane_row(self, lane: str) -> sqlite3.Row:
        return self._one(f"lane {lane!r}", "lanes WHERE name = ?", lane)

    def job_row(self, lane: str, job: int) -> sqlite3.Row:
        return self._one(f"job {job} for {lane!r}", "jobs WHERE lane = ? AND job = ?", lane, job)

    def _one(self, wanted: str, source: str, *values: object) -> sqlite3.Row:
        if (row := self.db.execute(f"SELECT * FROM {source}", values).fetchone()) is None:
            raise InputError(f"The record has no {wanted}.")
        return cast(sqlite3.Row, row)

    def last_number(self, lane: str) -> int:
        """The PLC's number for the lane's latest piece, or 0."""
        query = "SELECT number FROM pieces WHERE lane = ? ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query, (lane,)).fetchone()
        return (row and row["number"]) or 0

    def raw_path(self, piece_id: int) -> Path:
        return self.raw_folder / str(piece_id // 1000) / f"{piece_id}.npz"

    def write_raw(self, piece_id: int, piece: Piece, marked: Sequence[Panel] = ()) -> None:
        """`marked` are from `overlays_of`. They go in the zip's comment, which np.load ignores."""
        path = self.raw_path(piece_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        try:
            # As np.savez writes it, which cannot take an array named "file".
            with zipfile.ZipFile(draft, "w") as stored:
                for name, array in piece.arrays.items():
                    with stored.open(f"{name}.npy", "w") as member:
                        np.save(member, array, allow_pickle=False)
                if marked and len(comment := overlays.pack(marked)) <= _ZIP_COMMENT_BYTES:
                    stored.comment = comment
            # Left to the system, half a minute's photos go to the disk at once, and stall a commit.
            if draft.stat().st_size > _SYNCED_BYTES:
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def piece(self, piece_id: int) -> Piece:
        """The piece as it was inspected. If its raw data is gone, that is the piece's fault."""
        row = self.row(piece_id)
        arrays, fault = {}, row["fault"]
        try:
            with np.load(self.raw_path(piece_id)) as stored:
                arrays = dict(stored)
        except (OSError, EOFError, ValueError, zipfile.BadZipFile):
            fault = fault or f"The raw data of piece {piece_id} is no longer kept."
        facts = json.loads(row["facts"])
        return Piece(
            arrays, facts, str(piece_id), row["time_s"], row["encoder_count"], as_reasons(fault)
        )

    def panels(self, piece_id: int, piece: Piece) -> tuple[Panel, ...]:
        """The verdict's, if they were kept. Otherwise inspect the piece again."""
        try:
            with zipfile.ZipFile(self.raw_path(piece_id)) as stored:
                return overlays.unpack(stored.comment, piece)
        except (OSError, KeyError, ValueError, zipfile.BadZipFile):
            return ()

    def label(self, piece_id: int, labels: Mapping[str, Any], who: str) -> None:
        """Replaces the piece's labels, and keeps its raw data from eviction."""
        text = json.dumps(labels, allow_nan=False)
        with self.transaction() as db:
            if not self.row(piece_id)["raw_bytes"]:
                raise InputError(f"Piece {piece_id} has no raw data left. Label another.")
            db.execute(
                "INSERT INTO labels (piece_id, labels, who, time_s) VALUES (?, ?, ?, ?)",
                (piece_id, text, who, time.time()),
            )
            db.execute("UPDATE pieces SET labels = ? WHERE id = ?", (text, piece_id))

    def undo_label(self, piece_id: int, who: str) -> None:
        """Gives the piece the labels it had before its last ones, or none."""
        standing = "FROM labels WHERE piece_id = :id AND undone_s IS NULL ORDER BY id DESC LIMIT 1"
        with self.transaction() as db:
            given = {"id": piece_id, "now": time.time()}
            undo = f"UPDATE labels SET undone_s = :now WHERE id = (SELECT id {standing})"
            if not db.execute(undo, given).rowcount:
                raise InputError(f"Piece {piece_id} has no label to undo.")
            db.execute(
                f"UPDATE pieces SET labels = (SELECT labels {standing}) WHERE id = :id", given
            )
            self.audit(who, self.row(piece_id)["lane"], "undo_label", piece_id=piece_id)

    def store_model(
        self, model: Model, name: str, trained_on: Sequence[int] = (), origin_id: int | None = None
    ) -> int:
        """Returns the model's id. The same model always gets the same one."""
        packed = model.to_bytes()
        digest = hashlib.sha256(packed).hexdigest()
        if not (path := self.model_folder / f"{digest}.model").is_file():
            model_file.write(path, packed)
        with self.transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO models VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(digest, origin_id, name, model.station.name, model.method_name),
                    *(model.options.model_dump_json(), json.dumps(asdict(model.card))),
                    *(model.card.simulated, json.dumps(list(trained_on)), time.time()),
                ),
            )
            db.execute("UPDATE models SET origin_id = id WHERE origin_id IS NULL")
            return int(
                db.execute("SELECT id FROM models WHERE digest = ?", (digest,)).fetchone()[0]
            )

    def model_path(self, model_id: int) -> Path:
        return self.model_folder / f"{self.model_row(model_id)['digest']}.model"

    def model(self, model_id: int, stations: Mapping[str, Station]) -> Model:
        return Model.load(self.model_path(model_id), stations)

    def add_shadow(self, piece_id: int, model_id: int, verdict: Verdict) -> None:
        self.db.execute(
            "INSERT OR REPLACE INTO shadows VALUES (?, ?, ?, ?, ?)",
            (model_id, piece_id, verdict.status, verdict.reason, json.dumps(verdict.values)),
        )

    def audit(self, who: str, lane: str, action: str, **detail: Any) -> None:
        self.db.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)",
            (time.time(), who, lane, action, json.dumps(detail)),
        )


def verdict_of(row: sqlite3.Row) -> Verdict:
    """From a row of `pieces` or `shadows`. It has no panels."""
    return Verdict(
        Status(row["status"]),
        (as_reason(row["reason"]),) if row["reason"] else (),
        json.loads(row["results"]),
    )


def group_of(row: sqlite3.Row) -> str:
    """What keeps a piece with its like in any split: its lot's name, or else its day."""
    return str(row["lot"] or date.fromtimestamp(row["time_s"]))


def _storable(text: str) -> str:
    """A reason may quote a file's name, which need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()


def _totals(entry: Entry) -> Iterable[tuple[Any, ...]]:
    values = entry.verdict.values if entry.outcome is Outcome.OK else {}
    keys = json.dumps({name: values[name] for name in entry.station.lot_keys if name in values})
    measures = {name: values.get(name) for name in entry.station.lot_measures}
    for span_s in (0, 60, 3600):
        start_s = int(entry.time_s // span_s * span_s) if span_s else 0
        bucket = (span_s, entry.lot_id, entry.lane, start_s, entry.outcome, keys)
        for name, value in (measures | {"latency_ms": entry.latency_ms}).items():
            if value is not None:
                yield (*bucket, name, value, value * value)
