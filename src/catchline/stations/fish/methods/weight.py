"""A fish's weight from its scanned volume: weight = factor * volume ** power."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from catchline.core.method import State
from catchline.stations.fish import limits

MEAT_G_PER_ML = 1.05


class WeightLaw(NamedTuple):
    """Unfitted, it is the density of meat."""

    factor: float = MEAT_G_PER_ML
    power: float = 1.0

    def weight_g(self, volume_ml: float) -> float:
        return float(self.factor * volume_ml**self.power)

    def to_state(self) -> State:
        return {"factor": self.factor, "power": self.power}

    @classmethod
    def from_state(cls, state: State | None) -> Self:
        return cls(state["factor"], state["power"]) if state else cls()


def fit_weight_law(volumes_ml: Sequence[float], weights_g: Sequence[float]) -> WeightLaw | None:
    """None if too few weights are plausible. A mistyped weight is left out of the fit."""
    log_volumes = np.log(volumes_ml)
    log_densities = np.log(weights_g) - log_volumes
    low, high = np.log(limits.PLAUSIBLE_G_PER_ML)
    kept = (low < log_densities) & (log_densities < high)
    if kept.sum() < limits.MIN_FISH:
        return None
    misses = np.abs(log_densities - np.median(log_densities[kept]))
    kept &= misses <= max(
        limits.SLIP_DEVIATIONS * 1.48 * np.median(misses[kept]), limits.SLIP_SHARE
    )
    x, y = log_volumes[kept], log_densities[kept]
    # Ridge regression: fish of one size say little of the power, which then stays near 1.
    offsets = x - x.mean()
    slope = offsets @ y / (offsets @ offsets + limits.WEIGHT_POWER_RIDGE)
    return WeightLaw(float(np.exp(y.mean() - slope * x.mean())), float(1 + slope))
