"""The head network: is this a fish's head, and where does its gill cover end?

It learned from drawn heads, in which snout, eye, preopercle, cover and pectoral fin keep their
places under ice, drops and the marks of nets. `scripts/train_fish_head.py` makes it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.flank import Flank
from catchline.stations.fish.measure.scan.height_map import as_grid
from catchline.vision.runtime import session


class HeadReading(NamedTuple):
    # For each column of the flank, the chance that the cover's groove is there. They sum to 1.
    groove_chances: Floats
    no_head_chance: float
    # That the scan is squeezed or drawn out along the belt, to about half or double.
    stretch_chance: float


@cache
def _graph() -> bytes:
    return files(__package__).joinpath("head.onnx").read_bytes()


def read_head(flank: Flank) -> HeadReading:
    half_widths_mm = (flank.across_mm[-1] - flank.across_mm[0]) / 2
    inputs = {
        "heights": as_grid(flank.height_mm / flank.column_mm),
        "half_widths": as_grid(half_widths_mm / flank.column_mm),
    }
    chances, stretch = session(_graph()).run(None, inputs)
    # Where there is surely no head, every column's chance may have rounded to 0.
    groove = chances[:-1].astype(float) + 1e-12
    return HeadReading(groove / groove.sum(), float(chances[-1]), float(1 - stretch[1]))
