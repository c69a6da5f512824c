"""Exports, kept under an address that cannot be guessed until they are fetched."""

import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse

from catchline.web.background import BackgroundJob

MAX_WAITING = 3


class Downloads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._job: BackgroundJob[None] | None = None
        self._ticket = ""
        self._waiting: dict[str, tuple[Path, str]] = {}

    def prepare(self, write: Callable[[Path], None], stem: str, suffix: str, ticket: str) -> str:
        """Has a background process `write` the file, and returns its address.

        The caller makes up the `ticket`, with which it can cancel the work.
        """
        if not self._lock.acquire(blocking=False):
            raise HTTPException(409, "Another export is being prepared. Wait for it.")
        token = secrets.token_urlsafe()
        path = Path(tempfile.mkdtemp(prefix="catchline-"), f"export{suffix}")
        try:
            self._job, self._ticket = BackgroundJob(partial(write, path)), ticket
            self._job.result()
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise
        finally:
            self._lock.release()
        self._waiting[token] = (path, stem + suffix)
        for forgotten in list(self._waiting)[:-MAX_WAITING]:
            shutil.rmtree(self._waiting.pop(forgotten)[0].parent)
        return f"download/{token}"

    def cancel(self, ticket: str) -> None:
        if self._job and ticket == self._ticket:
            self._job.cancel()

    def fetch(self, token: str) -> FileResponse:
        if not (found := self._waiting.pop(token, None)):
            raise HTTPException(404, "This export has been fetched already. Export it again.")
        path, name = found
        tidy = BackgroundTask(shutil.rmtree, path.parent)
        return FileResponse(path, filename=name, background=tidy)

    def close(self) -> None:
        if self._job:
            self._job.cancel()
        for path, _ in self._waiting.values():
            shutil.rmtree(path.parent)
