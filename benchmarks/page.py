"""The operator page: its views on a million pieces, and what open pages cost the line."""

import json
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import psutil

from benchmarks._long_record import LANES, long_record
from benchmarks.harness import Figure, median_ms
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
from catchline.line.telemetry.status import LaneStatus, LineStatus, StatusBoard
from catchline.stations import STATIONS
from catchline.web.config import WebConfig
from catchline.web.server import serve

# Two pages show all lanes, and three show one lane's details: one of each station.
OPEN_PAGES = (None, None, "shrimp 1", "crab", "fish")
# As in web/static/views/lane-detail.js.
PICTURE_EVERY_S = 2
PER_MINUTE = 60
_DIRECT = build_opener(ProxyHandler({}))


def run(quick: bool) -> Iterator[Figure]:
    models = {name: demo_model(station) for name, station in STATIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        yield from _views(Path(folder, "record.sqlite"), models, hours=2 if quick else 100)
    with tempfile.TemporaryDirectory() as folder:
        yield from _cost_to_the_line(
            Path(folder, "record.sqlite"), models, rounds=1 if quick else 4
        )


def _ask(port: int, path: str, body: Mapping[str, Any] | None = None, /, **query: Any) -> Any:
    request = Request(
        f"http://127.0.0.1:{port}/api/{path}?{urlencode(query)}",
        body and json.dumps({"who": "benchmark", **body}).encode(),
        {"Content-Type": "application/json"},
    )
    with _DIRECT.open(request, timeout=120) as response:
        return json.load(response)


def _views(path: Path, models: Mapping[str, Model], hours: int) -> Iterator[Figure]:
    with Record(path, create=True) as record:
        count, drawable = long_record(record, models, hours)
        jobs = record.db.execute("SELECT lane, model_id FROM jobs").fetchall()
        middle_s = record.row(count // 2)["time_s"]
    board = StatusBoard()
    lanes = tuple(LaneStatus(lane, LANES[lane], model_id=model_id) for lane, model_id in jobs)
    board.publish(LineStatus(time.time(), lanes))
    each_station = {station: lane for lane, station in LANES.items()}
    searches: list[dict[str, Any]] = [
        *({}, {"id": 7}, {"number": 7}, {"until_s": middle_s}, {"labelled": True}),
        *({"lot": 1, "outcome": "late"}, {"lot": 1, "labelled": True, "outcome": "invalid"}),
    ]
    # Each view's variants, and the requests that open each.
    views: dict[str, list[list[tuple[str, dict[str, Any]]]]] = {
        "Live": [[("live", {})]],
        "Lots": [[("lots", {}), ("lot", {"id": lot_id})] for lot_id in (0, 1, 2)],
        "Shift report": [[("report", {"since_s": middle_s - 8 * 3600, "until_s": middle_s})]],
        "Find a piece": [[("pieces", search)] for search in searches],
        "Review": [
            [("queue", {"lane": lane} | lot), ("accuracy", {"lane": lane})]
            for lane in each_station.values()
            for lot in ({}, {"lot": 1})
        ],
        "Models": [
            [("models", {"lane": lane}), ("history", {"lane": lane})]
            for lane in each_station.values()
        ],
        "Drift": [[("drift", {})]],
    }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ask = partial(_ask, listener.getsockname()[1])
        # Nothing is shared, so that each answer is worked out.
        page = Child(serve, WebConfig(), listener, path, STATIONS, board, 0)

    def open_view(requests: list[tuple[str, dict[str, Any]]]) -> None:
        for name, query in requests:
            ask(name, **query)

    def draw_next(ids: list[int]) -> None:
        assert ask("picture", id=ids.pop(), large=True)["panels"]

    try:
        for view, variants in views.items():
            times_ms = median_ms(*(partial(open_view, each) for each in variants), repeats=5)
            name = f"{view}, slowest case, on {count:,} pieces"
            yield Figure(name, max(times_ms), "ms", "simulated")
        for station, ids in drawable.items():
            (time_ms,) = median_ms(partial(draw_next, ids), repeats=len(ids) - 1)
            yield Figure(
                f"A {station}'s large picture, not drawn before", time_ms, "ms", "simulated"
            )
    finally:
        page.stop()


def _run_line(config: Config) -> None:
    with stop_requests() as stopping, redirect_stdout(sys.stderr):
        serve_line(config, STATIONS, stopping, Plant(config, STATIONS, PER_MINUTE, variety=6))


def _watch(port: int, lane: str | None, until_s: float) -> None:
    """The requests of a page on Live. With a lane's details open, it asks for pictures too."""
    turn = None
    while time.time() < until_s:
        live = _ask(port, "live")
        last = next((each["last"] for each in live["lanes"] if each["name"] == lane), None)
        if last and turn != (turn := live["time_s"] // PICTURE_EVERY_S):
            _ask(port, "picture", id=last["id"])
        time.sleep(1 - time.time() % 1)


def _keep_training(port: int, lane: str, until_s: float) -> None:
    while time.time() < until_s:
        task = _ask(port, "models", lane=lane)["task"] or {"state": "done"}
        assert task["state"] != "failed", task["error"]
        if task["state"] != "running":
            _ask(port, "train", {"lane": lane, "lanes": [lane], "name": "load"})
        time.sleep(0.2)
    _ask(port, "cancel", {"who": "benchmark"})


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
            lanes = _ask(port, "live")["lanes"]
        except OSError:
            continue
        if lanes and all(lane["outcomes"] for lane in lanes):
            pieces = _ask(port, "pieces", lane="fish", outcome="ok")["pieces"]
            if len(pieces) >= 16:
                for piece in pieces:
                    labels = {"head_mm": piece["results"]["head_mm"]}
                    _ask(port, "label", {"id": piece["id"], "labels": labels})
                return
    raise RuntimeError("The line did not get going. Run this on an idle machine.")
