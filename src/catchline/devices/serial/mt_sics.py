"""Scales that speak MT-SICS, over a serial port or TCP."""

import math
import re

from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError, Weighing
from catchline.devices.config import ScaleConfig
from catchline.devices.serial.link import Lines, SerialLink
from catchline.devices.serial.weighing import Platform

_GRAMS = {b"g": 1.0, b"kg": 1000.0, b"mg": 0.001, b"lb": 453.59237, b"oz": 28.349523125}
_WEIGHT = re.compile(rb"S +([SD]) +(-?\d{1,9}(?:\.\d{1,9})?) +([a-z]+)")
_OUT_OF_RANGE = {b"S +": math.inf, b"S -": -math.inf}
_LONGEST_LOAD_S = 30.0
# Readings that come after a longer wait have lost their times.
_STALL_S = 1.0


def parse_reply(line: bytes) -> tuple[float, bool] | None:
    """Grams, infinite if out of range, and whether stable. None for any other reply."""
    line = line.strip(b" \x11\x13")  # Many scales use XON and XOFF as delivered.
    if line in _OUT_OF_RANGE:
        return _OUT_OF_RANGE[line], False
    match = _WEIGHT.fullmatch(line)
    if not match or match[3] not in _GRAMS:
        return None
    return float(match[2]) * _GRAMS[match[3]], match[1] == b"S"


class Scale:
    """Asks for a continuous stream (SIR). It never zeroes or tares: an animal may be on."""

    def __init__(self, config: ScaleConfig) -> None:
        self._config = config
        self._link = SerialLink(config, reasons.NO_WEIGHTS)

    def open(self) -> None:
        self._lines = Lines()
        self._platform = Platform(self._config)
        self._link.open(b"SIR\r\n")
        self._empty_s = self._polled_s = clock.now_s()

    def read(self, timeout_s: float) -> list[Weighing]:
        deadline_s = clock.now_s() + timeout_s
        while not (weighings := self._poll()) and clock.now_s() < deadline_s:
            pass
        return weighings

    def close(self) -> None:
        self._link.close(b"SI\r\n")  # Any other weight request ends the stream.

    def _poll(self) -> list[Weighing]:
        lines = self._lines.feed(self._link.receive())
        replies = [reply for line in lines if (reply := parse_reply(line))]
        since_s, now_s = self._polled_s, clock.now_s()
        self._polled_s = now_s
        if now_s - since_s > _STALL_S:
            raise DeviceError(reasons.SCALE_UNREAD(port=self._config.port, seconds=now_s - since_s))
        weighings = []
        for number, (weight_g, stable) in enumerate(replies, 1):
            if math.isfinite(weight_g):
                self._link.understood()
            if weight_g < self._config.empty_g:
                self._empty_s = now_s
            time_s = since_s + (now_s - since_s) * number / len(replies)
            if weighing := self._platform.add(weight_g, stable, time_s):
                weighings.append(weighing)
        if now_s - self._empty_s > _LONGEST_LOAD_S + self._config.longest_s:
            raise DeviceError(
                reasons.SCALE_NEVER_EMPTY(port=self._config.port, seconds=now_s - self._empty_s)
            )
        return weighings
