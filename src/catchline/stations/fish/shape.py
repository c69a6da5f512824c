"""The head's length as the body's shape suggests it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from catchline.learn.arrays import Floats
from catchline.stations.fish.body import Body

# In food fish, the head is about this share of the body without its tail fin, give or take 16%.
_USUAL_HEAD, _USUAL_SPREAD = 0.26, 0.16
_WITHOUT_TAIL_FIN = 0.85
_STATIONS = np.array([0.05, 0.1, 0.15, 0.2, 0.26, 0.33, 0.4, 0.5, 0.6, 0.7])
_PENALTIES = np.logspace(-2, 3, 11)


class Guess(NamedTuple):
    head_mm: float
    # The standard deviation, as a share of the head.
    spread: float

    def density(self, head_mm: Floats) -> Floats:
        """Student's t with 8 degrees of freedom: an odd fish is rare, but never impossible."""
        deviations = np.log(head_mm / self.head_mm) / self.spread
        return np.asarray((1 + deviations * deviations / 8) ** -4.5 / self.spread)


def any_fish(body: Body) -> Guess:
    """On a belt the tail fin may not show, so the trunk is the steadier measure."""
    trunk_mm = body.sections.trunk_mm
    if body.scene.rim is None:
        trunk_mm = min(trunk_mm, _WITHOUT_TAIL_FIN * body.length_mm)
    return Guess(_USUAL_HEAD * trunk_mm, _USUAL_SPREAD)


def outline_of(body: Body) -> Floats:
    """Depths and thicknesses along the body, as shares of its length, and its size."""
    sections = body.sections
    sizes_mm = [sections.at(values, _STATIONS) for values in (sections.width_mm, sections.ridge_mm)]
    shares = np.concatenate([*sizes_mm, [sections.trunk_mm]]) / body.length_mm
    return np.concatenate([shares, [math.log(body.length_mm)]])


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
    def fit(cls, outlines: Floats, length_mm: Floats, head_mm: Floats) -> tuple[Self, list[Guess]]:
        """The model, and its guess at each fish with that fish left out."""
        mean, scale = outlines.mean(axis=0), np.maximum(outlines.std(axis=0), 1e-3)
        design = np.column_stack([np.ones(len(outlines)), (outlines - mean) / scale])
        targets = np.log(head_mm / length_mm)
        penalised = np.diag(np.arange(design.shape[1]) > 0)

        def solve(penalty: float) -> tuple[Floats, Floats, Floats]:
            inverse = np.linalg.inv(design.T @ design + penalty * penalised)
            leverage = ((design @ inverse) * design).sum(axis=1)
            errors = (targets - design @ inverse @ design.T.dot(targets)) / (1 - leverage)
            return inverse, errors, leverage / (1 - leverage)

        inverse, errors, leverage = min(map(solve, _PENALTIES), key=lambda fit: fit[1] @ fit[1])
        # One imaginary fish of the usual spread keeps a handful from seeming to agree too well.
        spread = float(np.sqrt((errors @ errors + _USUAL_SPREAD**2 / 4) / len(errors)))
        weights = inverse @ design.T.dot(targets)
        model = cls(mean, scale, inverse, weights, spread, 2 * float(np.quantile(leverage, 0.98)))
        return model, [Guess(float(head), spread) for head in head_mm * np.exp(-errors)]

    def guess(self, outline: Floats, length_mm: float) -> Guess | None:
        """None for a body unlike those it was trained on."""
        row = np.append(1.0, (outline - self.mean) / self.scale)
        if row @ self.inverse @ row > self.max_leverage:
            return None
        return Guess(length_mm * float(np.exp(row @ self.weights)), self.spread)
