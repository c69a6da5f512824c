"""The Modbus TCP server. It has its own process, so that no inspection delays a reply."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from catchline.line.config import PlcConfig
from catchline.line.plc.handshake import Handshake
from catchline.line.plc.messages import FromPlc, ToPlc
from catchline.line.plc.registers import base_address
from catchline.line.processes import SPAWN, Child, listen

# Read holding and input registers, write one, write several, and write then read.
_FUNCTIONS = (3, 4, 6, 16, 23)


def check_server(config: PlcConfig) -> None:
    listen(config.address, config.port, "the PLC").close()


class ModbusServer:
    """The loop's end of the server."""

    def __init__(
        self, config: PlcConfig, last_numbers: Sequence[int], tell_loop: Callable[[FromPlc], None]
    ) -> None:
        check_server(config)
        self._pipe, far_end = SPAWN.Pipe()
        self._child = Child(_serve, config, last_numbers, far_end)
        far_end.close()
        self._relay = threading.Thread(target=_relay, args=(self._pipe, tell_loop), daemon=True)
        self._relay.start()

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


def _relay(pipe: Connection, deliver: Callable[[Any], object]) -> None:
    with suppress(EOFError, OSError):
        while True:
            deliver(pipe.recv())


def _serve(config: PlcConfig, last_numbers: Sequence[int], pipe: Connection) -> None:
    # A stranger's stray bytes are not worth a log line.
    logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
    asyncio.run(_listen(config, last_numbers, pipe))


async def _listen(config: PlcConfig, last_numbers: Sequence[int], pipe: Connection) -> None:
    from pymodbus.constants import ExcCodes
    from pymodbus.server import ModbusTcpServer
    from pymodbus.server.requesthandler import ServerRequestHandler
    from pymodbus.simulator import DataType, SimData, SimDevice

    class Handler(ServerRequestHandler):
        def callback_data(self, data: bytes, addr: tuple[Any, ...] | None = None) -> int:
            # Not Modbus. pymodbus would skip a browser's headers, and obey a web site's body.
            if any(data[2:4]):
                self.close()
                return len(data)
            return super().callback_data(data, addr)

    class Server(ModbusTcpServer):
        def callback_new_connection(self) -> ServerRequestHandler:
            return Handler(self, None, None, None)

    def tell_loop(message: FromPlc) -> None:
        with suppress(OSError):  # The loop has died, and this process is about to.
            pipe.send(message)

    handshake = Handshake(last_numbers, time.monotonic, tell_loop)

    async def access(
        function: int, _: int, address: int, count: int, registers: list[int], values: Any
    ) -> ExcCodes | None:
        if function not in _FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        if values:
            return None if handshake.write(address, values) else ExcCodes.ILLEGAL_ADDRESS
        registers[address : address + count] = handshake.read(address, count)
        return None

    size = base_address(len(last_numbers))
    device = SimDevice(
        config.unit_id, [SimData(0, count=size, datatype=DataType.REGISTERS)], action=access
    )
    server = Server(
        device,
        address=(str(config.address), config.port),
        # A PLC that loses power leaves its connection open, and there are only so many.
        max_silence=60,
    )
    await server.serve_forever(background=True)
    events = asyncio.get_running_loop()
    await asyncio.to_thread(
        _relay, pipe, lambda message: events.call_soon_threadsafe(handshake.take, message)
    )
