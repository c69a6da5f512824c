"""A map that moves to every core once the work left outweighs starting processes."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from catchline.core.threads import BLAS_THREAD_LIMITS, OPENCV_THREAD_LIMIT

Item = TypeVar("Item")
Result = TypeVar("Result")

_TIMING_S = 0.15
_WORTH_WORKERS_S = 2.0
_CHUNK_S = 0.1
# Each worker has a core, so its libraries must not start threads of their own.
_ONE_THREAD = dict.fromkeys((*BLAS_THREAD_LIMITS, OPENCV_THREAD_LIMIT), "1")

_worker_job: list[Callable[[Any], Any]] = []


def ordered_map(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results come in order, and few wait in memory. `job` must pickle."""
    busy_s = 0.0
    for done, item in enumerate(items):
        if busy_s > _TIMING_S:
            item_s = busy_s / (done - 1)
            if item_s * (len(items) - done) > _WORTH_WORKERS_S and _core_count() > 1:
                yield from _in_workers(job, items[done:], max(1, round(_CHUNK_S / item_s)))
                return
        start_s = time.perf_counter()
        result = job(item)
        if done:  # The first item also pays for imports.
            busy_s += time.perf_counter() - start_s
        yield result


def _core_count() -> int:
    from loky import cpu_count

    return int(cpu_count())


def _in_workers(
    job: Callable[[Item], Result], items: Sequence[Item], chunk_size: int
) -> Iterator[Result]:
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(initializer=_adopt, initargs=(job,), env=_ONE_THREAD)
    pending: deque[Future[list[Result]]] = deque()
    most_pending = 4 * _core_count()
    try:
        for first in range(0, len(items), chunk_size):
            pending.append(pool.submit(_work, items[first : first + chunk_size]))
            if len(pending) > most_pending:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(kill_workers=bool(pending))


def _adopt(job: Callable[[Any], Any]) -> None:
    _worker_job.append(job)


def _work(chunk: Sequence[Any]) -> list[Any]:
    return [_worker_job[0](item) for item in chunk]
