"""The record: one row a piece, with its raw data, its labels and the models that judged it."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, Self, cast

from catchline.core import model_file
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.reasons import Reason, ReasonCode, as_reasons
from catchline.core.verdict import Status, Verdict
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.record.database import connect, record_file
from catchline.line.record.raw import files
from catchline.line.record.totals import Counted

RAW_DATA_GONE = ReasonCode(
    "raw_data_gone",
    580,
    "The raw data of piece {piece_id} is no longer kept.",
    "产品 {piece_id} 的原始数据已不再保留。",
)
NO_RAW_DATA_TO_LABEL = ReasonCode(
    "no_raw_data_to_label",
    600,
    "Piece {piece_id} has no raw data left. Label another.",
    "产品 {piece_id} 已没有原始数据。请标注其他产品。",
)
NOT_IN_RECORD = ReasonCode(
    "not_in_record",
    601,
    "The record has no {kind} {key}.",
    "记录中找不到该项（{kind} {key}）。",
)


class Record:
    """One connection, for one thread at a time. Only this package's modules use `db`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = record_file(path)
        self.db = connect(self.path, create=create)
        self.raw_folder = files.raw_folder_of(self.path)
        self.model_folder = model_folder_of(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def limit_waiting(self) -> None:
        """For the loop: a verdict waits only so long for another writer."""
        self.db.execute("PRAGMA busy_timeout = 1000")

    def checkpoint(self) -> None:
        """Moves the write-ahead log into the main file, unless another writer is busy.

        In SQLite 3.7.0 to 3.51.2, a commit during another connection's checkpoint can corrupt the
        file (the WAL-reset bug). So no connection checkpoints by itself, and this holds the write
        lock meanwhile. That takes a second connection: a checkpoint cannot run in a transaction.
        """
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(self.path, timeout=0.005, isolation_level=None)) as guard,
        ):
            guard.execute("BEGIN IMMEDIATE")
            self.db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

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
        piece, verdict = entry.piece, entry.verdict
        row = {
            "time_s": entry.time_s,
            "lane": entry.lane,
            "station": entry.station.name,
            "number": entry.number,
            "lot_id": entry.lot_id,
            "lot": entry.lot,
            "job": entry.job,
            "operator": entry.operator,
            "encoder_count": piece.encoder_count,
            "outcome": entry.outcome,
            "code": entry.code,
            "status": verdict.status,
            "reason": _storable(verdict.reason),
            "reasons": reasons_json(verdict.reasons),
            "results": json.dumps(verdict.values),
            "model_id": entry.model_id,
            "latency_ms": entry.latency_ms,
            "inspect_ms": entry.inspect_ms,
            "simulated": entry.simulated,
            "sampled": entry.sampled,
            "facts": _facts_json(piece.facts),
            "fault": piece.fault and _storable(piece.fault),
            "faults": reasons_json(piece.faults),
            "raw_bytes": raw_bytes,
        }
        insert = f"INSERT INTO pieces ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        counted = Counted(
            *(entry.station, entry.lane, entry.lot_id, entry.time_s, entry.latency_ms),
            *(piece.facts, verdict.values),
        )
        with self.transaction() as db:
            piece_id = db.execute(insert, tuple(row.values())).lastrowid
            counted.add(db, entry.outcome)
            if entry.outcome is not Outcome.OK:
                # While a lane collects, that is the cause, whatever its model said.
                first = () if entry.outcome is Outcome.COLLECT else as_reasons(*verdict.reasons[:1])
                cause = first[0].code if first else entry.outcome
                counted.add_recheck(db, cause, reasons_json(first))
            if raw_bytes:
                db.execute("INSERT INTO raw_pending VALUES (?)", (piece_id,))
        return cast(int, piece_id)

    def row(self, piece_id: int) -> sqlite3.Row:
        return self._one("piece", piece_id, "pieces WHERE id = ?", piece_id)

    def model_row(self, model_id: int) -> sqlite3.Row:
        return self._one("model", model_id, "models WHERE id = ?", model_id)

    def lane_row(self, lane: str) -> sqlite3.Row:
        return self._one("lane", repr(lane), "lanes WHERE name = ?", lane)

    def job_row(self, lane: str, job: int) -> sqlite3.Row:
        return self._one("job", f"{job} for {lane!r}", "jobs WHERE lane = ? AND job = ?", lane, job)

    def _one(self, kind: str, key: object, source: str, *values: object) -> sqlite3.Row:
        if (row := self.db.execute(f"SELECT * FROM {source}", values).fetchone()) is None:
            raise InputError(NOT_IN_RECORD(kind=kind, key=key))
        return cast(sqlite3.Row, row)

    def last_number(self, lane: str) -> int:
        """The PLC's number for the lane's latest piece, or 0."""
        query = "SELECT number FROM pieces WHERE lane = ? ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query, (lane,)).fetchone()
        return (row and row["number"]) or 0

    def last_id(self) -> int:
        return int(self.db.execute("SELECT coalesce(max(id), 0) FROM pieces").fetchone()[0])

    def raw_path(self, piece_id: int) -> Path:
        return files.raw_path_in(self.raw_folder, piece_id)

    def write_raw(
        self, piece_id: int, piece: Piece, marked: Sequence[Panel] = (), *, compress: bool = True
    ) -> int:
        """`marked` are from `overlays_of`. Returns the file's size."""
        return files.write(self.raw_path(piece_id), piece.arrays, marked, compress=compress)

    def piece(self, piece_id: int) -> Piece:
        """The piece as it was inspected. If its raw data is gone, that is the piece's fault."""
        row = self.row(piece_id)
        faults = reasons_from_json(row["faults"], row["fault"])
        try:
            arrays = files.read_arrays(self.raw_path(piece_id))
        except files.UNREADABLE:
            arrays, faults = {}, faults or (RAW_DATA_GONE(piece_id=piece_id),)
        facts = json.loads(row["facts"], object_hook=_fact_from_json)
        return Piece(arrays, facts, str(piece_id), row["time_s"], row["encoder_count"], faults)

    def panels(self, piece_id: int, piece: Piece) -> tuple[Panel, ...]:
        """The verdict's, if they were kept. Otherwise inspect the piece again."""
        try:
            return files.read_panels(self.raw_path(piece_id), piece.arrays)
        except files.UNREADABLE:
            return ()

    def label(self, piece_id: int, labels: Mapping[str, Any], who: str) -> int:
        """Replaces the piece's labels, and keeps its raw data. Returns the row's id in `labels`."""
        text = json.dumps(labels, allow_nan=False)
        with self.transaction() as db:
            if not self.row(piece_id)["raw_bytes"]:
                raise InputError(NO_RAW_DATA_TO_LABEL(piece_id=piece_id))
            db.execute("UPDATE pieces SET labels = ? WHERE id = ?", (text, piece_id))
            added = db.execute(
                "INSERT INTO labels (piece_id, labels, who, time_s) VALUES (?, ?, ?, ?)",
                (piece_id, text, who, time.time()),
            )
        return cast(int, added.lastrowid)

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
                    *(model.options.model_dump_json(), json.dumps(model.card.to_json())),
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
            "INSERT OR REPLACE INTO shadows VALUES (?, ?, ?, ?, ?, ?)",
            (
                *(model_id, piece_id, verdict.status, _storable(verdict.reason)),
                *(json.dumps(verdict.values), reasons_json(verdict.reasons)),
            ),
        )

    def audit(self, who: str, lane: str, action: str, **detail: Any) -> None:
        self.db.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)",
            (time.time(), who, lane, action, json.dumps(detail)),
        )


