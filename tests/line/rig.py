"""The whole line on a fast clock, with faults to inject.

Readers, tracking, loop, record and handshake are the real ones. Devices, workers and the
wire to the PLC are stood in for, and their faults arrive as the drivers would report them.
"""

import random
from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from catchline.core.declaration.stream import Block
from catchline.devices.base import DeviceError, Frame, Rows, Weighing
from catchline.line.config import LineConfig, lane_layouts
from catchline.line.control.jobs import declare_lanes
from catchline.line.engine.loop import Loop, Outputs
from catchline.line.engine.parts import PartMaker
from catchline.line.engine.readers import Reader
from catchline.line.engine.workers import Inspected
from catchline.line.plc.handshake import Handshake
from catchline.line.plc.registers import READ_END, At, Registers, base_address, words
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from catchline.line.setup.state import declare_setups
from catchline.line.simulation.plc import PlcProgram, Tracked
from catchline.line.telemetry.status import Fault, FaultCode
from tests.line.tags import LAMP, STATIONS, TAG, tag_model

STEP_S, PERIOD_S, DEADLINE_S, RATE_HZ = 0.05, 0.5, 2.0, 100
DELAYS_S = {"photo": 0.1, "trace": 0.2, "weight_g": 0.8}
TRACE_ROWS, TRAVEL_S = 12, DEADLINE_S + 0.2
ENCODER = {"mm_per_count": 0.05, "top_speed_mm_s": 500}
# Under a lamp this dim, a real model would be wrong.
TOO_DIM = LAMP - 35
# These spoil the animals that enter while they last, and the others spoil a stretch of time.
ANIMAL_FAULTS = ("corrupt bytes", "lost samples", "stale frame", "missing photo", "half a file")
FAULTS = (
    *ANIMAL_FAULTS,
    *("lagging camera", "lagging scale", "extra photo", "dimming lamp"),
    *("unplugged serial", "silent scale", "lost PLC", "deaf PLC"),
    *("hung worker", "killed worker", "full disk", "kill -9"),
)


@dataclass
class Animal:
    lane: int
    serial: int
    tracked: Tracked
    spoiled: bool = False
    row: dict | None = None


class Motion:
    """The belt's travel, in seconds at top speed. `legs` are (seconds, share of top speed)."""

    def __init__(self, start_s, legs=()):
        seconds, speeds = np.array([*legs, (1e7, 1.0)]).T
        self._times_s = start_s + np.append(0, np.cumsum(seconds))
        self._travels_s = np.append(0, np.cumsum(seconds * np.maximum(speeds, 1e-9)))
        self._steady = not len(legs)

    def travel_s(self, time_s):
        return float(np.interp(time_s, self._times_s, self._travels_s))

    def later_s(self, time_s, travel_s):
        """When the belt has moved so much further."""
        if self._steady:
            return time_s + travel_s
        return float(np.interp(self.travel_s(time_s) + travel_s, self._travels_s, self._times_s))


class FakeDevice:
    def __init__(self):
        self.broken = False
        self.waiting = []

    def open(self):
        self.waiting = []
        self.read(0)

    def read(self, timeout_s):
        if self.broken:
            raise DeviceError("It is silent.")
        readings, self.waiting = self.waiting, []
        return readings

    def close(self):
        pass


class FakeWorkers:
    """A model is warm a second after it is first asked for."""

    def __init__(self, rig):
        self.rig, self.models, self.warm_s = rig, {}, {}

    def keep(self, keys):
        for key in keys - self.models.keys():
            self.models[key] = self.rig.reader.model(key.model_id, STATIONS)
            self.warm_s[key] = self.rig.now_s + 1
        self.models = {key: self.models[key] for key in keys}

    def ready(self, key):
        return key in self.models and self.rig.now_s >= self.warm_s[key] and not self.fault(key)

    def fault(self, key):
        return Fault(FaultCode.WORKER, "It died.") if "killed worker" in self.rig.faults else None

    def submit(self, task):
        if not self.ready(task.key):
            self.rig.inbox.append(Inspected(task))
        elif "hung worker" not in self.rig.faults:
            self.rig.inbox.append(Inspected(task, self.models[task.key].inspect(task.piece), 1.0))


