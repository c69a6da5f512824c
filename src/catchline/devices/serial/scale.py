"""Any scale that sends its weight all the time, a line for each reading."""

import math
from collections.abc import Callable

from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError, Weighing
from catchline.devices.serial.config import ScaleConfig
from catchline.devices.serial.link import Lines, SerialLink
from catchline.devices.serial.weighing import Platform

GRAMS = {b"g": 1.0, b"kg": 1000.0, b"mg": 0.001, b"lb": 453.59237, b"oz": 28.349523125}
_LONGEST_LOAD_S = 30.0
# Readings that come after a longer wait have lost their times.
_STALL_S = 1.0


class StreamingScale:
    """`parse` gives a line's grams, infinite if out of range, and whether they are stable."""

    greeting = farewell = b""

    def __init__(
        self,
        config: ScaleConfig,
        link: SerialLink,
        parse: Callable[[bytes], tuple[float, bool] | None],
    ) -> None:
        self._config, self._link, self._parse = config, link, parse

    def open(self) -> None:
        self._lines = Lines()
        self._platform = Platform(self._config)
        self._link.open(self.greeting)
        self._empty_s = self._polled_s = clock.now_s()

    def read(self, timeout_s: float) -> list[Weighing]:
        deadline_s = clock.now_s() + timeout_s
        while not (weighings := self._poll()) and clock.now_s() < deadline_s:
            pass
        return weighings

    def close(self) -> None:
        self._link.close(self.farewell)

    def _poll(self) -> list[Weighing]:
        lines = self._lines.feed(self._link.receive())
        replies = [reply for line in lines if (reply := self._parse(line))]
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
