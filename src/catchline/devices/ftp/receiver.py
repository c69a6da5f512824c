"""An FTP server for cameras that push their photos. Uploads are held in memory only."""

import errno
import io
import logging
import os
import time
from pathlib import Path
from stat import S_IFDIR, S_IFMT, S_IFREG
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image, UnidentifiedImageError

from catchline.core.errors import InputError
from catchline.core.loading.extras import needs_extra
from catchline.core.reasons import Reason
from catchline.devices import clock, reasons
from catchline.devices.base import SIDE_FILE_SUFFIXES, DeviceError, Frame, number_in
from catchline.devices.ftp.config import FtpConfig
from catchline.formats.images import decode_image

with needs_extra("line", "An FTP camera"):
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.filesystems import AbstractedFS
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

LARGEST_UPLOAD_BYTES = 128 << 20
# A photo may come in parts, by APPE or REST. This is how long its next part is awaited.
_REST_WAIT_S = 0.5
# Listings show this many of the newest names.
_LISTED = 1000

_log = logging.getLogger(__name__)
# With no handler, pyftpdlib installs its own, which prints every command.
logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
logging.getLogger("pyftpdlib").setLevel(logging.WARNING)


class _Upload(io.BytesIO):
    def __init__(self, name: str, started_s: float, content: bytes = b"") -> None:
        super().__init__(content)
        self.name, self.started_s, self.content = name, started_s, content
        self.whole = False
        # Why it is no photo as it stands, and until when the rest may still come.
        self.fault: Reason | None = None
        self.due_s = 0.0

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > LARGEST_UPLOAD_BYTES:
            raise OSError(errno.EFBIG, "File too large")
        return super().write(data)

    def close(self) -> None:
        if not self.closed:
            self.content = self.getvalue()
        super().close()


class _Store:
    """What one server's connections share. Of a delivered photo, only name and size are kept."""

    def __init__(self) -> None:
        self.entries: dict[str, os.stat_result] = {}
        self.ended: list[_Upload] = []
        self.unfinished: dict[str, _Upload] = {}

    def list_entry(self, path: str, kind: int, size: int = 0) -> None:
        now_s = time.time()
        self.entries.pop(path, None)
        self.entries[path] = os.stat_result((kind | 0o755, 0, 0, 1, 0, 0, size, *[now_s] * 3))
        if len(self.entries) > _LISTED:
            del self.entries[next(iter(self.entries))]


class _Memory(AbstractedFS):  # type: ignore[misc]
    """Shows cameras the files and folders that they made, and never touches the disk."""

    cwd: str
    upload: _Upload

    def __init__(self, root: str, handler: Any) -> None:
        super().__init__(root, handler)
        self._store: _Store = handler.store

    def open(self, filename: str, mode: str) -> _Upload:
        begun = None if "w" in mode else self._store.unfinished.pop(filename, None)
        if begun:
            self.upload = _Upload(filename, begun.started_s, begun.content)
            self.upload.seek(0, os.SEEK_END)
        else:
            self.upload = _Upload(filename, clock.now_s())
        return self.upload

    def stat(self, path: str) -> os.stat_result:
        if path in (self.root, self.ftp2fs(self.cwd)) and path not in self._store.entries:
            self._store.list_entry(path, S_IFDIR)
        if path not in self._store.entries:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return self._store.entries[path]

    lstat = stat

    def isdir(self, path: str) -> bool:
        return self._kind(path) == S_IFDIR

    def isfile(self, path: str) -> bool:
        return self._kind(path) == S_IFREG

    def lexists(self, path: str) -> bool:
        return bool(self._kind(path))

    def getsize(self, path: str) -> int:
        return self.stat(path).st_size

    def getmtime(self, path: str) -> float:
        return self.stat(path).st_mtime

    def listdir(self, path: str) -> list[str]:
        entries = map(Path, self._store.entries)
        return [entry.name for entry in entries if entry.parent == Path(path)]

    def chdir(self, path: str) -> None:
        self.cwd = self.fs2ftp(path)

    def mkdir(self, path: str) -> None:
        self._store.list_entry(path, S_IFDIR)

    def remove(self, path: str) -> None:
        self._store.entries.pop(path, None)

    rmdir = remove

    def rename(self, source: str, target: str) -> None:
        if entry := self._store.entries.pop(source, None):
            self._store.entries[target] = entry

    def _kind(self, path: str) -> int:
        try:
            return S_IFMT(self.stat(path).st_mode)
        except FileNotFoundError:
            return 0


