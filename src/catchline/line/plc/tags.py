"""The handshake's values as named tags. Every tag link, tag list and PLC program follows this."""

import math
import re
import struct
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.line.plc.answers import MAX_CUT_POINTS, Answer
from catchline.line.plc.handshake import LaneValues, PlcValues
from catchline.line.plc.messages import Result
from catchline.line.plc.registers import NO_VALUE, PER_DEG, PER_G, PER_MM, At, signed
from catchline.line.plc.transport import LaneLayout

# Both types take four bytes, so no maker's PLC pads a structure of them.
TAG_BYTES = 4
# The longest name in a Logix controller.
_MAX_NAME = 40

# By tag name. An array is a list.
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Tag:
    name: str
    meaning: str
    # Where Modbus has the same value, if it has. A wide value takes two registers.
    register: int | None = None
    wide: bool = False
    type: Literal["DINT", "REAL"] = "DINT"
    multiplier: int = 1
    # Above 1 for an array.
    count: int = 1
    start_value: int = 0

    @property
    def size(self) -> int:
        return TAG_BYTES * self.count

    def listed(self, values: Values) -> list[Any]:
        return list(values[self.name]) if self.count > 1 else [values[self.name]]

    def unlisted(self, numbers: list[Any]) -> Any:
        return numbers if self.count > 1 else numbers[0]


@dataclass(frozen=True)
class Block:
    """Tags that travel in one request. `lane` is the lane's name in the PLC, such as Lane1."""

    lane: str
    name: str
    tags: tuple[Tag, ...]

    @property
    def size(self) -> int:
        return sum(tag.size for tag in self.tags)

    def offset_of(self, tag: Tag) -> int:
        return sum(earlier.size for earlier in self.tags[: self.tags.index(tag)])

    def span_of(self, changed: Collection[str]) -> tuple[int, "Block"]:
        """The shortest run of tags that holds these, after its offset."""
        places = [index for index, tag in enumerate(self.tags) if tag.name in changed]
        run = self.tags[places[0] : places[-1] + 1]
        return self.offset_of(run[0]), replace(self, tags=run)

    def pack(self, values: Values, byte_order: str) -> bytes:
        numbers = (number for tag in self.tags for number in tag.listed(values))
        return struct.pack(byte_order + self._format, *numbers)

    def unpack(self, data: bytes | bytearray, byte_order: str) -> dict[str, Any]:
        numbers = iter(struct.unpack(byte_order + self._format, data))
        return {t.name: t.unlisted([next(numbers) for _ in range(t.count)]) for t in self.tags}

    @property
    def start_values(self) -> dict[str, Any]:
        return {tag.name: tag.unlisted([tag.start_value] * tag.count) for tag in self.tags}

    @property
    def _format(self) -> str:
        return "".join(("i" if tag.type == "DINT" else "f") * tag.count for tag in self.tags)


def _real(name: str, meaning: str, register: int, multiplier: int, count: int = 1) -> Tag:
    return Tag(name, meaning, register, type="REAL", multiplier=multiplier, count=count)