class Belt:
    def __init__(self, rig, index):
        self.rig, self.index = rig, index
        self.plc = PlcProgram(TRAVEL_S)
        self.devices = {name: FakeDevice() for name in DELAYS_S}
        self.animals, self.coming = deque(), []
        self.marks, self.lost, self.row_index = {}, set(), round(rig.now_s * RATE_HZ)
        self.next_s, self.serial = rig.now_s + 1.5 + rig.random.random(), 0
        self.inputs, self.lamp, self.frame_count = None, LAMP, 0
        self.taken_s = dict.fromkeys(DELAYS_S, 0.0)
        # What the PLC writes in its second request. The encoder soon wraps round.
        self.lot, self.box_ack, self.weighed, self.encoder_start = 0, 0, (0, 0), 2**32 - 50_000

    def step(self):
        now_s, faults = self.rig.now_s, self.rig.faults
        if now_s >= self.next_s:
            # A PLC that hears nothing feeds on, so that pieces pass unseen.
            deaf = faults & {"lost PLC", "kill -9"} or not self.rig.obeys_ready
            if self.rig.loading and (deaf or (self.inputs and self.inputs[At.READY])):
                self._load(self.next_s, faults)
            gap_s = PERIOD_S + self.rig.random.uniform(-1, 1) * self.rig.jitter_s
            self.next_s = self.rig.motion.later_s(self.next_s, gap_s)
        self.devices["trace"].broken = "unplugged serial" in faults
        self.devices["weight_g"].broken = "silent scale" in faults
        for due in sorted((due for due in self.coming if due[0] <= now_s), key=lambda d: d[0]):
            self.coming.remove(due)
            _, name, reading, animal = due
            if name == "weight_g" and self.rig.plc_weighs:
                self.weighed = round(10 * reading.weight_g), animal.tracked.number
                continue
            self.devices[name].waiting.append(reading)
            animal.spoiled |= self.devices[name].broken or "kill -9" in faults
        self._stream(now_s, bool(faults & {"unplugged serial", "kill -9"}))
        if not faults & {"lost PLC", "kill -9"}:
            base, taken = base_address(self.index), self.plc.outputs[At.RESULT_ACK]
            self.rig.registers.write(base, self.plc.outputs)
            self.rig.registers.write(base + At.LOT_HIGH, self._second_write(now_s))
            self.inputs = self.rig.registers.read(base, READ_END)
            self.plc.scan(self.inputs, now_s)
            if "deaf PLC" in faults:
                self.plc.outputs[At.RESULT_ACK] = taken
        for _ in self.plc.gate(now_s):
            self.rig.judge(self.animals.popleft())

    def _second_write(self, now_s):
        count = 0
        if self.rig.has_encoder:
            travel_mm = self.rig.motion.travel_s(now_s) * ENCODER["top_speed_mm_s"]
            count = self.encoder_start + round(travel_mm / ENCODER["mm_per_count"])
        weight, number = self.weighed
        return [*words(self.lot), *words(count), *words(self.box_ack), *words(weight), number]

    def _load(self, seen_s, faults):
        self.serial = self.serial % 200 + 1
        animal = Animal(self.index, self.serial, self.plc.see(seen_s, self.serial * 70_000))
        animal.tracked.gate_s = self.rig.motion.later_s(seen_s, TRAVEL_S)
        animal.spoiled = bool(faults.intersection(ANIMAL_FAULTS))
        self.animals.append(animal)
        self.rig.counts["animals"] += 1
        photo_s = self._taken_s("photo", seen_s, "lagging camera" in faults)
        weight_s = self._taken_s("weight_g", seen_s, "lagging scale" in faults)
        self.lamp = max(self.lamp - self.rig.dimming, 100) if "dimming lamp" in faults else LAMP
        lamp = round(self.lamp + self.rig.random.uniform(-8, 8))
        animal.spoiled |= lamp < TOO_DIM
        frame = self._frame([self.serial, lamp], photo_s, seen_s)
        if "extra photo" in faults:
            extra_s = self.taken_s["photo"] = photo_s + self.rig.random.uniform(0, 0.25)
            self.coming.append((extra_s, "photo", self._frame([0, lamp], extra_s, extra_s), animal))
        if "stale frame" in faults:
            frame = Frame(frame.image - 1, photo_s - 7 * PERIOD_S)
        if "half a file" in faults:
            frame = Frame(None, photo_s, fault="The photo is cut short.")
        if "missing photo" not in faults:
            self.coming.append((photo_s, "photo", frame, animal))
        weighing = Weighing(self.serial, weight_s, weight_s + 0.2)
        self.coming.append((weighing.time_s, "weight_g", weighing, animal))
        first = round(self.rig.motion.later_s(seen_s, DELAYS_S["trace"]) * RATE_HZ)
        self.marks |= dict.fromkeys(range(first, first + TRACE_ROWS), animal)
        lost_count = ("corrupt bytes" in faults) + 6 * ("lost samples" in faults)
        self.lost.update(range(first + 2, first + 2 + lost_count))

    def _taken_s(self, name, seen_s, lags):
        """A device that catches up still gives its readings in order."""
        own_s = self.rig.motion.later_s(seen_s, DELAYS_S[name]) + lags * self.rig.lag_s
        self.taken_s[name] = max(own_s, self.taken_s[name] + 0.01)
        return self.taken_s[name]

    def _frame(self, pixels, time_s, exposed_s):
        self.frame_count += 1
        told = {"number": self.frame_count, "device_time_s": exposed_s + 77}
        told = {name: told[name] for name in told if name == self.rig.camera_tells}
        return Frame(np.array([pixels], np.uint8), time_s, **told)

    def _stream(self, now_s, deaf):
        runs = [[]]
        for index in range(self.row_index, round(now_s * RATE_HZ)):
            self.row_index = index + 1
            if animal := self.marks.pop(index, None):
                animal.spoiled |= deaf
            if index in self.lost:
                self.lost.remove(index)
                runs.append([])
            else:
                runs[-1].append((index, animal.serial if animal else 0))
        for run in filter(None, runs):
            block = Block(np.array(run)[:, 1:], run[0][0])
            self.devices["trace"].waiting.append(Rows(block, {"rate_hz": RATE_HZ}, now_s))


