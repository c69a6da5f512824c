"""95% intervals that respect groups."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypedDict

import numpy as np
from scipy.special import ndtr, stdtrit

from catchline.learn.arrays import Floats
from catchline.learn.folds import codes
from catchline.learn.intervals import wilson

_DRAWS = 1000
_CELLS_AT_ONCE = 2_000_000


class Measure(TypedDict):
    value: float | None
    low: float | None
    high: float | None


# From each row's weight in each draw (draws x rows) to each draw's figure.
Statistic = Callable[[Floats], Floats]


def weighted_mean(weights: Floats, values: Floats) -> Floats:
    """NaN marks the rows that the mean does not cover."""
    covered = ~np.isnan(values)
    return np.asarray(weights @ np.where(covered, values, 0) / (weights @ covered.astype(float)))


def weighted_median(weights: Floats, values: Floats) -> Floats:
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    if not len(order):
        return np.full(len(weights), np.nan)
    running = weights[:, order].cumsum(axis=1)
    half = running[:, -1:] / 2
    middles = (running >= half).argmax(axis=1), (running > half).argmax(axis=1)
    return np.asarray(np.where(half[:, 0] > 0, values[order][list(middles)].mean(axis=0), np.nan))


class Bootstrap:
    """Collects statistics, then redraws whole groups, and single animals, for all at once.

    Each interval spans both resamplings' and, for a share, Wilson's too: redrawing alone would
    call ten right out of ten a certainty.
    """

    def __init__(self, animals: Sequence[Hashable], groups: Sequence[Hashable]) -> None:
        by_animal = codes(animals)
        by_group = codes([g or (animal,) for animal, g in zip(animals, groups, strict=True)])
        self._levels = [by_animal] if np.array_equal(by_animal, by_group) else [by_animal, by_group]
        self._pending: list[tuple[Statistic, Measure]] = []

    def add(self, statistic: Statistic) -> Measure:
        """The measure's interval is whole only after `draw`."""
        with np.errstate(all="ignore"):
            value = float(statistic(np.ones((1, len(self._levels[0]))))[0])
        if not math.isfinite(value):
            return Measure(value=None, low=None, high=None)
        self._pending.append((statistic, Measure(value=value, low=None, high=None)))
        return self._pending[-1][1]

    def mean(self, values: Floats) -> Measure:
        measure = self.add(lambda weights: weighted_mean(weights, values))
        covered = ~np.isnan(values)
        if measure["value"] is not None and np.isin(values[covered], (0, 1)).all():
            animal_count = len(set(self._levels[0][covered]))
            measure["low"], measure["high"] = wilson(measure["value"] * animal_count, animal_count)
        return measure

    def draw(self) -> None:
        rng = np.random.default_rng(0)
        for units in self._levels:
            count = len(set(units))
            if count < 2 or not self._pending:
                continue
            # Hesterberg's expanded percentiles, since plain ones are too narrow with few units.
            tail = ndtr(math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))
            at_once = int(np.clip(_CELLS_AT_ONCE // len(units), 1, _DRAWS))
            batches = []
            for _ in range(-(-_DRAWS // at_once)):
                picks = rng.integers(count, size=(at_once, count))
                weights = np.array([np.bincount(p, minlength=count)[units] for p in picks], float)
                with np.errstate(all="ignore"):
                    batches.append([statistic(weights) for statistic, _ in self._pending])
            for (_, measure), figures in zip(self._pending, np.hstack(batches), strict=True):
                if len(figures := figures[np.isfinite(figures)]):
                    known = [measure["value"], measure["low"], measure["high"]]
                    ends = [end for end in known if end is not None]
                    ends += np.quantile(figures, [tail, 1 - tail]).tolist()
                    measure["low"], measure["high"] = min(ends), max(ends)
