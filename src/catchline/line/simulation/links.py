"""How the simulated PLC meets each link. Its program works on registers, whatever the link."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from catchline.core.errors import InputError
from catchline.line.plc.registers import (
    LANE_SPAN,
    NO_VALUE,
    READ_END,
    SECOND_WRITE,
    WRITE_COUNT,
    base_address,
    signed,
    words,
)
from catchline.line.plc.tags import Block, LaneTags, Values, lane_tags
from catchline.line.plc.transport import LaneLayout, Transport
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.line.plc.transports.opcua import VARIANT_TYPES, OpcUaTransport
from catchline.line.plc.transports.s7 import BYTE_ORDER, S7Transport, block_offsets
from catchline.line.processes import SPAWN, Child, listen

# Slower than on a line, since the demo plays both ends on a desktop.
POLL_S = 0.02
# Generous, since the simulated PLC shares a desktop's cores with everything else.
TRIGGER_TOLERANCE_S = 0.3


class LaneLink(Protocol):
    def exchange(
        self, outputs: Sequence[int], more_outputs: Sequence[int] = ()
    ) -> list[int] | None:
        """Writes from +0 and from +90, and reads from +0. None if Catchline does not answer."""


def demo_transport(kind: str, port: int) -> Transport:
    if kind == "modbus":
        return ModbusTransport(port=port, trigger_tolerance_s=TRIGGER_TOLERANCE_S)
    polled = {"opcua": OpcUaTransport, "s7": S7Transport}[kind]
    transport: Transport = polled(port=port, poll_s=POLL_S, trigger_tolerance_s=TRIGGER_TOLERANCE_S)
    return transport


class SimulatedLinks:
    """One link for each lane's process, and the PLC's own server if Catchline is its client."""

    def __init__(self, plc: Transport, lanes: Sequence[LaneLayout]) -> None:
        self._plc, self._tags = plc, lane_tags(lanes)
        self._memories: list[_Memory] = []
        self.lanes: Sequence[LaneLink]
        if isinstance(plc, ModbusTransport):
            self.lanes = [_ModbusClient(plc, index) for index in range(len(lanes))]
        elif isinstance(plc, OpcUaTransport | S7Transport):
            plc.check_start()
            listen(plc.host, plc.port, "the simulated PLC").close()
            self.lanes = self._memories = [_Memory(lane) for lane in self._tags]
        else:
            raise InputError(f"The simulated PLC has no {plc.kind} link.")

    def start(self) -> list[Child]:
        if not self._memories:
            return []
        serve: Callable[..., None] = (
            _serve_s7 if isinstance(self._plc, S7Transport) else _serve_opcua
        )
        return [Child(serve, self._plc, self._memories)]


def to_registers(block: Block, values: Values) -> dict[int, int]:
    """By offset, as the register map has them."""
    registers: dict[int, int] = {}
    for tag in block.tags:
        if tag.register is not None:
            whole = [n if n == NO_VALUE else n * tag.multiplier for n in tag.listed(values)]
            placed = words(round(whole[0])) if tag.wide else [round(n) & 0xFFFF for n in whole]
            registers |= enumerate(placed, tag.register)
    return registers


def from_registers(block: Block, registers: Sequence[int]) -> dict[str, Any]:
    values = block.start_values
    for tag in block.tags:
        if (at := tag.register) is not None:
            whole = [signed(registers[at + index], 16) for index in range(tag.count)]
            if tag.wide:
                whole = [signed(registers[at] << 16 | registers[at + 1])]
            exact = tag.type == "DINT"
            numbers = [n if exact or n == NO_VALUE else n / tag.multiplier for n in whole]
            values[tag.name] = tag.unlisted(numbers)
    return values


class _ModbusClient:
    def __init__(self, plc: ModbusTransport, index: int) -> None:
        self._plc, self._base = plc, base_address(index)
        self._client: Any = None

    def exchange(
        self, outputs: Sequence[int], more_outputs: Sequence[int] = ()
    ) -> list[int] | None:
        from pymodbus.client import ModbusTcpClient
        from pymodbus.exceptions import ModbusException

        plc, base = self._plc, self._base
        if self._client is None:
            logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
            self._client = ModbusTcpClient(str(plc.address), port=plc.port, retries=0)
        try:
            if more_outputs:
                address = base + SECOND_WRITE.start
                self._client.write_registers(address, list(more_outputs), device_id=plc.unit_id)
            reply = self._client.readwrite_registers(
                read_address=base,
                read_count=READ_END,
                write_address=base,
                values=list(outputs),
                device_id=plc.unit_id,
            )
        except (ModbusException, OSError):
            self._client.close()
            return None
        return None if reply.isError() else list(reply.registers)


class _Memory:
    """A lane's registers, shared between its program's process and the server's."""

    def __init__(self, lane: LaneTags) -> None:
        self.lane = lane
        self._registers: Any = SPAWN.Array("H", LANE_SPAN)

    def exchange(
        self, outputs: Sequence[int], more_outputs: Sequence[int] = ()
    ) -> list[int] | None:
        with self._registers.get_lock():
            registers, start = self._registers.get_obj(), SECOND_WRITE.start
            registers[:WRITE_COUNT] = outputs
            registers[start : start + len(more_outputs)] = more_outputs
            return list(registers[:READ_END])

    def swap(self, status: Values, result: Values) -> Values:
        """Takes what Catchline has written, and gives `from_plc`."""
        lane = self.lane
        shown = to_registers(lane.status, status) | to_registers(lane.result, result)
        with self._registers.get_lock():
            registers = self._registers.get_obj()
            for at, value in shown.items():
                registers[at] = value
            told = from_registers(lane.from_plc, registers[:])
        return told | {"heartbeat_ack": status["heartbeat"]}


