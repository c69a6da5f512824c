"""The measured fish that a method can learn from."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import Example, measure_all
from catchline.core.piece import Piece
from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.fish import measure_sides

T = TypeVar("T")

_MIN_FISH = 3
# No fish's head is a smaller or larger share of its length.
_PLAUSIBLE_HEAD = (0.06, 0.5)


def measure_labelled(
    examples: Sequence[Example], function: Callable[..., T], *arguments: Hashable
) -> tuple[list[T], Floats]:
    """`function(sides, *arguments)` and head_mm, for each labelled fish with a sound scan."""
    results, heads_mm = [], []
    labelled = [example for example in examples if "head_mm" in example.labels]
    measures = measure_all(labelled, _measure, function, *arguments)
    for example, found in zip(labelled, measures, strict=True):
        if found is None:
            continue
        length_mm, result = found
        head_mm = example.labels["head_mm"]
        if _PLAUSIBLE_HEAD[0] < head_mm / length_mm < _PLAUSIBLE_HEAD[1]:
            results.append(result)
            heads_mm.append(head_mm)
        else:
            example.refusal = (
                f"head_mm is {head_mm:g}, on a fish {length_mm:.0f} mm long. Correct it, and "
                "check its unit."
            )
    if len(results) < _MIN_FISH:
        refusal = next((f" {e.id}: {e.refusal}" for e in examples if e.refusal), "")
        raise InputError(
            f"Training needs at least {_MIN_FISH} fish with a sound scan and head_mm, but has "
            f"{len(results)}.{refusal}"
        )
    return results, np.array(heads_mm, float)


def _measure(piece: Piece, function: Callable[..., T], *arguments: Hashable) -> tuple[float, T]:
    sides = measure_sides(piece)
    if sides[0].doubts:
        raise InputError(*sides[0].doubts)
    return sides[0].length_mm, function(sides, *arguments)
