"""Intervals that hold with few samples."""

import math

import numpy as np
from numpy.typing import ArrayLike

Z_95 = 1.959963984540054


def conformal_quantile(scores: ArrayLike, coverage: float) -> float:
    """The bound that a new score stays at or under with at least this chance.

    It is the ceil((n + 1) coverage)-th smallest held-out score, or infinite if there are too few.
    """
    ordered = np.sort(np.asarray(scores, dtype=float))
    rank = max(1, math.ceil((len(ordered) + 1) * coverage - 1e-9))
    return float(ordered[rank - 1]) if rank <= len(ordered) else math.inf


def wilson(successes: float, count: float) -> tuple[float, float]:
    """The 95% score interval of a share."""
    if not count:
        return 0.0, 1.0
    centre = (successes + Z_95**2 / 2) / (count + Z_95**2)
    half = Z_95 * math.sqrt(successes * (count - successes) / count + Z_95**2 / 4)
    half /= count + Z_95**2
    return max(0.0, centre - half), min(1.0, centre + half)