_STATUS = (
    Tag("ready", "1 if the lane may be fed", At.READY),
    Tag("fault", "The lowest fault code, or 0", At.FAULT),
    Tag("collect", "1 if every piece goes to recheck, to be labelled", At.COLLECT),
    Tag("job_ack", "job, or -1 if there is no such job", At.JOB_ACK),
    Tag("model", "The id of the model in force, or 0", At.MODEL),
    Tag("overrun", "1 if a result was dropped", At.OVERRUN),
    Tag("box_full", "One bit for each full box. Bit 0 is chute 1", At.BOX_FULL_HIGH, wide=True),
    Tag("lot_ack", "The number of the lot in force, or 0", At.LOT_ACK_HIGH, wide=True),
    # These change most often, and lie together so that one short write covers them.
    Tag("heartbeat", "Counts up 5 times a second while Catchline runs", At.HEARTBEAT),
    Tag("clock", "Hundredths of a second, from 0 to 32767", At.CLOCK),
    Tag("trigger_ack", "The last trigger taken", At.TRIGGER_ACK),
    Tag("buffered", "Results waiting", At.BUFFERED),
    Tag("result_valid", "Not 0 while there is a whole result", At.RESULT_VALID),
)
_RESULT = (
    Tag("result_number", "The trigger of the piece", At.RESULT_NUMBER),
    Tag("result_stamp", "The stamp of the piece", At.RESULT_STAMP),
    Tag("outcome", "1 is ok. Anything else means recheck, or do not cut", At.OUTCOME),
    Tag("code", "The gate or chute. 0 unless the outcome is 1", At.CODE),
    Tag("result_job", "The job of the piece", At.RESULT_JOB),
    Tag("result_encoder", "The count that the cut refers to", At.RESULT_ENCODER_HIGH, wide=True),
    Tag("record_id", "The id of the piece in the record", At.RECORD_ID_HIGH, wide=True),
    Tag("reason", "The number of the first reason, or 0", At.REASON),
)
_CUT = (
    _real("cut_position_mm", "The knife x at the middle of the cut", At.CUT_POSITION, PER_MM),
    _real("cut_slant_deg", "Against the knife y axis", At.CUT_SLANT, PER_DEG),
    Tag("cut_point_count", f"Up to {MAX_CUT_POINTS}", At.CUT_POINT_COUNT),
    _real("cut_points_mm", "x, y, x, y and so on", At.CUT_POINTS, PER_MM, 2 * MAX_CUT_POINTS),
)
_TAIL_CUT = (
    _real("tail_cut_position_mm", "The knife x of the tail cut", At.TAIL_CUT_POSITION, PER_MM),
    _real("tail_cut_slant_deg", "Against the knife y axis", At.TAIL_CUT_SLANT, PER_DEG),
)
_FROM_PLC = (
    Tag("job", "The model and recipe for the next trigger, or 0", At.JOB),
    Tag("encoder", "The encoder count at the trigger, or 0", At.ENCODER_HIGH, wide=True),
    Tag("stamp", "clock, as last read before the piece was seen", At.STAMP),
    Tag("trigger", "The number of the piece. Write it after encoder and stamp", At.TRIGGER),
    Tag("result_ack", "The number of the result just taken", At.RESULT_ACK),
    Tag("lot", "A new number starts a lot. 0 asks for nothing", At.LOT_HIGH, wide=True),
    Tag("live_encoder", "The encoder count now, or 0", At.LIVE_ENCODER_HIGH, wide=True),
    Tag("box_ack", "Set the bit of a changed box until box_full falls", At.BOX_ACK_HIGH, wide=True),
    Tag("weight_g", "From the load cell", At.WEIGHT_HIGH, True, "REAL", PER_G),
    Tag("weight_number", "The piece that was weighed. Write it after weight_g", At.WEIGHT_NUMBER),
    Tag("heartbeat_ack", "A copy of heartbeat, which shows that the program runs"),
)


