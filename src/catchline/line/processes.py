"""Child processes that never outlive their parent, and listening sockets."""

import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from multiprocessing import resource_tracker
from typing import Any
from urllib.parse import urlsplit

from catchline.core.errors import InputError
from catchline.core.system.memory import reuse_freed_memory
from catchline.core.system.processes import exit_with_parent, lower_priority
from catchline.core.system.threads import BLAS_THREAD_LIMITS

SPAWN = multiprocessing.get_context("spawn")
# Ctrl-C, and on Windows Ctrl-Break. The console sends them to every process of the line.
CONSOLE_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGBREAK") if hasattr(signal, name)
]


class Child:
    """Runs `target(*arguments)` at once. Ctrl-C is left to the parent, which stops its children."""

    def __init__(self, target: Callable[..., object], *arguments: Any, nice: int = 0) -> None:
        # A library's spinning threads would take the cores that the loop needs.
        for name in BLAS_THREAD_LIMITS:
            os.environ.setdefault(name, "1")
        self.process = SPAWN.Process(target=_run, args=(os.getpid(), target, arguments))
        with _interrupts_held():
            self.process.start()
        if nice:
            # From here, so that the child's imports yield to the line too.
            lower_priority(self.process.pid, nice)

    @property
    def alive(self) -> bool:
        return self.process.is_alive()

    def stop(self, grace_s: float = 2.0) -> None:
        self.process.terminate()
        self.process.join(grace_s)
        self.process.kill()
        self.process.join()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits the signal mask, which covers its start-up. Windows has no such mask."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would clear the mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _run(parent_pid: int, target: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    for number in CONSOLE_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    exit_with_parent(parent_pid)
    reuse_freed_memory()
    target(*arguments)


def listen(address: object, port: int, purpose: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in str(address) else socket.AF_INET
    try:
        return socket.create_server((str(address), port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(
            f"Cannot listen for {purpose} on {address} port {port}: {reason}. Stop the program "
            "that has it, or choose another port or address."
        ) from None


def is_own_host(host: str, names: Collection[str] = ()) -> bool:
    """Judges a request's Host header. DNS rebinding needs a name, so a numeric one is safe."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", *map(str.lower, names)) or ip_address(name) is not None
    except ValueError:
        return False
