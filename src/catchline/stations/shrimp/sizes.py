"""The trade's sizes. A shrimp's count is how many like it make a pound or a kilogram."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

GRAMS = {"lb": 453.59237, "kg": 1000.0}
# The highest count of each usual class.
USUAL_LIMITS = (10, 15, 20, 25, 30, 35, 40, 50, 60, 70, 90, 110, 130, 150, 200, 300)
# Takes the place of a size, so that a lane which sorts by size never packs shell.
SHELL_CLASS = "shell"


def class_names(limits: Sequence[int]) -> list[str]:
    """From the largest shrimp to the smallest, such as u10, 11/15 and 16+."""
    between = (f"{low + 1}/{high}" for low, high in pairwise(limits))
    return [f"u{limits[0]}", *between, f"{limits[-1] + 1}+"]


def size_class(weight_g: float, limits: Sequence[int], unit: str) -> str:
    return class_names(limits)[bisect_left(limits, round(GRAMS[unit] / weight_g))]


def counts(weight_g: float) -> dict[str, float]:
    return {f"count_per_{unit}": grams / weight_g for unit, grams in GRAMS.items()}


def lot_figures(pieces: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Of the peeled shrimp: the count, and the heaviest tenth's weight over the lightest's."""
    weights_g = sorted(p["weight_g"] for p in pieces if p["weight_g"] and not p["shell"])
    if not weights_g:
        return {}
    tenth = max(1, round(len(weights_g) / 10))
    ratio = sum(weights_g[-tenth:]) / sum(weights_g[:tenth])
    return {**counts(sum(weights_g) / len(weights_g)), "uniformity_ratio": ratio}
