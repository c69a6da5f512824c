"""A folder that another program saves into. Its files are never changed, moved or deleted."""

import ctypes
import sys
import time
import zlib
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.devices import clock, reasons
from catchline.devices.base import SIDE_FILE_SUFFIXES, DeviceError, ExportedFile, Frame, number_in
from catchline.devices.folder.changes import Change, LocalChanges, ShareChanges
from catchline.devices.folder.config import FolderConfig
from catchline.formats.images import read_image

R = TypeVar("R")

_DRAFT_SUFFIXES = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".db", ".ini")
_TICK_S = 0.02
# A file whose time is less certain than this could be another animal's.
_MOST_UNCERTAIN_S = 0.25
_CHUNK_BYTES = 1 << 20


@dataclass
class _Arrival:
    first: Change
    last: Change
    # When a change was last noticed, which is later than it happened.
    noticed_s: float
    size: int | None = None
    held: bool = False
    being_written: bool = False
    # Why the file, as it stands, cannot be used.
    fault: Reason | None = None


class _WatchedFolder(ABC, Generic[R]):
    """Files that were there before it was opened are left alone."""

    ignored_suffixes: tuple[str, ...] = _DRAFT_SUFFIXES

    def __init__(self, config: FolderConfig) -> None:
        self._config = config
        self._settle_s = config.settle_s
        self._changes: LocalChanges | ShareChanges | None = None
        self._delivered: deque[tuple[int, int, int]] = deque(maxlen=1024)

    @abstractmethod
    def _reading(self, path: Path, arrival: _Arrival) -> R:
        """Raises InputError if the file is not whole. Does not open one that has a fault."""

    def open(self) -> None:
        config = self._config
        self._arrivals: dict[Path, _Arrival] = {}
        self._held: Path | None = None
        try:
            self._identity = self._identify()
            if config.network_share:
                self._changes = ShareChanges(config.folder, min(config.settle_s / 4, 0.05))
            else:
                self._changes = LocalChanges(config.folder)
        except OSError as error:
            raise self._unreadable(error) from None

    def read(self, timeout_s: float) -> list[R]:
        assert self._changes
        deadline_s = clock.now_s() + timeout_s
        while True:
            try:
                if self._identify() != self._identity or not self._changes.alive:
                    raise DeviceError(reasons.FOLDER_REPLACED(folder=self._config.folder))
                for change in self._changes.take(_TICK_S):
                    self._note(change)
            except OSError as error:
                raise self._unreadable(error) from None
            taken = (self._take(path, arrival) for path, arrival in list(self._arrivals.items()))
            readings = [reading for reading in taken if reading]
            if readings or clock.now_s() >= deadline_s:
                return readings

    def close(self) -> None:
        changes, self._changes = self._changes, None
        if changes:
            changes.close()

    def _identify(self) -> tuple[int, int]:
        status = self._config.folder.stat()
        if not self._config.folder.is_dir():
            raise DeviceError(reasons.FOLDER_IS_FILE(folder=self._config.folder))
        return status.st_dev, status.st_ino

    def _unreadable(self, error: OSError) -> DeviceError:
        folder = self._config.folder
        return DeviceError(reasons.FOLDER_UNREADABLE(folder=folder, error=error.strerror or error))

    def _note(self, change: Change) -> None:
        path, kind, name = change.path, change.kind, change.path.name.casefold()
        if (
            name.startswith((".", "~"))
            or name.endswith(self.ignored_suffixes)
            or not fnmatchcase(name, self._config.pattern.casefold())
        ):
            return
        if kind == "written":
            self._arrivals.setdefault(path, _Arrival(change, change, 0, held=path == self._held))
        elif kind == "opened":
            self._held = path  # An old file that is about to be overwritten has no arrival yet.
        elif path == self._held:
            self._held = None
        if not (arrival := self._arrivals.get(path)):
            return
        if kind == "written":
            arrival.last, arrival.noticed_s = change, clock.now_s()
            arrival.size = arrival.fault = None
            arrival.being_written |= arrival.held
        else:
            arrival.held = kind == "opened"
            arrival.being_written &= kind != "closed"

    def _take(self, path: Path, arrival: _Arrival) -> R | None:
        try:
            status = path.stat()
        except OSError:  # Its owner renamed or removed it.
            del self._arrivals[path]
            return None
        if status.st_size != arrival.size:  # Not every system gives notice of each write.
            arrival.size, arrival.noticed_s, arrival.fault = status.st_size, clock.now_s(), None
        quiet_s = clock.now_s() - arrival.noticed_s
        if quiet_s < self._settle_s:
            return None
        unfinished = arrival.being_written or not status.st_size or _open_for_writing(path)
        if (unfinished or arrival.fault) and quiet_s <= self._config.stale_s:
            return None
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        if version in self._delivered:
            del self._arrivals[path]
            return None
        age_s = time.time() - status.st_mtime - (clock.now_s() - arrival.last.time_s)
        uncertain_s = max(arrival.first.uncertain_s, arrival.last.uncertain_s)
        if age_s > self._config.stale_s:
            arrival.fault = reasons.FILE_OLD(file=path.name, seconds=age_s)
        elif unfinished:
            arrival.fault = reasons.FILE_UNFINISHED(file=path.name)
        elif uncertain_s > _MOST_UNCERTAIN_S:
            arrival.fault = reasons.FILE_TIME_UNKNOWN(file=path.name, seconds=uncertain_s)
        try:
            reading = self._reading(path, arrival)
        except InputError as error:
            arrival.fault = error.reasons[0]
            return None
        del self._arrivals[path]
        self._delivered.append(version)
        return reading