class Rig:
    def __init__(
        self,
        folder,
        lane_count=1,
        budget_gb=0.001,
        model=True,
        start_s=1000.0,
        legs=(),
        plc_weighs=False,
        **lane,
    ):
        self.motion, self.plc_weighs = Motion(start_s, legs), plc_weighs
        self.has_encoder = "encoder" in lane
        self.now_s, self.faults, self.loading = start_s, set(), True
        self.obeys_ready, self.jitter_s, self.lag_s, self.dimming = True, 0.05, PERIOD_S, 2.0
        # What the camera tells of its frames: "number", "device_time_s", or nothing.
        self.camera_tells = None
        self.random, self.counts = random.Random(0), Counter()
        # The latest animals to reach the gate.
        self.gated = deque(maxlen=200)
        self._last_ids = [0] * lane_count
        if model:
            tag_model().save(folder / "tag.model")
            lane["model"] = folder / "tag.model"
        inputs = {name: {"after_s": (s - 0.08, s + 0.08)} for name, s in DELAYS_S.items()}
        if self.has_encoder:
            speed_mm_s = ENCODER["top_speed_mm_s"]
            for given in inputs.values():
                given["after_mm"] = [s * speed_mm_s for s in given.pop("after_s")]
        if plc_weighs:
            inputs["weight_g"] = {"from_plc": True}
        lane = {"station": "tag", "deadline_s": DEADLINE_S, "inputs": inputs} | lane
        self.config = LineConfig(
            lane=[{"name": f"lane{index}"} | lane for index in range(lane_count)],
            record={"path": folder / "record.sqlite", "budget_gb": budget_gb},
            plc={"trigger_tolerance_s": 0.15},
        )
        # A connection of its own, which sees only what is committed.
        self.reader = Record(self.config.record.path, create=True)
        self.belts = [Belt(self, index) for index in range(lane_count)]
        self._start()

    def _start(self):
        self.inbox, self.to_plc, self.status = deque(), deque(), None
        self.record = Record(self.config.record.path)
        self.record.db.execute("PRAGMA synchronous = OFF")  # No power is cut here.
        declare_lanes(self.config, STATIONS, self.record)
        declare_setups(self.config, STATIONS, self.record)
        budget_bytes = int(self.config.record.budget_gb * 1e9)
        self.raw_writer = RawWriter(self.record.path, budget_bytes, self.inbox.append)
        numbers = [self.record.last_number(lane.name) for lane in self.config.lane]
        self.handshake = Handshake(numbers, self.clock, self.inbox.append)
        self.registers = Registers(self.handshake, lane_layouts(self.config, STATIONS))
        outputs = Outputs(self._send, lambda status: setattr(self, "status", status), lambda *_: 0)
        self.workers = FakeWorkers(self)
        self.loop = Loop(
            self.config, STATIONS, self.record, self.raw_writer, self.workers, outputs, self.clock
        )
        self.readers = [
            Reader(device, PartMaker(belt.index, name, TAG, {}), self.inbox.append, self.clock)
            for belt in self.belts
            for name, device in belt.devices.items()
            if not (name == "weight_g" and self.plc_weighs)
        ]

    def _send(self, message):
        if record_id := getattr(message, "record_id", 0):
            assert self.reader.row(record_id), "The row must be committed before the PLC is told."
        self.to_plc.append(message)

    def clock(self):
        return self.now_s

    def run(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            for belt in self.belts:
                belt.step()
            if "kill -9" in self.faults:
                continue
            # Results and raw data wait a step, so that a kill can fall in between.
            while self.to_plc:
                self.handshake.take(self.to_plc.popleft())
            while self.raw_writer.work():
                pass
            for reader in self.readers:
                reader.poll(0)
            while True:
                while self.inbox:
                    self.loop.handle(self.inbox.popleft())
                self.loop.advance()
                if not self.inbox:
                    break

    def inject(self, fault, seconds):
        """Returns the line's status at the fault's end."""
        self.faults.add(fault)
        if fault == "full disk":
            self.record.db.execute("PRAGMA query_only = ON")
        self.run(seconds)
        status = self.status
        self.faults.remove(fault)
        if fault == "full disk":
            self.record.db.execute("PRAGMA query_only = OFF")
        if fault == "kill -9":
            self.record.db.close()
            self.raw_writer.close()
            self._start()
        return status

    def judge(self, animal):
        self.gated.append(animal)
        result = animal.tracked.result
        if result and (record_id := result[At.RECORD_ID_HIGH] << 16 | result[At.RECORD_ID_LOW]):
            animal.row = dict(self.reader.row(record_id))
        if not animal.tracked.passes:
            return
        self.counts["passed"] += 1
        self.counts["spoiled yet passed"] += animal.spoiled
        encoder_count = result[At.RESULT_ENCODER_HIGH] << 16 | result[At.RESULT_ENCODER_LOW]
        told = {*result[At.VALUES : At.VALUES + 3], encoder_count / 70_000}
        self.counts["on the wrong piece"] += told != {animal.serial}
        row, expected = animal.row or {}, (f"lane{animal.lane}", animal.tracked.number, "ok")
        recorded = tuple(map(row.get, ("lane", "number", "outcome"))) == expected
        self.counts["not recorded once"] += not (
            recorded and row["id"] > self._last_ids[animal.lane]
        )
        self._last_ids[animal.lane] = row.get("id", 0)

    def settle(self):
        """Empties the belt. Returns the counts of everything that must never happen."""
        self.run(2)
        self.loading = False
        self.run(self.motion.later_s(self.now_s, DEADLINE_S + 2) - self.now_s)
        db = self.reader.db
        losses = Counter(dict(db.execute("SELECT kind, sum(count) FROM losses GROUP BY kind")))
        rows, ok_rows = db.execute("SELECT count(*), total(outcome = 'ok') FROM pieces").fetchone()
        self.counts.update({"rows": rows, **losses})
        unrecorded = self.counts["animals"] - rows - losses["unseen"] - losses["unrecorded"]
        undelivered = int(ok_rows) - self.counts["passed"] - losses["undelivered"]
        names = ("spoiled yet passed", "on the wrong piece", "not recorded once")
        return {name: self.counts[name] for name in names} | {
            "lost but not counted": max(unrecorded, 0) + max(undelivered, 0),
            "rows without an animal": max(rows - self.counts["animals"], 0),
        }

    def soak(self, animal_count):
        """Every fault in turn, of random lengths and sometimes two at once."""
        while self.counts["animals"] < animal_count:
            for fault in self.random.sample(FAULTS, len(FAULTS)):
                other = {self.random.choice(FAULTS[:-2])} - {fault}
                self.faults = other if self.random.random() < 0.2 else set()
                self.lag_s = self.random.choice([1, 1, 2, 4, 7, 0.6, 1.5]) * PERIOD_S
                self.dimming = self.random.choice([0.5, 2, 50])
                self.camera_tells = self.random.choice([None, "number", "device_time_s"])
                self.obeys_ready = self.random.random() < 0.7
                long = fault.startswith(("lagging", "dimming"))
                self.inject(fault, self.random.uniform(0.1, 30 if long else 6))
                self.faults = set()
                self.run(self.random.uniform(0, 5))
                self.obeys_ready = True
                self.run(self.random.uniform(1, 40))
                self.counts["faults"] += 1


def random_legs(seed, seconds):
    """Stops, crawls and sudden changes of speed, with some longer steady runs."""
    rng, legs = random.Random(seed), []
    while sum(leg_s for leg_s, _ in legs) < seconds:
        speed = rng.choice([0, 0, 1, 1, rng.uniform(0.1, 1), rng.uniform(0.5, 1)])
        legs.append((rng.uniform(0.1, rng.choice([1, 5, 20 if speed else 8])), speed))
    return legs
