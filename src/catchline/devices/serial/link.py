"""A serial port, or a TCP socket named socket://HOST:PORT, that is expected to talk."""

import time
from contextlib import suppress

from catchline.core.loading.extras import needs_extra
from catchline.core.reasons import ReasonCode
from catchline.devices import clock, reasons
from catchline.devices.base import DeviceError
from catchline.devices.serial.config import SerialConfig
from catchline.devices.stable_names import SERIAL_PORTS, require_stable_name

with needs_extra("line", "A serial device"):
    import serial

# Reading in batches costs far less than waking for each USB packet.
_POLL_S = 0.005
_CHUNK_BYTES = 1024
_LONGEST_LINE = 1024
# Windows keeps 4096 bytes unless asked for more: 0.39 s of the tactile firmware's frames.
_RECEIVE_BUFFER_BYTES = 1 << 18


class SerialLink:
    """`garbled` is the reason given when the device talks but makes no sense."""

    def __init__(self, config: SerialConfig, garbled: ReasonCode) -> None:
        self._config = config
        self._garbled = garbled
        self._port: serial.SerialBase | None = None
        self._understood_s = 0.0
        self._unclear = b""

    def open(self, greeting: bytes = b"") -> None:
        config = self._config
        require_stable_name(config.port, SERIAL_PORTS)
        try:
            self._port = serial.serial_for_url(
                config.port, config.baud, timeout=0, write_timeout=1, exclusive=True
            )
            if hasattr(self._port, "set_buffer_size"):
                self._port.set_buffer_size(_RECEIVE_BUFFER_BYTES)
            self._port.write(greeting)
        except (OSError, ValueError) as error:
            raise DeviceError(reasons.PORT_NOT_OPENED(port=config.port, error=error)) from None
        self.understood()

    def understood(self) -> None:
        """The driver made sense of what came, so the device counts as alive."""
        self._understood_s, self._unclear = clock.now_s(), b""

    def receive(self) -> bytes:
        assert self._port
        time.sleep(_POLL_S)
        try:
            data = chunk = self._port.read(_CHUNK_BYTES)
            while len(chunk) == _CHUNK_BYTES and len(data) < 128 * _CHUNK_BYTES:  # A backlog.
                chunk = self._port.read(_CHUNK_BYTES)
                data += chunk
        except OSError as error:
            raise DeviceError(reasons.PORT_LOST(port=self._config.port, error=error)) from None
        # Also when the reader itself stalled: what waited that long is stale, and may have holes.
        if 0 < self._config.silence_limit_s < clock.now_s() - self._understood_s:
            port, seconds = self._config.port, self._config.silence_s
            if self._unclear:
                sent = repr(self._unclear).removeprefix("b")
                raise DeviceError(self._garbled(port=port, seconds=seconds, sent=sent))
            raise DeviceError(reasons.PORT_SILENT(port=port, seconds=seconds))
        self._unclear = (self._unclear + data)[-40:]
        return data

    def close(self, farewell: bytes = b"") -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.write(farewell)
            with suppress(OSError):
                port.close()


class Lines:
    """Joins chunks into whole lines, without the first, whose start may have been missed."""

    def __init__(self) -> None:
        self._started = False
        self._rest = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = (self._rest + data).replace(b"\r", b"\n").split(b"\n")
        self._rest = rest[: _LONGEST_LINE + 1]
        if lines and not self._started:
            self._started, lines = True, lines[1:]
        # An overlong line is kept as one that no parser accepts, so that it counts as corrupt.
        return [line if len(line) <= _LONGEST_LINE else b"?" for line in lines if line.strip()]
