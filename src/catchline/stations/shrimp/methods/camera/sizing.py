"""Weight from a body's bulk, and the trade's sizes: shrimp a pound or a kilogram."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State

# How far the weight's exponents may stray from "weight follows volume", and one weighing's error.
_VOLUME_SPREAD, _PROPORTION_SPREAD, _ERROR = 0.15, 0.4, 0.04
_ROBUST_ROUNDS = 8


def fit_weight_law(bulks: NDArray[Any], weights_g: NDArray[Any]) -> State:
    """log weight = log volume + a linear term in the bulk's features.

    A ridge holds the term near zero, so a few weighings give only the density. Huber's weights
    keep a mistyped weight from bending the law.
    """
    centre = bulks.mean(axis=0)
    terms = np.column_stack([np.ones(len(bulks)), bulks - centre])
    log_density = np.log(weights_g) - bulks[:, 0]
    spreads = np.r_[1e3, _VOLUME_SPREAD, np.full(bulks.shape[1] - 1, _PROPORTION_SPREAD)]
    errors = log_density - np.median(log_density)
    for _ in range(_ROBUST_ROUNDS):
        trusted = terms.T * (_ERROR / np.maximum(np.abs(errors), _ERROR))
        law = np.linalg.solve(
            trusted @ terms + np.diag((_ERROR / spreads) ** 2), trusted @ log_density
        )
        errors = log_density - terms @ law
    return {"centre": centre, "offset": float(law[0]), "slopes": law[1:]}


def weight_g(law: State, bulk: NDArray[Any]) -> float:
    return math.exp(bulk[0] + law["offset"] + (bulk - law["centre"]) @ law["slopes"])
