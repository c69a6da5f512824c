"""A map that spreads over every core once the work left outweighs starting processes.

The calling process keeps working beside its helpers, so their start-up costs no waiting.
"""

import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from catchline.core.threads import ONE_CORE

Item = TypeVar("Item")
Result = TypeVar("Result")

_TIMING_S = 0.05
_CHUNK_S = 0.05
# The work left that pays for each new process, and for a new job in one that is running.
_WORTH_STARTING_S, _WORTH_SHARING_S = 1.0, 0.3
# Results that may wait for an earlier one: enough to keep the caller busy while helpers start.
_MOST_CHUNKS_AHEAD = 40
_CHUNKS_A_HELPER = 3


class _Crew:
    """Helper processes, started when first worth it."""

    def __init__(self) -> None:
        self.size = 0
        self.pool: Any = None

    def muster(self, left_s: float) -> bool:
        """Whether there are helpers to share this much work with."""
        if left_s > _WORTH_STARTING_S:
            size = int(min(_spare_cores(), left_s / _WORTH_STARTING_S))
            if size > self.size:
                # Unlike multiprocessing, loky neither forks threads nor reruns the user's script.
                from loky import ProcessPoolExecutor

                self.dismiss()
                self.size = size
                self.pool = ProcessPoolExecutor(
                    size, initializer=_end_with, initargs=(os.getpid(),), env=ONE_CORE
                )
        return self.size > 0 and left_s > _WORTH_SHARING_S

    def dismiss(self) -> None:
        if self.pool:
            self.pool.shutdown(kill_workers=True)  # They are idle, and a polite exit is slow.
        self.size, self.pool = 0, None


def _end_with(caller_pid: int) -> None:
    """A helper whose caller was killed would wait for ever, and hold its output open."""

    def watch() -> None:
        while os.getppid() == caller_pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


_kept_crew: ContextVar[_Crew | None] = ContextVar("crew", default=None)


@contextmanager
def _crew() -> Iterator[_Crew]:
    kept = _kept_crew.get()
    crew = kept or _Crew()
    try:
        yield crew
    finally:
        if not kept:
            crew.dismiss()


@contextmanager
def kept_workers() -> Iterator[None]:
    """Every map inside uses the same helpers, which keep their imports and networks loaded."""
    with _crew() as crew:
        token = _kept_crew.set(crew)
        try:
            yield
        finally:
            _kept_crew.reset(token)


def ordered_map(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results come in order, and few wait in memory. The job, items and results must pickle."""
    busy_s = 0.0
    with _crew() as crew:
        for done, item in enumerate(items):
            if busy_s > _TIMING_S:
                item_s = busy_s / (done - 1)
                if crew.muster(item_s * (len(items) - done)):
                    chunk_size = max(1, round(_CHUNK_S / item_s))
                    yield from _shared_or_alone(crew, job, items[done:], chunk_size)
                    return
            start_s = time.perf_counter()
            result = job(item)
            if done:  # The first item also pays for imports.
                busy_s += time.perf_counter() - start_s
            yield result


@lru_cache(maxsize=1)
def _spare_cores() -> int:
    from multiprocessing import current_process

    from loky import cpu_count

    # A daemon, such as a worker of the user's own pool, may have no children.
    return 0 if current_process().daemon else int(cpu_count()) - 1


def _shared_or_alone(
    crew: _Crew, job: Callable[[Item], Result], items: Sequence[Item], chunk_size: int
) -> Iterator[Result]:
    """If a helper dies, as when memory runs out, the caller does the rest."""
    done = 0
    try:
        for result in _shared(crew, job, items, chunk_size):
            yield result
            done += 1
    except BrokenExecutor:
        crew.dismiss()
    yield from map(job, items[done:])


def _shared(
    crew: _Crew, job: Callable[[Item], Result], items: Sequence[Item], chunk_size: int
) -> Iterator[Result]:
    from tempfile import TemporaryDirectory

    from threadpoolctl import ThreadpoolController

    threads = ThreadpoolController()
    pending: deque[Future[list[Result]]] = deque()
    # A job may hold a large model, so each helper reads it once and not with every chunk.
    with TemporaryDirectory(prefix="catchline-") as folder:
        job_path = Path(folder, "job")
        job_path.write_bytes(pickle.dumps(job))
        try:
            for first in range(0, len(items), chunk_size):
                chunk = items[first : first + chunk_size]
                if sum(not each.done() for each in pending) < _CHUNKS_A_HELPER * crew.size:
                    pending.append(crew.pool.submit(_work, job_path, chunk))
                else:
                    with threads.limit(limits=1):
                        results = [job(item) for item in chunk]
                    pending.append(Future())
                    pending[-1].set_result(results)
                most_pending = _MOST_CHUNKS_AHEAD + _CHUNKS_A_HELPER * crew.size
                while pending and (pending[0].done() or len(pending) > most_pending):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            wait(pending)  # No helper may still be writing when the caller goes on.


@lru_cache(maxsize=1)
def _job(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def _work(job_path: Path, chunk: Sequence[Any]) -> list[Any]:
    return [_job(job_path)(item) for item in chunk]
