"""Whether a stroke's spectrum and level are like those in training."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.learn.folds import Fold
from catchline.learn.intervals import conformal_quantile
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.features import Vector

# This bounds a model's size and a decision's time.
_MAX_KNOWN = 1000
# Three differences at each of the three finest octaves.
_FINE_BANDS = 9


def levels(spreads: Vector) -> Vector:
    """Each channel's log level, from (strokes x) bands x channels x 1 of log spreads."""
    return np.asarray(spreads.sum(axis=-3)[..., 0] / spreads.shape[-3])


def skews(signal: Vector) -> Vector:
    """Of each channel. Unlike the spectrum, it shows a sensor that is wired in reverse."""
    scaled = signal / (np.sqrt(np.vecdot(signal, signal) / signal.shape[1]) + 1e-20)[:, None]
    return np.asarray(np.vecdot(scaled * scaled, scaled) / signal.shape[1])


def is_reversed(own_skews: Vector, usual_skews: Vector) -> NDArray[np.bool_]:
    return np.asarray(own_skews * usual_skews < -limits.REVERSED_SKEW * usual_skews**2)


def learn_familiarity(spreads: Vector, folds: Sequence[Fold], seed: int) -> State:
    from sklearn.metrics import pairwise_distances_argmin_min

    spreads = spreads.reshape(len(spreads), -1)
    mean = spreads.mean(axis=0)
    spreads = spreads - mean
    is_known = np.random.default_rng(seed).permutation(len(spreads)) < _MAX_KNOWN
    distances = np.concatenate(
        [
            pairwise_distances_argmin_min(spreads[test], spreads[training[is_known[training]]])[1]
            for training, test in folds
        ]
    )
    limit = min(conformal_quantile(distances, limits.FAMILIAR_SHARE), float(distances.max()))
    return {
        "mean_spreads": mean,
        "known_spreads": spreads[is_known],
        "familiar_distance": limits.FAMILIAR_MARGIN * limit,
    }


class Familiarity:
    """A familiar spectrum is near a training stroke's, and has its finest bands in balance.

    Surfaces move those bands together. Slime, wear or a filter changes their balance, which the
    Mahalanobis distance shows long before the plain distance does.
    """

    def __init__(self, state: State, channel_count: int) -> None:
        self._mean, self._known = state["mean_spreads"], state["known_spreads"]
        self._norms = np.vecdot(self._known, self._known)
        self._distance = state["familiar_distance"]
        self.usual_levels = levels(self._mean.reshape(-1, channel_count, 1))
        seen = levels(self._known.reshape(len(self._known), -1, channel_count, 1))
        margin = np.log(limits.LEVEL_MARGIN)
        self._lowest, self._highest = seen.min(axis=0) - margin, seen.max(axis=0) + margin

        fine = self._known[:, : _FINE_BANDS * channel_count].astype(float)
        covariance = fine.T @ fine / len(fine) + limits.BALANCE_TOLERANCE**2 * np.eye(fine.shape[1])
        self._precision = np.linalg.inv(covariance)
        # Each training stroke's squared distance, had it been left out (Sherman and Morrison).
        squares = np.vecdot(fine @ self._precision, fine)
        squares /= np.maximum(1 - (squares + 1) / len(fine), 1e-6)
        self._most_imbalance = limits.FAMILIAR_MARGIN**2 * np.quantile(
            squares, limits.BALANCE_SHARE
        )

    def log_gains(self, spreads: Vector) -> Vector:
        """Each channel's level over the usual one."""
        return np.asarray(levels(spreads) - self.usual_levels)

    def odd_channel(self, log_gains: Vector) -> int | None:
        """The channel whose level is furthest outside those in training, if any is outside."""
        excess = np.maximum(self._lowest - log_gains, log_gains - self._highest)
        return int(excess.argmax()) if excess.max() > 0 else None

    def is_familiar(self, spreads: Vector) -> bool:
        own = spreads.ravel() - self._mean
        nearest = (self._norms - 2 * (self._known @ own)).min() + own @ own
        fine = own[: len(self._precision)]
        imbalance = fine @ self._precision @ fine
        return bool(nearest <= self._distance**2 and imbalance <= self._most_imbalance)
