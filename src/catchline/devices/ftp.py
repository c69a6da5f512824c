"""An FTP server for cameras that push their photos. Uploads are held in memory only."""

import errno
import io
import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from catchline.core.errors import InputError
from catchline.core.extras import needs_extra
from catchline.devices.base import SIDE_FILE_SUFFIXES, DeviceError, Frame
from catchline.devices.config import FtpConfig
from catchline.formats.images import decode_image

with needs_extra("line", "An FTP camera"):
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.filesystems import AbstractedFS
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

LARGEST_UPLOAD_BYTES = 128 << 20

_log = logging.getLogger(__name__)
# With no handler, pyftpdlib installs its own, which prints every command.
logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
logging.getLogger("pyftpdlib").setLevel(logging.WARNING)


class _Upload(io.BytesIO):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.started_s = time.monotonic()
        self.content = b""

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > LARGEST_UPLOAD_BYTES:
            raise OSError(errno.EFBIG, "File too large")
        return super().write(data)

    def close(self) -> None:
        if not self.closed:
            self.content = self.getvalue()
        super().close()


class _Memory(AbstractedFS):  # type: ignore[misc]
    """Agrees to the folders and renames that cameras ask for, and stores nothing."""

    cwd: str
    upload: _Upload

    def open(self, filename: str, mode: str) -> _Upload:
        self.upload = _Upload(filename)
        return self.upload

    def chdir(self, path: str) -> None:
        self.cwd = self.fs2ftp(path)

    def lexists(self, path: str) -> bool:
        return True

    def mkdir(self, path: str) -> None:
        pass

    def rename(self, source: str, target: str) -> None:
        pass


class _Handler(FTPHandler):  # type: ignore[misc]
    abstracted_fs = _Memory
    banner = "Catchline"
    # Cameras keep their connection through a break.
    timeout = 24 * 3600
    # STOU would write to the disk.
    proto_cmds = {name: rule for name, rule in FTPHandler.proto_cmds.items() if name != "STOU"}  # noqa: RUF012
    uploads: list[tuple[_Upload, bool]]

    def on_file_received(self, file: str) -> None:
        self.uploads.append((self.fs.upload, True))

    def on_incomplete_file_received(self, file: str) -> None:
        self.uploads.append((self.fs.upload, False))

    def on_login_failed(self, username: str, password: str) -> None:
        _log.warning("FTP login from %s failed. Check its user and password.", self.remote_ip)


class FtpReceiver:
    def __init__(self, config: FtpConfig) -> None:
        self._config = config
        self._loop: Any = None
        self._uploads: list[tuple[_Upload, bool]] = []

    def open(self) -> None:
        config = self._config
        ports = config.passive_ports
        try:
            self._root = TemporaryDirectory()  # Stays empty.
            self._loop = IOLoop()
            authorizer = DummyAuthorizer()
            password = config.password.get_secret_value()
            authorizer.add_user(config.user, password, self._root.name, perm="elwmf")
            settings = {
                "authorizer": authorizer,
                "passive_ports": range(ports[0], ports[1] + 1) if ports else None,
                "uploads": self._uploads,
            }
            handler = type("Handler", (_Handler,), settings)
            FTPServer((str(config.address), config.port), handler, self._loop).max_cons = 32
        except OSError as error:
            raise DeviceError(
                f"Cannot listen for FTP on {config.address}, port {config.port} ({error}). Give "
                "an address of this computer, and a free port above 1023 for each camera."
            ) from None

    def read(self, timeout_s: float) -> list[Frame]:
        deadline_s = time.monotonic() + timeout_s
        while True:
            self._loop.loop(0.02, blocking=False)
            frames = [
                self._frame(upload, whole)
                for upload, whole in self._uploads
                if not upload.name.casefold().endswith(SIDE_FILE_SUFFIXES)
            ]
            self._uploads.clear()
            if frames or time.monotonic() >= deadline_s:
                return frames

    def close(self) -> None:
        loop, self._loop = self._loop, None
        if loop:
            loop.close()
            self._root.cleanup()

    def _frame(self, upload: _Upload, whole: bool) -> Frame:
        name, image, fault = Path(upload.name).name, None, None
        content, upload.content = upload.content, b""
        if whole:
            try:
                image = decode_image(content, name)
            except InputError as error:
                fault = str(error)
        else:
            fault = (
                f"The upload of {name} broke off, or passed {LARGEST_UPLOAD_BYTES >> 20} MB. "
                "Check the camera's network cable and image size."
            )
        return Frame(image, upload.started_s, fault)
