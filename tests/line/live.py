"""A real line in its own processes: real drivers, workers and Modbus, with numbered animals."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil
from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from catchline.line.engine.entry import Outcome
from catchline.line.plc.registers import READ_END, At
from catchline.line.record.store import Record
from catchline.line.simulation.plc import PlcProgram
from catchline.line.telemetry.status import FaultCode
from tests.devices.peers import PATIENCE_S, Cable, ScaleServer, free_port, tactile_frame, wait_until
from tests.line.tags import tag_model

ROOT = Path(__file__).resolve().parents[2]
RATE_HZ, DEADLINE_S = 200, 1.6
CONFIG = """
[plc]
port = {plc_port}
trigger_tolerance_s = 0.25
[web]
port = {web_port}
[metrics]
port = {metrics_port}
[[lane]]
name = "tags"
station = "tag"
model = "tag.model"
deadline_s = {DEADLINE_S}
[[lane.job]]
number = 7
options = {{ size = "large" }}
[lane.inputs.trace]
after_s = [-0.05, 0.5]
device = {{ kind = "serial-frames", port = "{tty}", rate_hz = {RATE_HZ} }}
[lane.inputs.photo]
after_s = [-0.05, 0.5]
device = {{ kind = "photo-folder", folder = "photos", settle_s = 0.05 }}
[lane.inputs.weight_g]
after_s = [-0.05, 0.5]
device = {{ kind = "mt-sics", port = "{scale}", silence_s = 1.0 }}
"""


def gone(processes):
    """A process that nobody has reaped holds nothing, once its last thread has ended."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                return False
    return True


def mbpoll(port, reference, *options, values=()):
    """Reference 1 is wire address 0."""
    command = ["mbpoll", "-1", "-a", "1", "-p", port, "-r", reference, "-o", "10", *options]
    return subprocess.run(
        [*map(str, command), "127.0.0.1", *map(str, values)], capture_output=True, text=True
    )


def mbpoll_read(port, reference, count):
    done = mbpoll(port, reference, "-c", count)
    assert done.returncode == 0, done.stdout + done.stderr
    return [int(line.split()[1]) for line in done.stdout.splitlines() if line.startswith("[")]


