"""How a station meets a line: what feeds its inputs, and what the PLC is told."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Demo:
    """The station's lane in the demo. Times count from the PLC's trigger."""

    per_minute: float
    # When each input is taken; for a stream, when the animal reaches the sensor.
    delays_s: Mapping[str, float]
    deadline_s: float
    training_count: int
    options: Mapping[str, Any] = field(default_factory=dict)
    # The simulator's calibration, where no device reports it.
    settings: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PlcMapping:
    # What feeds each input. A `stream` also accepts exported files, one animal each.
    feeds: Mapping[str, Literal["stream", "photo", "weight"]]
    # The verdict's values that the PLC reads, in register order, with each one's multiplier.
    registers: Mapping[str, int]
    demo: Demo
    # The number for each word of a value that is not a number, in lower case. The first value
    # here gives the result code, unless the lane names another. With none, the code is 1.
    codes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # The value that holds a cut: points in mm, along the belt from the piece's first row, and
    # across the sensor. A splitter with no encoder counts gives the fact `edge_mm`: how far
    # along the animal begins.
    cut: str | None = None
    # Facts for the splitter that a lane may give, besides the station's settings.
    stream_settings: tuple[str, ...] = ()
