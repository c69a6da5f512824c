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
            result = InputError("The work stopped early. Check the free memory, and try again.")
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
        return InputError(str(error))
    _log.error("Background work failed", exc_info=error)
    return InputError(f"Internal fault ({type(error).__name__}: {error}). Report it with the log.")


class Trainer:
    """Trains or compares, one at a time, while the page asks how that is going."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._job: BackgroundJob[Any] | None = None
        # The last task: what it is about, its `state`, and its `error` if that is `failed`.
        self.task: dict[str, Any] | None = None

    def start(self, work: Callable[[], T], keep: Callable[[T], None], **about: Any) -> None:
        """`keep` runs here: a starved process must never hold the lock on the record."""
        with self._lock:
            if self._job:
                raise HTTPException(409, "Another training or comparison is running. Wait for it.")
            self._job = BackgroundJob(work)
            self.task = about | {"state": "running", "started_s": time.time(), "error": None}
            arguments = (self._job, self.task, keep)
            threading.Thread(target=self._await, args=arguments, daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if self._job and self.task:
                self.task["state"] = "cancelled"
                self._job.cancel()
                self._job = None

    def _await(
        self, job: BackgroundJob[T], task: dict[str, Any], keep: Callable[[T], None]
    ) -> None:
        try:
            keep(job.result())
            ending = {"state": "done"}
        except Exception as error:
            ending = {"state": "failed", "error": str(_explained(error))}
        with self._lock:
            if self._job is job:
                task.update(ending)
                self._job = None