class _Handler(FTPHandler):  # type: ignore[misc]
    abstracted_fs = _Memory
    banner = "Catchline"
    # Cameras keep their connection through a break.
    timeout = 24 * 3600
    # STOU would write to the disk.
    proto_cmds = {name: rule for name, rule in FTPHandler.proto_cmds.items() if name != "STOU"}  # noqa: RUF012
    store: _Store

    def on_file_received(self, file: str) -> None:
        self.fs.upload.whole = True
        self.on_incomplete_file_received(file)

    def on_incomplete_file_received(self, file: str) -> None:
        self.store.list_entry(file, S_IFREG, len(self.fs.upload.content))
        self.store.ended.append(self.fs.upload)

    def on_login_failed(self, username: str, password: str) -> None:
        _log.warning("FTP login from %s failed. Check its user and password.", self.remote_ip)


class FtpReceiver:
    def __init__(self, config: FtpConfig) -> None:
        self._config = config
        self._loop: Any = None
        self._store = _Store()
        self._notice_level = logging.WARNING

    def open(self) -> None:
        config = self._config
        ports = config.passive_ports
        try:
            self._root = TemporaryDirectory(ignore_cleanup_errors=True)  # Stays empty.
            self._loop = IOLoop()
            authorizer = DummyAuthorizer()
            password = config.password.get_secret_value()
            authorizer.add_user(config.user, password, self._root.name, perm="elwamfd")
            settings = {
                "authorizer": authorizer,
                "passive_ports": range(ports[0], ports[1] + 1) if ports else None,
                "store": self._store,
            }
            handler = type("Handler", (_Handler,), settings)
            FTPServer((str(config.address), config.port), handler, self._loop).max_cons = 32
        except OSError as error:
            raise DeviceError(
                reasons.FTP_NOT_LISTENING(address=config.address, port=config.port, error=error)
            ) from None

    def read(self, timeout_s: float) -> list[Frame]:
        deadline_s = clock.now_s() + timeout_s
        while True:
            self._loop.loop(0.02, blocking=False)
            frames = self._frames()
            if frames or clock.now_s() >= deadline_s:
                return frames

    def close(self) -> None:
        loop, self._loop = self._loop, None
        if loop:
            loop.close()
            self._root.cleanup()

    def _frames(self) -> list[Frame]:
        store, frames = self._store, []
        while store.ended:
            upload = store.ended.pop(0)
            if not upload.name.casefold().endswith(SIDE_FILE_SUFFIXES):
                if replaced := store.unfinished.pop(upload.name, None):
                    frames += self._give_up(replaced)
                frames += self._decode(upload)
        for upload in list(store.unfinished.values()):
            if clock.now_s() > upload.due_s:
                frames += self._give_up(store.unfinished.pop(upload.name))
        return frames

    def _decode(self, upload: _Upload) -> list[Frame]:
        name = Path(upload.name).name
        try:
            if not upload.whole:
                limit_mb = LARGEST_UPLOAD_BYTES >> 20
                raise InputError(reasons.UPLOAD_BROKEN(file=name, limit_mb=limit_mb))
            image = decode_image(upload.content, name)
        except InputError as error:
            upload.fault, upload.due_s = error.reasons[0], clock.now_s() + _REST_WAIT_S
            self._store.unfinished[upload.name] = upload
            return []
        upload.content = b""
        return [Frame(image, upload.started_s, number=number_in(name))]

    def _give_up(self, upload: _Upload) -> list[Frame]:
        """Cameras also send test files and job data, which are no piece's photo."""
        name, content, upload.content = Path(upload.name).name, upload.content, b""
        if upload.whole and not _starts_as_image(content):
            _log.log(self._notice_level, "The FTP upload %r is no image, and is ignored.", name)
            self._notice_level = logging.DEBUG
            return []
        return [Frame(None, upload.started_s, upload.fault, number=number_in(name))]


def _starts_as_image(content: bytes) -> bool:
    try:
        Image.open(io.BytesIO(content)).close()
    except UnidentifiedImageError:
        return False
    except Exception:  # Pillow knew the format, and then failed in its own way.
        return True
    return True
