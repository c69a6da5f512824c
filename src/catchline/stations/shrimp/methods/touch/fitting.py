"""Fits a classifier: the average of a linear and a kernel model, calibrated on held-out strokes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge

from catchline.core.method import State
from catchline.learn.arrays import Floats, Indices
from catchline.learn.folds import Fold, codes
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.features import FAMILIES, Shapes, Vector
from catchline.stations.shrimp.measure.touch.training_set import TrainingSet

# These bound a model's size and a decision's time, however many strokes and channels there are.
_MAX_LANDMARKS, _MAX_LANDMARK_VALUES = 256, 1_000_000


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

    is_linear = np.repeat([family.in_linear_model for family in FAMILIES], sizes)
    linear_scale = float(is_linear.sum()) ** -0.5
    linear = _Ridge.fit(values[:, is_linear] * linear_scale, limits.LINEAR_PENALTY, split)

    emphasis = np.repeat([family.weight for family in FAMILIES] / sizes, sizes) ** 0.5
    emphasis /= (noise / deviation + limits.NOISE_OFFSET) ** 2
    emphasis = (emphasis / (np.sqrt(np.mean(varies * emphasis**2)) or 1)).astype(np.float32)
    values *= emphasis
    count = min(len(values), _MAX_LANDMARKS, _MAX_LANDMARK_VALUES // len(mean) + 1)
    mapping = Nystroem(gamma=0.5 / len(mean), n_components=count, random_state=split.seed)
    kernel = _Ridge.fit(mapping.fit_transform(values), limits.KERNEL_PENALTY, split)

    share = _kernel_share(kernel.held_out, linear.held_out, split)
    held_out = share * kernel.held_out + (1 - share) * linear.held_out
    slope = _calibration(held_out, split)
    weights = np.zeros_like(mean)
    weights[is_linear] = slope * (1 - share) * linear_scale * linear.weights / emphasis[is_linear]
    return {
        "mean": mean,
        "deviation": deviation / emphasis,
        "weights": weights,
        "landmarks": mapping.components_,
        "landmark_weights": slope * share * kernel.weights @ mapping.normalization_,
        "bias": slope * (share * kernel.bias + (1 - share) * linear.bias),
        "held_out_shell": slope * held_out[split.shell],
        "held_out_peeled": slope * held_out[~split.shell],
    }


@dataclass(frozen=True, eq=False)
class _Ridge:
    weights: Vector
    bias: float
    held_out: Floats

    @classmethod
    def fit(cls, inputs: Vector, penalty: float, split: HoldoutSplit) -> "_Ridge":
        held_out = np.zeros(len(inputs))
        for training, test in split.folds:
            weights, bias = _balanced_ridge(inputs[training], split.shell[training], penalty)
            held_out[test] = inputs[test] @ weights + bias
        return cls(*_balanced_ridge(inputs, split.shell, penalty), held_out)


def _balanced_ridge(
    inputs: Vector, shell: NDArray[np.bool_], penalty: float
) -> tuple[Vector, float]:
    """The weights, and the bias that puts zero midway between the classes."""
    targets = np.where(shell, 0.5 / shell.mean(), -0.5 / (~shell).mean())
    weights = Ridge(penalty).fit(inputs, targets).coef_
    outputs = inputs @ weights
    return weights, -float(outputs[shell].mean() + outputs[~shell].mean()) / 2


def _kernel_share(kernel: Floats, linear: Floats, split: HoldoutSplit) -> float:
    """The prior's log-odds, moved by the standard errors by which its smoothed error is lower."""
    own, rival = (
        np.tanh(2 * np.where(split.shell, 1, -1) * outputs / (outputs.std() or 1))
        for outputs in (kernel, linear)
    )
    gains = np.bincount(split.units, split.row_weights * (own - rival))
    lead = gains.sum() / (gains.std() * len(gains) ** 0.5 + 1e-9)
    prior = limits.KERNEL_PRIOR_BY_GROUP if split.by_group else limits.KERNEL_PRIOR_BY_STROKE
    return float(expit(prior + lead))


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
