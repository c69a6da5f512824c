import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager, suppress

import numpy as np
import psutil
import pytest

from catchline.cli.main import main
from catchline.line.control.changes import Control
from catchline.line.record.store import Record
from catchline.stations import STATIONS
from tests.devices.peers import free_port, wait_until
from tests.line.live import gone, mbpoll_read

PATIENCE_S = 300
ENTRY = "import sys; from catchline.cli.main import main; sys.exit(main())"


@contextmanager
def demo(folder, *options):
    ports = {"--port": free_port(), "--plc-port": free_port()}
    words = ["demo", "--dir", folder, *(f"{name}={port}" for name, port in ports.items()), *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = psutil.Popen([sys.executable, "-c", ENTRY, *words], start_new_session=True, **pipes)
    try:
        assert process.stdout.readline().startswith("Page:"), process.stderr.read()
        yield process, *ports.values()
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.communicate()


def query(folder, sql):
    with closing(sqlite3.connect(folder / "record.sqlite")) as db:
        return db.execute(sql).fetchall()


def ends_cleanly(process, stop):
    children = process.children(recursive=True)
    stop()
    output, errors = process.communicate(timeout=PATIENCE_S)
    wait_until(lambda: gone(children))
    assert process.returncode == 0, errors
    assert "Traceback" not in errors
    return output


def test_the_demo_inspects_every_station_stops_cleanly_and_continues(tmp_path):
    with demo(tmp_path) as (process, page_port, plc_port):
        limit_s = time.monotonic() + PATIENCE_S
        while len(query(tmp_path, "SELECT DISTINCT lane FROM pieces WHERE outcome = 'ok'")) < 4:
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < limit_s
            time.sleep(0.3)
        heartbeat = mbpoll_read(plc_port, 1, 1)
        wait_until(lambda: mbpoll_read(plc_port, 1, 1) != heartbeat)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert direct.open(f"http://127.0.0.1:{page_port}/", timeout=PATIENCE_S).status == 200
        assert "(simulated)" in ends_cleanly(process, lambda: os.killpg(process.pid, signal.SIGINT))
    first_rows = query(tmp_path, "SELECT id, time_s, results FROM pieces")
    models = query(
        tmp_path, "SELECT id, card FROM models WHERE id IN (SELECT model_id FROM pieces)"
    )
    assert [json.loads(card)["simulated"] for _, card in models] == [True] * 4
    assert query(tmp_path, "SELECT DISTINCT simulated FROM pieces") == [(1,)]
    ((crab_id,),) = query(
        tmp_path, "SELECT min(id) FROM pieces WHERE station = 'crab' AND outcome = 'ok'"
    )
    with Record(tmp_path) as record:
        assert record.panels(crab_id, record.piece(crab_id))[0].marks

    for link, name in (("opcua", "OPC UA:"), ("s7", "S7:")):
        with demo(tmp_path, "--seconds", "0.5", "--plc", link) as (process, *_):
            assert process.stdout.readline().startswith(name)
            ends_cleanly(process, lambda: None)
    rows = query(tmp_path, "SELECT id, time_s, results FROM pieces")
    assert rows[: len(first_rows)] == first_rows
    assert len(rows) >= len(first_rows) + 3
    assert query(tmp_path, "SELECT DISTINCT model_id FROM pieces ORDER BY 1") == [
        (model_id,) for model_id, _ in models
    ]


def test_sigterm_while_starting_stops_it_and_a_folder_in_use_is_named(tmp_path, capsys):
    with demo(tmp_path) as (process, *_):
        ports = ["--port", str(free_port()), "--plc-port", str(free_port())]
        assert main(["demo", "--dir", str(tmp_path), *ports]) == 2
        assert "in use by another Catchline" in capsys.readouterr().err
        ends_cleanly(process, process.terminate)


@pytest.mark.parametrize(("taken", "free"), [("--port", "--plc-port"), ("--plc-port", "--port")])
@pytest.mark.parametrize("link", ["modbus", "s7"])
def test_a_port_in_use_is_named(tmp_path, capsys, taken, free, link):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        ports = [f"{taken}={port}", f"{free}={free_port()}"]
        assert main(["demo", f"--dir={tmp_path}", f"--plc={link}", *ports]) == 2
    assert f"port {port}: Address already in use" in capsys.readouterr().err


def test_a_real_record_is_left_alone(tmp_path, capsys):
    with Record(tmp_path / "record.sqlite", create=True) as record:
        Control(record, "config").declare_lane("fish", "fish", {0: ("", None)})
    ports = [f"--port={free_port()}", f"--plc-port={free_port()}"]
    assert main(["demo", f"--dir={tmp_path}", *ports]) == 2
    assert "a real line's record" in capsys.readouterr().err


@pytest.mark.parametrize("station", STATIONS.values(), ids=STATIONS)
def test_the_demos_settings_are_the_simulators(station):
    facts = station.simulator.get()(np.random.default_rng(0)).piece.facts
    settings = station.plc_mapping.get().demo.settings
    assert {name: facts[name] for name in settings} == pytest.approx(settings)
