"""Scales that speak MT-SICS, over a serial port or TCP."""

import math
import re

from catchline.devices import reasons
from catchline.devices.serial.config import ScaleConfig
from catchline.devices.serial.link import SerialLink
from catchline.devices.serial.scale import GRAMS, StreamingScale

_WEIGHT = re.compile(rb"S +([SD]) +(-?\d{1,9}(?:\.\d{1,9})?) +([a-z]+)")
_OUT_OF_RANGE = {b"S +": math.inf, b"S -": -math.inf}


def parse_reply(line: bytes) -> tuple[float, bool] | None:
    """Grams, infinite if out of range, and whether stable. None for any other reply."""
    line = line.strip(b" \x11\x13")  # Many scales use XON and XOFF as delivered.
    if line in _OUT_OF_RANGE:
        return _OUT_OF_RANGE[line], False
    match = _WEIGHT.fullmatch(line)
    if not match or match[3] not in GRAMS:
        return None
    return float(match[2]) * GRAMS[match[3]], match[1] == b"S"


class Scale(StreamingScale):
    """Asks for a continuous stream (SIR). It never zeroes or tares: an animal may be on."""

    greeting = b"SIR\r\n"
    farewell = b"SI\r\n"  # Any other weight request ends the stream.

    def __init__(self, config: ScaleConfig) -> None:
        super().__init__(config, SerialLink(config, reasons.NO_WEIGHTS), parse_reply)
