"""Fits a classifier: the average of three ridge models, calibrated on held-out strokes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from catchline.core.method import State
from catchline.learn.arrays import Floats, Indices
from catchline.learn.folds import Fold, codes
from catchline.learn.ridge import ridge_solver
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.features import FAMILIES, Shapes, Vector
from catchline.stations.shrimp.measure.touch.training_set import TrainingSet

# These bound a model's size and a decision's time, however many strokes and channels there are.
_MAX_LANDMARKS, _MAX_LANDMARK_VALUES = 160, 1_000_000


@dataclass(frozen=True, eq=False)
class HoldoutSplit:
    """The training strokes' labels, and the folds on which every classifier is calibrated."""

    shell: NDArray[np.bool_]
    folds: list[Fold]
    # Whether the folds hold out whole groups, and not strokes.
    by_group: bool
    # Rows that are held out together share a unit.
    units: Indices
    seed: int

    @classmethod
    def of(cls, training: TrainingSet) -> "HoldoutSplit":
        groups, folds = codes([example.group for example in training.examples]), training.folds
        parted = any(np.isin(groups[test], groups[rest]).any() for rest, test in folds)
        by_group = not parted and len(set(groups)) < len(groups)
        units = groups if by_group else np.arange(len(groups))
        return cls(training.shell, folds, by_group, units, training.seed)

    @property
    def row_weights(self) -> Floats:
        """Each class weighs a half."""
        return np.where(self.shell, 0.5 / self.shell.sum(), 0.5 / (~self.shell).sum())


def fit_classifier(
    values: Vector, crops: Vector, cropped_rows: Sequence[int], shapes: Shapes, split: HoldoutSplit
) -> State:
    """What `Classifier` reads, from strokes x features, which are overwritten.

    The quantile model is linear in the quantiles of vibration, the linear model in all features,
    and the kernel model has a Gaussian kernel on all features.

    `crops` is strokes x parts x features, for some of the strokes. A feature that changes between
    parts of one stroke is mostly noise, so the kernel weighs it less.
    """
    sizes = np.prod(shapes, axis=1)
    noise = np.sqrt(np.mean((crops - values[cropped_rows, None]) ** 2, axis=(0, 1)))
    mean, deviation = values.mean(axis=0, dtype=float).astype(np.float32), values.std(axis=0)
    varies = deviation > 1e-4 * np.abs(mean) + 1e-12
    deviation[~varies] = np.inf
    values -= mean
    values /= deviation

    is_quantile = np.repeat([family.in_quantile_model for family in FAMILIES], sizes)
    by_family = np.repeat([family.weight for family in FAMILIES] / sizes, sizes) ** 0.5
    steady = by_family / (noise / deviation + limits.NOISE_OFFSET) ** 2
    # Each model's factors on the z-scores, which give a usual stroke a length of 1.
    quantile_factors, linear_factors, kernel_factors = (
        (factors / (np.linalg.norm(factors * varies) or 1)).astype(np.float32)
        for factors in (is_quantile, by_family, steady)
    )
    kernel_factors *= (2 * limits.KERNEL_SHARPNESS * len(mean)) ** 0.5
    count = min(len(values), _MAX_LANDMARKS, _MAX_LANDMARK_VALUES // len(mean) + 1)
    mapping = Nystroem(gamma=0.5 / len(mean), n_components=count, random_state=split.seed)
    models = quantile, linear, kernel = (
        _Ridge.fit((values * quantile_factors)[:, is_quantile], limits.LINEAR_PENALTY, split),
        _Ridge.fit(values * linear_factors, limits.LINEAR_PENALTY, split),
        _Ridge.fit(mapping.fit_transform(values * kernel_factors), limits.KERNEL_PENALTY, split),
    )

    outputs = np.array([model.held_out for model in models])
    shares = _shares(outputs, split)
    shares *= _calibration(shares @ outputs, split)
    weights = shares[1] * linear_factors * linear.weights
    weights[is_quantile] += shares[0] * quantile_factors[is_quantile] * quantile.weights
    landmark_weights = shares[2] * kernel.weights @ mapping.normalization_
    held_out = (shares @ outputs).astype(np.float32)
    return {
        "mean": mean,
        "deviation": deviation / kernel_factors,
        "weights": (weights / kernel_factors).astype(np.float32),
        "landmarks": mapping.components_,
        "landmark_weights": landmark_weights.astype(np.float32),
        "bias": float(shares @ [model.bias for model in models]),
        "held_out_shell": held_out[split.shell],
        "held_out_peeled": held_out[~split.shell],
    }


@dataclass(frozen=True, eq=False)
class _Ridge:
    weights: Vector
    bias: float
    held_out: Floats

    @classmethod
    def fit(cls, inputs: Vector, penalty: float, split: HoldoutSplit) -> "_Ridge":
        solve = ridge_solver(inputs, penalty)

        def balanced(rows: Indices) -> tuple[Vector, float, Vector]:
            """The weights, the bias that puts zero midway between the classes, and all outputs."""
            shell = split.shell[rows]
            weights = solve(rows, np.where(shell, 0.5 / shell.mean(), -0.5 / (~shell).mean()))
            outputs = inputs @ weights
            bias = -float(outputs[rows[shell]].mean() + outputs[rows[~shell]].mean()) / 2
            return weights, bias, outputs + bias

        held_out = np.zeros(len(inputs))
        for training, test in split.folds:
            held_out[test] = balanced(training)[2][test]
        return cls(*balanced(np.arange(len(inputs)))[:2], held_out)


def _shares(outputs: Floats, split: HoldoutSplit) -> Floats:
    """Each model's prior share, times e for each standard error by which it beats the first.

    `outputs` is models x held-out strokes. Errors are smoothed, as counts of them are jumpy.
    """
    margins = np.where(split.shell, 1, -1) * outputs / (outputs.std(axis=1, keepdims=True) + 1e-12)
    rightness = split.row_weights * np.tanh(2 * margins)
    gains = np.array([np.bincount(split.units, each - rightness[0]) for each in rightness])
    leads = gains.sum(axis=1) / (gains.std(axis=1) * gains.shape[1] ** 0.5 + 1e-9)
    priors = limits.SHARES_BY_GROUP if split.by_group else limits.SHARES_BY_STROKE
    return np.asarray(softmax(np.log(priors) + leads))


def _calibration(outputs: Floats, split: HoldoutSplit) -> float:
    """The log-odds for each unit of output, fitted to Platt's softened targets.

    Those keep a few strokes from ever giving certainty. No intercept is fitted: holding out a
    group tilts the rest towards the other class, and an intercept would learn that tilt.
    """
    shell, spread = split.shell, float(outputs.std()) or 1.0
    targets = np.where(shell, 1 - 1 / (shell.sum() + 2), 1 / ((~shell).sum() + 2))
    fitted = LogisticRegression(C=1e4, fit_intercept=False, solver="newton-cholesky").fit(
        np.tile(outputs / spread, 2)[:, None],
        np.repeat([1, 0], len(outputs)),
        np.tile(split.row_weights, 2) * np.concatenate([targets, 1 - targets]),
    )
    # Features that failed on held-out strokes still give a guess, with no confidence.
    return max(float(fitted.coef_[0, 0]), 1e-3) / spread
