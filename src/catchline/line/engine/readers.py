"""A thread for each device, which reconnects it for as long as the line runs."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from catchline.core.errors import InputError
from catchline.devices.base import Device, DeviceError
from catchline.line.engine.feeds import Feed
from catchline.line.engine.tracking import Arrival

RETRY_S = 0.5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Health:
    lane: int
    name: str
    fault: str | None


class Reader:
    """`silence_s` is how long the device's driver takes to notice that it says nothing."""

    def __init__(
        self,
        device: Device,
        feed: Feed,
        tell_loop: Callable[[Arrival | Health], None],
        clock: Callable[[], float],
        silence_s: float = 0.0,
        warm: Callable[[], None] = lambda: None,
    ) -> None:
        self._warm = warm
        self._clock = clock
        self._silence_s = silence_s
        self._opened_s = 0.0
        self._device = device
        self._feed = feed
        self._tell_loop = tell_loop
        self._open = False
        self._health: Health | None = None

    def poll(self, timeout_s: float) -> bool:
        """One read, opening the device if need be. False if it failed."""
        try:
            if not self._open:
                self._device.open()
                self._open, self._opened_s = True, self._clock()
            readings = self._device.read(timeout_s)
            for reading in readings:
                for arrival in self._feed.take(reading):
                    self._tell_loop(arrival)
        except Exception as error:  # Vendors' libraries fail in their own ways.
            _log.debug("Reading %s failed", self._feed.name, exc_info=True)
            self.close()
            self._report(str(error) if isinstance(error, DeviceError | InputError) else repr(error))
            return False
        # A silent device opens well and fails only later, which must not pass for a recovery.
        if readings or self._clock() - self._opened_s >= 1.25 * self._silence_s:
            self._report(None)
        return True

    def run(self, stopping: threading.Event) -> None:
        with suppress(Exception):  # Whatever is wrong, the first reading will report it.
            self._warm()
        while not stopping.is_set():
            if not self.poll(0.1):
                stopping.wait(RETRY_S)
        self.close()

    def close(self) -> None:
        self._open = False
        self._device.close()

    def _report(self, fault: str | None) -> None:
        health = Health(self._feed.lane, self._feed.name, fault)
        if health != self._health:
            self._health = health
            self._tell_loop(health)
