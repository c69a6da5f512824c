"""Long work, done in a process that gets only the CPU time that the line leaves."""

import logging
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar, cast

from starlette.exceptions import HTTPException

from catchline.core.errors import InputError
from catchline.line.processes import SPAWN, Child
from catchline.web.refusals import WORK_FAILED, WORK_STOPPED

T = TypeVar("T")
_log = logging.getLogger(__name__)


class BackgroundJob(Generic[T]):
    """Starts `work()`, which must pickle, as must its result."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._receiver, sender = SPAWN.Pipe(duplex=False)
        with sender:
            self._child = Child(_report, work, sender, nice=19)

    def result(self) -> T:
        try:
            with self._receiver:
                result = self._receiver.recv()
        except (EOFError, OSError):
            result = InputError(WORK_STOPPED())
        finally:
            self._child.stop()
        if isinstance(result, InputError):
            raise result
        return cast(T, result)

    def cancel(self) -> None:
        self._child.process.kill()


def _report(work: Callable[[], object], sender: Connection) -> None:
    try:
        sender.send(work())
    except Exception as error:
        sender.send(_explained(error))


def _explained(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return InputError(*error.args)
    _log.error("Background work failed", exc_info=error)
    return InputError(WORK_FAILED(error=f"{type(error).__name__}: {error}"))


class Trainer:
    """Trains or compares, one at a time, while the page asks how that is going."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._job: BackgroundJob[Any] | None = None
        # The last task: what it is about, its `state`, and its `reasons` if that is `failed`.
        self.task: dict[str, Any] | None = None

    def start(
        self,
        work: Callable[[], T],
        keep: Callable[[T], None],
        note_failure: Callable[[], None],
        **about: Any,
    ) -> None:
        """The last two run here: a starved process must never hold the lock on the record."""
        with self._lock:
            if self._job:
                raise HTTPException(409, "Another training or comparison is running. Wait for it.")
            self._job = BackgroundJob(work)
            self.task = about | {"state": "running", "started_s": time.time(), "reasons": ()}
            arguments = (self._job, self.task, keep, note_failure)
            threading.Thread(target=self._await, args=arguments, daemon=True).start()

    def cancel(self) -> dict[str, Any] | None:
        """Returns the task, if one was running. Nothing of it is kept."""
        with self._lock:
            if not (self._job and self.task):
                return None
            self.task["state"] = "cancelled"
            self._job.cancel()
            self._job = None
            return self.task

    def _await(
        self,
        job: BackgroundJob[T],
        task: dict[str, Any],
        keep: Callable[[T], None],
        note_failure: Callable[[], None],
    ) -> None:
        try:
            result = job.result()
            with self._lock:
                if self._job is job:
                    keep(result)
                    task["state"], self._job = "done", None
        except Exception as error:
            with self._lock:
                if self._job is job:
                    self._job = None
                    try:
                        note_failure()
                    finally:
                        task.update(state="failed", reasons=_explained(error).reasons)
