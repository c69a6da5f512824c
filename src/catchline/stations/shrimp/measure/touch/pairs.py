"""Tells two bodies in one contact by the narrow place between them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats

_WAIST_MM, _BODY_MM = 3, 50


def is_touching_pair(
    rows: NDArray[Any], start: int, end: int, idle: int, rows_per_mm: float
) -> bool:
    """Whether the whisker's vibration or its load all but stops between two bodies.

    The contact runs from row `start` to `end`, and the first and last `idle` rows are at rest.
    """
    cell = max(1, round(rows_per_mm))
    cell_count = (end - start - 1) // cell
    if cell_count <= 2 * _BODY_MM + _WAIST_MM:
        return False

    channels = np.array(rows.T, dtype=float, order="C")
    count = channels.shape[1]
    before, after = (part.sum(axis=1) / idle for part in (channels[:, :idle], channels[:, -idle:]))
    signal = channels - (
        before[:, None] + (after - before)[:, None] / (count - 1) * np.arange(count)
    )
    summed = (signal - signal.sum(axis=1, keepdims=True) / count).cumsum(axis=1)
    contact = slice(start, start + cell_count * cell)
    steps = channels[:, 1:][:, contact] - channels[:, contact]
    vibration = (steps * steps).sum(axis=0, keepdims=True)
    # A force sensor gives the load itself; a piezoelectric film gives its rate of change.
    by_row = np.concatenate([vibration, signal[:, contact], summed[:, contact]])
    by_mm = by_row.reshape(len(by_row), cell_count, cell) @ np.ones(cell)
    return _narrowest(by_mm[0]) < 0.08 or any(_narrowest(load) < 0.6 for load in _loads(by_mm[1:]))


def _middle(values: Floats) -> Floats:
    """The median along the last axis, several times faster than np.median on so few values."""
    return np.sort(values)[..., values.shape[-1] // 2]


def _loads(profiles: Floats) -> Floats:
    """Those that rise at once and stay up, as under a body, and not as noise wanders."""
    count = profiles.shape[1]
    upright = profiles * np.sign(_middle(profiles))[:, None]
    low, usual = np.sort(upright).T[[3 * count // 10, count // 2]]
    wander = _middle(np.abs(upright[:, 1:] - upright[:, :-1])) * count**0.5
    rises = upright[:, :20].max(axis=1) > 0.8 * usual
    return np.asarray(upright[rises & (low > np.maximum(0.4 * usual, 2 * wander))])


def _narrowest(profile: Floats) -> float:
    """The least level of any short stretch, as a share of the lower of the two bodies beside it."""
    bodies = _middle(profile[np.arange(len(profile) - _BODY_MM + 1)[:, None] + np.arange(_BODY_MM)])
    sides = np.minimum(bodies[: -_BODY_MM - _WAIST_MM], bodies[_BODY_MM + _WAIST_MM :])
    waists = np.convolve(profile[_BODY_MM:-_BODY_MM], (1 / _WAIST_MM,) * _WAIST_MM, "valid")
    return float((waists[sides > 0] / sides[sides > 0]).min(initial=1))
