"""A thread for each device, which reconnects it for as long as the line runs."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.devices.base import Device
from catchline.line import reasons
from catchline.line.engine.parts import Part, PartMaker

RETRY_S = 0.5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DeviceState:
    lane: int
    name: str
    # Empty while the device works.
    faults: tuple[Reason, ...]


class Reader:
    """`silence_s` is how long the device's driver takes to notice that it says nothing."""

    def __init__(
        self,
        device: Device,
        maker: PartMaker,
        tell_loop: Callable[[Part | DeviceState], None],
        clock: Callable[[], float],
        silence_s: float = 0.0,
        warm: Callable[[], None] = lambda: None,
    ) -> None:
        self._warm = warm
        self._clock = clock
        self._silence_s = silence_s
        self._opened_s = 0.0
        self._device = device
        self._maker = maker
        self._tell_loop = tell_loop
        self._open = False
        self._state: DeviceState | None = None

    def poll(self, timeout_s: float) -> bool:
        """One read, opening the device if need be. False if it failed."""
        try:
            if not self._open:
                self._device.open()
                self._open, self._opened_s = True, self._clock()
            readings = self._device.read(timeout_s)
            for reading in readings:
                for part in self._maker.take(reading):
                    self._tell_loop(part)
        except Exception as error:  # Vendors' libraries fail in their own ways.
            _log.debug("Reading %s failed", self._maker.name, exc_info=True)
            self.close()
            failure = reasons.DRIVER_FAILED(error=repr(error))
            self._report(error.reasons if isinstance(error, InputError) else (failure,))
            return False
        # A silent device opens well and fails only later, which must not pass for a recovery.
        if readings or self._clock() - self._opened_s >= 1.25 * self._silence_s:
            self._report(())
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

    def _report(self, faults: tuple[Reason, ...]) -> None:
        state = DeviceState(self._maker.lane, self._maker.name, faults)
        if state != self._state:
            self._state = state
            self._tell_loop(state)
