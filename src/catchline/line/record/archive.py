"""The slow half of recording, kept off the loop: raw data in its budget, and shadow verdicts."""

import queue
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from catchline.core.errors import InputError
from catchline.core.marks import Panel
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.line.plc.messages import Loss
from catchline.line.record.store import Record

BACKLOG_BYTES = 256 << 20
# Raw data leaves this much of the disk to the rows, without which nothing passes.
RESERVE_BYTES = 256 << 20
_EVICTION_BATCH = 50
_ARRAY_OVERHEAD_BYTES = 256


class Archive:
    def __init__(self, path: Path, budget_bytes: int, tell_loop: Callable[[Loss], None]) -> None:
        self.budget_bytes = budget_bytes
        self.budget_full = False
        self._record = Record(path)
        self._record.db.execute("PRAGMA synchronous = NORMAL")
        self._tell_loop = tell_loop
        self._jobs = queue.SimpleQueue[Callable[[], None]]()
        # Each is added to by one thread alone.
        self._queued_bytes = self._handled_bytes = 0
        self.raw_bytes = self._sweep()

    def room_for(self, piece: Piece) -> int:
        """About how many bytes the piece would take, or 0 if the disk has fallen behind."""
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
        checkpoint_s = time.monotonic()
        while self.work(0.1) or not stopping.is_set():
            if time.monotonic() > checkpoint_s + 2:
                checkpoint_s = time.monotonic()
                with suppress(sqlite3.Error):  # The loop reports a full disk.
                    self._record.db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self._record.db.close()

    def _keep(
        self, lane: int, piece_id: int, piece: Piece, size: int, marked: Sequence[Panel]
    ) -> None:
        self._handled_bytes += size
        with suppress(OSError, sqlite3.Error):
            if self._make_room(piece_id, size):
                self._record.write_raw(piece_id, piece, marked)
                self.raw_bytes += self._record.raw_path(piece_id).stat().st_size
                return
        self._tell_loop(Loss(lane, "raw"))
        with suppress(sqlite3.Error):  # The next start's sweep corrects the row.
            self._forget([piece_id])

    def _keep_shadow(self, lane: int, piece_id: int, model_id: int, verdict: Verdict) -> None:
        try:
            self._record.add_shadow(piece_id, model_id, verdict)
        except sqlite3.Error:
            self._tell_loop(Loss(lane, "shadow"))

    def _make_room(self, piece_id: int, size: int) -> bool:
        if size > self.budget_bytes:
            return False
        while (excess := self.raw_bytes + size - self.budget_bytes) > 0:
            # A little more than is needed, so that small pieces do not each cost a transaction.
            if not self._evict(piece_id, excess + self.budget_bytes // 100):
                self.budget_full = True
                return False
        self.budget_full = False
        return shutil.disk_usage(self._record.path.parent).free > size + RESERVE_BYTES

    def _evict(self, before_id: int, wanted_bytes: int) -> bool:
        evicted: list[int] = []
        # One transaction, so that a piece cannot be labelled between the choice and its eviction.
        with self._record.transaction() as db:
            for piece_id, size in db.execute(
                "SELECT id, raw_bytes FROM pieces "
                "WHERE raw_bytes > 0 AND labels IS NULL AND id < ? ORDER BY id LIMIT ?",
                (before_id, _EVICTION_BATCH),
            ).fetchall():
                if wanted_bytes > 0:
                    evicted.append(piece_id)
                    wanted_bytes -= size
            self._forget(evicted)
        for path in map(self._record.raw_path, evicted):
            with suppress(FileNotFoundError):
                self.raw_bytes -= path.stat().st_size
                path.unlink()
            with suppress(OSError):  # It still holds other pieces.
                path.parent.rmdir()
        return bool(evicted)

    def _forget(self, piece_ids: list[int]) -> None:
        with self._record.transaction() as db:
            db.executemany("UPDATE pieces SET raw_bytes = 0 WHERE id = ?", zip(piece_ids))

    def _sweep(self) -> int:
        """Makes rows and files agree, as a crash can leave them not to. Returns the bytes held."""
        db, folder = self._record.db, self._record.raw_folder
        (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM pieces").fetchone()
        unlabelled = "SELECT id FROM pieces WHERE raw_bytes > 0 AND labels IS NULL"
        missing = {piece_id for (piece_id,) in db.execute(unlabelled)}
        labelled = {row[0] for row in db.execute("SELECT id FROM pieces WHERE labels IS NOT NULL")}
        held_bytes, left_over = 0, []
        for path in folder.glob("*/*"):
            if not (path.stem.isdecimal() and path.suffix in (".npz", ".draft")):
                continue
            # A row is on disk before its file is, so no crash leaves this.
            if (piece_id := int(path.stem)) > last_id:
                raise InputError(
                    f"{folder} belongs to another record: it holds piece {piece_id}, which "
                    f"{self._record.path} lacks. Put that record back, or move the folder away."
                )
            if path.suffix == ".npz" and (piece_id in missing or piece_id in labelled):
                held_bytes += path.stat().st_size
                missing.discard(piece_id)
            else:
                left_over.append(path)
        for path in left_over:
            path.unlink()
        with suppress(sqlite3.Error):
            self._forget(list(missing))
        return held_bytes
