"""Fitted estimators as a model file's arrays and JSON.

Only documented attributes of scikit-learn's estimators are stored, so that a model outlives that
library's versions.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from catchline.core.method import State
from catchline.learn.arrays import Floats, Indices
from catchline.learn.base import Classifier
from catchline.learn.boundary import AdaptiveBoundary
from catchline.learn.elm import ExtremeLearningMachine
from catchline.learn.lssvm import LSSVM, TunedLSSVM
from catchline.learn.lstm import LSTM
from catchline.learn.network import Network


class _SupportVectors(Classifier):
    """A fitted two-class SVC, by its documented decision function."""

    def decision_function(self, X: ArrayLike) -> Floats:
        inputs, support = self._checked(X), self.support_vectors_
        kernel = rbf_kernel(inputs, support, self.gamma_) if self.gamma_ else inputs @ support.T
        return np.asarray(kernel @ self.dual_coef_[0] + self.intercept_[0])

    def _class_indices(self, inputs: Floats) -> Indices:
        return (self.decision_function(inputs) > 0).astype(np.intp)


_KINDS = {
    kind.__name__: kind
    for kind in (
        *(Network, LSSVM, TunedLSSVM, LSTM, AdaptiveBoundary, ExtremeLearningMachine),
        *(StandardScaler, MinMaxScaler, PCA),
    )
} | {"SVC": _SupportVectors}
# The parameters that still matter after fitting.
_PARAMETERS = {"StandardScaler": ("with_mean", "with_std"), "PCA": ("whiten",)}


def to_state(estimator: Any) -> State:
    kind = type(estimator).__name__
    if isinstance(estimator, Pipeline):
        return {"kind": kind, "steps": [to_state(step) for _, step in estimator.steps]}
    if isinstance(estimator, KNeighborsClassifier):
        return {
            "kind": kind,
            "parameters": {"n_neighbors": estimator.n_neighbors, "weights": estimator.weights},
            "inputs": estimator._fit_X,
            "labels": estimator.classes_[estimator._y],
        }
    if kind not in _KINDS:
        raise TypeError(f"A model cannot hold a {kind}.")
    if isinstance(estimator, SVC):
        if len(estimator.classes_) != 2 or estimator.kernel not in ("rbf", "linear"):
            raise TypeError("A model holds only a two-class SVC with an rbf or linear kernel.")
        names = ("classes_", "support_vectors_", "dual_coef_", "intercept_", "n_features_in_")
        fitted = {name: getattr(estimator, name) for name in names}
        fitted["gamma_"] = estimator._gamma if estimator.kernel == "rbf" else None
    else:
        fitted = {
            name: value
            for name, value in vars(estimator).items()
            if name.endswith("_") and not name.startswith("_")
        }
    parameters = {name: getattr(estimator, name) for name in _PARAMETERS.get(kind, ())}
    return {"kind": kind, "parameters": parameters, "fitted": fitted}


def from_state(state: State) -> Any:
    """An estimator that predicts as the stored one did."""
    if state["kind"] == "Pipeline":
        return make_pipeline(*map(from_state, state["steps"]))
    if state["kind"] == "KNeighborsClassifier":
        return KNeighborsClassifier(**state["parameters"]).fit(state["inputs"], state["labels"])
    estimator: Any = _KINDS[state["kind"]](**state["parameters"])
    vars(estimator).update(state["fitted"])
    return estimator
