"""What open pages, and training from one, cost a running line."""

import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks._long_record import LANES
from benchmarks.harness import Figure
from benchmarks.page import request
from catchline.cli.line.serving import Config, stop_requests
from catchline.cli.line.serving import serve as serve_line
from catchline.core.model import Model
from catchline.line.config import RecordConfig
from catchline.line.plc.transports.modbus import ModbusTransport
from catchline.line.processes import Child
from catchline.line.record.store import Record
from catchline.line.simulation.belt import simulated_lane
from catchline.line.simulation.demo import demo_model
from catchline.line.simulation.plant import Plant
from catchline.stations import STATIONS
from catchline.web.config import WebConfig

# Two pages show all lanes, and three show one lane's details: one of each station.
OPEN_PAGES = (None, None, "shrimp 1", "crab", "fish")
# As in web/static/views/lane-detail.js.
PICTURE_EVERY_S = 2
PER_MINUTE = 60


def run(quick: bool) -> Iterator[Figure]:
    models = {name: demo_model(station) for name, station in STATIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        yield from _cost_to_the_line(
            Path(folder, "record.sqlite"), models, rounds=1 if quick else 4
        )


def _run_line(config: Config) -> None:
    with stop_requests() as stopping, redirect_stdout(sys.stderr):
        serve_line(config, STATIONS, stopping, Plant(config, STATIONS, PER_MINUTE, variety=6))


def _watch(port: int, lane: str | None, until_s: float) -> None:
    """The requests of a page on Live. With a lane's details open, it asks for pictures too."""
    turn = None
    while time.time() < until_s:
        live = request(port, "live")
        last = next((each["last"] for each in live["lanes"] if each["name"] == lane), None)
        if last and turn != (turn := live["time_s"] // PICTURE_EVERY_S):
            request(port, "picture", id=last["id"])
        time.sleep(1 - time.time() % 1)


def _keep_training(port: int, lane: str, until_s: float) -> None:
    while time.time() < until_s:
        task = request(port, "models", lane=lane)["task"] or {"state": "done"}
        assert task["state"] != "failed", task["error"]
        if task["state"] != "running":
            request(
                port, "train", {"who": "benchmark", "lane": lane, "lanes": [lane], "name": "load"}
            )
        time.sleep(0.2)
    request(port, "cancel", {"who": "benchmark"})


def _cost_to_the_line(
    path: Path, models: Mapping[str, Model], rounds: int, phase_s: float = 12.0
) -> Iterator[Figure]:
    """The pages are their requests alone: a browser's own work belongs on the panel."""
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        port, plc_port = a.getsockname()[1], b.getsockname()[1]
    for name, model in models.items():
        model.save(path.with_name(name))
    lanes = (
        simulated_lane(lane, STATIONS[name], PER_MINUTE).model_copy(
            update={"model": path.with_name(name)}
        )
        for lane, name in LANES.items()
    )
    config = Config(
        lane=tuple(lanes),
        record=RecordConfig(path=path),
        plc=ModbusTransport(port=plc_port, trigger_tolerance_s=0.3),
        web=WebConfig(port=port),
    )
    spans_s: dict[str, list[tuple[float, float]]] = {"closed": [], "open": [], "training": []}
    cpu_s = dict.fromkeys(spans_s, 0.0)
    line = Child(_run_line, config)
    try:
        _label_once_running(port, line)
        page = _listener_on(port, line)
        for phase in list(spans_s) * rounds:
            cpu_s[phase] -= sum(page.cpu_times()[:2])
            spans_s[phase].append((time.time() + 1, until_s := time.time() + phase_s))
            with ThreadPoolExecutor(len(OPEN_PAGES) + 1) as pool:
                work = [partial(_watch, port, lane) for lane in OPEN_PAGES if phase != "closed"]
                work += [partial(_keep_training, port, "fish")] * (phase == "training")
                for future in [pool.submit(job, until_s) for job in work]:
                    future.result()
            time.sleep(max(until_s - time.time(), 0))
            cpu_s[phase] += sum(page.cpu_times()[:2])
    finally:
        line.stop(grace_s=20)
    with Record(path) as record:
        query = (
            "SELECT latency_ms, latency_ms - inspect_ms, outcome = 'late' FROM pieces "
            "WHERE (inspect_ms OR outcome = 'late') AND time_s BETWEEN ? AND ?"
        )
        found = {
            phase: np.array([row for span in spans for row in record.db.execute(query, span)])
            for phase, spans in spans_s.items()
        }
    share = 100 * cpu_s["open"] / (rounds * phase_s)
    yield Figure("The page's server, five pages open", share, "% of a core", "simulated")
    for phase, title in [("open", "five pages open"), ("training", "five pages and training")]:
        for column, measure in enumerate(("latency", "latency less inspection")):
            ours, closed = (np.percentile(found[each][:, column], 99) for each in (phase, "closed"))
            name = f"The line's p99 {measure}, {title} ({len(found[phase])} pieces)"
            yield Figure(name, ours, "ms", "simulated", "no page open", closed)
        yield Figure(f"Late pieces, {title}", found[phase][:, 2].sum(), "pieces", "simulated")


def _listener_on(port: int, line: Child) -> psutil.Process:
    return next(
        child
        for child in psutil.Process(line.process.pid).children()
        if any(
            each.status == "LISTEN" and each.laddr.port == port for each in child.net_connections()
        )
    )


def _label_once_running(port: int, line: Child) -> None:
    """The model's own answers serve as labels, since this training is only there as a load."""
    deadline_s = time.monotonic() + 180
    while line.alive and time.monotonic() < deadline_s:
        time.sleep(1)
        try:
            lanes = request(port, "live")["lanes"]
        except OSError:
            continue
        if lanes and all(lane["outcomes"] for lane in lanes):
            pieces = request(port, "pieces", lane="fish", outcome="ok")["pieces"]
            if len(pieces) >= 16:
                for piece in pieces:
                    labels = {"head_mm": piece["results"]["head_mm"]}
                    request(
                        port, "label", {"who": "benchmark", "id": piece["id"], "labels": labels}
                    )
                return
    raise RuntimeError("The line did not get going. Run this on an idle machine.")
