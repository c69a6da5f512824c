"""A Logix controller's tags, on cpppo. `peers/__init__.py` gives the protocol."""

import json
import os
import re
import socket
import struct
import sys
import threading
import time

import quick_logix
from cpppo.server.enip import device, main

setup = json.loads(sys.argv[1])
written = threading.Condition()
arrays, places, lengths, types = {}, {}, {}, {}


class Array(device.Attribute):
    def __init__(self, name, *arguments, **options):
        super().__init__(name, *arguments, **options)
        arrays[name] = self

    def __setitem__(self, key, value):
        with written:
            super().__setitem__(key, value)
            written.notify_all()


def get(address):
    name, index, tag = places[address]
    values = arrays[name][index : index + tag["count"]]
    if tag["type"] == "REAL":
        values = [struct.unpack("f", struct.pack("i", word))[0] for word in values]
    return values if tag["count"] > 1 else values[0]


def put(address, value):
    name, index, tag = places[address]
    real = tag["type"] == "REAL"
    arrays[name][index] = struct.unpack("i", struct.pack("f", value))[0] if real else value


for each in setup["tags"]:
    array, start = re.fullmatch(r"(\w+)\[(\d+)\]", each["address"]).groups()
    places[each["address"]] = array, int(start), each
    lengths[array] = int(start) + each["count"]
    types[array] = "INT" if each["type"] == "INT" else types.get(array, "DINT")
words = ["--no-config", "--no-udp", "--address", f"127.0.0.1:{setup['port']}"]
words += [f"{name}={types[name]}[{length}]" for name, length in lengths.items()]
options = {"argv": words, "attribute_class": Array}
if setup.get("quick"):
    arrays |= {name: [0] * length for name, length in lengths.items()}
    options = {"port": setup["port"], "arrays": arrays, "written": written}
serve = quick_logix.serve if setup.get("quick") else main.main
threading.Thread(target=serve, kwargs=options, daemon=True).start()
while True:
    with socket.socket() as probe:
        if not probe.connect_ex(("127.0.0.1", setup["port"])):
            break
    time.sleep(0.02)
for each in setup["tags"]:
    put(each["address"], each["start_value"])
print("=[]", flush=True)
for line in sys.stdin:
    command = json.loads(line)
    with written:
        for place, number in command["set"].items():
            put(place, number)
        while command["until"] and not get(command["until"]):
            written.wait()
        print(f"={json.dumps([get(place) for place in command['get']])}", flush=True)
os._exit(0)
