"""Each link's time from a trigger in the PLC's memory to a whole result there, against Modbus.

The loop answers at once with the largest result, a cut of 16 points. The peers are the tests'.
"""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pymodbus.client import ModbusTcpClient

from benchmarks.harness import Figure
from catchline.line.plc.registers import READ_END, At, base_address
from catchline.line.plc.transport import TRANSPORTS
from tests.devices.peers import free_port, wait_until
from tests.line.plc.bench import LANES, Loop
from tests.line.plc.peers import Peer, make_certificate

LANE = LANES[1:]
LINKS = ("opcua", "opcua, encrypted", "s7", "logix, quick peer", "logix, cpppo")
WARM_UP = 20
# Far faster than a PLC polls, which makes Modbus a hard mark to meet.
MODBUS_POLL_S = 0.001


def run(quick: bool) -> Iterator[Figure]:
    count = WARM_UP + (100 if quick else 1000)
    modbus_ms = list(_modbus_times_ms(count))[WARM_UP:]
    for name in LINKS:
        with TemporaryDirectory() as folder:
            times_ms = list(_tag_times_ms(name, Path(folder), count))[WARM_UP:]
        for rank in (50, 99):
            ours, theirs = (float(np.percentile(each, rank)) for each in (times_ms, modbus_ms))
            yield Figure(f"{name}: p{rank}", ours, "ms", "none", "Modbus", theirs)
        yield Figure(f"{name}: p99 over Modbus (at most 20)", ours - theirs, "ms", "none")


def _pause() -> None:
    """So that triggers fall anywhere in the polling cycle."""
    time.sleep(random.uniform(0.02, 0.04))


def _modbus_times_ms(count: int) -> Iterator[float]:
    port, base = free_port(), base_address(0)
    with closing(Loop(TRANSPORTS["modbus"](port=port), LANE)):
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        with closing(ModbusTcpClient("127.0.0.1", port=port)) as plc:
            wait_until(plc.connect)
            for number in range(1, count + 1):
                _pause()
                start_s = time.perf_counter()
                plc.write_registers(base + At.TRIGGER, [number])
                while not plc.read_holding_registers(base, count=READ_END).registers[
                    At.RESULT_VALID
                ]:
                    time.sleep(MODBUS_POLL_S)
                yield 1000 * (time.perf_counter() - start_s)
                plc.write_registers(base + At.RESULT_ACK, [number])


def _tag_times_ms(name: str, folder: Path, count: int) -> Iterator[float]:
    kind, _, variant = name.partition(", ")
    keys, options = {"port": free_port()}, {"quick": variant == "quick peer"}
    if variant == "encrypted":
        make_certificate(folder, "plc")
        keys |= {"server_certificate": "plc.pem"}
    transport = TRANSPORTS[kind].model_validate(keys, context={"folder": folder})
    if transport.make_credentials():
        options["trusted"] = str(transport.certificate)
    tags = transport.tag_list(LANE)
    at = {tag["name"]: tag["address"] for tag in tags}
    with (
        closing(Peer(kind, transport.port, tags, folder, **options)) as plc,
        closing(Loop(transport, LANE)),
    ):
        plc.exchange({}, until=at["ready"])
        for number in range(1, count + 1):
            _pause()
            start_s = time.perf_counter()
            shown = plc.exchange({at["trigger"]: number}, [at["result_number"]], at["result_valid"])
            yield 1000 * (time.perf_counter() - start_s)
            assert shown == [number]
            wait_until(
                lambda n=number: plc.exchange({at["result_ack"]: n}, [at["result_valid"]]) == [0]
            )
