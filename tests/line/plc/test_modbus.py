import socket
import struct
import subprocess
import time
from contextlib import closing, suppress

from catchline.line.plc.link import PlcLink
from catchline.line.plc.registers import At, base_address
from catchline.line.plc.transport import LaneLayout
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.stations import STATIONS
from tests.devices.peers import free_port, wait_until


def serving(port):
    lanes = [LaneLayout("a", STATIONS["fish"].plc_mapping.get())]
    return closing(PlcLink(ModbusTransport(port=port), lanes, [0], lambda _: None))


def test_the_units_of_the_implementation_guide_reach_the_same_registers():
    port = free_port()

    def mbpoll(unit, *values):
        command = f"mbpoll -1 -0 -o 10 -p {port} -a {unit} -r 100 127.0.0.1".split()
        return subprocess.run([*command, *values], capture_output=True, text=True)

    with serving(port):
        wait_until(lambda: mbpoll(255, "77").returncode == 0)
        assert [mbpoll(unit).stdout.split()[-1] for unit in (1, 255, 0)] == ["77"] * 3
        assert mbpoll(2).returncode


def request(function, value):
    return struct.pack(">HHHBBHH", 1, 0, 6, 1, function, base_address(0) + At.JOB, value)


def test_a_write_in_the_body_of_a_browsers_request_changes_nothing():
    address = ("127.0.0.1", free_port())

    def job():
        with suppress(ConnectionError), socket.create_connection(address, 30) as plc:
            plc.sendall(request(3, 1))
            return plc.recv(64)[-2:]

    with serving(address[1]):
        wait_until(job)
        with socket.create_connection(address, 30) as browser, suppress(ConnectionError):
            browser.sendall(b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 12\r\n\r\n")
            time.sleep(0.2)
            browser.sendall(request(6, 7))
            browser.recv(64)
        assert job() == bytes(2)
