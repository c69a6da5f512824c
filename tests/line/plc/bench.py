"""A link between a stand-in for the loop and a PLC that runs the sample program."""

import queue
import re
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import replace

from catchline.devices import clock
from catchline.line.engine.entry import Outcome
from catchline.line.plc.answers import Answer, Cut
from catchline.line.plc.link import PlcLink
from catchline.line.plc.messages import Heartbeat, Result, Signals, Trigger
from catchline.line.plc.program import program_files
from catchline.line.plc.transport import TRANSPORTS, LaneLayout
from catchline.stations import STATIONS
from tests.devices.peers import PATIENCE_S, free_port
from tests.line.plc.peers import Peer
from tests.line.plc.structured_text import FunctionBlock

CRAB = STATIONS["crab"].plc_mapping.get()
FISH = replace(STATIONS["fish"].plc_mapping.get(), tail_cut="tail_cut_mm")
# The lane under test is the second, so that its addresses are not the first ones.
LANES = [LaneLayout("grader", CRAB), LaneLayout("header", FISH)]


def answer_for(number):
    """Every value depends on the number, so a mix of two results shows."""
    mm = number % 1000
    cut = Cut.through([(mm, y) for y in range(16)])
    return Answer(mm + 1, {"head_mm": mm + 0.5}, cut, Cut.through([(mm + 300, 0), (mm + 300, 9)]))


class Loop:
    """Passes each piece at once, unless it is told to hold the triggers."""

    def __init__(self, transport, lanes=LANES, last_number=0):
        self.heard, self.holding, self.deadline_s = [], False, PATIENCE_S
        self.signals, self._lane_count = Signals(ready=True), len(lanes)
        self._inbox = queue.SimpleQueue()
        self._link = PlcLink(transport, lanes, [last_number] * len(lanes), self._inbox.put)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def answer(self, trigger, due_s):
        number = trigger.number
        result = Result(
            trigger, due_s, Outcome.OK, answer_for(number), 0, trigger.encoder_count, number
        )
        self._inbox.put(result)

    def close(self):
        self._inbox.put(None)
        self._thread.join()
        self._link.close()

    def _run(self):
        beat_s = 0
        while True:
            if time.monotonic() >= beat_s:
                beat_s = time.monotonic() + 0.2
                self._link.send(Heartbeat((self.signals,) * self._lane_count))
            with suppress(queue.Empty):
                message = self._inbox.get(timeout=max(beat_s - time.monotonic(), 0))
                if message is None:
                    return
                if isinstance(message, Result):
                    self._link.send(message)
                    continue
                if isinstance(message, Trigger) and not self.holding:
                    self.answer(message, clock.now_s() + self.deadline_s)
                self.heard.append(message)


class Cable:
    """Relays TCP on loopback. While it is cut, whatever is sent is lost."""

    def __init__(self, far_port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.cut, self._far_port = self._listener.getsockname()[1], False, far_port
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(near,), daemon=True).start()

    def _relay(self, near):
        with (
            suppress(OSError),
            near,
            socket.create_connection(("127.0.0.1", self._far_port)) as far,
        ):
            lost = False
            while self.cut or not lost:
                for end in select.select([near, far], [], [], 0.05)[0]:
                    if not (data := end.recv(65536)):
                        return
                    if not (lost := lost or self.cut):
                        (far if end is near else near).sendall(data)


class Bench:
    def __init__(self, kind, folder):
        self._kind, self._folder, self._port = kind, folder, free_port()
        self.cable = Cable(self._port)
        polls = {"port": self.cable.port, "poll_s": 0.02}
        self.transport = TRANSPORTS[kind](**{"port": self._port} if kind == "modbus" else polls)
        self.peer, self.loop = None, Loop(self.transport)
        self.start_plc()

    def start_plc(self):
        """With all its memory cleared."""
        source = program_files(self.transport, LANES)["catchline.st"].decode()
        self.plc, self.acknowledging = FunctionBlock(source, "Catchline_Lane2_Logic"), True
        self.plc(ScanMs=200, MmPerCount=0.5)
        if self._kind != "modbus":
            tags = self.transport.tag_list(LANES)
            self.peer = Peer(self._kind, self._port, tags, self._folder)

    def stop_plc(self):
        if self.peer:
            self.peer.close()

    def close(self):
        self.loop.close()
        self.stop_plc()
        self.cable.close()

    def scan(self, **inputs):
        link = self.plc.Link
        acknowledged = link.from_plc.result_ack
        self.plc(**inputs)
        if not self.acknowledging:
            link.from_plc.result_ack = acknowledged
        self._exchange_tags() if self.peer else self._exchange_registers()

    def until(self, condition):
        limit_s = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < limit_s
            time.sleep(0.01)
            self.scan()

    def settle(self):
        """Until Catchline has heard the PLC, and has no result left."""
        status = self.plc.Link.status
        beat = status.heartbeat
        self.until(
            lambda: (
                self.plc.MayFeed
                and status.heartbeat != beat
                and (status.trigger_ack, status.buffered) == (self.plc.Piece, 0)
            )
        )

    def feed(self, wait=True):
        self.scan(PhotoEye=False)
        self.scan(PhotoEye=True)
        if wait:
            self.until(lambda: self.plc.Link.status.trigger_ack == self.plc.Piece)
        return self.plc.Piece

    def kept(self, number):
        return self.plc.Kept[number % len(self.plc.Kept)]

    def passes(self, number):
        """At the gate. A pass must be this piece's own, and whole."""
        self.scan(AtGate=number)
        if self.plc.Gate:
            kept, answer = self.kept(number), answer_for(number)
            assert (self.plc.Gate, kept.record_id) == (answer.code, number)
            assert kept.value_head_mm == answer.values["head_mm"]
            assert kept.cut_points_mm == [mm for point in answer.cut.points_mm for mm in point]
        return self.plc.MayCut

    def pass_one(self):
        number = self.feed()
        self.until(lambda: self.kept(number).outcome)
        assert self.passes(number)
        return number

    def _exchange_tags(self):
        link, rows = self.plc.Link, [row for row in self.peer.tags if row["lane"] == "header"]
        own = vars(link.from_plc)
        told = {row["address"]: own[row["name"]] for row in rows if row["written_by"] == "PLC"}
        rows = [row for row in rows if row["written_by"] != "PLC"]
        values = self.peer.exchange(told, [row["address"] for row in rows])
        for row, value in zip(rows, values, strict=True):
            block = link.status if hasattr(link.status, row["name"]) else link.result
            setattr(block, row["name"], value)

    def _exchange_registers(self):
        def mbpoll(options, values=()):
            timeout_s = 0.05 if self.cable.cut else 10
            command = f"mbpoll -1 -0 -o {timeout_s} -p {self.cable.port} {options} 127.0.0.1"
            words = [*command.split(), *(str(value % 65536) for value in values)]
            return subprocess.run(words, capture_output=True, text=True).stdout

        writes = list(self.plc.Writes)
        writes[5] = self.plc.Link.from_plc.result_ack
        mbpoll("-r 290", writes[90:])
        mbpoll("-r 200", writes[:6])
        reply = mbpoll(f"-r 210 -c {len(self.plc.Reads) - 10}")
        for address, value in re.findall(r"\[(\d+)\]:\s+(\d+)", reply):
            self.plc.Reads[int(address) - 200] = (int(value) + 32768) % 65536 - 32768
