"""What every driver offers, and what it delivers. Times are `time.monotonic()`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from catchline.core.stream import Block

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Smart cameras save these beside their photos.
SIDE_FILE_SUFFIXES = (".txt", ".csv", ".xml", ".json", ".svg", ".log")


class DeviceError(Exception):
    """The device cannot be used now. The message names it and says what to do."""


@dataclass(frozen=True, eq=False)
class Rows:
    """The next stretch of a stream, with what the device knows of it, such as `rate_hz`.

    `time_s` is when the last row arrived. Lost or corrupt rows always show as a gap in the
    blocks' indices, which keep rising when the same device is opened again.
    """

    block: Block
    facts: Mapping[str, Any]
    time_s: float


@dataclass(frozen=True, eq=False)
class Frame:
    """A photo, upright, grey (h, w) or RGB (h, w, 3); or no image, and the reason.

    `time_s` is the best estimate of when it was taken, so a frame that waited in a buffer is
    old. A lost photo shows as a piece with none.
    """

    image: NDArray[np.uint8] | None
    time_s: float
    fault: str | None = None


@dataclass(frozen=True)
class Weighing:
    """One animal's stay on the platform, from `start_s` to `time_s`; or no weight, and why."""

    weight_g: float | None
    start_s: float
    time_s: float
    fault: str | None = None


@dataclass(frozen=True)
class ExportedFile:
    """One animal's whole recording, completely written at `time_s`, for `Station.read`."""

    path: Path
    time_s: float
    fault: str | None = None


Reading = Rows | Frame | Weighing | ExportedFile


class Device(Protocol):
    """Used by one thread. After a DeviceError, close it and open the same object again."""

    def open(self) -> None: ...

    def read(self, timeout_s: float) -> Sequence[Reading]:
        """What has arrived, oldest first, or nothing after about `timeout_s`.

        A device that should talk all the time raises DeviceError once it falls silent.
        """

    def close(self) -> None:
        """Never raises, even if the device is not open."""
