"""The default method: meat weight as a power of the shell's area."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from catchline.plugin import (
    Example,
    InputError,
    Inspector,
    Mark,
    Method,
    Options,
    Panel,
    Piece,
    State,
    Verdict,
    measure_all,
)
from catchline_oyster.measure import measure
from catchline_oyster.text import UNUSUAL_SHAPE, UNUSUAL_SIZE

_MIN_TRAINING_COUNT = 5
# How far past the training oysters a good one may lie.
_AREA_FACTOR, _SOLIDITY_MARGIN = 1.25, 0.02


class SizeOptions(Options):
    large_g: float = Field(default=12.0, gt=0, description="The least meat of a large oyster")


def fit(examples: Sequence[Example], options: SizeOptions, seed: int) -> State:
    shells = measure_all(examples, measure)
    known = [(shell, each) for shell, each in zip(shells, examples, strict=True) if shell]
    if len(known) < _MIN_TRAINING_COUNT:
        raise InputError(f"Training needs {_MIN_TRAINING_COUNT} oysters, but has {len(known)}.")
    areas_mm2 = [shell.area_mm2 for shell, _ in known]
    meats_g = [example.labels["meat_g"] for _, example in known]
    return {
        "power_law": np.polyfit(np.log(areas_mm2), np.log(meats_g), 1),
        "area_range_mm2": [min(areas_mm2) / _AREA_FACTOR, max(areas_mm2) * _AREA_FACTOR],
        "min_solidity": min(shell.solidity for shell, _ in known) - _SOLIDITY_MARGIN,
    }


def build(state: State, options: SizeOptions) -> Inspector:
    least_mm2, most_mm2 = state["area_range_mm2"]

    def inspect(piece: Piece) -> Verdict:
        shell = measure(piece)
        meat_g = float(np.exp(np.polyval(state["power_law"], np.log(shell.area_mm2))))
        values = {
            "size": "large" if meat_g >= options.large_g else "small",
            "meat_g": meat_g,
            "length_mm": shell.length_mm,
            "belt_grey": shell.belt_grey,
        }
        # `ok` is earned: the oyster must be like those that the model learned from.
        doubts = []
        if not least_mm2 <= shell.area_mm2 <= most_mm2:
            doubts.append(UNUSUAL_SIZE(area_mm2=shell.area_mm2))
        if shell.solidity < state["min_solidity"]:
            doubts.append(UNUSUAL_SHAPE())
        outline = Mark("outline", "shell", *shell.outline_px.T)
        panel = Panel("photo", "x_px", "y_px", (outline,), piece.arrays["photo"])
        return Verdict.judged(values, doubts, (panel,))

    return inspect


DEFAULT = Method(
    "meat weight from the shell's area",
    SizeOptions,
    fit,
    build,
    adjustable=frozenset({"large_g"}),
    answers=lambda state, options: {"size": ("small", "large")},
)
