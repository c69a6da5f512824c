"""Just enough EtherNet/IP to read and write DINT arrays, for the benchmark alone.

cpppo takes 5 to 20 ms to parse a request, which hides the link's own time.
"""

import socket
import struct

UNCONNECTED, CONNECTED = 0x6F, 0x70
READ_TAG, DINT = 0x4C, 0xC4


def serve(port, arrays, written):
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            with listener.accept()[0] as client, client.makefile("rb") as stream:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while header := stream.read(24):
                    command, length = struct.unpack_from("<HH", header)
                    body = stream.read(length)
                    if command == UNCONNECTED:  # A connection is opened or closed.
                        body = body[:16] + bytes([body[16] | 0x80]) + bytes(29)
                    elif command == CONNECTED:
                        with written:
                            body = body[:22] + answer(body[22:], arrays)
                            written.notify_all()
                    client.sendall(struct.pack("<HH", command, len(body)) + header[4:] + body)


def answer(request, arrays):
    service, path, data = request[0], request[2 : 2 + 2 * request[1]], request[2 + 2 * request[1] :]
    array, element = arrays[path[2 : 2 + path[1]].decode()], path[2 + path[1] + path[1] % 2 :]
    start, success = element[1] if element else 0, bytes([service | 0x80, 0, 0, 0])
    if service == READ_TAG:
        (count,) = struct.unpack("<H", data)
        return success + struct.pack(f"<H{count}i", DINT, *array[start : start + count])
    (count,) = struct.unpack_from("<H", data, 2)
    array[start : start + count] = struct.unpack_from(f"<{count}i", data, 4)
    return success
