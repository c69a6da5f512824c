"""The Modbus TCP server, which the PLC polls."""

import asyncio
import logging
from collections.abc import Sequence
from ipaddress import IPv4Address
from typing import Any

from pydantic import Field, IPvAnyAddress

from catchline.core.declaration.plc_mapping import PlcMapping
from catchline.devices.config import Port
from catchline.line.plc.answers import Answer
from catchline.line.plc.handshake import Handshake
from catchline.line.plc.registers import (
    Registers,
    answer_registers,
    base_address,
    tail_cut_registers,
)
from catchline.line.plc.tags import lane_tags
from catchline.line.plc.transport import LaneLayout, TagList, Transport
from catchline.line.processes import listen

# Read holding and input registers, write one, write several, and write then read.
_FUNCTIONS = (3, 4, 6, 16, 23)
# The Modbus TCP implementation guide has clients use this unit, or 0, with no gateway between.
_DIRECT_UNIT = 255


class ModbusTransport(Transport):
    kind: str = "modbus"
    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"), description="This computer's address to listen on."
    )
    port: Port = Field(default=5020, description="The port to listen on.")
    unit_id: int = Field(default=1, ge=1, le=255, description="Units 0 and 255 are answered too.")

    def describe(self) -> str:
        return f"Modbus: {self.address} port {self.port}, unit {self.unit_id}"

    def check_start(self) -> None:
        listen(self.address, self.port, "the PLC").close()

    def check(self, lanes: Sequence[LaneLayout]) -> str:
        self.check_start()
        bases = (f"{lane.name} at {base_address(index)}" for index, lane in enumerate(lanes))
        return f"Port {self.port} on {self.address} is free. Registers: {', '.join(bases)}."

    def check_answer(self, mapping: PlcMapping, answer: Answer) -> None:
        answer_registers(mapping, answer)
        tail_cut_registers(answer)

    def tag_list(self, lanes: Sequence[LaneLayout]) -> TagList:
        return [
            {
                "lane": lane.layout.name,
                "name": tag.name,
                "address": base_address(lane.index) + register,
                "type": "DINT, high word first" if tag.wide else "INT",
                "count": tag.count,
                "written_by": "PLC" if block is lane.from_plc else "Catchline",
                "multiplier": tag.multiplier,
                "meaning": tag.meaning,
            }
            for lane in lane_tags(lanes)
            for register, block, tag in lane.by_register()
        ]

    def serve(self, handshake: Handshake, lanes: Sequence[LaneLayout]) -> None:
        # A stranger's stray bytes are not worth a log line.
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        asyncio.run(_listen(self, Registers(handshake, lanes), base_address(len(lanes))))


async def _listen(config: ModbusTransport, line: Registers, size: int) -> None:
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

    async def access(
        function: int, _: int, address: int, count: int, registers: list[int], values: Any
    ) -> ExcCodes | None:
        if function not in _FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        if values:
            return None if line.write(address, values) else ExcCodes.ILLEGAL_ADDRESS
        registers[address : address + count] = line.read(address, count)
        return None

    # pymodbus gives unit 0 to the first of these.
    units = [
        SimDevice(unit, [SimData(0, count=size, datatype=DataType.REGISTERS)], action=access)
        for unit in {config.unit_id, _DIRECT_UNIT}
    ]
    server = Server(
        units,
        address=(str(config.address), config.port),
        # A PLC that loses power leaves its connection open, and there are only so many.
        max_silence=60,
    )
    await server.serve_forever()
