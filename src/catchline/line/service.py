"""The loop with its real clock, threads and processes."""

import gc
import queue
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Self

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.devices import clock
from catchline.devices.base import Device
from catchline.devices.config import make_device
from catchline.line.config import LineConfig, lane_layouts
from catchline.line.control.jobs import declare_lanes
from catchline.line.engine.loop import Event, Loop, Outputs
from catchline.line.engine.readers import Reader
from catchline.line.engine.warming import warm_input
from catchline.line.engine.workers import ProcessPools
from catchline.line.plc.link import PlcLink
from catchline.line.plc.messages import FromPlc
from catchline.line.record.database import RecordError, lock_record
from catchline.line.record.downtime import StateLog
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from catchline.line.setup.capture import Capture
from catchline.line.setup.state import declare_setups
from catchline.line.telemetry.reports import Reports
from catchline.line.telemetry.status import LineStatus, StatusBoard


class LineError(Exception):
    """The line cannot go on."""


class Service:
    """Starts the line. `simulated` gives devices by lane and input, in place of the config's."""

    def __init__(
        self,
        config: LineConfig,
        stations: Mapping[str, Station],
        simulated: Mapping[tuple[str, str], Device] | None = None,
    ) -> None:
        self.board = StatusBoard()
        self._inbox = queue.SimpleQueue[Event]()
        self._stopping = threading.Event()
        self._capture = Capture(config)
        simulated = simulated or {}
        with ExitStack() as cleanup:
            cleanup.enter_context(closing(lock_record(config.record.path)))
            config.plc.check_start()
            readers = self._readers(config, stations, simulated)
            record = cleanup.enter_context(Record(config.record.path, create=True))
            try:
                declare_lanes(config, stations, record)
                declare_setups(config, stations, record)
            except RecordError as error:
                raise InputError(f"Cannot write the record {record.path}: {error}.") from None
            self._reports = Reports(config, self.board, cleanup)
            raw_writer = RawWriter(record.path, int(config.record.budget_gb * 1e9), self._inbox.put)
            cleanup.callback(raw_writer.close)
            workers = ProcessPools(record.path, stations, config.workers, self._inbox.put)
            cleanup.callback(workers.close)
            numbers = [record.last_number(lane.name) for lane in config.lane]
            self._plc = PlcLink(config.plc, lane_layouts(config, stations), numbers, self._hear_plc)
            cleanup.callback(self._plc.close)
            self._states = StateLog(record)
            outputs = Outputs(
                self._plc.send, self._tell_status, self._reports.piece, self._capture.follow
            )
            marked = {lane for lane, _ in simulated}
            self._loop = Loop(
                config, stations, record, raw_writer, workers, outputs, clock.now_s, marked
            )
            # A driver that hangs in a vendor's library must not keep the line from stopping.
            for reader in readers:
                cleanup.callback(self._start(reader.run).join, 2.0)
            cleanup.callback(self._start(raw_writer.run).join)
            cleanup.callback(self._start(self._capture.run).join)
            cleanup.callback(self._stopping.set)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(
        self, done: Callable[[LineStatus], bool], others_alive: Callable[[], bool] = lambda: True
    ) -> LineStatus:
        """Inspects until `done`. `others_alive`: whether the caller's own processes still live."""
        # A device's thread hands the interpreter back sooner, and no full collection stalls it.
        self._cleanup.callback(sys.setswitchinterval, sys.getswitchinterval())
        self._cleanup.callback(gc.unfreeze)
        sys.setswitchinterval(0.0005)
        gc.freeze()
        while not done(self._reports.latest):
            if not (self._plc.alive and others_alive()):
                time.sleep(0.2)  # A signal to the whole group may have reached it first.
                if not done(self._reports.latest):
                    self._loop.finish()
                    part = "A simulated lane" if self._plc.alive else "The PLC link"
                    raise LineError(f"{part} has died. Start Catchline again.")
            with suppress(queue.Empty):
                wait_s = max(self._loop.wake_s - clock.now_s(), 0)
                self._loop.handle(self._inbox.get(timeout=wait_s))
            for _ in range(self._inbox.qsize()):
                self._loop.handle(self._inbox.get())
            self._loop.advance()
        self._reports.quiet = True  # Workers that the same signal ended are no news.
        self._loop.finish()
        return self._reports.latest

    def _hear_plc(self, event: FromPlc) -> None:
        self._inbox.put(event)
        self._capture.note(event)

    def _tell_status(self, status: LineStatus) -> None:
        self._reports.status(status)
        self._states.note(status)

    def _readers(
        self,
        config: LineConfig,
        stations: Mapping[str, Station],
        simulated: Mapping[tuple[str, str], Device],
    ) -> list[Reader]:
        return [
            Reader(
                make_device(given.device) if given.device else simulated[lane.name, name],
                self._capture.part_maker(index, name, stations[lane.station]),
                self._inbox.put,
                clock.now_s,
                given.silence_s,
                partial(warm_input, stations[lane.station], lane, name),
            )
            for index, lane in enumerate(config.lane)
            for name, given in lane.inputs.items()
            if not given.from_plc
        ]

    def _start(self, job: Callable[[threading.Event], None]) -> threading.Thread:
        thread = threading.Thread(target=job, args=(self._stopping,), daemon=True)
        thread.start()
        return thread
