"""After warming, in a new process, a first piece imports nothing."""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.devices.base import ExportedFile, Rows
from catchline.devices.config import make_device
from catchline.line.config import LaneConfig
from catchline.line.engine.parts import PartMaker
from catchline.line.engine.warming import warm_input, warm_model
from catchline.line.processes import SPAWN
from catchline.line.record.store import Record
from catchline.stations import STATIONS

SAMPLES = Path(__file__).parents[2] / "fixtures/0.1.0"
SETTINGS = {"shrimp": {"rate_hz": 1300}, "crab": {}, "fish": {"step_mm": 0.6, "pitch_mm": 0.6}}


def imports_of_a_first_piece(name, input_name, device, reading, folder):
    station = STATIONS[name]
    inputs = {input_name: {"after_s": (0, 1), "device": device}}
    lane = LaneConfig(name="a", station=name, deadline_s=2, inputs=inputs, settings=SETTINGS[name])
    model, maker = (
        Model.load(SAMPLES / f"{name}.model", STATIONS),
        PartMaker(0, input_name, station, SETTINGS[name]),
    )
    with Record(folder / "record.sqlite", create=True) as record:
        warm_model(model, record)
    with closing(make_device(lane.inputs[input_name].device)):
        warm_input(station, lane, input_name)
    before = set(sys.modules)
    if isinstance(reading, Path):
        from catchline.formats.images import read_image

        pieces = [Piece({input_name: read_image(reading)}, {"mm_per_px": 0.22})]
    else:
        pieces = [part.content for each in reading for part in maker.take(each)]
    assert model.inspect(pieces[0]).values
    return set(sys.modules) - before


@pytest.mark.parametrize(
    ("name", "kind", "sample"),
    [
        ("shrimp", "file-folder", "shrimp.csv"),
        ("fish", "file-folder", "fish.npy"),
        ("crab", "photo-folder", "crab_back.jpg"),
        ("shrimp", "serial-frames", None),
    ],
)
def test_a_first_piece_imports_nothing(tmp_path, name, kind, sample):
    (tmp_path / "watched").mkdir()
    device, station = {"kind": kind, "folder": tmp_path / "watched"}, STATIONS[name]
    if kind == "serial-frames":
        device = {"kind": kind, "port": str(tmp_path / "tty")}
        stream = station.streaming.simulator.get()(np.random.default_rng(0), per_minute=60)
        reading = [Rows(each.block, each.facts, 0) for each in islice(stream, 3)]
    else:
        reading = [ExportedFile(SAMPLES / sample, 0)] if kind == "file-folder" else SAMPLES / sample
    work = partial(
        imports_of_a_first_piece, name, station.inputs[0].name, device, reading, tmp_path
    )
    with ProcessPoolExecutor(1, SPAWN) as fresh:
        assert not fresh.submit(work).result()