class Live:
    def __init__(self, folder):
        self.folder, self.serial = folder, 20
        self.plc_port, self.web_port, self.metrics_port = (free_port() for _ in range(3))
        self.cable, self.scale = Cable(folder / "tty"), ScaleServer(0.01)
        (folder / "photos").mkdir()
        tag_model().save(folder / "tag.model")
        names = globals() | vars(self) | {"tty": self.cable.port, "scale": self.scale.port}
        (folder / "line.toml").write_text(CONFIG.format(**names))
        self.program, self.inputs = PlcProgram(DEADLINE_S + 0.3), None
        self.connected = self.acknowledging = True
        self._lock, self._closed, self._samples = threading.Lock(), threading.Event(), []
        self._threads = [threading.Thread(target=job) for job in (self._scan, self._sample)]
        self.start()
        for thread in self._threads:
            thread.start()

    def start(self):
        command = [sys.executable, "-m", "tests.line.tags", self.folder / "line.toml"]
        self.process = psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)

    def close(self):
        self._closed.set()
        self.process.kill()
        self.process.wait()
        for thread in self._threads:
            thread.join()
        self.cable.unplug()
        self.scale.close()

    def wait_for(self, register, value):
        self.inputs = None
        wait_until(lambda: (inputs := self.inputs) and inputs[register] == value)

    def query(self, sql, *values):
        with Record(self.folder) as record:
            return record.db.execute(sql, values).fetchall()

    def loss(self, kind):
        return self.query("SELECT total(count) FROM losses WHERE kind = ?", kind)[0][0]

    def workers(self):
        """The children that hold no socket and are not the resource tracker."""
        return [
            child
            for child in self.process.children()
            if "spawn_main" in " ".join(child.cmdline()) and not child.net_connections()
        ]

    def send(self, fault=None, serial=None, lamp=None):
        """One animal, from the photo-eye to the gate. Whatever passes must be itself, on record."""
        self.serial = self.serial % 200 + 1 + 20 * (self.serial == 200)
        serial = serial or self.serial
        pixels = np.array([[serial, lamp]]) if lamp else np.full((40, 40), serial)
        photo = cv2.imencode(".png", pixels.astype(np.uint8))[1].tobytes()
        path = self.folder / "photos" / f"{time.monotonic_ns()}.png"
        if fault == "stale frame":
            path.write_bytes(photo)
            time.sleep(0.5)
        with self._lock:
            piece = self.program.see(time.monotonic())
            self._samples = [(serial, fault if 8 < index < 12 else None) for index in range(20)]
        if fault not in ("missing photo", "stale frame"):
            path.write_bytes(photo[: len(photo) // 2] if fault == "half a file" else photo)
        if self.scale.idle:
            self.scale.script = []
            self.scale.place([serial] * 8)
        wait_until(lambda: piece.result or time.monotonic() > piece.gate_s)
        piece.reason = ""
        if piece.result and (record_id := piece.result[At.RECORD_ID_LOW]):
            (row,) = self.query("SELECT * FROM pieces WHERE id = ?", record_id)
            assert row["number"] == piece.number
            piece.reason = row["reason"]
        if piece.passes:
            assert piece.result[At.VALUES : At.VALUES + 3] == [serial] * 3
            assert (row["outcome"], json.loads(row["results"])["photo"]) == ("ok", serial)
        return piece

    def send_until(self, done, **animal):
        """A busy machine may send a sound animal to recheck, so this tries again."""
        limit_s = time.monotonic() + 2 * PATIENCE_S
        while not done(piece := self.send(**animal)):
            assert time.monotonic() < limit_s, piece
            # The next may follow a piece that had all its readings as soon as its windows close.
            is_whole = piece.result and piece.result[At.OUTCOME] <= Outcome.UNSURE.register
            next_s = piece.gate_s - (DEADLINE_S - 0.4 if is_whole else 0)
            time.sleep(max(next_s - time.monotonic(), 0))
            if self.inputs and self.inputs[At.FAULT] in (FaultCode.OUT_OF_STEP, FaultCode.LAG):
                self.wait_for(At.READY, 1)
        return piece

    def passes_again(self):
        self.wait_for(At.READY, 1)
        return self.send_until(lambda piece: piece.passes)

    def refuses(self, reason, **animal):
        def seen(piece):
            assert not piece.passes
            return reason in piece.reason

        return self.send_until(seen, **animal)

    def _scan(self):
        client = ModbusTcpClient("127.0.0.1", port=self.plc_port, retries=0)
        while not self._closed.wait(0.03):
            if not self.connected:
                client.close()
                continue
            with self._lock:
                outputs = list(self.program.outputs)
            if not self.acknowledging:
                outputs[At.RESULT_ACK] = 0
            try:
                client.write_registers(100, outputs)
                inputs = client.read_holding_registers(100, count=READ_END).registers
            except (ModbusException, OSError):
                client.close()
                continue
            with self._lock:
                self.program.scan(inputs, time.monotonic())
                self.program.gate(time.monotonic())
            self.inputs = inputs
        client.close()

    def _sample(self):
        start_s, sequence = time.monotonic(), 0
        while not self._closed.wait(0.02):
            frames = b""
            with self._lock:
                while sequence < (time.monotonic() - start_s) * RATE_HZ:
                    value, fault = self._samples.pop(0) if self._samples else (0, None)
                    frame, sequence = tactile_frame(sequence, value, 0), sequence + 1
                    if fault != "lost samples":
                        frames += (
                            frame[:3] + b"??" + frame[5:] if fault == "corrupt bytes" else frame
                        )
                if self.cable.link.is_symlink():
                    os.set_blocking(self.cable.far, False)
                    with suppress(OSError):  # Nobody is reading.
                        self.cable.send(frames)

    def unplug(self):
        with self._lock:
            self.cable.unplug()

    def plug(self):
        with self._lock:
            self.cable.plug()
