"""The adaptive recognition boundary: a circle a class, of which only the first is kept."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from catchline.learn.arrays import Floats, Indices
from catchline.learn.base import Classifier


def softplus(parameter: float) -> float:
    return float(np.logaddexp(0, parameter))


def loss(parameter: float, distances: Floats, quantile: float) -> float:
    """mean(2q (d - r) outside, 2(1 - q) (r - d) inside), with r = softplus(parameter).

    It is least where a share q of the class lies inside. At 0.5 it is the mean of |d - r|.
    """
    excess = distances - softplus(parameter)
    return float(np.mean(2 * (quantile - (excess <= 0)) * excess))


def gradient(parameter: float, distances: Floats, quantile: float) -> float:
    inside_share = np.mean(distances <= softplus(parameter))
    return float(2 * (inside_share - quantile) * expit(parameter))


class AdaptiveBoundary(Classifier):
    """Inside the circle of `classes_[0]` is that class, and all else is the other class."""

    def __init__(
        self,
        quantile: float = 0.9,
        learning_rate: float = 0.5,
        steps: int = 2000,
        batch_size: int = 64,
        random_state: int = 0,
    ) -> None:
        self.quantile = quantile
        self.learning_rate = learning_rate
        self.steps = steps
        self.batch_size = batch_size
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _learn(self, inputs: Floats, class_indices: Indices) -> None:
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. Got {len(self.classes_)} class(es)."
            )
        rng = np.random.default_rng(self.random_state)
        members = [inputs[class_indices == index] for index in (0, 1)]
        self.centres_ = np.array([points.mean(axis=0) for points in members])
        self.radii_ = np.array(
            [
                self._radius(np.linalg.norm(points - centre, axis=1), rng)
                for points, centre in zip(members, self.centres_, strict=True)
            ]
        )

    def _radius(self, distances: Floats, rng: np.random.Generator) -> float:
        # In units of the mean distance, so that one learning rate suits any spread.
        unit = float(distances.mean()) or 1.0
        batches = rng.choice(distances / unit, (self.steps, self.batch_size))
        parameter = 0.0
        for rate, batch in zip(
            np.linspace(self.learning_rate, 0, self.steps), batches, strict=True
        ):
            parameter -= rate * gradient(parameter, batch, self.quantile)
        return unit * softplus(parameter)

    def decision_function(self, X: ArrayLike) -> Floats:
        """The distance outside the kept circle; negative inside it."""
        return self._excess(self._checked(X))

    def _excess(self, inputs: Floats) -> Floats:
        return np.asarray(np.linalg.norm(inputs - self.centres_[0], axis=1) - self.radii_[0])

    def _class_indices(self, inputs: Floats) -> Indices:
        return (self._excess(inputs) > 0).astype(np.intp)
