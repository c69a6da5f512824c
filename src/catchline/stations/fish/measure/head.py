"""The head network: is this a fish's head, and where does its gill cover end?

It learned from drawn heads, in which snout, eye, preopercle, cover and pectoral fin keep their
places under ice, drops and the marks of nets. `scripts/train_fish_head.py` makes it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.flank import Flank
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
    """The mean of two readings, since either the back or the belly may be in the first row."""
    heights = flank.height_mm / flank.column_mm
    half_widths = (flank.across_mm[-1] - flank.across_mm[0]) / 2 / flank.column_mm
    inputs = {
        "heights": np.array([heights, heights[::-1]], np.float32),
        "half_widths": np.array([half_widths, half_widths], np.float32),
    }
    groove, stretch = map(_chances, session(_graph()).run(None, inputs))
    return HeadReading(groove[:-1] / groove[:-1].sum(), float(groove[-1]), float(1 - stretch[1]))


def _chances(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True), dtype=float) + 1e-12
    return np.asarray((odds / odds.sum(axis=1, keepdims=True)).mean(axis=0))
