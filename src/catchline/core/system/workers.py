"""A map that uses every core, through joblib, unless the work is too short to gain."""

import multiprocessing
import os
import pickle
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from catchline.core.system.memory import reuse_freed_memory
from catchline.core.system.processes import exit_with_parent
from catchline.core.system.threads import ONE_CORE

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting the workers takes about a second, which only longer work wins back.
_SAMPLE_S, _WORTH_SHARING_S = 0.1, 3.0
_IDLE_WORKER_S = 30
# Workers that are still there from the last map cost only the job's journey.
_WORTH_WARM_WORKERS_S = 0.6


def ordered_map(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results come in order. The job, the items and the results must pickle."""
    worth_s = _WORTH_WARM_WORKERS_S if _are_workers_warm() else _WORTH_SHARING_S
    done, busy_s = 0, 0.0
    for item in items:
        if busy_s > _SAMPLE_S and busy_s / (done - 1) * (len(items) - done) > worth_s:
            break
        start_s = time.perf_counter()
        result = job(item)
        if done:  # The first item also pays for imports.
            busy_s += time.perf_counter() - start_s
        done += 1
        yield result
    if done < len(items) and (cores := _core_count()) > 1:
        # If a worker dies, as when memory runs out, this process does the rest.
        with suppress(BrokenExecutor):
            for result in _in_workers(job, items[done:], cores):
                done += 1
                yield result
    yield from map(job, items[done:])


def _are_workers_warm() -> bool:
    return any(child.name.startswith("LokyProcess") for child in multiprocessing.active_children())


def _core_count() -> int:
    from joblib import effective_n_jobs

    with warnings.catch_warnings(action="ignore"):  # A daemon may have no children, and gets 1.
        return int(effective_n_jobs(-1))


def _in_workers(
    job: Callable[[Item], Result], items: Sequence[Item], cores: int
) -> Iterator[Result]:
    from joblib import Parallel, delayed

    # joblib replaces a worker that has grown, as when it loads a network. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    parallel = Parallel(
        cores,
        backend="loky",
        return_as="generator",
        max_nbytes=None,
        idle_worker_timeout=_IDLE_WORKER_S,
        initializer=_start_worker,
        # Workers are kept between maps, and replaced when these arguments change.
        initargs=(os.getpid(), Path.cwd()),
    )
    # A job may hold a large model, so each worker reads it once and not with every batch.
    with TemporaryDirectory(prefix="catchline-") as folder:
        job_path = Path(folder, "job")
        job_path.write_bytes(pickle.dumps(job))
        results = parallel(delayed(_work)(job_path, item) for item in items)
        try:
            for result in results:  # noqa: UP028  (`yield from` would close it, with a warning.)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # A caller may stop early.
                results.close()


def _start_worker(parent_pid: int, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    os.environ.update(ONE_CORE)
    reuse_freed_memory()
    os.chdir(folder)
    exit_with_parent(parent_pid)


@lru_cache(maxsize=1)
def _job(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def _work(job_path: Path, item: object) -> Any:
    return _job(job_path)(item)
