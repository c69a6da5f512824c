"""The far ends of devices' cables, written from the protocols and not from the drivers."""

import itertools
import os
import socket
import threading
import time
import tty
from contextlib import closing, contextmanager, suppress

from pydantic import TypeAdapter

from catchline.devices.config import DeviceConfig, make_device

PATIENCE_S = 60
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
# The process's id keeps two runs of the tests apart.
_PORTS = itertools.count(10_000 + (os.getpid() % 10 * 4 + _WORKER % 4) * 500)


def configured(**settings):
    return TypeAdapter(DeviceConfig).validate_python(settings)


@contextmanager
def opened(**settings):
    with closing(make_device(configured(**settings))) as device:
        device.open()
        yield device


def read_until(device, enough=len):
    readings, deadline_s = [], time.monotonic() + PATIENCE_S
    while not enough(readings):
        assert time.monotonic() < deadline_s, f"Only {readings} arrived."
        readings += device.read(0.05)
    return readings


def wait_until(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def free_port():
    """From this test worker's own range, below those that the system gives to connections."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def tactile_frame(sequence, first, second, trigger=False):
    bits = int(first) + int(second) * 2**10 + int(trigger) * 2**20 + sequence * 2**21
    body, checksum = b"\xa5" + bits.to_bytes(5, "little"), 0xFFFF
    for byte in body:
        checksum ^= byte << 8
        for _ in range(8):
            checksum = (checksum << 1 ^ (0x1021 if checksum & 0x8000 else 0)) & 0xFFFF
    return body + checksum.to_bytes(2, "big")


class Cable:
    """A pseudo-terminal under a fixed name, so that it can be unplugged and plugged in again."""

    def __init__(self, link):
        self.link, self.port = link, str(link)
        self.plug()

    def plug(self):
        self.far, self._near = os.openpty()
        tty.setraw(self._near)
        self.link.symlink_to(os.ttyname(self._near))

    def unplug(self):
        if self.link.is_symlink():
            self.link.unlink()
            os.close(self.far)
            os.close(self._near)

    def send(self, data):
        while data:
            data = data[os.write(self.far, data) :]


class ScaleServer:
    """An MT-SICS scale on TCP. After SIR it sends `script`, then `idle` unless that is None."""

    def __init__(self, period_s=0.02):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self.script, self.idle, self.commands = [], b"S S       0.00 g", []
        self._period_s = period_s
        threading.Thread(target=self._serve, daemon=True).start()

    def place(self, weights_g):
        self.script += [b"S S       0.00 g"] * 3 + [b"S D %10.2f g" % each for each in weights_g]

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                with connection, suppress(OSError):
                    self._talk(connection)

    def _talk(self, connection):
        connection.settimeout(self._period_s)
        repeating = False
        while True:
            with suppress(TimeoutError):
                if not (command := connection.recv(64)):
                    return
                self.commands.append(command)
                repeating = command == b"SIR\r\n"
            if repeating and (reply := self.script.pop(0) if self.script else self.idle):
                connection.sendall(reply + b"\r\n")