class LaneTags:
    """One lane's three blocks. Users' lane names may be any text, so the PLC has Lane1, Lane2..."""

    def __init__(self, index: int, layout: LaneLayout) -> None:
        self.index, self.layout, self.name = index, layout, f"Lane{index + 1}"
        mapping = layout.mapping
        self._value_tags = dict(_value_tags(mapping))
        result = (*_RESULT, *self._value_tags.values())
        result += _CUT * bool(mapping.cut) + _TAIL_CUT * bool(mapping.tail_cut)
        listing = [f"{tag.name} {tag.type} {tag.count}" for tag in (*_STATUS, *result, *_FROM_PLC)]
        self.layout_id = zlib.crc32(" ".join([self.name, *listing]).encode()) % 32767 + 1
        # Last of all, so that it moves if any tag before it changes its size.
        guard = Tag("layout_id", "Tells this layout from any other", start_value=self.layout_id)
        self.status = Block(self.name, "status", _STATUS)
        self.result = Block(self.name, "result", result)
        self.from_plc = Block(self.name, "from_plc", (*_FROM_PLC, guard))
        self.blocks = (self.status, self.result, self.from_plc)

    def by_register(self) -> list[tuple[int, Block, Tag]]:
        """The tags that Modbus has, each after its offset."""
        tags = [(tag.register, block, tag) for block in self.blocks for tag in block.tags]
        placed = [(int(at), block, tag) for at, block, tag in tags if at is not None]
        return sorted(placed, key=lambda each: each[0])

    def result_values(self, result: Result) -> Values:
        trigger, answer = result.trigger, result.answer
        return {
            **{tag.name: tag.unlisted([NO_VALUE] * tag.count) for tag in self.result.tags},
            "result_number": trigger.number or 0,
            "result_stamp": trigger.stamp,
            "outcome": result.outcome.register,
            "code": answer.code if answer else 0,
            "result_job": trigger.job,
            "result_encoder": signed(result.encoder_count),
            "record_id": signed(result.record_id),
            "reason": result.reason_number,
            **(self._answer_values(answer) if answer else {}),
        }

    def _answer_values(self, answer: Answer) -> Values:
        values: dict[str, Any] = {
            tag.name: round(answer.values[name]) if tag.type == "DINT" else answer.values[name]
            for name, tag in self._value_tags.items()
            if name in answer.values
        }
        if cut := answer.cut:
            points_mm = [mm for point in cut.points_mm for mm in point]
            values |= {
                "cut_position_mm": cut.position_mm,
                "cut_slant_deg": cut.slant_deg,
                "cut_point_count": len(cut.points_mm),
                "cut_points_mm": points_mm + [NO_VALUE] * (2 * MAX_CUT_POINTS - len(points_mm)),
            }
        if cut := answer.tail_cut:
            values |= {"tail_cut_position_mm": cut.position_mm, "tail_cut_slant_deg": cut.slant_deg}
        return values


def lane_tags(lanes: Sequence[LaneLayout]) -> list[LaneTags]:
    return [LaneTags(index, layout) for index, layout in enumerate(lanes)]


def status_values(lane: LaneValues, heartbeat: int, result_valid: int) -> Values:
    signals = lane.signals
    return {
        "heartbeat": heartbeat,
        "clock": lane.clock,
        "ready": int(signals.ready),
        "fault": int(signals.fault),
        "collect": int(signals.collect),
        "job_ack": signals.job,
        "model": signals.model_id,
        "trigger_ack": lane.trigger_ack,
        "buffered": lane.buffered,
        "overrun": int(lane.overrun),
        "box_full": signed(lane.box_full),
        "lot_ack": signed(signals.lot),
        "result_valid": result_valid,
    }


def plc_values(told: Values) -> PlcValues:
    return PlcValues(
        job=told["job"],
        encoder_count=told["encoder"] % 2**32,
        stamp=told["stamp"],
        trigger=told["trigger"],
        result_ack=told["result_ack"],
        lot=told["lot"] % 2**32,
        live_encoder_count=told["live_encoder"] % 2**32,
        box_ack=told["box_ack"] % 2**32,
        # A REAL holds seven digits, and any after them are noise.
        weight_g=float(f"{told['weight_g']:.7g}") if math.isfinite(told["weight_g"]) else 0.0,
        weight_number=told["weight_number"],
    )


def _value_tags(mapping: PlcMapping) -> Iterator[tuple[str, Tag]]:
    """The prefix keeps a station's names apart from ours, and from every maker's keywords."""
    taken = set()
    for index, (name, multiplier) in enumerate(mapping.registers.items()):
        tag_name = f"value_{name.lower()}"
        plain = re.fullmatch(r"value_[a-z][a-z0-9]*(_[a-z0-9]+)*", tag_name)
        if not plain or len(tag_name) > _MAX_NAME or tag_name in taken:
            tag_name = f"value_{index + 1}"
        taken.add(tag_name)
        if name in mapping.codes:
            words = ", ".join(f"{code} {word}" for word, code in mapping.codes[name].items())
            yield name, Tag(tag_name, f"{name}: {words}", At.VALUES + index)
        else:
            yield name, _real(tag_name, name, At.VALUES + index, multiplier)
