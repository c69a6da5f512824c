"""The head's length as the body's shape suggests it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from catchline.core.method import State
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits
from catchline.stations.fish.measure.fish import MeasuredFish

# In food fish, the head is about this share of the body without its tail fin, give or take 16%.
_USUAL_HEAD, _USUAL_SPREAD = 0.26, 0.16
_WITHOUT_TAIL_FIN = 0.85
_PLACES = np.array([0.05, 0.1, 0.15, 0.2, 0.26, 0.33, 0.4, 0.5, 0.6, 0.7])
_STORED_KEYS = ("mean", "scale", "inverse", "weights", "spread", "max_leverage")
_PENALTIES = np.logspace(-2, 3, 11)


class HeadPrior(NamedTuple):
    head_mm: float
    # The standard deviation, as a share of the head.
    spread: float

    def density(self, head_mm: Floats) -> Floats:
        """Student's t with 8 degrees of freedom: an odd fish is rare, but never impossible."""
        deviations = np.log(head_mm / self.head_mm) / self.spread
        return np.asarray((1 + deviations * deviations / 8) ** -4.5 / self.spread)


def general_prior(fish: MeasuredFish) -> HeadPrior:
    """On a belt the tail fin may not show, so the trunk is the steadier measure."""
    trunk_mm = fish.sections.trunk_mm
    if fish.scan.border is None:
        trunk_mm = min(trunk_mm, _WITHOUT_TAIL_FIN * fish.length_mm)
    return HeadPrior(_USUAL_HEAD * trunk_mm, _USUAL_SPREAD)


def outline_of(fish: MeasuredFish) -> Floats:
    """Depths and thicknesses along the body, as shares of its length, and its size."""
    sections = fish.sections
    sizes_mm = [sections.at(values, _PLACES) for values in (sections.width_mm, sections.ridge_mm)]
    shares = np.concatenate([*sizes_mm, [sections.trunk_mm]]) / fish.length_mm
    return np.concatenate([shares, [math.log(fish.length_mm)]])


def _rescaled(outline: Floats, length: float = 1.0, thickness: float = 1.0) -> Floats:
    """The outline of the same body, that many times as long and as thick."""
    widths, ridges, (trunk, log_length) = np.split(outline, [len(_PLACES), 2 * len(_PLACES)])
    rest = [trunk, log_length + math.log(length)]
    return np.concatenate([widths / length, ridges * thickness / length, rest])


@dataclass(frozen=True)
class ShapeModel:
    """Ridge regression of log(head / length) on an outline, which knows an unfamiliar one."""

    mean: Floats
    scale: Floats
    # (X'X + penalty I)^-1, for the standardised outlines with a leading 1.
    inverse: Floats
    weights: Floats
    spread: float
    max_leverage: float

    @classmethod
    def fit(
        cls, outlines: Floats, length_mm: Floats, head_mm: Floats
    ) -> tuple[Self, list[HeadPrior]]:
        """The model, and its prior for each fish with that fish left out."""
        from sklearn.linear_model import RidgeCV  # Only training needs it, and it is slow to load.

        mean, scale = outlines.mean(axis=0), np.maximum(outlines.std(axis=0), 1e-3)
        design = np.column_stack([np.ones(len(outlines)), (outlines - mean) / scale])
        targets = np.log(head_mm / length_mm)
        ridge = RidgeCV(_PENALTIES).fit(design[:, 1:], targets)
        weights = np.append(ridge.intercept_, ridge.coef_)
        penalty = ridge.alpha_ * np.diag(np.arange(len(weights)) > 0)
        inverse = np.linalg.inv(design.T @ design + penalty)
        leverage = np.vecdot(design @ inverse, design)
        errors = (targets - design @ weights) / (1 - leverage)
        # One imaginary fish of the usual spread keeps a handful from seeming to agree too well.
        spread = float(np.sqrt((errors @ errors + _USUAL_SPREAD**2 / 4) / len(errors)))
        max_leverage = 2 * float(np.quantile(leverage / (1 - leverage), 0.98))
        model = cls(mean, scale, inverse, weights, spread, max_leverage)
        return model, [HeadPrior(float(head), spread) for head in head_mm * np.exp(-errors)]

    def to_state(self) -> State:
        return {key: getattr(self, key) for key in _STORED_KEYS}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(*(state[key] for key in _STORED_KEYS))

    def prior(self, outline: Floats, length_mm: float) -> HeadPrior | None:
        """None for a body unlike those it was trained on."""
        if self._leverage(outline) > self.max_leverage:
            return None
        return HeadPrior(length_mm * float(np.exp(self._row(outline) @ self.weights)), self.spread)

    def step_error(self, outline: Floats) -> float | None:
        """How many times too long a body reads, if that is all that makes it unfamiliar."""
        corrected = {factor: _rescaled(outline, length=1 / factor) for factor in limits.STEP_ERRORS}
        factor = min(corrected, key=lambda factor: self._leverage(corrected[factor]))
        return factor if self._explains(corrected[factor], outline) else None

    def is_stack(self, outline: Floats) -> bool:
        """Whether the body would be familiar at half its thickness."""
        return self._explains(_rescaled(outline, thickness=0.5), outline)

    def _explains(self, corrected: Floats, outline: Floats) -> bool:
        most = limits.NEARLY_FAMILIAR * self.max_leverage
        return self._leverage(corrected) < min(most, self._leverage(outline) / limits.MORE_FAMILIAR)

    def _row(self, outline: Floats) -> Floats:
        return np.append(1.0, (outline - self.mean) / self.scale)

    def _leverage(self, outline: Floats) -> float:
        row = self._row(outline)
        return float(row @ self.inverse @ row)
