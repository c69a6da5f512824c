"""The slow half of recording, kept off the loop: raw data in its budget, and shadow verdicts."""

import math
import queue
import shutil
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.line.plc.messages import Loss
from catchline.line.record.database import Row, check_local_disk
from catchline.line.record.raw import budget, files, forecast
from catchline.line.record.raw.forecast import RESERVE_BYTES, Written
from catchline.line.record.raw.storage import Storage
from catchline.line.record.store import Record

# With more than this waiting, files are written uncompressed, and then not at all.
HURRY_BYTES, BACKLOG_BYTES = 64 << 20, 256 << 20
FORECAST_S = 5.0
_ARRAY_OVERHEAD_BYTES = 256
_RECENT_COUNT = 1000
_MISSING_SHARE = 0.2


class RawWriter:
    """The loop calls `room_for`, `keep` and `keep_shadow`, and a thread of its own calls `run`."""

    def __init__(self, path: Path, budget_bytes: int, tell_loop: Callable[[Loss], None]) -> None:
        check_local_disk(path)
        self._record = Record(path)
        # The loop's next commit syncs these too.
        self._record.db.execute("PRAGMA synchronous = NORMAL")
        self._budget_bytes, self._tell_loop = budget_bytes, tell_loop
        self._jobs = queue.SimpleQueue[Callable[[], None]]()
        # Each is added to by one thread alone.
        self._queued_bytes = self._handled_bytes = 0
        self._to_delete: set[int] = set()
        self._starved_lanes: set[str] = set()
        self._recent = defaultdict[str, deque[Written]](lambda: deque(maxlen=_RECENT_COUNT))
        self._forecast_s = -math.inf
        try:
            _refuse_foreign_files(self._record)
            with suppress(sqlite3.Error, OSError):  # The loop reports a full disk.
                self._finish_pending()
            self.storage = Storage(
                sum(budget.usage(self._record).values()),
                budget_bytes,
                raw_missing=_lacks_files(self._record),
            )
        except BaseException:
            self.close()
            raise

    def room_for(self, piece: Piece) -> int:
        """About how many bytes the piece holds, or 0 if the disk has fallen behind."""
        if self._queued_bytes - self._handled_bytes > BACKLOG_BYTES:
            return 0
        sizes = [array.nbytes + _ARRAY_OVERHEAD_BYTES for array in piece.arrays.values()]
        return sum(sizes) or _ARRAY_OVERHEAD_BYTES

    def keep(
        self, lane: int, piece_id: int, piece: Piece, size: int, marked: Sequence[Panel] = ()
    ) -> None:
        self._queued_bytes += size
        self._jobs.put(partial(self._keep, lane, piece_id, piece, size, marked))

    def keep_shadow(self, lane: int, piece_id: int, model_id: int, verdict: Verdict) -> None:
        self._jobs.put(partial(self._keep_shadow, lane, piece_id, model_id, verdict))

    def work(self, wait_s: float = 0.0) -> bool:
        """Does one job, if there is one."""
        try:
            job = self._jobs.get(timeout=wait_s)
        except queue.Empty:
            return False
        job()
        return True

    def run(self, stopping: threading.Event) -> None:
        while self.work(0.1) or not stopping.is_set():
            if time.monotonic() > self._forecast_s + FORECAST_S:
                self._forecast_s = time.monotonic()
                self.look_ahead(time.time())

    def look_ahead(self, now_s: float) -> None:
        record, recent, budget_bytes = self._record, self._recent, self._budget_bytes
        with suppress(sqlite3.Error, OSError):
            self.storage = replace(
                self.storage,
                raw_hours=forecast.raw_hours(record, recent, budget_bytes),
                row_bytes=forecast.row_bytes(record)[0],
                days_left=forecast.days_left(record, recent, budget_bytes, now_s),
            )

    def close(self) -> None:
        self._record.close()

    def _keep(
        self, lane: int, piece_id: int, piece: Piece, size: int, marked: Sequence[Panel]
    ) -> None:
        self._handled_bytes += size
        record, written = self._record, 0
        # A plug-in's array may be of a kind that NumPy refuses to save.
        with suppress(OSError, ValueError):
            free = shutil.disk_usage(record.path.parent).free
            if self._budget_bytes and free > size + RESERVE_BYTES:
                has_time = self._queued_bytes - self._handled_bytes < HURRY_BYTES
                written = record.write_raw(piece_id, piece, marked, compress=has_time)
        kept = bool(written)
        with suppress(sqlite3.Error):  # It stays pending, and the next start enters it.
            row = record.row(piece_id)
            budget.enter(record, piece_id, written)
            kept = kept and self._make_room(row, written)
        if not kept:
            self._tell_loop(Loss(lane, "raw"))

    def _keep_shadow(self, lane: int, piece_id: int, model_id: int, verdict: Verdict) -> None:
        try:
            self._record.add_shadow(piece_id, model_id, verdict)
        except sqlite3.Error:
            self._tell_loop(Loss(lane, "shadow"))

    def _make_room(self, row: Row, size: int) -> bool:
        """Returns False if the new piece itself had to go."""
        record, piece_id, kept = self._record, row["id"], True
        lane, is_ordinary = row["lane"], row["status"] == "ok" and not row["sampled"]
        self._recent[lane].append(Written(row["time_s"], size, 1 if is_ordinary else budget.LONGER))
        self._to_delete = budget.delete_marked(record, self._to_delete)
        if size > self._budget_bytes:
            budget.mark_for_deletion(record, [piece_id])
            self._to_delete |= budget.delete_marked(record, [piece_id])
            return False
        while (held := sum(budget.usage(record).values())) > self._budget_bytes and (
            evicted := budget.evict(record, lane, piece_id, self._budget_bytes)
        ):
            kept &= piece_id not in evicted
            self._to_delete |= budget.delete_marked(record, evicted)
        if kept:
            self._starved_lanes.discard(lane)
        elif lane not in self._starved_lanes and budget.labelled_usage(record):
            self._starved_lanes.add(lane)
        self.storage = replace(self.storage, raw_bytes=held, budget_full=bool(self._starved_lanes))
        return kept

    def _finish_pending(self) -> None:
        """What a crash interrupted. A file that was never written is counted as lost."""
        record = self._record
        for piece_id, being_written in budget.pending(record):
            path = record.raw_path(piece_id)
            if not being_written:
                self._to_delete.add(piece_id)
                continue
            files.draft_of(path).unlink(missing_ok=True)
            with record.transaction() as db:
                size = path.stat().st_size if path.is_file() else 0
                budget.enter(record, piece_id, size)
                if not size:
                    db.execute(
                        "INSERT INTO losses SELECT lane, 'raw', 1 FROM pieces WHERE id = ? "
                        "ON CONFLICT DO UPDATE SET count = count + 1",
                        (piece_id,),
                    )
        self._to_delete = budget.delete_marked(record, self._to_delete)


def _refuse_foreign_files(record: Record) -> None:
    """A row is on disk before its file is, so a file with no row yet is another record's."""
    last_id = record.last_id()
    for folder in record.raw_folder.glob("*"):
        if folder.name.isdecimal() and int(folder.name) >= last_id // 1000:
            for path in folder.glob("*.npz"):
                if path.stem.isdecimal() and int(path.stem) > last_id:
                    raise InputError(
                        f"{record.raw_folder} belongs to another record: it holds piece "
                        f"{path.stem}, which {record.path} lacks. Put that record back, or move "
                        "the folder away."
                    )


def _lacks_files(record: Record) -> bool:
    """Judged on a sample. A restored backup may lack the few that were evicted as it was made."""
    sample = record.db.execute(
        "SELECT id FROM (SELECT id FROM pieces INDEXED BY pieces_to_review "
        "WHERE raw_bytes > 0 AND labels IS NULL UNION ALL "
        "SELECT id FROM pieces INDEXED BY pieces_labelled WHERE labels IS NOT NULL AND raw_bytes) "
        "ORDER BY random() LIMIT 200"
    ).fetchall()
    missing = sum(not record.raw_path(piece_id).is_file() for (piece_id,) in sample)
    return missing > _MISSING_SHARE * len(sample)
