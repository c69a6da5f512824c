"""Weight indicators that print a number a line, such as `ST,GS,+  0.245kg` or `245.0`."""

import math
import re
from functools import partial

from catchline.devices import clock, reasons
from catchline.devices.base import Device, Weighing
from catchline.devices.serial.config import IndicatorConfig
from catchline.devices.serial.link import Lines, SerialLink
from catchline.devices.serial.scale import GRAMS, StreamingScale

# One number, with no digit elsewhere. Its sign may stand apart, and a word after it is its unit.
_WEIGHT = re.compile(r"\D*?(-? *\d{1,9}(?:[.,]\d{1,9})?) *([a-z]*)\D*", re.ASCII)
_UNSTABLE, _OUT_OF_RANGE = re.compile(r"\bus\b|\?"), re.compile(r"\b(ol|over|under|err)")
# 1,250 g may be 1.25 g or 1250 g.
_AMBIGUOUS = re.compile(r"-? *[1-9]\d{0,2},\d{3}")
# A line that begins this long after the port was opened has been heard from its start.
_QUIET_S = 0.2


def parse_line(config: IndicatorConfig, line: bytes) -> tuple[float, bool] | None:
    """Grams, infinite if out of range, and whether stable. None if it holds no one weight."""
    text = line.decode("latin-1")
    if _OUT_OF_RANGE.search(text.lower()):
        return math.inf, False
    stable = not _UNSTABLE.search(text.lower())
    if config.pattern:
        found = config.pattern.search(text)
        text = (found and found[1]) or ""
    if not (match := _WEIGHT.fullmatch(text.lower())):
        return None
    number, unit = match[1], match[2] or config.unit or ""
    before = text[: match.start(1)]
    # A point or a minus just before the digits would be lost.
    if unit.encode() not in GRAMS or "-" in before or before.endswith("."):
        return None
    if unit in ("g", "mg") and _AMBIGUOUS.fullmatch(number):
        return None
    return float(number.replace(" ", "").replace(",", ".")) * GRAMS[unit.encode()], stable


class Checkweigher:
    """Prints one line for each animal. A line with no digit, such as a heading, is passed over."""

    def __init__(self, config: IndicatorConfig, link: SerialLink) -> None:
        self._config, self._link = config, link

    def open(self) -> None:
        self._lines = Lines()
        self._link.open()
        self._quiet_from_s = clock.now_s()

    def read(self, timeout_s: float) -> list[Weighing]:
        deadline_s = clock.now_s() + timeout_s
        while not (weighings := self._poll()) and clock.now_s() < deadline_s:
            pass
        return weighings

    def close(self) -> None:
        self._link.close()

    def _poll(self) -> list[Weighing]:
        data, now_s = self._link.receive(), clock.now_s()
        if data:
            self._quiet_from_s = math.inf
        elif now_s > self._quiet_from_s + _QUIET_S:
            data, self._quiet_from_s = b"\n", math.inf
        weighings = []
        for line in self._lines.feed(data):
            parsed = parse_line(self._config, line)
            if parsed and parsed[1] and 0 < parsed[0] < math.inf:
                weighings.append(Weighing(round(parsed[0], 2), now_s, now_s))
            elif parsed or re.search(rb"\d", line):
                sent = repr(line[:40]).removeprefix("b")
                fault = reasons.PRINTED_WEIGHT_REFUSED(sent=sent)
                weighings.append(Weighing(None, now_s, now_s, fault))
        return weighings


def indicator(config: IndicatorConfig) -> Device:
    link = SerialLink(config, reasons.NO_PRINTED_WEIGHTS)
    if config.prints == "once":
        return Checkweigher(config, link)
    return StreamingScale(config, link, partial(parse_line, config))