class PhotoFolder(_WatchedFolder[Frame]):
    ignored_suffixes = (*_DRAFT_SUFFIXES, *SIDE_FILE_SUFFIXES)

    def _reading(self, path: Path, arrival: _Arrival) -> Frame:
        image = None if arrival.fault else read_image(path)
        return Frame(image, arrival.first.time_s, arrival.fault, number=number_in(path.name))


class _Content(NamedTuple):
    path: Path
    size: int
    checksum: int
    time_s: float


class FileFolder(_WatchedFolder[ExportedFile]):
    """Half a text file is also a valid one, so each is watched after it has been delivered."""

    def __init__(self, config: FolderConfig) -> None:
        super().__init__(config)
        self._recent: deque[_Content] = deque(maxlen=64)

    def _reading(self, path: Path, arrival: _Arrival) -> ExportedFile:
        time_s, fault, size = arrival.last.time_s, arrival.fault, arrival.size or 0
        earlier = next((each for each in reversed(self._recent) if each.path == path), None)
        if earlier and earlier.size < size and _checksum(path, earlier.size) == earlier.checksum:
            pause_s = arrival.first.time_s - earlier.time_s
            if pause_s < self._config.stale_s:
                self._settle_s = max(self._settle_s, 1.5 * pause_s)
            # With the first part's time, it spoils that piece and no other.
            time_s = earlier.time_s
            fault = reasons.FILE_GREW(file=path.name, seconds=self._settle_s)
        elif not fault:
            self._recent.append(_Content(path, size, _checksum(path, size), time_s))
        return ExportedFile(path, time_s, fault, number=number_in(path.name))


def _checksum(path: Path, size: int) -> int:
    """Of a file's first bytes, or -1 if it cannot be read, which its reader will report."""
    checksum = 0
    try:
        with path.open("rb") as file:
            for start in range(0, size, _CHUNK_BYTES):
                checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, size - start)), checksum)
    except OSError:
        return -1
    return checksum


def _open_for_writing(path: Path) -> bool:
    """Windows refuses a reader that does not share writing, while a writer has the file open."""
    if sys.platform != "win32":
        return False
    read, share_read_and_delete, existing, sharing_violation = 0x80000000, 5, 3, 32
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateFileW.restype = ctypes.c_ssize_t
    handle = kernel.CreateFileW(
        str(path), ctypes.c_uint32(read), share_read_and_delete, None, existing, 0, None
    )
    if handle == -1:
        return ctypes.get_last_error() == sharing_violation
    kernel.CloseHandle(ctypes.c_void_p(handle))
    return False
