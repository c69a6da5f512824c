"""What every driver offers, and what it delivers. Times are `clock.now_s()`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.core.reasons import Reason

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Smart cameras save these beside their photos.
SIDE_FILE_SUFFIXES = (".txt", ".csv", ".xml", ".json", ".svg", ".log")


def number_in(file_name: str) -> int | None:
    """The last digits of a name such as `cam2_00417.jpg`, which are often the device's count."""
    digits = re.findall(r"[0-9]+", Path(file_name).stem)
    return int(digits[-1]) if digits else None


class DeviceError(InputError):
    """The device cannot be used now. Its `Reason` names it and says what to do."""


@dataclass(frozen=True, eq=False)
class Counted:
    """What a device may know of the order of its readings, which shows that a lane is in step."""

    _: KW_ONLY
    # The device's own count. It rises by one for each reading taken, lost ones included, and may
    # start again when the device is opened again.
    number: int | None = None
    # When it was taken by the device's own clock, whose origin is unknown.
    device_time_s: float | None = None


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
class Frame(Counted):
    """A photo, upright, grey (h, w) or RGB (h, w, 3); or no image, and the reason.

    `time_s` is the best estimate of when it was taken, so a frame that waited in a buffer is
    old. A lost photo shows as a piece with none.
    """

    image: NDArray[np.uint8] | None
    time_s: float
    fault: Reason | None = None


@dataclass(frozen=True)
class Weighing(Counted):
    """One animal's stay on the platform, from `start_s` to `time_s`; or no weight, and why."""

    weight_g: float | None
    start_s: float
    time_s: float
    fault: Reason | None = None


@dataclass(frozen=True)
class ExportedFile(Counted):
    """One animal's whole recording, completely written at `time_s`, for `Station.read`."""

    path: Path
    time_s: float
    fault: Reason | None = None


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
