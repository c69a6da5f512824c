"""What the Set-up view does with a new reading, and the download of a training set."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import Figure, median_ms
from catchline.core.declaration.stream import Block
from catchline.devices.base import Rows
from catchline.line.record.export import write_download
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record
from catchline.line.setup.steps import LaneSteps
from catchline.stations import STATIONS
from catchline.web.pictures.drawing import panel_json
from catchline.web.views.lane_setup import PICTURE_PX
from tests.line.recorded import fill
from tests.line.setup.bench import BLOCK_MM, disc, new_bench, scan_of

_PIECES_IN_A_SET = {"shrimp": 100, "fish": 20, "crab": 5}


def run(quick: bool) -> Iterator[Figure]:
    for times in (1,) if quick else (1, 10):
        yield from _readings(times)
        for name, count in _PIECES_IN_A_SET.items():
            yield _download(name, times * count)


def _show(steps: LaneSteps, name: str) -> None:
    for _, signal in steps.signals(name).values():
        for panel in signal.panels:
            panel_json(panel, PICTURE_PX)


def _readings(times: int) -> Iterator[Figure]:
    zoom = times**0.5
    scene = cv2.resize(disc().astype(np.uint8), None, fx=2.5 * zoom, fy=2.5 * zoom)
    scan = cv2.resize(scan_of(BLOCK_MM), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    with tempfile.TemporaryDirectory() as folder, (bench := new_bench(Path(folder))).record:
        for lane in ("grader", "header"):
            bench.steps(lane).start("benchmark", "setup")
        bench.photograph(scene)
        bench.give("header", "file", Rows(Block(scan, 0), {}, 0.0))
        for lane, name, array in (("grader", "back", scene), ("header", "file", scan)):
            steps = bench.steps(lane)
            jobs = partial(_show, steps, name), partial(steps.readings_of_object, name)
            for work, time_ms in zip(("Show", "Measure"), median_ms(*jobs, repeats=5), strict=True):
                yield Figure(f"{work} the {lane}'s {array.shape}", time_ms, "ms", "simulated")


def _download(name: str, count: int) -> Figure:
    with tempfile.TemporaryDirectory() as folder, Record(Path(folder), create=True) as record:
        fill(record, STATIONS[name], None, count)
        path = Path(folder, "set.zip")
        write = partial(write_download, record.path, STATIONS, Selection(), path)
        (time_ms,) = median_ms(write, repeats=1)
    return Figure(f"A training set of {count:,} {name} as .zip", time_ms, "ms", "simulated")
