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

    def by_mm(values: Floats) -> Floats:
        cells = values[start : start + cell_count * cell].reshape(cell_count, cell, -1)
        return np.asarray(cells.mean(axis=1).T)

    rows = rows.astype(float)
    if _narrowest(by_mm(np.diff(rows, axis=0) ** 2).sum(axis=0)) < 0.08:
        return True
    # A force sensor gives the load itself; a piezoelectric film gives its rate of change.
    signal = rows - np.linspace(rows[:idle].mean(axis=0), rows[-idle:].mean(axis=0), len(rows))
    loads = (*by_mm(signal), *by_mm(np.cumsum(signal - signal.mean(axis=0), axis=0)))
    upright = (load * np.sign(np.median(load)) for load in loads)
    return any(_is_load(load) and _narrowest(load) < 0.6 for load in upright)


def _is_load(profile: Floats) -> bool:
    """Whether it rises at once and stays up, as under a body, and not as noise wanders."""
    low, usual = np.quantile(profile, (0.2, 0.5))
    wander = np.median(np.abs(np.diff(profile))) * len(profile) ** 0.5
    return bool(low > max(0.4 * usual, wander) and profile[:20].max() > 0.8 * usual)


def _narrowest(profile: Floats) -> float:
    """The least level of any short stretch, as a share of the lower of the two bodies beside it."""
    windows = sliding_window_view(profile, 2 * _BODY_MM + _WAIST_MM)
    sides = np.median([windows[:, :_BODY_MM], windows[:, -_BODY_MM:]], axis=2).min(axis=0)
    waists = windows[:, _BODY_MM:-_BODY_MM].mean(axis=1)
    return float((waists[sides > 0] / sides[sides > 0]).min(initial=1))
