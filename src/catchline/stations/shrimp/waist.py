"""Tells two bodies in one contact by the narrow place between them."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from catchline.learn.arrays import Floats

_WAIST_MM, _BODY_MM = 3, 50


def has_waist(rows: NDArray[Any], start: int, end: int, idle: int, rows_per_mm: float) -> bool:
    """Whether the whisker's vibration or its load all but stops between two bodies.

    The contact runs from row `start` to `end`, and the first and last `idle` rows are at rest.
    """
    cell = max(1, round(rows_per_mm))
    cell_count = (end - start - 1) // cell
    if cell_count <= 2 * _BODY_MM + _WAIST_MM:
        return False

    cell_starts = np.arange(cell_count) * cell

    def by_mm(values: Floats) -> Floats:
        sums = np.add.reduceat(values[start : start + cell_count * cell], cell_starts)
        return np.asarray(sums.T / cell)

    rows = rows.astype(float)
    if _narrowest(by_mm(np.diff(rows, axis=0) ** 2).sum(axis=0)) < 0.08:
        return True
    # A force sensor gives the load itself; a piezoelectric film gives its rate of change.
    signal = rows - np.linspace(rows[:idle].mean(axis=0), rows[-idle:].mean(axis=0), len(rows))
    loads = (*by_mm(signal), *by_mm(np.cumsum(signal - signal.mean(axis=0), axis=0)))
    upright = (load * np.sign(_middle(load)) for load in loads)
    return any(_is_load(load) and _narrowest(load) < 0.6 for load in upright)


def _middle(values: Floats) -> Floats:
    """The median along the last axis, several times faster than np.median on so few values."""
    return np.sort(values)[..., values.shape[-1] // 2]


def _is_load(profile: Floats) -> bool:
    """Whether it rises at once and stays up, as under a body, and not as noise wanders."""
    low, usual = np.sort(profile)[[3 * len(profile) // 10, len(profile) // 2]]
    wander = _middle(np.abs(profile[1:] - profile[:-1])) * len(profile) ** 0.5
    return bool(low > max(0.4 * usual, 2 * wander) and profile[:20].max() > 0.8 * usual)


def _narrowest(profile: Floats) -> float:
    """The least level of any short stretch, as a share of the lower of the two bodies beside it."""
    bodies = _middle(sliding_window_view(profile, _BODY_MM))
    sides = np.minimum(bodies[: -_BODY_MM - _WAIST_MM], bodies[_BODY_MM + _WAIST_MM :])
    waists = np.convolve(profile[_BODY_MM:-_BODY_MM], np.ones(_WAIST_MM) / _WAIST_MM, "valid")
    return float((waists[sides > 0] / sides[sides > 0]).min(initial=1))
