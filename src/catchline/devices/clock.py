"""The one clock of devices, the loop and the PLC link."""

import time


def now_s() -> float:
    """The same in every process, and never set back.

    On Linux this is `time.monotonic()`. On Windows before Python 3.13 that ticks every 15.6 ms.
    """
    return time.perf_counter()
