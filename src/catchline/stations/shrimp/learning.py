"""Trains a judge: ridge regression, chosen and calibrated on held-out strokes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import pairwise_distances_argmin_min

from catchline.learn.arrays import Floats
from catchline.learn.folds import Fold, codes, held_out_folds
from catchline.learn.intervals import conformal_quantile
from catchline.stations.shrimp.judge import Judge, Vector
from catchline.stations.shrimp.timbre import WEIGHTS

# Ridge penalties, and the weight of the Gaussian kernel beside the straight part.
_PLAIN_PENALTY, _FINE_PENALTY, _CURVE = 1.0, 0.1, 3.0
# These bound a model's size and a decision's time, however many strokes and channels there are.
_MAX_LANDMARKS, _MAX_LANDMARK_VALUES = 400, 2_000_000
_MAX_KNOWN = 1000
_FAMILIAR_SHARE, _FAMILIAR_MARGIN = 0.98, 1.4
Labels = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Lesson:
    """The training strokes' labels, and the folds on which every judge is calibrated."""

    shell: Labels
    folds: list[Fold]
    # Rows that are held out together share a unit.
    units: NDArray[np.intp]
    seed: int

    @classmethod
    def plan(cls, shell: Labels, groups: Sequence[str | None], seed: int) -> "Lesson":
        folds, units = held_out_folds(shell.tolist(), groups, 5, seed), codes(groups)
        if any(np.isin(units[test], units[training]).any() for training, test in folds):
            units = np.arange(len(shell))
        return cls(shell, folds, units, seed)

    @property
    def row_weights(self) -> Floats:
        """Each class weighs a half."""
        return np.where(self.shell, 0.5 / self.shell.sum(), 0.5 / (~self.shell).sum())


