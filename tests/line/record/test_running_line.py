"""The record under a real `catchline run`, fed through watched folders."""

import csv
import itertools
import json
import shutil
import sqlite3
import sys
import threading
import time
import urllib.request
from contextlib import closing, contextmanager, suppress

import numpy as np
import psutil
import pytest

from catchline.cli.main import main
from catchline.formats.images import read_image, write_image
from catchline.line.record.store import Record
from tests.devices.peers import free_port, wait_until
from tests.line.live import gone

CONFIG = """
record = {{ path = "{record}/record.sqlite", budget_gb = 0.001, sample_share = 0 }}
plc = {{ port = {ports[0]} }}
web = {{ port = {ports[1]} }}
metrics = {{ port = {ports[2]} }}
[[lane]]
name = "shrimp"
station = "shrimp"
trigger = "sensor"
deadline_s = 30
settings = {{ rate_hz = 1300 }}
[lane.inputs.file]
after_s = [0, 0.01]
device = {{ kind = "file-folder", folder = "strokes", settle_s = 0.05 }}
[[lane]]
name = "crab"
station = "crab"
trigger = "sensor"
deadline_s = 30
settings = {{ mm_per_px = 0.5 }}
[lane.inputs.back]
after_s = [0, 0.01]
device = {{ kind = "photo-folder", folder = "photos", settle_s = 0.05 }}
"""
COMMAND = [sys.executable, "-m", "catchline"]


class Line:
    def __init__(self, folder):
        self.folder, self.record, self.ports = folder, None, None
        self._serials = itertools.count()
        rng = np.random.default_rng(0)
        np.savetxt(folder / "stroke.csv", rng.integers(1024, size=(500, 2)), "%d", ",")
        write_image(folder / "photo.png", rng.integers(100, 116, (400, 400, 3), np.uint8))
        for name in ("strokes", "photos"):
            (folder / name).mkdir()

    @contextmanager
    def running(self, record="record"):
        """Ends with a kill of every process."""
        self.record, self.ports = self.folder / record, [free_port() for _ in range(3)]
        (self.folder / "line.toml").write_text(CONFIG.format(record=record, ports=self.ports))
        with (self.folder / "log").open("w") as log:
            process = psutil.Popen([*COMMAND, "run", self.folder / "line.toml"], stderr=log)
        try:
            wait_until(lambda: process.poll() is not None or self.log.count("Ready") >= 2)
            assert process.poll() is None, self.log
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                everyone = [process, *process.children(recursive=True)]
                process.kill()
                wait_until(lambda: gone(everyone))
            process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def get(self, port, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(f"http://127.0.0.1:{port}/{path}").read().decode()

    def column(self, query):
        """Read-only, which leaves the write-ahead log as it is."""
        address = f"{(self.record / 'record.sqlite').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            return [row[0] for row in db.execute(query)]

    def send(self, lane):
        """Returns the piece's id, once its raw data is written."""
        newest = "SELECT coalesce(max(id), 0) FROM pieces"
        (before,) = self.column(newest)
        name, place = ("photo.png", "photos") if lane == "crab" else ("stroke.csv", "strokes")
        time.sleep(0.25)
        shutil.copyfile(self.folder / name, self.folder / place / f"{next(self._serials)}{name}")
        wait_until(lambda: self.column(newest) != [before])
        wait_until(lambda: not self.column("SELECT * FROM raw_pending"))
        return before + 1

    def raw_ids(self):
        return {int(path.stem) for path in self.record.glob("record-raw/*/*.npz")}


@pytest.fixture
def line(tmp_path):
    return Line(tmp_path)


def test_lanes_share_the_budget_and_a_backup_or_an_archive_holds_up_nothing(line):
    with line.running():
        strokes = [line.send("shrimp") for _ in range(5)]
        crabs = [line.send("crab") for _ in range(5)]
        assert line.raw_ids() == {*strokes, *crabs[-3:]}
        with Record(line.record) as record:
            photo = record.piece(crabs[-1]).arrays["back"]
            assert record.raw_path(crabs[-1]).stat().st_size < 0.7 * photo.nbytes
        assert np.array_equal(photo, read_image(line.folder / "photo.png"))

        wait_until(lambda: 'catchline_raw_hours{lane="crab"}' in line.get(line.ports[2], "metrics"))
        metrics = line.get(line.ports[2], "metrics")
        assert "catchline_disk_days_left " in metrics
        assert 'catchline_reasons_total{code="' in metrics
        live = json.loads(line.get(line.ports[1], "api/live"))
        assert live["storage"]["raw_hours"]["shrimp"] > live["storage"]["raw_hours"]["crab"]
        assert live["lanes"][1]["last"]["reasons"][0]["chinese"]

        feeder = threading.Thread(target=lambda: [line.send("shrimp") for _ in range(5)])
        feeder.start()
        assert main(["backup", str(line.record), str(line.folder / "copy")]) == 0
        old = str(line.folder / "old")
        assert main(["archive", str(line.record), old, "--before", "2100-01-01"]) == 0
        feeder.join()
        assert main(["export", str(line.record), str(line.folder / "all.csv")]) == 0
        assert len(line.column("SELECT id FROM pieces")) < 8
        assert line.column("SELECT kind FROM losses") == []
    with (line.folder / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["id"]) for row in rows] == list(range(1, 16))
    assert {row["outcome"] for row in rows} == {"collect", "invalid"}
    with Record(line.folder / "copy") as copy:
        assert all(copy.piece(piece_id).arrays for piece_id in (*strokes, *crabs[-3:]))


def test_nothing_is_lost_to_a_kill_a_restore_or_a_folder_that_was_away(line):
    with line.running():
        ids = [line.send("shrimp") for _ in range(3)]
    assert (line.record / "record.sqlite-wal").stat().st_size
    assert main(["backup", str(line.record), str(line.folder / "restored")]) == 0
    away = (line.folder / "restored" / "record-raw").rename(line.folder / "away")
    with line.running("restored"):
        wait_until(lambda: "record-raw" in line.log)
    away.rename(line.record / "record-raw")
    with line.running("restored"):
        ids.append(line.send("shrimp"))
    assert sorted(line.raw_ids()) == line.column("SELECT id FROM pieces WHERE raw_bytes") == ids
    assert ids == [1, 2, 3, 4]
