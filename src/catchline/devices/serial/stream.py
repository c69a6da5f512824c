"""Numbers a serial sensor's samples, so that every loss shows as a gap."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from catchline.core.declaration.stream import Block
from catchline.core.reasons import ReasonCode
from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError, Rows
from catchline.devices.serial.config import SerialFramesConfig, SerialTextConfig
from catchline.devices.serial.link import SerialLink

_RATE_WINDOW_S = 3.0
_RATE_TOLERANCE = 0.05
_PAUSE_S = 0.25


class Sample(NamedTuple):
    # How many samples were lost just before this one. None: an unknown number.
    lost: int | None
    values: Sequence[float]
    trigger: bool | None


class Decoder(Protocol):
    # Whether `lost` is beyond doubt, so that a pause in arrival does not mean a loss.
    exact: bool

    @property
    def facts(self) -> Mapping[str, Any]: ...

    def feed(self, data: bytes) -> list[Sample]: ...


class RateMeter:
    """Measures a stream's rate from each window's promptest arrival, which stalls cannot move."""

    def __init__(self, nominal_hz: float) -> None:
        self._nominal_hz = nominal_hz
        self._window_end_s: float | None = None
        self._promptest = (math.inf, 0, 0.0)
        self._previous: tuple[float, int, float] | None = None

    def add(self, index: int, time_s: float) -> float | None:
        """The rate, each time that a window ends."""
        self._promptest = min(self._promptest, (time_s - index / self._nominal_hz, index, time_s))
        self._window_end_s = self._window_end_s or time_s + _RATE_WINDOW_S
        if time_s < self._window_end_s:
            return None
        before, after = self._previous, self._promptest
        self._previous, self._promptest = after, (math.inf, 0, 0.0)
        self._window_end_s = time_s + _RATE_WINDOW_S
        if before is None:
            return None
        if after[2] - before[2] < _RATE_WINDOW_S / 2:  # Too close together to give a rate.
            self._previous = before
            return None
        return (after[1] - before[1]) / (after[2] - before[2])


class SerialStream:
    def __init__(
        self,
        config: SerialFramesConfig | SerialTextConfig,
        make_decoder: Callable[[], Decoder],
        garbled: ReasonCode,
    ) -> None:
        self._config = config
        self._make_decoder = make_decoder
        self._link = SerialLink(config, garbled)
        self._next_index = 0
        self._arrived_s: float | None = None
        self._rate_is_wrong = False

    def open(self) -> None:
        self._decoder = self._make_decoder()
        self._meter = RateMeter(self._config.rate_hz)
        self._link.open()

    def read(self, timeout_s: float) -> list[Rows]:
        deadline_s = clock.now_s() + timeout_s
        while not (samples := self._decoder.feed(self._link.receive())):
            if clock.now_s() >= deadline_s:
                return []
        self._link.understood()
        now_s = clock.now_s()
        blocks = self._number(samples, now_s)
        self._check_rate(now_s)
        if self._rate_is_wrong:
            return []
        rate_hz = self._config.rate_hz
        facts = {"rate_hz": rate_hz, **self._decoder.facts}
        return [
            Rows(block, facts, now_s - (self._next_index - _end_index(block)) / rate_hz)
            for block in blocks
        ]

    def close(self) -> None:
        self._link.close()

    def _number(self, samples: list[Sample], now_s: float) -> list[Block]:
        if self._arrived_s is None:
            samples[0], overdue = samples[0]._replace(lost=0), 0
        else:
            overdue = round((now_s - self._arrived_s) * self._config.rate_hz) - len(samples)
        self._arrived_s = now_s
        if not self._decoder.exact and overdue > _PAUSE_S * self._config.rate_hz:
            samples[0] = samples[0]._replace(lost=samples[0].lost or None)
        starts = [at for at, sample in enumerate(samples) if at == 0 or sample.lost != 0]
        blocks = []
        for start, end in pairwise([*starts, len(samples)]):
            losses, values, triggers = zip(*samples[start:end], strict=True)
            lost = max(overdue, 1) if losses[0] is None else losses[0]
            overdue -= lost
            trigger = None if triggers[0] is None else np.array(triggers)
            blocks.append(Block(np.array(values, np.float32), self._next_index + lost, trigger))
            self._next_index = _end_index(blocks[-1])
        return blocks

    def _check_rate(self, now_s: float) -> None:
        """After a wrong rate, samples are held back, also on reopening, until it is right."""
        measured_hz = self._meter.add(self._next_index, now_s)
        if measured_hz is None:
            return
        self._rate_is_wrong = abs(measured_hz / self._config.rate_hz - 1) > _RATE_TOLERANCE
        if self._rate_is_wrong:
            raise DeviceError(
                reasons.WRONG_RATE(
                    port=self._config.port, measured_hz=measured_hz, rate_hz=self._config.rate_hz
                )
            )


def _end_index(block: Block) -> int:
    return block.first_index + len(block.rows)
