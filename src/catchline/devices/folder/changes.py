"""Which files of a folder changed, and when: by each file's own time, not by when it was seen."""

import math
import os
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal, NamedTuple

from catchline.core.loading.extras import needs_extra
from catchline.devices import clock

with needs_extra("line", "A watched folder"):
    from watchdog.events import FileSystemEvent, FileSystemEventHandler
    from watchdog.observers import Observer

if sys.platform == "linux":
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # Watchdog would hold every notice for 0.5 s after a file is moved out, in case that is half
    # of a rename. Here a rename's second half serves as well alone.
    InotifyMoveEventGrouper.delay = 0

Kind = Literal["written", "opened", "closed", "closed_no_write"]
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("created", "moved", "modified"), "written"),
    "opened": "opened",
    "closed": "closed",
    "closed_no_write": "closed_no_write",
}
# File systems stamp with a clock that ticks this slowly, at worst.
_STAMP_TICK_S = 0.02
# Two clocks drift apart by less than this from one file to the next.
_LARGEST_DRIFT_S = 0.1
# A listing shows new names. Of the known files, each listing also looks at this many of the
# newest, of the oldest and of the rest in turn, in case they are overwritten.
_RECHECKED = 8


class Change(NamedTuple):
    path: Path
    kind: Kind
    time_s: float
    # How far `time_s` may be out.
    uncertain_s: float = 0.0


def _wall_offset_s() -> float:
    """Turns a time of day into a time of `clock.now_s`."""
    return clock.now_s() - time.time()


def _is_coarse(status: os.stat_result) -> bool:
    """FAT, and some file servers, keep whole seconds only."""
    return status.st_mtime_ns % 10**9 == 0


class LocalChanges(FileSystemEventHandler):
    """From the operating system's notices. Only Linux reports opening and closing."""

    def __init__(self, folder: Path) -> None:
        self._queue: SimpleQueue[Change] = SimpleQueue()
        self._offset_s = _wall_offset_s()
        self._observer = Observer()
        self._observer.schedule(self, str(folder))
        self._observer.start()

    @property
    def alive(self) -> bool:
        return all(emitter.is_alive() for emitter in self._observer.emitters)

    def take(self, timeout_s: float) -> list[Change]:
        try:
            first = self._queue.get(timeout=timeout_s)
        except Empty:
            return []
        return [first, *(self._queue.get() for _ in range(self._queue.qsize()))]

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: FileSystemEvent) -> None:
        if not event.is_directory and (kind := _KINDS.get(event.event_type)):
            path = Path(os.fsdecode(event.dest_path or event.src_path))
            self._queue.put(Change(path, kind, self._time_of(path)))

    def _time_of(self, path: Path) -> float:
        """A notice is late if this process stalls. POSIX stamps each write and rename in ctime."""
        now_s, offset_s = clock.now_s(), _wall_offset_s()
        stepped, self._offset_s = abs(offset_s - self._offset_s) > _STAMP_TICK_S, offset_s
        with suppress(OSError):
            status = path.stat()
            if os.name == "posix" and not (stepped or _is_coarse(status)):
                return min(now_s, status.st_ctime + offset_s)
        return now_s


class ShareClock:
    """Places another computer's stamps on our clock.

    Each file changed between two looks, which bounds the difference between the two clocks.
    """

    def __init__(self) -> None:
        self._low_s, self._high_s = -math.inf, math.inf

    def place(self, stamp_s: float, before_s: float, seen_s: float) -> tuple[float, float]:
        """The time of a file with this time of day, and how far that may be out."""
        low_s, high_s = before_s - stamp_s - _STAMP_TICK_S, seen_s - stamp_s
        # A jump means that a clock was set, or that a cache hid the file for a while.
        jump_s = max(low_s - self._high_s, 0) + min(high_s - self._low_s, 0)
        if abs(jump_s) > _LARGEST_DRIFT_S:
            self._low_s, self._high_s = -math.inf, math.inf
        self._low_s = max(self._low_s + jump_s, low_s)
        self._high_s = min(self._high_s + jump_s, high_s)
        if self._low_s <= (offset_s := _wall_offset_s()) <= self._high_s:
            return stamp_s + offset_s, abs(jump_s)
        return stamp_s + self._high_s, max(abs(jump_s), self._high_s - self._low_s)


@dataclass
class _Known:
    version: tuple[int, int]
    checked_s: float


class ShareChanges:
    """Another computer's folder sends no notices, so it is listed again and again.

    Names are quick to list, but each file's size and time may cost a request to the server.
    """

    alive = True

    def __init__(self, folder: Path, period_s: float) -> None:
        self._folder, self._period_s = folder, period_s
        self._clock = ShareClock()
        self._listed_s = self._due_s = clock.now_s()
        found = {name: status for name in self._names() if (status := self._status(name))}
        # Oldest first.
        self._known = {
            name: _Known((status.st_mtime_ns, status.st_size), self._listed_s)
            for name, status in sorted(found.items(), key=lambda item: item[1].st_mtime_ns)
        }
        self._turn: deque[str] = deque()

    def take(self, timeout_s: float) -> list[Change]:
        time.sleep(min(max(self._due_s - clock.now_s(), 0), timeout_s))
        if clock.now_s() < self._due_s:
            return []
        before_s, self._listed_s, work_s = self._listed_s, clock.now_s(), time.thread_time()
        names = self._names()
        for name in self._known.keys() - names:
            del self._known[name]
        wanted = (names - self._known.keys()) | self._rechecked()
        changes = [change for name in wanted if (change := self._check(name, before_s))]
        # A huge folder is listed less often, and never takes more than a fifth of a core.
        self._due_s = self._listed_s + max(self._period_s, 5 * (time.thread_time() - work_s))
        return sorted(changes, key=lambda change: change.time_s)

    def close(self) -> None:
        pass

    def _names(self) -> set[str]:
        return set(os.listdir(self._folder))  # noqa: PTH208  (Paths take ten times as long.)

    def _status(self, name: str) -> os.stat_result | None:
        with suppress(FileNotFoundError):
            return (self._folder / name).stat()
        return None

    def _rechecked(self) -> set[str]:
        self._turn = self._turn or deque(self._known)
        in_turn = [self._turn.popleft() for _ in range(min(_RECHECKED, len(self._turn)))]
        ends = (*islice(self._known, _RECHECKED), *islice(reversed(self._known), _RECHECKED))
        return {*in_turn, *ends}

    def _check(self, name: str, before_s: float) -> Change | None:
        checked_s = clock.now_s()
        if not (status := self._status(name)):
            return None
        version = (status.st_mtime_ns, status.st_size)
        if known := self._known.get(name):
            before_s, known.checked_s = known.checked_s, checked_s
            if known.version == version:
                return None
            del self._known[name]
        self._known[name] = _Known(version, checked_s)
        path, seen_s = self._folder / name, clock.now_s()
        if not path.is_file():
            return None
        if _is_coarse(status):
            return Change(path, "written", seen_s, seen_s - before_s)
        # A file that is copied in keeps its mtime.
        stamp_s = max(status.st_mtime, status.st_ctime)
        return Change(path, "written", *self._clock.place(stamp_s, before_s, seen_s))
