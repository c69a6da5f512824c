"""Finds two bodies in one contact, by a gap between them or a second rise of the load."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats, middle
from catchline.stations.shrimp.measure.touch import limits

# The load settles within the first of these. Levels of the second length are compared across a
# step of the third.
_FRONT_MM, _LEVEL_MM, _STEP_MM = 12, 14, 4


@dataclass(frozen=True, eq=False)
class Profiles:
    """A contact's vibration, and whatever in it looks like a load, about a millimetre a value."""

    vibration: Floats
    loads: Floats

    def has_gap(self) -> bool:
        """Whether the vibration or a load all but stops between two bodies."""
        return len(self.vibration) > 2 * limits.MIN_BODY_MM + limits.GAP_MM and (
            _narrows(self.vibration, limits.GAP_VIBRATION_SHARE)
            or any(_narrows(load, limits.GAP_LOAD_SHARE) for load in self.loads)
        )

    def load_rise(self) -> float:
        """The largest factor by which a load steps up. Under one body it changes slowly."""
        if not len(self.loads):
            return 1.0
        levels = _running_median(self.loads[:, _FRONT_MM:], _LEVEL_MM)
        before, after = levels[:, : -_LEVEL_MM - _STEP_MM], levels[:, _LEVEL_MM + _STEP_MM :]
        loaded = before > 0.3 * levels.max(axis=1, keepdims=True)
        return float((after[loaded] / before[loaded]).max(initial=1))


def profiles(rows: NDArray[Any], start: int, end: int, idle: int, rows_per_mm: float) -> Profiles:
    """The contact runs from row `start` to `end`, and `idle` rows at each end are at rest."""
    cell = max(1, round(rows_per_mm))
    cell_count = (end - start - 1) // cell
    if cell_count <= limits.MIN_BODY_MM:
        return Profiles(np.empty(0), np.empty((0, 0)))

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
    return Profiles(by_mm[0], _loads(by_mm[1:]))


def _running_median(values: Floats, width: int) -> Floats:
    starts = np.arange(values.shape[-1] - width + 1)
    return middle(values[..., starts[:, None] + np.arange(width)])


def _loads(candidates: Floats) -> Floats:
    """Those that rise at once and stay up, as under a body, and not as noise wanders."""
    count = candidates.shape[1]
    upright = candidates * np.sign(middle(candidates))[:, None]
    low, usual = np.sort(upright).T[[3 * count // 10, count // 2]]
    wander = middle(np.abs(upright[:, 1:] - upright[:, :-1])) * count**0.5
    rises = upright[:, :20].max(axis=1) > 0.4 * usual
    return np.asarray(upright[rises & (low > np.maximum(0.4 * usual, 2 * wander))])


def _narrows(profile: Floats, share: float) -> bool:
    """Whether a short stretch falls below this share of the lower of the two bodies beside it."""
    body, gap = limits.MIN_BODY_MM, limits.GAP_MM
    gaps = np.convolve(profile[body:-body], (1 / gap,) * gap, "valid")
    if gaps.min() >= share * profile[body:].max():  # Most do not, and medians are slow.
        return False
    bodies = _running_median(profile, body)
    sides = np.minimum(bodies[: -body - gap], bodies[body + gap :])
    return bool(((sides > 0) & (gaps < share * sides)).any())
