"""The measured fish that a method can learn from."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import Example, measure_all
from catchline.core.piece import Piece
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.fish import measure_sides
from catchline.stations.fish.methods.candidates import EdgeCandidates
from catchline.stations.fish.methods.estimate import calibrate, clearest_side

T = TypeVar("T")

# A large slip can hide a smaller one, until it is set aside.
_SLIP_ROUNDS = 3


def measure_labelled(
    examples: Sequence[Example], function: Callable[..., T], *arguments: Hashable
) -> tuple[list[T], Floats]:
    """`function(fish, candidates, *arguments)` and head_mm, for each sound scan and label."""
    labelled = [example for example in examples if "head_mm" in example.labels]
    measures = measure_all(labelled, _measure, function, *arguments)
    candidates, results = {}, {}
    for example, found in zip(labelled, measures, strict=True):
        if found is None:
            continue
        head_mm, length_mm = example.labels["head_mm"], found[0].length_mm
        if limits.PLAUSIBLE_HEAD[0] < head_mm / length_mm < limits.PLAUSIBLE_HEAD[1]:
            candidates[example], results[example] = found
        else:
            example.refusal = (
                f"head_mm is {head_mm:g}, on a fish {length_mm:.0f} mm long. Correct it, and "
                "check its unit."
            )
    for _ in range(_SLIP_ROUNDS):
        if not (slips := _slips(candidates)):
            break
        for example, seen_mm in slips.items():
            example.refusal = (
                f"head_mm is {example.labels['head_mm']:g}, but the scan and the other fish "
                f"suggest {seen_mm:.0f}. Measure this fish again, and check the row for a slip."
            )
            del candidates[example]
    if len(candidates) < limits.MIN_FISH:
        refusals = [f"{e.id}: {e.refusal}" for e in examples if e.refusal]
        too_few = text.TOO_FEW_FISH(needed=limits.MIN_FISH, count=len(candidates))
        raise InputError(too_few, *refusals[:1])
    return [results[example] for example in candidates], _heads_mm(candidates)


def measure_weighed(
    examples: Sequence[Example], function: Callable[..., T]
) -> tuple[list[T], list[float]]:
    """The same, with weight_g. A fish with both labels is measured once."""
    weighed = [example for example in examples if "weight_g" in example.labels]
    pairs = list(zip(weighed, measure_all(weighed, _measure, function), strict=True))
    return (
        [found[1] for _, found in pairs if found],
        [example.labels["weight_g"] for example, found in pairs if found],
    )


def _measure(
    piece: Piece, function: Callable[..., T], *arguments: Hashable
) -> tuple[EdgeCandidates, T]:
    fish, candidates = clearest_side(measure_sides(piece))
    if fish.doubts:
        raise InputError(*fish.doubts)
    return candidates, function(fish, candidates, *arguments)


def _heads_mm(candidates: dict[Example, EdgeCandidates]) -> Floats:
    return np.array([example.labels["head_mm"] for example in candidates], float)


def _slips(candidates: dict[Example, EdgeCandidates]) -> dict[Example, float]:
    """The examples whose labels are far from what their scans show, and what those show."""
    if len(candidates) < limits.MIN_FISH_FOR_SLIPS:
        return {}
    heads_mm = _heads_mm(candidates)
    fitted = calibrate(list(candidates.values()), heads_mm)
    misses = np.abs(fitted.errors - np.median(fitted.errors))
    far = misses > limits.SLIP_DEVIATIONS * 1.48 * np.median(misses)
    far &= np.abs(heads_mm / fitted.estimates_mm - 1) > limits.SLIP_SHARE
    # Where the body's shape sides with the label, the method erred, and its margin must know that.
    label_off, estimate_off = np.abs(np.log([heads_mm, fitted.estimates_mm] / fitted.priors_mm))
    far &= estimate_off < np.maximum(label_off, 2 * fitted.shape.spread)
    examples = list(candidates)
    return {examples[row]: float(fitted.estimates_mm[row]) for row in np.flatnonzero(far)}
