from contextlib import closing

import pytest

from catchline.line.plc.messages import LotRequest
from catchline.line.plc.registers import At
from catchline.line.simulation.links import SimulatedLinks, demo_transport
from catchline.line.simulation.plc import PlcProgram
from tests.devices.peers import free_port, wait_until
from tests.line.plc.bench import LANES, Loop


@pytest.mark.parametrize("kind", ["modbus", "opcua", "s7"])
def test_the_simulated_plc_gets_its_result_over_each_link(kind):
    transport, program = demo_transport(kind, free_port()), PlcProgram(1)
    links = SimulatedLinks(transport, LANES)
    servers = links.start()

    def scan():
        if inputs := links.lanes[1].exchange(program.outputs, [1, 2, *[0] * 7]):
            program.scan(inputs, 0)
        return inputs and inputs[At.READY]

    try:
        with closing(Loop(transport)) as loop:
            wait_until(scan)
            piece = program.see(0, encoder_count=2**32 - 1)
            wait_until(lambda: scan() and piece.result)
            wait_until(lambda: loop.of(LotRequest) == [LotRequest(1, 65538)])
    finally:
        for server in servers:
            server.stop()
    assert piece.knife(9, 0.5).x_mm == 1 + 5
