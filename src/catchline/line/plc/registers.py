"""The Modbus register map: the handshake's values as 16-bit integers. See docs/plc.md."""

from collections.abc import Sequence
from enum import IntEnum

from catchline.core.errors import InputError
from catchline.core.plc_mapping import PlcMapping
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import Handshake, PlcValues
from catchline.line.plc.reasons import VALUE_TOO_LARGE
from catchline.line.plc.transport import LaneLayout

MAP_VERSION = 1
NO_VALUE = -32768
LANE_SPAN = 100
_LARGEST = 32767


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
    REASON = 75


WRITE_COUNT = At.RESULT_ACK + 1
READ_END = At.REASON + 1


def base_address(lane_index: int) -> int:
    return LANE_SPAN * (lane_index + 1)


def words(count: int) -> tuple[int, int]:
    """The low 32 bits, high word first."""
    return divmod(count % (1 << 32), 1 << 16)


def answer_registers(mapping: PlcMapping, answer: Answer) -> list[int]:
    """From `At.VALUES` to the cut's last point. Raises InputError if a value does not fit."""
    registers = [NO_VALUE] * (At.CUT_POSITION - At.VALUES)
    for index, (name, multiplier) in enumerate(mapping.registers.items()):
        if name in answer.values:
            scale = 1 if name in mapping.codes else multiplier
            registers[index] = _scaled(name, answer.values[name], scale)
    if cut := answer.cut:
        registers += [
            _scaled("cut_position", cut.position_mm, 10),
            _scaled("cut_slant", cut.slant_deg, 100),
            len(cut.points_mm),
            *(_scaled("cut_points", mm, 10) for point in cut.points_mm for mm in point),
        ]
    return registers


def _scaled(name: str, value: float, multiplier: int) -> int:
    if not abs(value * multiplier) < _LARGEST + 0.5:
        raise InputError(VALUE_TOO_LARGE(name=name, value=value, limit=_LARGEST / multiplier))
    return round(value * multiplier)


class Registers:
    """The holding registers of a whole line, by wire address."""

    def __init__(self, handshake: Handshake, lanes: Sequence[LaneLayout]) -> None:
        self._handshake, self._lanes = handshake, lanes
        self._written = [[0] * WRITE_COUNT for _ in lanes]

    def read(self, address: int, count: int) -> list[int]:
        first, offset = divmod(address, LANE_SPAN)
        pages = range(first, (address + count - 1) // LANE_SPAN + 1)
        registers = [value for page in pages for value in _padded(self._page(page), LANE_SPAN)]
        return [value & 0xFFFF for value in registers[offset : offset + count]]

    def write(self, address: int, values: Sequence[int]) -> bool:
        """False if these are not the PLC's registers."""
        page, offset = divmod(address, LANE_SPAN)
        if not 1 <= page <= len(self._lanes) or offset + len(values) > WRITE_COUNT:
            return False
        written, fresh = self._written[page - 1], dict(enumerate(values, offset))
        written[offset : offset + len(values)] = values
        told = PlcValues(
            job=written[At.JOB],
            encoder_count=written[At.ENCODER_HIGH] << 16 | written[At.ENCODER_LOW],
            stamp=written[At.STAMP],
            trigger=fresh.get(At.TRIGGER),
            result_ack=fresh.get(At.RESULT_ACK),
        )
        self._handshake.write(page - 1, told)
        return True

    def _page(self, page: int) -> list[int]:
        line = self._handshake.read_line()
        if page == 0:
            return [line.heartbeat, line.ready, line.fault, len(self._lanes), MAP_VERSION]
        return self._lane(page - 1, line.heartbeat) if page <= len(self._lanes) else []

    def _lane(self, index: int, heartbeat: int) -> list[int]:
        lane = self._handshake.read(index)
        signals, result = lane.signals, lane.result
        registers = [
            *_padded(self._written[index], At.HEARTBEAT),
            *(heartbeat, lane.clock),
            *(signals.ready, signals.fault, signals.collect, signals.job, signals.model_id),
            *(lane.trigger_ack, lane.buffered, lane.overrun),
        ]
        if result:
            trigger, answer = result.trigger, result.answer
            registers += [1, trigger.number or 0, trigger.stamp, result.outcome.register]
            registers += [answer.code if answer else 0, trigger.job]
            registers += [*words(result.encoder_count), *words(result.record_id)]
            if answer:
                registers += answer_registers(self._lanes[index].mapping, answer)
        registers = _padded(_padded(registers, At.VALUES), At.REASON, NO_VALUE)
        return [*registers, result.reason_number if result else 0]


def _padded(registers: list[int], length: int, filler: int = 0) -> list[int]:
    return registers + [filler] * (length - len(registers))
