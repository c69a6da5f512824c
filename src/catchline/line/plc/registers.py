"""The register map, and a verdict as scaled 16-bit integers. docs/plc.md publishes both."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from catchline.core.errors import InputError
from catchline.core.plc_mapping import PlcMapping
from catchline.line.engine.knife import Knife

MAP_VERSION = 1
# Counters run from 1 to this and then start again, so they are positive in a signed INT.
LAST_NUMBER = 32767
CLOCK_HZ = 100
CLOCK_WRAP = 32768
BUFFER_SIZE = 8
NO_VALUE = -32768
LANE_SPAN = 100
MAX_CUT_POINTS = 16


class Shared(IntEnum):
    HEARTBEAT = 0
    READY = 1
    FAULT = 2
    LANE_COUNT = 3
    MAP_VERSION = 4


class At(IntEnum):
    """Offsets from a lane's base address."""

    # The PLC writes these.
    JOB = 0
    ENCODER_HIGH = 1
    ENCODER_LOW = 2
    STAMP = 3
    TRIGGER = 4
    RESULT_ACK = 5
    # It reads the rest.
    HEARTBEAT = 10
    CLOCK = 11
    READY = 12
    FAULT = 13
    COLLECT = 14
    JOB_ACK = 15
    MODEL = 16
    TRIGGER_ACK = 17
    BUFFERED = 18
    OVERRUN = 19
    RESULT_VALID = 20
    RESULT_NUMBER = 21
    RESULT_STAMP = 22
    OUTCOME = 23
    CODE = 24
    RESULT_JOB = 25
    RESULT_ENCODER_HIGH = 26
    RESULT_ENCODER_LOW = 27
    RECORD_ID_HIGH = 28
    RECORD_ID_LOW = 29
    VALUES = 30
    CUT_POSITION = 40
    CUT_SLANT = 41
    CUT_POINT_COUNT = 42
    CUT_POINTS = 43


WRITE_COUNT = At.RESULT_ACK + 1
READ_END = At.CUT_POINTS + 2 * MAX_CUT_POINTS
MEASURE_COUNT = READ_END - At.VALUES


def base_address(lane_index: int) -> int:
    return LANE_SPAN * (lane_index + 1)


def following(number: int) -> int:
    return number % LAST_NUMBER + 1


def words(count: int) -> tuple[int, int]:
    """The low 32 bits, high word first."""
    return divmod(count % (1 << 32), 1 << 16)


class Encoder:
    """A lane's rules for telling the PLC a verdict's values."""

    def __init__(
        self,
        plc_mapping: PlcMapping,
        sort_by: str | None = None,
        codes: Mapping[str, int] | None = None,
        knife: Knife | None = None,
    ) -> None:
        self._wiring = plc_mapping
        self._knife = knife
        self._sort_by = sort_by or next(iter(plc_mapping.codes), None)
        self._codes = plc_mapping.codes.get(self._sort_by or "", {})
        if codes is not None:
            self._codes = {word.casefold(): code for word, code in codes.items()}

    def code(self, values: Mapping[str, Any]) -> int:
        if self._sort_by is None:
            return 1
        if self._sort_by not in values:
            raise InputError(
                f"The verdict has no {self._sort_by} to sort by. Give the lane the inputs that it "
                "needs, or another sort_by."
            )
        word = str(values[self._sort_by])
        if word.casefold() not in self._codes:
            raise InputError(
                f"The {self._sort_by} {word!r} has no code. Add it to the lane's codes."
            )
        return self._codes[word.casefold()]

    def measures(self, values: Mapping[str, Any], edge_mm: float = 0.0) -> tuple[int, ...]:
        """The registers from `At.VALUES` on. A value that does not fit is refused, not clipped.

        A cut is counted from `edge_mm` along the piece, where its encoder count applies.
        """
        registers = [NO_VALUE] * (At.CUT_POSITION - At.VALUES)
        for index, (name, multiplier) in enumerate(self._wiring.registers.items()):
            if (value := values.get(name)) is None:
                continue
            if name in self._wiring.codes:
                registers[index] = self._wiring.codes[name].get(str(value).casefold(), NO_VALUE)
            else:
                registers[index] = _scaled(name, value, multiplier)
        if self._wiring.cut and self._knife:
            registers += _cut(values.get(self._wiring.cut, ()), edge_mm, self._knife)
        return tuple(registers)


def _cut(path_mm: Any, edge_mm: float, knife: Knife) -> list[int]:
    if not 2 <= len(path_mm) <= MAX_CUT_POINTS:
        raise InputError(f"A cut needs 2 to {MAX_CUT_POINTS} points, and has {len(path_mm)}.")
    points = knife.place(np.asarray(path_mm)[:, :2] - (edge_mm, 0))
    if points[0, 1] > points[-1, 1]:
        points = points[::-1]
    along_mm, across_mm = points[-1] - points[0]
    middle_mm = np.interp((len(points) - 1) / 2, range(len(points)), points[:, 0])
    return [
        _scaled("The cut's position", float(middle_mm), 10),
        _scaled("The cut's slant", math.degrees(math.atan2(along_mm, across_mm)), 100),
        len(points),
        *(_scaled("A point of the cut", mm, 10) for mm in points.ravel().tolist()),
    ]


def _scaled(name: str, value: float, multiplier: int) -> int:
    if abs(scaled := round(value * multiplier)) > 32767:
        raise InputError(
            f"{name} is {value:g}, and its register holds up to {32767 / multiplier:g}."
        )
    return scaled
