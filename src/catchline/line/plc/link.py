"""The handshake and its transport have a process of their own, so no inspection delays a reply."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from catchline.devices import clock
from catchline.line.plc.handshake import Handshake
from catchline.line.plc.messages import FromPlc, ToPlc
from catchline.line.plc.transport import LaneLayout, Transport
from catchline.line.processes import SPAWN, Child


class PlcLink:
    """The loop's end. `last_numbers` holds each lane's last recorded piece number, or 0."""

    def __init__(
        self,
        transport: Transport,
        lanes: Sequence[LaneLayout],
        last_numbers: Sequence[int],
        tell_loop: Callable[[FromPlc], None],
    ) -> None:
        transport.check_start()
        self._pipe, far_end = SPAWN.Pipe()
        self._child = Child(_serve, transport, lanes, last_numbers, far_end)
        far_end.close()
        self._relay = _start_relay(self._pipe, tell_loop)

    @property
    def alive(self) -> bool:
        return self._relay.is_alive()

    def send(self, message: ToPlc) -> None:
        with suppress(OSError):  # `alive` tells.
            self._pipe.send(message)

    def close(self) -> None:
        self._child.stop()
        self._relay.join()
        self._pipe.close()


def _start_relay(pipe: Connection, deliver: Callable[[Any], object]) -> threading.Thread:
    def relay() -> None:
        with suppress(EOFError, OSError):
            while True:
                deliver(pipe.recv())

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    return thread


def _serve(
    transport: Transport, lanes: Sequence[LaneLayout], last_numbers: Sequence[int], pipe: Connection
) -> None:
    def tell_loop(message: FromPlc) -> None:
        with suppress(OSError):  # The loop has died, and this process is about to.
            pipe.send(message)

    handshake = Handshake(last_numbers, clock.now_s, tell_loop)
    _start_relay(pipe, handshake.take)
    transport.serve(handshake, lanes)
