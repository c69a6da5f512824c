"""The Modbus register map: the handshake's values as 16-bit integers."""

from collections.abc import Sequence
from enum import IntEnum

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.core.errors import InputError
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import Handshake, PlcValues
from catchline.line.plc.reasons import VALUE_TOO_LARGE
from catchline.line.plc.transport import LaneLayout

MAP_VERSION = 1
NO_VALUE = -32768
LANE_SPAN = 100
_LARGEST = 32767


class Shared(IntEnum):
    """Addresses of the whole line's registers. Each lane has a later page of `LANE_SPAN`."""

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
    TAIL_CUT_POSITION = 76
    TAIL_CUT_SLANT = 77
    BOX_FULL_HIGH = 78
    BOX_FULL_LOW = 79
    LOT_ACK_HIGH = 80
    LOT_ACK_LOW = 81
    # The PLC writes these too, if it has any of them.
    LOT_HIGH = 90
    LOT_LOW = 91
    LIVE_ENCODER_HIGH = 92
    LIVE_ENCODER_LOW = 93
    BOX_ACK_HIGH = 94
    BOX_ACK_LOW = 95
    WEIGHT_HIGH = 96
    WEIGHT_LOW = 97
    WEIGHT_NUMBER = 98


WRITE_COUNT = At.RESULT_ACK + 1
READ_END = At.LOT_ACK_LOW + 1
SECOND_WRITE = range(At.LOT_HIGH, At.WEIGHT_NUMBER + 1)
# Multipliers: lengths are in 0.1 mm, angles in 0.01 degrees, and the load cell's weight in 0.1 g.
PER_MM, PER_DEG, PER_G = 10, 100, 10


def base_address(lane_index: int) -> int:
    return LANE_SPAN * (lane_index + 1)


def words(count: int) -> tuple[int, int]:
    """The low 32 bits, high word first."""
    return divmod(count % (1 << 32), 1 << 16)


def signed(count: int, bits: int = 32) -> int:
    """The low `bits` bits, read as two's complement."""
    half = 1 << (bits - 1)
    return (count + half) % (2 * half) - half


def answer_registers(mapping: PlcMapping, answer: Answer) -> list[int]:
    """From `At.VALUES` to the cut's last point. Raises InputError if a value does not fit."""
    registers = [NO_VALUE] * (At.CUT_POSITION - At.VALUES)
    for index, (name, multiplier) in enumerate(mapping.registers.items()):
        if name in answer.values:
            scale = 1 if name in mapping.codes else multiplier
            registers[index] = _scaled(name, answer.values[name], scale)
    if cut := answer.cut:
        registers += [
            _scaled("cut_position", cut.position_mm, PER_MM),
            _scaled("cut_slant", cut.slant_deg, PER_DEG),
            len(cut.points_mm),
            *(_scaled("cut_points", mm, PER_MM) for point in cut.points_mm for mm in point),
        ]
    return registers


def tail_cut_registers(answer: Answer | None) -> list[int]:
    if not (answer and (cut := answer.tail_cut)):
        return [NO_VALUE] * 2
    return [
        _scaled("tail_cut_position", cut.position_mm, PER_MM),
        _scaled("tail_cut_slant", cut.slant_deg, PER_DEG),
    ]


def _scaled(name: str, value: float, multiplier: int) -> int:
    if not abs(value * multiplier) < _LARGEST + 0.5:
        raise InputError(VALUE_TOO_LARGE(name=name, value=value, limit=_LARGEST / multiplier))
    return round(value * multiplier)


class Registers:
    """The holding registers of a whole line, by wire address."""

    def __init__(self, handshake: Handshake, lanes: Sequence[LaneLayout]) -> None:
        self._handshake, self._lanes = handshake, lanes
        self._written = [[0] * LANE_SPAN for _ in lanes]

    def read(self, address: int, count: int) -> list[int]:
        first, offset = divmod(address, LANE_SPAN)
        pages = range(first, (address + count - 1) // LANE_SPAN + 1)
        registers = [value for page in pages for value in _padded(self._page(page), LANE_SPAN)]
        return [value & 0xFFFF for value in registers[offset : offset + count]]

    def write(self, address: int, values: Sequence[int]) -> bool:
        """False if these are not the PLC's registers."""
        page, offset = divmod(address, LANE_SPAN)
        end = offset + len(values)
        writable = end <= WRITE_COUNT or (offset in SECOND_WRITE and end <= SECOND_WRITE.stop)
        if not (writable and 1 <= page <= len(self._lanes)):
            return False
        written, fresh = self._written[page - 1], dict(enumerate(values, offset))
        written[offset:end] = values

        def pair(high: At) -> int:
            return written[high] << 16 | written[high + 1]

        def fresh_pair(high: At) -> int | None:
            return pair(high) if high + 1 in fresh else None  # The low word completes it.

        told = PlcValues(
            job=written[At.JOB],
            encoder_count=pair(At.ENCODER_HIGH),
            stamp=written[At.STAMP],
            trigger=fresh.get(At.TRIGGER),
            result_ack=fresh.get(At.RESULT_ACK),
            lot=fresh_pair(At.LOT_HIGH),
            live_encoder_count=fresh_pair(At.LIVE_ENCODER_HIGH),
            box_ack=fresh_pair(At.BOX_ACK_HIGH),
            weight_g=signed(pair(At.WEIGHT_HIGH)) / PER_G,
            weight_number=fresh.get(At.WEIGHT_NUMBER),
        )
        self._handshake.write(page - 1, told)
        return True

    def _page(self, page: int) -> list[int]:
        line = self._handshake.read_line()
        if page == 0:
            return [line.heartbeat, line.ready, line.fault, len(self._lanes), MAP_VERSION]
        return self._lane_page(page - 1, line.heartbeat) if page <= len(self._lanes) else []

    def _lane_page(self, index: int, heartbeat: int) -> list[int]:
        lane = self._handshake.read(index)
        signals, result = lane.signals, lane.result
        registers = [
            *self._written[index][: At.HEARTBEAT],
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
        return [
            *registers,
            result.reason_number if result else 0,
            *tail_cut_registers(result.answer if result else None),
            *words(lane.box_full),
            *words(signals.lot),
            *self._written[index][READ_END:],
        ]


def _padded(registers: list[int], length: int, filler: int = 0) -> list[int]:
    return registers + [filler] * (length - len(registers))
