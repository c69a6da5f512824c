"""A simulated lane in a process of its own. It meets the line only as devices and a PLC do."""

import heapq
import itertools
import math
import queue
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

import numpy as np

from catchline.core.declaration.station import Station
from catchline.devices import clock
from catchline.devices.base import Device, DeviceError, Reading
from catchline.line import reasons
from catchline.line.config import LineConfig, lane_layouts, plc_mapping_of
from catchline.line.control.changes import Control
from catchline.line.plc.registers import At
from catchline.line.processes import SPAWN, Child
from catchline.line.record import lanes
from catchline.line.record.store import Record
from catchline.line.simulation.belt import BeltEvent, animals
from catchline.line.simulation.demo import MODEL_NAME, demo_model
from catchline.line.simulation.links import LaneLink, SimulatedLinks
from catchline.line.simulation.plc import PlcProgram
from catchline.line.telemetry.status import FaultCode

SCAN_S = 0.02
IDLE_SCAN_S = 0.3
# The belt is laid out this far ahead, which covers a trigger that comes before its passage.
LEAD_S = 0.5


class PipeDevice:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def open(self) -> None:
        """The pipe lasts as long as the plant."""

    def read(self, timeout_s: float) -> Sequence[Reading]:
        try:
            return [self._pipe.recv()] if self._pipe.poll(timeout_s) else []
        except (EOFError, OSError):
            raise DeviceError(reasons.SIMULATOR_STOPPED()) from None

    def close(self) -> None:
        """See `open`."""


class Plant:
    """Every lane's belt and PLC. With `variety`, that many animals are made first, and repeat."""

    def __init__(
        self,
        config: LineConfig,
        stations: Mapping[str, Station],
        per_minute: float | None = None,
        variety: int | None = None,
    ) -> None:
        self.devices: dict[tuple[str, str], Device] = {}
        self._lanes = []
        self._children: list[Child] = []
        self._links = SimulatedLinks(config.plc, lane_layouts(config, stations))
        for index, lane in enumerate(config.lane):
            pipes = {}
            for name in lane.inputs:
                receiver, pipes[name] = SPAWN.Pipe(duplex=False)
                self.devices[lane.name, name] = PipeDevice(receiver)
            station = stations[lane.station]
            if lane.name in station.more_demos:
                station = station.more_demos[lane.name].get()
            rate = per_minute or plc_mapping_of(station).demo.per_minute
            link = self._links.lanes[index]
            self._lanes.append(_Lane(config, index, station, rate, variety, pipes, link))

    def start(self) -> None:
        """Call once the line has entered its lanes in the record."""
        self._children += self._links.start()
        self._children += (Child(lane.run) for lane in self._lanes)

    @property
    def alive(self) -> bool:
        return all(child.alive for child in self._children)

    def close(self) -> None:
        for child in self._children:
            child.stop()


@dataclass(frozen=True)
class _Lane:
    config: LineConfig
    index: int
    station: Station
    per_minute: float
    variety: int | None
    pipes: Mapping[str, Connection]
    link: LaneLink

    def run(self) -> None:
        program = PlcProgram(self.config.lane[self.index].deadline_s)
        belt = animals(self.station, np.random.default_rng(), self.per_minute, self.variety)
        with ThreadPoolExecutor(1) as background:
            training, first = background.submit(self._train_once), background.submit(next, belt)
            while True:
                inputs = self._scan(program)
                ready = first.done() and inputs and inputs[At.READY]
                if inputs and ready and inputs[At.MODEL] >= training.result():
                    break
                time.sleep(IDLE_SCAN_S)
        belt = itertools.chain([first.result()], belt)
        laid = queue.SimpleQueue[list[BeltEvent]]()
        may_feed = threading.Event()
        outbox = queue.SimpleQueue[BeltEvent]()
        threading.Thread(target=_lay_out, args=(belt, laid, may_feed), daemon=True).start()
        threading.Thread(target=self._send, args=(outbox,), daemon=True).start()
        ahead: list[tuple[float, int, BeltEvent]] = []
        order = itertools.count()
        while True:
            while not laid.empty():
                for event in laid.get():
                    heapq.heappush(ahead, (event.time_s, next(order), event))
            while ahead and ahead[0][0] <= clock.now_s():
                *_, event = heapq.heappop(ahead)
                if event.reading:
                    outbox.put(event)
                else:
                    program.photo_eye(True, event.time_s)
                    program.photo_eye(False, event.time_s)
            program.gate(clock.now_s())
            inputs = self._scan(program)
            # During set-up, a person would send pieces by hand.
            fed = inputs and (inputs[At.READY] or inputs[At.FAULT] == FaultCode.SETUP)
            (may_feed.set if fed else may_feed.clear)()

    def _scan(self, program: PlcProgram) -> list[int] | None:
        if inputs := self.link.exchange(program.outputs):
            program.scan(inputs, clock.now_s())
        time.sleep(SCAN_S)
        return inputs

    def _send(self, outbox: queue.SimpleQueue[BeltEvent]) -> None:
        with suppress(OSError):  # The line has stopped.
            while True:
                event = outbox.get()
                self.pipes[event.name].send(event.reading)

    def _train_once(self) -> int:
        """Returns the model's id, or 0 if the lane has had a trained model before."""
        lane = self.config.lane[self.index]
        with Record(self.config.record.path) as record:
            if lane.model or lanes.has_had_promotion(record, lane.name):
                return 0
            model_id = record.store_model(demo_model(self.station), MODEL_NAME)
            Control(record, "demo").promote(lane.name, 0, model_id, {lane.station: self.station})
        return model_id


def _lay_out(
    belt: Iterator[list[BeltEvent]],
    laid: queue.SimpleQueue[list[BeltEvent]],
    may_feed: threading.Event,
) -> None:
    """Simulates ahead of time. The belt waits if that falls behind, or the lane is not ready."""
    start_s = -math.inf
    for events in belt:
        may_feed.wait()
        first_s = min(event.time_s for event in events)
        if start_s + first_s < clock.now_s() + SCAN_S:
            start_s = clock.now_s() + LEAD_S - first_s
        laid.put([event.later(start_s) for event in events])
        time.sleep(max(start_s + first_s - LEAD_S - clock.now_s(), 0))
