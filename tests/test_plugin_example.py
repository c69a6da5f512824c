"""examples/plugin, installed beside the built wheel and away from the checkout."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.devices.peers import free_port, wait_until
from tests.web.browser import chromium

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "examples" / "plugin"
COMMAND = [sys.executable, "-m", "catchline"]


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    """A folder with a trained oyster model, and the keywords that run a command there."""
    folder = tmp_path_factory.mktemp("plant")
    for project in (ROOT, EXAMPLE):
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
        subprocess.run(build, cwd=project, check=True)
    for path in folder.glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(folder / "site")
    place = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site")}, "text": True}
    catchline(place, "simulate oyster oysters --count 40")
    catchline(place, "train oyster oysters/sheet.csv --out oyster.model")
    return place


def catchline(place, words):
    return subprocess.run([*COMMAND, *words.split()], stdout=subprocess.PIPE, **place).stdout


def test_it_evaluates(plant):
    scores = json.loads(catchline(plant, "evaluate oyster oysters/sheet.csv --json"))
    assert scores["methods"]["default"]["labels"]["meat_g"]["measures"]["R2"]["value"] > 0.9


def test_its_reasons_have_codes(plant):
    Image.fromarray(np.zeros((99, 99), np.uint8)).save(plant["cwd"] / "empty.png")
    line = catchline(plant, "inspect oyster empty.png --mm-per-px 0.5 --model oyster.model --json")
    (reason,) = json.loads(line)["reasons"]
    assert (reason["code"], reason["values"]) == ("oyster_not_one", {"count": 0})


def test_the_demo_trains_a_model_for_it_beside_the_wheels_own(plant):
    ports = f"--port {free_port()} --plc-port {free_port()}"
    with subprocess.Popen(
        [*COMMAND, *f"demo --dir demo {ports}".split()], stdout=subprocess.PIPE, **plant
    ) as demo:
        try:
            assert demo.stdout.readline().startswith("Page:")
            with closing(sqlite3.connect(plant["cwd"] / "demo" / "record.sqlite")) as db:
                query = "SELECT DISTINCT lane FROM pieces WHERE outcome = 'ok'"
                while len(lanes := db.execute(query).fetchall()) < 5:
                    assert demo.poll() is None
                    time.sleep(0.3)
        finally:
            demo.terminate()
            demo.stdout.read()
    assert ("oyster",) in lanes


def test_it_runs_on_a_lane_and_shows_on_the_page(plant):
    folder, page_port = plant["cwd"], free_port()
    (folder / "photos").mkdir()
    lane = (EXAMPLE / "line.toml").read_text()
    lane = lane.replace("[[lane]]", '[[lane]]\ntrigger = "sensor"\nallow_simulated_model = true')
    ports = f"[plc]\nport = {free_port()}\n[web]\nport = {page_port}\n"
    (folder / "line.toml").write_text(ports + lane)

    def send_until_sorted():
        shutil.copy(
            folder / "oysters" / "oyster-00001.png", folder / "photos" / f"{free_port()}.png"
        )
        with closing(sqlite3.connect(folder / "record.sqlite")) as db:
            return db.execute("SELECT 1 FROM pieces WHERE status = 'ok'").fetchone()

    with subprocess.Popen([*COMMAND, "run", "line.toml"], stdout=subprocess.PIPE, **plant) as line:
        try:
            assert line.stdout.readline().startswith("Page:")
            with chromium() as browser:
                page = browser.new_page(locale="en-GB")
                page.add_init_script("localStorage.setItem('who', 'Mei')")
                page.goto(f"http://127.0.0.1:{page_port}/")
                wait_until(lambda: page.wait_for_timeout(1000) or send_until_sorted())
                expect(page.locator("main")).to_contain_text("oysters")
                expect(page.locator("main")).to_contain_text(re.compile("Small|Large"))
        finally:
            line.terminate()
