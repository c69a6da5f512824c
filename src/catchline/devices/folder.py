"""A folder that another program saves into. Its files are never changed, moved or deleted."""

import os
import time
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from catchline.core.errors import InputError
from catchline.core.extras import needs_extra
from catchline.devices.base import SIDE_FILE_SUFFIXES, DeviceError, ExportedFile, Frame
from catchline.devices.config import FolderConfig
from catchline.formats.images import read_image

with needs_extra("line", "A watched folder"):
    from watchdog.events import FileSystemEvent, FileSystemEventHandler
    from watchdog.observers import Observer
    from watchdog.observers.api import BaseObserver
    from watchdog.observers.polling import PollingObserver

R = TypeVar("R")

_DRAFT_SUFFIXES = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".db", ".ini")
_TICK_S = 0.02


@dataclass
class _Arrival:
    first_s: float
    changed_s: float
    # Only Linux reports opening and closing. Elsewhere these stay false.
    held: bool = False
    being_written: bool = False
    # Why the file, as it stands, cannot be used.
    fault: str | None = None


class _Events(FileSystemEventHandler):
    def __init__(self) -> None:
        self.queue: SimpleQueue[tuple[FileSystemEvent, float]] = SimpleQueue()

    def on_any_event(self, event: FileSystemEvent) -> None:
        if not event.is_directory:
            self.queue.put((event, time.monotonic()))


class _WatchedFolder(ABC, Generic[R]):
    """Files that were there before it was opened are left alone."""

    ignored_suffixes: tuple[str, ...] = _DRAFT_SUFFIXES

    def __init__(self, config: FolderConfig) -> None:
        self._config = config
        self._observer: BaseObserver | None = None
        self._delivered: deque[tuple[int, int, int]] = deque(maxlen=1024)

    @abstractmethod
    def _reading(self, path: Path, arrival: _Arrival) -> R:
        """Raises InputError if the file is not whole. Does not open one that has a fault."""

    def open(self) -> None:
        self._events = _Events()
        self._arrivals: dict[Path, _Arrival] = {}
        self._held: Path | None = None
        self._identity = self._identify()
        poll_s = self._config.settle_s / 4
        observer = PollingObserver(timeout=poll_s) if self._config.network_share else Observer()
        try:
            observer.schedule(self._events, str(self._config.folder))
            observer.start()
        except OSError as error:
            raise self._unreadable(error) from None
        self._observer = observer

    def read(self, timeout_s: float) -> list[R]:
        deadline_s = time.monotonic() + timeout_s
        while True:
            assert self._observer
            watching = all(emitter.is_alive() for emitter in self._observer.emitters)
            if self._identify() != self._identity or not watching:
                raise DeviceError(f"{self._config.folder} was replaced. Leave it in place.")
            with suppress(Empty):
                self._note(*self._events.queue.get(timeout=_TICK_S))
                while True:
                    self._note(*self._events.queue.get_nowait())
            taken = (self._take(path, arrival) for path, arrival in list(self._arrivals.items()))
            readings = [reading for reading in taken if reading]
            if readings or time.monotonic() >= deadline_s:
                return readings

    def close(self) -> None:
        observer, self._observer = self._observer, None
        if observer:
            observer.stop()
            observer.join()

    def _identify(self) -> tuple[int, int]:
        try:
            status = self._config.folder.stat()
        except OSError as error:
            raise self._unreadable(error) from None
        if not self._config.folder.is_dir():
            raise DeviceError(f"{self._config.folder} is a file. Name the folder to watch.")
        return status.st_dev, status.st_ino

    def _unreadable(self, error: OSError) -> DeviceError:
        return DeviceError(
            f"Cannot watch {self._config.folder} ({error.strerror or error}). Create or mount "
            "the folder, and let this user read it."
        )

    def _note(self, event: FileSystemEvent, time_s: float) -> None:
        path, kind = Path(os.fsdecode(event.dest_path or event.src_path)), event.event_type
        name = path.name.casefold()
        if (
            name.startswith((".", "~"))
            or name.endswith(self.ignored_suffixes)
            or not fnmatchcase(name, self._config.pattern.casefold())
        ):
            return
        if kind in ("created", "moved", "modified"):
            self._arrivals.setdefault(path, _Arrival(time_s, time_s, held=path == self._held))
        if kind == "opened":
            self._held = path  # An old file that is about to be overwritten has no arrival yet.
        elif kind in ("closed", "closed_no_write") and path == self._held:
            self._held = None
        if not (arrival := self._arrivals.get(path)):
            return
        if kind in ("created", "moved", "modified"):
            arrival.changed_s, arrival.fault = time_s, None
            arrival.being_written |= arrival.held
        elif kind == "opened":
            arrival.held = True
        elif kind == "closed":
            arrival.held = arrival.being_written = False
        elif kind == "closed_no_write":
            arrival.held = False

    def _take(self, path: Path, arrival: _Arrival) -> R | None:
        quiet_s = time.monotonic() - arrival.changed_s
        overdue = quiet_s > self._config.stale_s
        if quiet_s < self._config.settle_s:
            return None
        if (arrival.being_written or arrival.fault) and not overdue:
            return None
        try:
            status = path.stat()
        except OSError:  # Its owner renamed or removed it.
            del self._arrivals[path]
            return None
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        if version in self._delivered:
            del self._arrivals[path]
            return None
        age_s = time.time() - status.st_mtime - quiet_s
        if age_s > self._config.stale_s:
            arrival.fault = (
                f"{path.name} was {age_s:.0f} s old when it arrived. Save only new files here, "
                "and check the clock of the computer that saves them."
            )
        elif arrival.being_written or not status.st_size:
            arrival.fault = f"{path.name} was never finished. Check the program that saves it."
            if not overdue:
                return None
        try:
            reading = self._reading(path, arrival)
        except InputError as error:
            arrival.fault = str(error)
            return None
        del self._arrivals[path]
        self._delivered.append(version)
        return reading


class PhotoFolder(_WatchedFolder[Frame]):
    ignored_suffixes = (*_DRAFT_SUFFIXES, *SIDE_FILE_SUFFIXES)

    def _reading(self, path: Path, arrival: _Arrival) -> Frame:
        image = None if arrival.fault else read_image(path)
        return Frame(image, arrival.first_s, arrival.fault)


class FileFolder(_WatchedFolder[ExportedFile]):
    def _reading(self, path: Path, arrival: _Arrival) -> ExportedFile:
        return ExportedFile(path, arrival.changed_s, arrival.fault)
