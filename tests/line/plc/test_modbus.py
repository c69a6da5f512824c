import socket
import struct
import time
from contextlib import closing, suppress

from catchline.line.config import PlcConfig
from catchline.line.plc.registers import At, base_address
from catchline.line.plc.transports.modbus import ModbusServer
from tests.devices.peers import free_port, wait_until


def request(function, value):
    return struct.pack(">HHHBBHH", 1, 0, 6, 1, function, base_address(0) + At.JOB, value)


def test_a_write_in_the_body_of_a_browsers_request_changes_nothing():
    address = ("127.0.0.1", free_port())

    def job():
        with suppress(ConnectionError), socket.create_connection(address, 30) as plc:
            plc.sendall(request(3, 1))
            return plc.recv(64)[-2:]

    with closing(ModbusServer(PlcConfig(port=address[1]), [0], lambda _: None)):
        wait_until(job)
        with socket.create_connection(address, 30) as browser, suppress(ConnectionError):
            browser.sendall(b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 12\r\n\r\n")
            time.sleep(0.2)
            browser.sendall(request(6, 7))
            browser.recv(64)
        assert job() == bytes(2)
