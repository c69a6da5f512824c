"""A line's side of set-up with no clock: real stations and capture, and drawn objects."""

import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from catchline.core.declaration.stream import Block
from catchline.devices.base import Frame, Rows, Weighing
from catchline.devices.calibration import write_board
from catchline.line.config import LineConfig
from catchline.line.control.changes import Control
from catchline.line.plc.messages import Trigger
from catchline.line.record.store import Record
from catchline.line.setup.capture import Capture
from catchline.line.setup.state import calibrated, declare_setups, read_states
from catchline.line.setup.steps import LaneSteps
from catchline.stations import STATIONS

# The truth, which the config has wrong.
MM_PER_PX, STEP_MM, PITCH_MM = 0.4, 0.5, 0.4
BLOCK_MM, PLATE_MM = (150, 60, 20), (220, 100, 8)
HOLES_MM = [(-85, -30), (-70, 32), (5, 0), (75, -28), (90, 30)]
# Five pieces' delays to the photo and to the scale.
SINGLES_S = [(0.30, 1.20), (0.32, 1.31), (0.29, 1.25), (0.31, 1.22), (0.30, 1.28)]
WINDOW = {"after_s": (0.0, 0.25)}
LANES = {
    "grader": {
        "station": "crab",
        "inputs": {"back": WINDOW, "weight_g": WINDOW},
        "settings": {"mm_per_px": 0.36},
    },
    "header": {
        "station": "fish",
        "inputs": {"file": WINDOW},
        "settings": {"step_mm": 0.55, "pitch_mm": 0.38},
        "knife": {"x": (1, 0, 0), "y": (0, 1, 0)},
    },
    "peeler": {"station": "shrimp", "inputs": {"file": WINDOW}},
}


def photo_of(scene, light=1.0, blur_px=0.7):
    scene = cv2.GaussianBlur(scene.astype(np.float32), (0, 0), blur_px)
    noisy = light * (0.75 * scene + 30) + np.random.default_rng(0).normal(0, 1.5, scene.shape)
    return noisy.clip(0, 255).astype(np.uint8)


@cache
def board():
    with tempfile.TemporaryDirectory() as folder:
        write_board(Path(folder, "board.png"), 20)
        with Image.open(Path(folder, "board.png")) as image:
            page = np.array(image.convert("L"))
    zoom = 0.1 / MM_PER_PX
    return cv2.resize(page, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def disc(diameter_mm=80):
    y, x = np.ogrid[-240:240, -320:320]
    return 40 + 200 * (np.hypot(x, y) * MM_PER_PX < diameter_mm / 2)


def scan_of(sizes_mm, holes_mm=(), turn_deg=0.0, seed=0):
    """Distances to a tilted, shaking belt, with noise, spikes, missing points and shadows."""
    rng, (length_mm, width_mm, height_mm) = np.random.default_rng(seed), sizes_mm
    along, across = np.meshgrid(
        np.arange(-230, 230, STEP_MM) + rng.uniform(0, STEP_MM),
        np.arange(-80, 80, PITCH_MM) + rng.uniform(0, PITCH_MM),
        indexing="ij",
    )
    place = (along + 1j * across) * np.exp(-1j * np.radians(turn_deg))
    top = (abs(place.real) < length_mm / 2) & (abs(place.imag) < width_mm / 2)
    for hole in holes_mm:
        top &= abs(place - complex(*hole)) > 5
    distance = 250 + 0.02 * across - height_mm * top + rng.normal(0, 0.05, top.shape)
    distance += 0.25 * np.sin(along / 4) + rng.normal(0, 12, top.shape) * (
        rng.random(top.shape) < 0.001
    )
    distance[6:][top[:-6] & ~top[6:]] = np.nan
    distance[rng.random(top.shape) < 0.01] = np.nan
    return distance.astype(np.float32)


class Bench:
    def __init__(self, record):
        self.record = record
        self.start_line()

    def start_line(self, **changed):
        lanes = [
            {"name": name, "deadline_s": 2.5} | lane | changed.get(name, {})
            for name, lane in LANES.items()
        ]
        self.config = LineConfig(lane=lanes, record={"path": self.record.path})
        for lane in self.config.lane:
            Control(self.record, "config").declare_lane(lane.name, lane.station, {0: ("", None)})
        declare_setups(self.config, STATIONS, self.record)
        self.capture = Capture(self.config)

    def steps(self, lane):
        return LaneSteps(self.record, lane)

    def in_force(self, lane):
        """As the loop takes it up."""
        index, state = list(LANES).index(lane), read_states(self.record)[lane]
        self.capture.follow(index, calibrated(self.config.lane[index], state.values), state)
        return self.capture.lanes[index]

    def give(self, lane, name, reading):
        station = STATIONS[self.in_force(lane).station]
        parts = self.capture.part_maker(list(LANES).index(lane), name, station).take(reading)
        self.capture.write()
        return parts

    def photograph(self, scene, **look):
        self.give("grader", "back", Frame(photo_of(scene, **look), 0.0))

    def weigh(self, weight_g):
        self.give("grader", "weight_g", Weighing(weight_g, 0.0, 0.1))

    def scan(self, *arguments, **more):
        rows = Rows(Block(scan_of(*arguments, **more), 0), {}, 0.0)
        (part,) = self.give("header", "file", rows)
        return part.content

    def send_singly(self, delays_s, gap_s=4.0):
        """A delay of None is a missing reading."""
        self.in_force("grader")
        for number, (photo_s, weight_s) in enumerate(delays_s):
            time_s = 100 + number * gap_s
            self.capture.note(Trigger(0, number, time_s - 0.01, time_s + 0.01))
            self.give("grader", "back", Frame(np.zeros((4, 4), np.uint8), time_s + photo_s))
            if weight_s is not None:
                self.give("grader", "weight_g", Weighing(150, time_s + weight_s, time_s + 2))


def new_bench(folder):
    record = Record(folder / "record.sqlite", create=True)
    record.db.execute("PRAGMA synchronous = OFF")
    return Bench(record)
