"""Trains a judge: ridge regression, chosen and calibrated on held-out strokes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.utils import gen_batches

from catchline.learn.arrays import Floats
from catchline.learn.folds import Fold, codes, held_out_folds
from catchline.learn.intervals import conformal_quantile
from catchline.stations.shrimp.measure.touch.spectral import WEIGHTS
from catchline.stations.shrimp.methods.touch.classifier import Classifier, Vector
from catchline.stations.shrimp.methods.touch.features import StrokeFeatures
from catchline.stations.shrimp.methods.touch.ridge import Labels, SharedRidge

# Ridge penalties, and the weight of the Gaussian kernel beside the straight part.
_PLAIN_PENALTY, _FINE_PENALTY, _CURVE = 1.0, 0.1, 3.0
# These bound a model's size and a decision's time, however many strokes and channels there are.
_MAX_LANDMARKS, _MAX_LANDMARK_VALUES = 400, 2_000_000
_MAX_KNOWN = 1000
_FAMILIAR_SHARE, _FAMILIAR_MARGIN = 0.98, 1.4


@dataclass(frozen=True, eq=False)
class HoldoutSplit:
    """The training strokes' labels, and the folds on which every judge is calibrated."""

    shell: Labels
    folds: list[Fold]
    # Rows that are held out together share a unit.
    units: NDArray[np.intp]
    # The standard errors by which timbre must win on those folds.
    margin: float
    # Whether the folds hold out whole groups, and not strokes.
    by_group: bool
    seed: int

    @classmethod
    def plan(cls, shell: Labels, groups: Sequence[str | None], seed: int) -> "HoldoutSplit":
        folds, units = held_out_folds(shell.tolist(), groups, 5, seed), codes(groups)
        parted = any(np.isin(units[test], units[training]).any() for training, test in folds)
        if not parted and len(set(units)) < len(units):
            return cls(shell, folds, units, 1.5, True, seed)
        # Timbre does best on kinds that training has met, and only groups tell of other kinds.
        margin = 0.5 if any(groups) else -1.0
        return cls(shell, folds, np.arange(len(shell)), margin, False, seed)

    @property
    def row_weights(self) -> Floats:
        """Each class weighs a half."""
        return np.where(self.shell, 0.5 / self.shell.sum(), 0.5 / (~self.shell).sum())