def _serve_s7(plc: S7Transport, memories: Sequence[_Memory]) -> None:
    from snap7 import Server, SrvArea

    logging.getLogger("snap7").setLevel(logging.CRITICAL)
    offsets = block_offsets([memory.lane for memory in memories])
    places = {block: slice(start, start + block.size) for block, start in offsets.items()}
    data = bytearray().join(block.pack(block.start_values, BYTE_ORDER) for block in offsets)
    server = Server(log=False)
    server.register_area(SrvArea.DB, plc.db, data)
    server.start_to(plc.host, plc.port)
    while True:
        server.lock_area(SrvArea.DB, plc.db)
        for memory in memories:
            status, result, from_plc = memory.lane.blocks
            shown = (block.unpack(data[places[block]], BYTE_ORDER) for block in (status, result))
            data[places[from_plc]] = from_plc.pack(memory.swap(*shown), BYTE_ORDER)
        server.unlock_area(SrvArea.DB, plc.db)
        time.sleep(POLL_S)


def _serve_opcua(plc: OpcUaTransport, memories: Sequence[_Memory]) -> None:
    logging.getLogger("asyncua").setLevel(logging.CRITICAL)
    asyncio.run(_run_opcua(plc, memories))


async def _run_opcua(plc: OpcUaTransport, memories: Sequence[_Memory]) -> None:
    from asyncua import Server, ua

    server = Server()
    await server.init()
    server.set_endpoint(plc.url)
    server.set_server_name("Catchline's simulated PLC")
    server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
    while (index := len(await server.get_namespace_array())) <= int(plc.namespace):
        await server.register_namespace(f"urn:catchline:demo:{index}")
    node_ids: dict[Block, dict[str, Any]] = {}
    for memory in memories:
        lane = await server.nodes.objects.add_object(plc.namespace, memory.lane.name)
        for block in memory.lane.blocks:
            folder, node_ids[block] = await lane.add_object(plc.namespace, block.name), {}
            for tag in block.tags:
                node_id = node_ids[block][tag.name] = ua.NodeId(
                    plc.identifier(block, tag), plc.namespace
                )
                start, kind = block.start_values[tag.name], ua.VariantType[VARIANT_TYPES[tag.type]]
                name = ua.QualifiedName(tag.name, plc.namespace)
                node = await folder.add_variable(node_id, name, start, kind)
                await node.set_writable(block is not memory.lane.from_plc)

    def read(block: Block) -> Values:
        nodes = node_ids[block].items()
        return {name: server.read_attribute_value(node_id).Value.Value for name, node_id in nodes}

    async with server:
        while True:
            for memory in memories:
                status, result, from_plc = memory.lane.blocks
                standing, told = read(from_plc), memory.swap(read(status), read(result))
                for tag in from_plc.tags:
                    if told[tag.name] != standing[tag.name]:
                        value = ua.Variant(told[tag.name], ua.VariantType[VARIANT_TYPES[tag.type]])
                        await server.write_attribute_value(
                            node_ids[from_plc][tag.name], ua.DataValue(value)
                        )
            await asyncio.sleep(POLL_S)
