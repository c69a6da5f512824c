"""The operator page: its views, pictures and downloads, on a million pieces."""

import json
import socket
import tempfile
import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks._long_record import LANES, PIECES_AN_HOUR, long_record
from benchmarks.harness import Figure, median_ms
from catchline.core.model import Model
from catchline.line.processes import Child
from catchline.line.record.store import Record
from catchline.line.simulation.demo import demo_model
from catchline.line.telemetry.status import LaneStatus, LineStatus, StatusBoard
from catchline.stations import STATIONS
from catchline.web.config import WebConfig
from catchline.web.server import serve

_DIRECT = build_opener(ProxyHandler({}))


def run(quick: bool) -> Iterator[Figure]:
    models = {name: demo_model(station) for name, station in STATIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        yield from _views(Path(folder, "record.sqlite"), models, hours=3 if quick else 100)


def request(port: int, path: str, body: Mapping[str, Any] | None = None, /, **query: Any) -> Any:
    asked = Request(
        f"http://127.0.0.1:{port}/api/{path}?{urlencode(query)}",
        body and json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    with _DIRECT.open(asked, timeout=120) as response:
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
        "Lots, a lot of an hour": [[("lots", {}), ("lot", {"id": lot_id})] for lot_id in (0, 2)],
        "Lots, a lot of half the record": [[("lots", {}), ("lot", {"id": 1})]],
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
        ask = partial(request, listener.getsockname()[1])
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
        for suffix in ("csv", "xlsx"):
            (time_ms,) = median_ms(partial(ask, "export", {"format": suffix, "lot": 2}), repeats=1)
            name = f"Export a lot of {PIECES_AN_HOUR:,} pieces as .{suffix}"
            yield Figure(name, time_ms, "ms", "simulated")
    finally:
        page.stop()