@dataclass(frozen=True, eq=False)
class Design:
    """The strokes as ridge regression sees them: z-scores, then any Gaussian kernel's map."""

    mean: Vector
    deviation: Vector
    landmarks: Vector
    landmark_map: Floats
    inputs: Vector

    @classmethod
    def of(cls, families: Sequence[Vector], curve: float, seed: int) -> "Design":
        values, sizes = np.hstack(families), np.array([family.shape[1] for family in families])
        mean, deviation, count = values.mean(axis=0), values.std(axis=0), values.shape[1]
        deviation = np.where(deviation > 1e-6 * np.abs(mean), deviation, np.float32(np.inf))
        # Each family has its own say, however many features it holds.
        says = np.array((1, *WEIGHTS)[: len(sizes)])
        deviation *= np.repeat(sizes / count * says.sum() / says, sizes) ** 0.5
        scores = (values - mean) / deviation
        if not curve:
            return cls(mean, deviation, scores[:0], np.empty((0, 0)), scores / count**0.5)
        size = min(len(scores), _MAX_LANDMARKS, _MAX_LANDMARK_VALUES // count + 1)
        kernel = Nystroem(gamma=0.5 / count, n_components=size, random_state=seed)
        curved = curve**0.5 * kernel.fit_transform(scores.astype(float))
        inputs = np.hstack([scores / count**0.5, curved], dtype="f4")
        landmarks = kernel.components_.astype(np.float32)
        return cls(mean, deviation, landmarks, curve**0.5 * kernel.normalization_, inputs)


def learn_judge(
    lesson: Lesson, scale: float, octaves: int, spreads: Vector, peaks: Vector, *families: Vector
) -> Judge:
    """`peaks` holds each stroke's highest loudness in each fine band.

    `families` are the plain features, then those of timbre.
    """
    plain, fine = Design.of(families[:1], 0, lesson.seed), Design.of(families, _CURVE, lesson.seed)
    plain_trial = _held_out(plain.inputs, _PLAIN_PENALTY, lesson)
    fine_trial = _held_out(fine.inputs, _FINE_PENALTY, lesson)
    timbre = _clearly_better(fine_trial, plain_trial, lesson)
    design, penalty, trial = (
        (fine, _FINE_PENALTY, fine_trial) if timbre else (plain, _PLAIN_PENALTY, plain_trial)
    )
    count = len(design.mean)
    weights, bias = _ridge(design.inputs, lesson.shell, penalty)
    slope = _calibration(trial, lesson)
    held_out = (slope * trial).astype(np.float32)

    shell = lesson.shell
    peak_gaps = peaks[shell].mean(axis=0) - peaks[~shell].mean(axis=0)
    loudness_weights = peak_gaps / (peaks[~shell].var(axis=0) + 1e-6)
    return Judge(
        scale=scale,
        octaves=octaves,
        timbre=timbre,
        mean=design.mean,
        deviation=design.deviation,
        weights=(slope / count**0.5 * weights[:count]).astype(np.float32),
        landmarks=design.landmarks,
        landmark_norms=(design.landmarks**2).sum(axis=1),
        landmark_weights=(slope * weights[count:] @ design.landmark_map).astype(np.float32),
        bias=slope * bias,
        held_out_shell=held_out[shell],
        held_out_peeled=held_out[~shell],
        loudness_weights=loudness_weights,
        peeled_peak=float(np.median(peaks[~shell] @ loudness_weights)),
        **_familiarity(spreads, lesson),
    )


def _ridge(inputs: Vector, shell: Labels, penalty: float) -> tuple[Vector, float]:
    """Weights, and the bias that puts the boundary midway between the classes."""
    targets = np.where(shell, 0.5 / shell.mean(), -0.5 / (~shell).mean())
    weights = Ridge(penalty).fit(inputs, targets).coef_
    outputs = inputs @ weights
    return weights, -float(outputs[shell].mean() + outputs[~shell].mean()) / 2


def _held_out(inputs: Vector, penalty: float, lesson: Lesson) -> Floats:
    outputs = np.zeros(len(inputs))
    for training, test in lesson.folds:
        weights, bias = _ridge(inputs[training], lesson.shell[training], penalty)
        outputs[test] = inputs[test] @ weights + bias
    return outputs


def _clearly_better(trial: Floats, rival: Floats, lesson: Lesson) -> bool:
    """Whether its smoothed error is lower by half a standard error, or by 1.5 on groups."""
    own, rivals = (
        np.tanh(2 * np.where(lesson.shell, 1, -1) * outputs / (outputs.std() or 1))
        for outputs in (trial, rival)
    )
    gains = np.bincount(lesson.units, lesson.row_weights * (own - rivals))
    margin = 1.5 if len(gains) < len(trial) else 0.5
    return bool(gains.sum() > margin * gains.std() * len(gains) ** 0.5)


def _calibration(outputs: Floats, lesson: Lesson) -> float:
    """The log-odds for each unit of output, fitted to Platt's softened targets.

    Those keep a few strokes from ever giving certainty. No intercept is fitted: holding out a
    group tilts the rest towards the other class, and an intercept would learn that tilt.
    """
    shell, spread = lesson.shell, float(outputs.std()) or 1.0
    targets = np.where(shell, 1 - 1 / (shell.sum() + 2), 1 / ((~shell).sum() + 2))
    fitted = LogisticRegression(C=1e4, fit_intercept=False, solver="newton-cholesky").fit(
        np.tile(outputs / spread, 2)[:, None],
        np.repeat([1, 0], len(outputs)),
        np.tile(lesson.row_weights, 2) * np.concatenate([targets, 1 - targets]),
    )
    # Features that failed on held-out strokes still give a guess, with no confidence.
    return max(float(fitted.coef_[0, 0]), 1e-3) / spread


def _familiarity(spreads: Vector, lesson: Lesson) -> dict[str, Any]:
    mean = spreads.mean(axis=0)
    spreads = spreads - mean
    is_known = np.random.default_rng(lesson.seed).permutation(len(spreads)) < _MAX_KNOWN
    distances = np.concatenate(
        [
            pairwise_distances_argmin_min(spreads[test], spreads[training[is_known[training]]])[1]
            for training, test in lesson.folds
        ]
    )
    limit = min(conformal_quantile(distances, _FAMILIAR_SHARE), float(distances.max()))
    return {
        "mean_spreads": mean,
        "known_spreads": spreads[is_known],
        "known_norms": (spreads[is_known] ** 2).sum(axis=1),
        "familiar_distance": _FAMILIAR_MARGIN * limit,
    }
