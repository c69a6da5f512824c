"""What every child process needs, on any operating system."""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil

_POLL_S = 0.1
_LOWEST_NICE = 19


def exit_with_parent(parent_pid: int) -> None:
    """Call in a child. One whose parent was killed would hold its ports and output for ever."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def lower_priority(pid: int | None = None, nice: int = _LOWEST_NICE) -> None:
    """Raises a process's niceness, or this one's. Windows has two steps: below normal, and idle."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if sys.platform == "win32":
            idle = nice >= _LOWEST_NICE
            process.nice(psutil.IDLE_PRIORITY_CLASS if idle else psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            process.nice(min(process.nice() + nice, _LOWEST_NICE))
