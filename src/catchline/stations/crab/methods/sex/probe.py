"""Linear read-outs of features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.vision.familiarity import feature_spread


def fit_probe(
    inputs: NDArray[Any],
    targets: NDArray[Any],
    penalty: float,
    row_weights: NDArray[Any] | None = None,
) -> State:
    """Minimises the weighted mean squared error plus `penalty` times the squared weights."""
    from sklearn.linear_model import Ridge

    total = len(inputs) if row_weights is None else row_weights.sum()
    ridge = Ridge(penalty * total).fit(inputs, targets, row_weights)
    return {"weights": ridge.coef_.astype(np.float32), "bias": float(ridge.intercept_)}


def apply_probe(probe: State, inputs: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(inputs @ probe["weights"] + probe["bias"])


def fit_classifier(features: NDArray[Any], signs: NDArray[Any]) -> State:
    """Ridge regression on +1 and -1 from (photos, views, features), with the sexes balanced."""
    rows, targets = features.reshape(-1, features.shape[-1]), np.repeat(signs, features.shape[1])
    spread = feature_spread(rows)
    balance = np.where(targets > 0, 1 / np.mean(targets > 0), 1 / np.mean(targets < 0))
    probe = fit_probe(rows / spread, targets, rows.shape[1] / 200, balance)
    return probe | {"weights": probe["weights"] / spread}
