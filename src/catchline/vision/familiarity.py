"""How far an embedding lies from those of training, for doubting what a model has never seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State

_MAX_AXES = 30
# The limit is this much above the distance that this share of held-out embeddings stay within.
_LIMIT_MARGIN, _LIMIT_QUANTILE = 1.1, 0.96


def feature_spread(rows: NDArray[Any]) -> NDArray[Any]:
    """Each column's standard deviation, padded so that a nearly constant one counts for little."""
    spread = rows.std(axis=0)
    return np.asarray(spread + 0.1 * spread.mean() + 1e-9)


def fit_familiarity(embeddings: NDArray[Any]) -> State:
    """The centre, spread and principal axes of (photos, views, features)."""
    from sklearn.utils.extmath import randomized_svd

    rows = embeddings.reshape(-1, embeddings.shape[-1])
    centre, spread = rows.mean(axis=0), feature_spread(rows)
    axis_count = min(_MAX_AXES, len(embeddings) // 2, rows.shape[1] // 8)
    axes = randomized_svd((rows - centre) / spread, axis_count, random_state=0)[2]
    return {"axes": axes.T, "centre": centre, "spread": spread}


def distance(familiarity: State, embeddings: NDArray[Any]) -> NDArray[Any]:
    """The root-mean-square z-score that the principal axes leave unexplained."""
    scaled = (embeddings - familiarity["centre"]) / familiarity["spread"]
    rest = scaled - scaled @ familiarity["axes"] @ familiarity["axes"].T
    return np.asarray(np.sqrt((rest**2).mean(axis=-1)))


def distance_limit(held_out_distances: NDArray[Any]) -> float:
    """Beyond this, a photo is unfamiliar. Give distances of animals that were not in the fit."""
    return _LIMIT_MARGIN * float(np.quantile(held_out_distances, _LIMIT_QUANTILE))


def whitening(residuals: NDArray[Any], shrinkage: float) -> NDArray[np.float32]:
    """A matrix after which a row's length is its Mahalanobis distance.

    `shrinkage` adds that share of the mean variance in every direction, so that a direction
    which a few animals never showed is not taken to be impossible.
    """
    spread = feature_spread(residuals)
    scaled = residuals / spread
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    padded = variances + shrinkage * variances.mean() + 1e-6
    return np.asarray(axes / np.sqrt(padded) / spread[:, None], np.float32)