def model_folder_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}-models")


def verdict_of(row: sqlite3.Row) -> Verdict:
    """From a row of `pieces` or `shadows`. It has no panels."""
    return Verdict(Status(row["status"]), reasons_of(row), json.loads(row["results"]))


def reasons_of(row: sqlite3.Row) -> tuple[Reason, ...]:
    return reasons_from_json(row["reasons"], row["reason"])


def group_of(row: sqlite3.Row) -> str:
    """What keeps a piece with its like in any split: its lot's name, or else its day."""
    return str(row["lot"] or date.fromtimestamp(row["time_s"]))


def reasons_json(reasons: Sequence[Reason]) -> str | None:
    stored = list(map(_stored_reason, as_reasons(*reasons)))
    return json.dumps(stored) if stored else None


def reasons_from_json(stored: str | None, text: str | None) -> tuple[Reason, ...]:
    """A row of format 1 has only the text, which gets the code `other`."""
    if stored is None:
        return as_reasons(text)
    return tuple(map(_restored_reason, json.loads(stored)))


def _stored_reason(reason: Reason) -> dict[str, Any]:
    return {"code": reason.code, "number": reason.number, "text": reason, "values": reason.values}


def _restored_reason(stored: Mapping[str, Any]) -> Reason:
    reason = Reason(_storable(stored["text"]))
    reason.code, reason.number, reason.values = stored["code"], stored["number"], stored["values"]
    return reason


def _facts_json(facts: Mapping[str, Any]) -> str:
    """A fact may be a reason, such as why a file gave no rate. A replay needs its code."""
    reasons = {name: _stored_reason(each) for name, each in facts.items() if type(each) is Reason}
    return json.dumps({**facts, **reasons}, default=lambda value: value.tolist())


def _fact_from_json(stored: dict[str, Any]) -> Any:
    is_reason = stored.keys() == {"code", "number", "text", "values"}
    return _restored_reason(stored) if is_reason else stored


def _storable(text: str) -> str:
    """A reason may quote a file's name, which need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()
