"""What plants do today: set the knife by each fish's length, or leave it where it is."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from catchline.core.method import Example, Inspector, Method, State
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.stations.fish.measure.fish import MeasuredFish, measure_sides
from catchline.stations.fish.methods.candidates import EdgeCandidates
from catchline.stations.fish.methods.cut import CutOptions, Estimate, plan_cut
from catchline.stations.fish.methods.estimate import clearest_side
from catchline.stations.fish.methods.margins import Margins
from catchline.stations.fish.methods.training import measure_labelled


def _length_mm(fish: MeasuredFish, candidates: EdgeCandidates) -> float:
    return fish.length_mm


def _fit(power: int, examples: Sequence[Example], options: CutOptions, seed: int) -> State:
    """head = factor * length ** power"""
    lengths_mm, heads_mm = measure_labelled(examples, _length_mm)
    sizes = np.array(lengths_mm) ** power
    factors = heads_mm / sizes
    left_out = (factors.sum() - factors) / (len(factors) - 1)
    return {"factor": float(factors.mean()), "errors_mm": heads_mm - left_out * sizes}


def _build(power: int, state: State, options: CutOptions) -> Inspector:
    factor, margins = state["factor"], Margins.from_errors(state["errors_mm"], options.risk)

    def inspect(piece: Piece) -> Verdict:
        fish, _ = clearest_side(measure_sides(piece))
        return plan_cut(fish, Estimate(factor * fish.length_mm**power), margins, options)

    return inspect


def _baseline(summary: str, power: int) -> Method:
    adjustable = frozenset(CutOptions.model_fields)
    return Method(
        summary, CutOptions, partial(_fit, power), partial(_build, power), adjustable=adjustable
    )


LENGTH_RATIO = _baseline("The head is a fixed share of the length.", 1)
FIXED_KNIFE = _baseline("Every fish is cut at the same distance from its snout.", 0)