@dataclass(frozen=True, eq=False)
class Candidate:
    """Ridge regression on z-scores and any Gaussian kernel's map, tried on held-out strokes."""

    mean: Vector
    deviation: Vector
    weights: Vector
    landmarks: Vector
    landmark_weights: Vector
    bias: float
    held_out: Floats

    @classmethod
    def learn(
        cls, split: HoldoutSplit, readings: Sequence[StrokeFeatures], timbre: bool
    ) -> "Candidate":
        # The last family, the spreads, helps only with kinds that training has met.
        end = (-1 if split.by_group else None) if timbre else 1
        sizes = np.array(readings[0].sizes[:end])
        count = int(sizes.sum())
        landmark_count = min(len(readings), _MAX_LANDMARKS, _MAX_LANDMARK_VALUES // count + 1)
        # One matrix is filled in place, as it is most of what training holds in memory.
        inputs = np.empty((len(readings), count + landmark_count * timbre), np.float32)
        scores, curved = inputs[:, :count], inputs[:, count:]
        np.stack([reading.values[:count] for reading in readings], out=scores)
        mean, deviation = _standardise(scores, sizes)
        landmarks, landmark_map = scores[:0].copy(), np.empty((0, 0))
        if timbre:
            landmarks, landmark_map = _map_kernel(scores, curved, split.seed)
        scores /= count**0.5
        centre = curved.mean(axis=0)
        curved -= centre

        ridge = SharedRidge(inputs, split.shell, _FINE_PENALTY if timbre else _PLAIN_PENALTY)
        held_out = np.zeros(len(inputs))
        for training, test in split.folds:
            weights, bias = ridge.fit(np.isin(np.arange(len(inputs)), training))
            held_out[test] = (inputs @ weights)[test] + bias
        weights, bias = ridge.fit(np.ones(len(inputs), bool))
        straight, curve = weights[:count] / count**0.5, weights[count:]
        landmark_weights = (curve @ landmark_map).astype(np.float32)
        bias -= float(centre @ curve)
        return cls(mean, deviation, straight, landmarks, landmark_weights, bias, held_out)


def _standardise(values: Vector, sizes: NDArray[np.intp]) -> tuple[Vector, Vector]:
    """Turns the values into z-scores, and returns their mean and deviation."""
    mean = values.mean(axis=0, dtype=float).astype(np.float32)
    values -= mean
    deviation = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
    # Each family has its own say, however many features it holds.
    says = np.array((1, *WEIGHTS)[: len(sizes)])
    deviation *= np.repeat(sizes / sizes.sum() * says.sum() / says, sizes) ** 0.5
    values /= deviation
    return mean, deviation


def _map_kernel(scores: Vector, mapped: Vector, seed: int) -> tuple[Vector, Floats]:
    """Fills `mapped`, and returns the landmarks and the map from their kernels to its columns."""
    drawn = np.random.RandomState(seed).permutation(len(scores))[: mapped.shape[1]]
    kernel = Nystroem(gamma=0.5 / scores.shape[1], n_components=len(drawn), random_state=seed)
    kernel.fit(scores[drawn].astype(float))
    for rows in gen_batches(len(scores), 1000):
        mapped[rows] = _CURVE**0.5 * kernel.transform(scores[rows].astype(float))
    return kernel.components_.astype(np.float32), _CURVE**0.5 * kernel.normalization_


def fit_classifier(
    split: HoldoutSplit, scale: float, octaves: int, readings: Sequence[StrokeFeatures]
) -> Classifier:
    plain, fine = (Candidate.learn(split, readings, timbre) for timbre in (False, True))
    chosen = fine if _wins(fine.held_out, plain.held_out, split) else plain
    slope = _calibration(chosen.held_out, split)
    held_out = (slope * chosen.held_out).astype(np.float32)

    peaks = np.array([reading.peaks for reading in readings])
    shell = split.shell
    peak_gaps = peaks[shell].mean(axis=0) - peaks[~shell].mean(axis=0)
    loudness_weights = peak_gaps / (peaks[~shell].var(axis=0) + 1e-6)
    return Classifier(
        scale=scale,
        octaves=octaves,
        timbre=chosen is fine,
        mean=chosen.mean,
        deviation=chosen.deviation,
        weights=slope * chosen.weights,
        landmarks=chosen.landmarks,
        landmark_norms=(chosen.landmarks**2).sum(axis=1),
        landmark_weights=slope * chosen.landmark_weights,
        bias=slope * chosen.bias,
        held_out_shell=held_out[shell],
        held_out_peeled=held_out[~shell],
        loudness_weights=loudness_weights,
        peeled_peak=float(np.median(peaks[~shell] @ loudness_weights)),
        **_familiarity(np.array([reading.spreads for reading in readings]), split),
    )


def _wins(trial: Floats, rival: Floats, split: HoldoutSplit) -> bool:
    """Whether its smoothed error is lower by the split's margin."""
    own, rivals = (
        np.tanh(2 * np.where(split.shell, 1, -1) * outputs / (outputs.std() or 1))
        for outputs in (trial, rival)
    )
    gains = np.bincount(split.units, split.row_weights * (own - rivals))
    return bool(gains.sum() > split.margin * gains.std() * len(gains) ** 0.5)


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


def _familiarity(spreads: Vector, split: HoldoutSplit) -> dict[str, Any]:
    mean = spreads.mean(axis=0)
    spreads = spreads - mean
    is_known = np.random.default_rng(split.seed).permutation(len(spreads)) < _MAX_KNOWN
    distances = np.concatenate(
        [
            pairwise_distances_argmin_min(spreads[test], spreads[training[is_known[training]]])[1]
            for training, test in split.folds
        ]
    )
    limit = min(conformal_quantile(distances, _FAMILIAR_SHARE), float(distances.max()))
    return {
        "mean_spreads": mean,
        "known_spreads": spreads[is_known],
        "known_norms": (spreads[is_known] ** 2).sum(axis=1),
        "familiar_distance": _FAMILIAR_MARGIN * limit,
    }
