"""A record and a line's status, made by hand, for the page to show."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from urllib.request import ProxyHandler, build_opener

import numpy as np
from starlette.testclient import TestClient

from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.core.loading.lazy import Lazy
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.examples import from_piece
from catchline.evaluation.training import train
from catchline.line.control.changes import Control
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.processes import Child
from catchline.line.record.raw.storage import Storage
from catchline.line.record.store import Record
from catchline.line.telemetry.status import LaneStatus, LineStatus, StatusBoard
from catchline.stations import STATIONS
from catchline.web.app import make_app
from catchline.web.config import WebConfig
from catchline.web.server import serve
from tests.toy import TOY

TOY_MAPPING = PlcMapping({"file": "stream"}, {"meat_g": 1}, Demo(60, {"file": 0.1}, 2.0, 4))
EVERY_STATION = {
    **STATIONS,
    TOY.name: replace(TOY, plc_mapping=Lazy("tests.web.floor:TOY_MAPPING")),
}
PATIENCE_S = 300
# Short, since each test waits for the server to forget the last one's lanes.
SHARED_S = 0.05


def wait_for(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)
    return found


def trained_toy(rng):
    specimens = [TOY.simulator.get()(rng) for _ in range(24)]
    return train(
        TOY, [from_piece(TOY, "", lambda s=s: s.piece, s.labels, ["file"]) for s in specimens]
    )


class Floor:
    def __init__(self, folder):
        self.record = Record(folder / "record.sqlite", create=True)
        self.record.db.execute("PRAGMA synchronous = OFF")
        self.control = Control(self.record, "setter")
        self.board = StatusBoard()
        self.rng = np.random.default_rng(0)
        self.truths = {}
        # Fields of each lane's status that a test overrides. None stops the line's reports.
        self.overrides = {}
        self.storage = Storage()
        # The lanes that the line runs. The record keeps earlier ones too.
        self.running = []
        self._lanes = {}

    def lane(self, name, station=TOY, model=None):
        model_id = model and self.record.store_model(model, "first")
        self.control.declare_lane(
            name, station.name, {0: ("", model_id)}, allow_simulated_model=True
        )
        self._lanes[name] = station, model, model_id
        self.running.append(name)
        return model_id

    def add(self, lane, count=1, *, verdict=None, raw=True, labelled=False, **fields):
        """Simulates pieces, has the lane's model judge them, and returns their ids."""
        (station, model, model_id), ids = self._lanes[lane], []
        lot_id = self.cell("SELECT lot_id FROM lanes WHERE name = ?", lane)
        lot = self.cell("SELECT max(name) FROM lots WHERE id = ?", lot_id) or ""
        for _ in range(count):
            specimen = station.simulator.get()(self.rng)
            judged = verdict or (model.inspect(specimen.piece) if model else Verdict(Status.UNSURE))
            outcome = Outcome(judged.status) if model or verdict else Outcome.COLLECT
            entry = Entry(lane, station, time.time(), specimen.piece, judged, outcome)
            entry = replace(entry, lot_id=lot_id, lot=lot, model_id=model_id, simulated=True)
            ids.append(self.record.add(replace(entry, **fields), raw_bytes=int(raw)))
            names = (label.name for label in station.labels)
            truth = {name: specimen.labels[name] for name in names if name in specimen.labels}
            self.truths[ids[-1]] = json.loads(json.dumps(truth, default=lambda cell: cell.item()))
            if raw:
                self.record.write_raw(ids[-1], specimen.piece)
            if labelled:
                self.record.label(ids[-1], self.truths[ids[-1]], "setter")
        return ids

    def address(self, view=""):
        """Once the server gives the lanes as they are now."""

        def is_current():
            with build_opener(ProxyHandler({})).open(f"{self.url}/api/live") as answer:
                return json.load(answer)["time_s"] >= asked_s

        asked_s = time.time()
        wait_for(is_current)
        return f"{self.url}/#{view}"

    def cell(self, query, *parameters):
        return self.record.db.execute(query, parameters).fetchone()[0]

    def labels(self, piece_id):
        return json.loads(self.record.row(piece_id)["labels"] or "null")

    def options(self, lane):
        model_id = self.cell("SELECT model_id FROM jobs WHERE lane = ?", lane)
        return json.loads(self.record.model_row(model_id)["options"])

    def publish(self):
        if (overrides := self.overrides) is None:
            return
        with Record(self.record.path) as record:
            rows = record.db.execute(
                "SELECT lanes.*, jobs.*, lots.name AS lot FROM lanes "
                "JOIN jobs ON lane = lanes.name LEFT JOIN lots ON lots.id = lot_id"
            ).fetchall()
        lanes = [
            LaneStatus(
                *(row["lane"], row["station"], True, True, 0, row["model_id"], row["shadow_id"]),
                collect=bool(row["collect"]) or row["model_id"] is None,
                lot=row["lot"] or "",
                operator=row["operator"],
                per_minute=42,
            )
            for row in rows
            if row["lane"] in self.running
        ]
        lanes = [replace(lane, **overrides.get(lane.name, {})) for lane in lanes]
        self.board.publish(LineStatus(time.time(), tuple(lanes), self.storage))

    @contextmanager
    def client(self, **settings):
        app = make_app(WebConfig(**settings), self.record.path, EVERY_STATION, self.board, 0)
        with Client(app, base_url="http://127.0.0.1:8080") as client:
            yield client

    @contextmanager
    def served(self, **settings):
        """The page's own process, on loopback. Gives its address and the process."""
        stopping = threading.Event()

        def report():
            while not stopping.wait(0.1):
                self.publish()

        reporter = threading.Thread(target=report)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            config = WebConfig(**settings)
            given = (config, listener, self.record.path, EVERY_STATION, self.board)
            child = Child(serve, *given, SHARED_S)
        self.url = url
        reporter.start()
        try:
            yield url, child
        finally:
            stopping.set()
            reporter.join()
            child.stop()


class Client(TestClient):
    def read(self, name, **parameters):
        response = self.get(f"/api/{name}", params=parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def change(self, name, /, **body):
        response = self.post(f"/api/{name}", json={"who": "Mei", **body})
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, name, /, **body):
        response = self.post(f"/api/{name}", json={"who": "Mei", **body})
        assert response.status_code == 400, response.text
        return response.json()["error"]
