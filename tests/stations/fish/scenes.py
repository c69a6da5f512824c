"""Belts laid out by hand."""

from pathlib import Path

import numpy as np

from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import Pose, lay, scan
from catchline.stations.fish.simulator.anatomy import SPECIES, Fish

RELEASED_MODEL = Path(__file__).parents[2] / "fixtures/0.2.0/fish.model"
CELL_MM = 0.6
ALONG_MM = np.arange(0, 560, CELL_MM, dtype=np.float32)
ACROSS_MM = np.arange(0, 300, CELL_MM, dtype=np.float32)
TROUT = Fish(SPECIES["trout"], np.random.default_rng(1))
SNOUT_MM = 200 - TROUT.length_mm / 2


def heights(along_mm=200, across_mm=150, yaw_rad=0.0, fish=TROUT, **pose):
    return lay(fish, Pose(along_mm, across_mm, yaw_rad, **pose), ALONG_MM, ACROSS_MM)


def scanned(height_mm):
    return scan(height_mm.astype(np.float32), CELL_MM, 0.02, np.random.default_rng(0))


def piece_of(profiles, cell_mm=CELL_MM, **facts):
    return Piece({"profiles": profiles}, {"step_mm": cell_mm, "pitch_mm": cell_mm, **facts})


def inspect(profiles, **options):
    return Model(FISH, options=options).inspect(piece_of(profiles))


def row_at(from_snout_mm):
    return round((SNOUT_MM + from_snout_mm) / CELL_MM)


def examples_of(specimens):
    return [Example(str(i), lambda s=s: s.piece, s.labels) for i, s in enumerate(specimens)]


def trained(name, examples, seed=0, **options):
    method = FISH.method(name)
    state = method.fit(examples, method.parse_options(options), seed)
    return Model.load(Model(FISH, name, options, state).to_bytes(), {"fish": FISH})
