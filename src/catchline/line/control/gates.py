"""Whether every answer of a model picks a gate."""

from collections.abc import Mapping

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.reasons import ReasonCode
from catchline.line.config import plc_mapping_of
from catchline.line.plc.answers import SEPARATOR, AnswerCoder
from catchline.line.plc.transports.modbus import ModbusTransport

NO_GATE = ReasonCode(
    "answer_has_no_gate",
    616,
    "The model {name} can answer the {sort_by} {words}, for which {lane} has no code. Give each a "
    "gate in the lane's codes, or 0 to send it to recheck, and start the line again.",
    "模型 {name} 可能给出 {sort_by} {words}，但 {lane} 没有对应的代码。请在该通道的 codes 中"
    "为每一项指定闸门（0 表示送复检），然后重启产线。",
)


def check_gates(
    model: Model, name: str, lane: str, sort_by: str | None, codes: Mapping[str, int] | None
) -> None:
    # Which words have a code is the same for every transport.
    coder = AnswerCoder(plc_mapping_of(model.station), ModbusTransport(), sort_by, codes)
    if words := coder.uncoded(model.answers()):
        sorted_by, quoted = SEPARATOR.join(coder.sort_by), ", ".join(map(repr, words))
        raise InputError(NO_GATE(name=name, sort_by=sorted_by, words=quoted, lane=lane))
