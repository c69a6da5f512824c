"""What `run` and `demo` share: the line and its page, until they are told to stop."""

import logging
import math
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pydantic import Field

from catchline.cli import terminal
from catchline.core.declaration.station import Station
from catchline.line.config import LineConfig
from catchline.line.processes import CONSOLE_SIGNALS, Child, listen
from catchline.line.service import LineError, Service
from catchline.line.setup.state import as_it_will_run
from catchline.line.simulation.plant import Plant
from catchline.line.telemetry.status import LaneStatus, LineStatus
from catchline.web.config import WebConfig

PAGE_NICE = 5
PAGE_RESTART_S = 5.0
_log = logging.getLogger("catchline.line")


class Config(LineConfig):
    web: WebConfig = Field(default_factory=WebConfig)


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Set by Ctrl-C, Ctrl-Break or SIGTERM."""
    stopping = threading.Event()
    signals = (*CONSOLE_SIGNALS, signal.SIGTERM)
    handlers = [signal.signal(number, lambda *_: stopping.set()) for number in signals]
    try:
        yield stopping
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)


def serve(
    config: Config,
    stations: Mapping[str, Station],
    stopping: threading.Event,
    plant: Plant | None = None,
    seconds: float = math.inf,
) -> int:
    """`seconds` count from the moment that every lane has had a piece."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    _log.setLevel(logging.INFO)
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(listen(config.web.address, config.web.port, "the page"))
        service = cleanup.enter_context(Service(config, stations, plant.devices if plant else None))
        for lane_config in as_it_will_run(config, stations):
            if not plant and lane_config.knife and lane_config.knife.is_placeholder:
                _log.warning(
                    "%s: The knife is not calibrated. See `catchline knife`.", lane_config.name
                )
        page = _Page(config.web, listener, config.record.path, stations, service.board)
        cleanup.callback(page.close)
        if plant:
            cleanup.callback(plant.close)
            plant.start()
        _print_addresses(config)
        end_s = math.inf

        def done(status: LineStatus) -> bool:
            nonlocal end_s
            if end_s == math.inf and status.lanes and all(lane.outcomes for lane in status.lanes):
                end_s = time.monotonic() + seconds
            if stopping.is_set() or time.monotonic() >= end_s:
                return True
            page.restart_if_dead()
            return False

        try:
            status = service.run(done, lambda: not plant or plant.alive)
        except LineError as error:
            terminal.notice(f"catchline: {error}")
            return 1
    for lane in status.lanes:
        print(terminal.printable(summary(lane)))
    return 0


class _Page:
    """The page's process. The line goes on if it dies, and starts it again."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments
        self._child = Child(_serve_page, *arguments, nice=PAGE_NICE)
        self._seen_s = time.monotonic()

    def restart_if_dead(self) -> None:
        if self._child.alive:
            self._seen_s = time.monotonic()
        elif time.monotonic() > self._seen_s + PAGE_RESTART_S:
            _log.warning("The operator page has died, and is being started again.")
            self._child = Child(_serve_page, *self._arguments, nice=PAGE_NICE)

    def close(self) -> None:
        self._child.stop()


def _serve_page(*arguments: Any) -> None:
    from catchline.web import server  # Only the page's own process pays for this.

    server.serve(*arguments)


def _print_addresses(config: Config) -> None:
    web = config.web
    host = f"[{web.address}]" if web.address.version == 6 else web.address
    print(f"Page:   {'https' if web.certificate else 'http'}://{host}:{web.port}")
    print(config.plc.describe())
    print(terminal.printable(f"Record: {config.record.path}"), flush=True)


def summary(lane: LaneStatus) -> str:
    def counted(counts: Mapping[str, int]) -> str:
        return ", ".join(f"{count} {name}" for name, count in counts.items())

    outcomes = counted(Counter(lane.outcomes) - Counter(fault=lane.abandoned)) or "no pieces"
    text = f"{lane.name}: {outcomes}{' (simulated)' if lane.simulated else ''}."
    if lane.abandoned:
        text += f" Sent to recheck at the stop: {lane.abandoned}."
    return f"{text} Losses on record: {counted(lane.losses)}." if lane.losses else text
