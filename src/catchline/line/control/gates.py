"""Whether every answer of a model picks a gate."""

from collections.abc import Mapping

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.line.config import plc_mapping_of
from catchline.line.plc.answers import SEPARATOR, AnswerCoder
from catchline.line.plc.transports.modbus import ModbusTransport


def check_gates(
    model: Model, name: str, lane: str, sort_by: str | None, codes: Mapping[str, int] | None
) -> None:
    # Which words have a code is the same for every transport.
    coder = AnswerCoder(plc_mapping_of(model.station), ModbusTransport(), sort_by, codes)
    if words := coder.uncoded(model.answers()):
        sorted_by = SEPARATOR.join(coder.sort_by)
        raise InputError(
            f"The model {name} can answer the {sorted_by} {', '.join(map(repr, words))}, for "
            f"which {lane} has no code. Give each a gate in the lane's codes, or 0 to send it to "
            "recheck, and start the line again."
        )
