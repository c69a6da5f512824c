"""Fitted estimators as a model file's arrays and JSON.

Only documented attributes of scikit-learn's estimators are stored, so that a model outlives that
library's versions.
"""

from typing import Any, NamedTuple

from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from catchline.core.method import State
from catchline.learn.boundary import AdaptiveBoundary
from catchline.learn.classifiers import NearestNeighbours, SupportVectorMachine
from catchline.learn.elm import ExtremeLearningMachine
from catchline.learn.lssvm import LSSVM, TunedLSSVM
from catchline.learn.lstm import LSTM
from catchline.learn.network import Network


class _Kind(NamedTuple):
    estimator: type
    fitted: tuple[str, ...]
    # The parameters that still matter after fitting.
    parameters: tuple[str, ...] = ()


_TARGET = ("target_mean_", "target_scale_")
_LSSVM = (*_TARGET, "penalty_", "kernel_width_", "bias_", "alphas_", "support_")
# Model files hold these names and keys.
_KINDS = {
    "Network": _Kind(Network, (*_TARGET, "weights_", "hidden_units_")),
    "LSSVM": _Kind(LSSVM, _LSSVM),
    "TunedLSSVM": _Kind(TunedLSSVM, _LSSVM),
    "LSTM": _Kind(LSTM, (*_TARGET, "weights_")),
    "AdaptiveBoundary": _Kind(AdaptiveBoundary, ("classes_", "centres_", "radii_")),
    "ExtremeLearningMachine": _Kind(
        ExtremeLearningMachine, ("classes_", "input_weights_", "biases_", "output_weights_")
    ),
    "SVC": _Kind(
        SupportVectorMachine, ("classes_", "support_vectors_", "dual_coef_", "intercept_", "gamma_")
    ),
    "StandardScaler": _Kind(StandardScaler, ("mean_", "scale_"), ("with_mean", "with_std")),
    "MinMaxScaler": _Kind(MinMaxScaler, ("min_", "scale_")),
    "PCA": _Kind(
        PCA,
        ("mean_", "components_", "explained_variance_", "explained_variance_ratio_"),
        ("whiten",),
    ),
}
_NAMES = {kind.estimator: name for name, kind in _KINDS.items()}


def to_state(estimator: Any) -> State:
    if isinstance(estimator, Pipeline):
        return {"kind": "Pipeline", "steps": [to_state(step) for _, step in estimator.steps]}
    if isinstance(estimator, NearestNeighbours):
        return {
            "kind": "KNeighborsClassifier",
            "parameters": {"n_neighbors": estimator.n_neighbors, "weights": estimator.weights},
            "inputs": estimator.inputs_,
            "labels": estimator.labels_,
        }
    if (name := _NAMES.get(type(estimator))) is None:
        raise TypeError(f"A model cannot hold a {type(estimator).__name__}.")
    kind = _KINDS[name]
    return {
        "kind": name,
        "parameters": {key: getattr(estimator, key) for key in kind.parameters},
        "fitted": {key: getattr(estimator, key) for key in ("n_features_in_", *kind.fitted)},
    }


def from_state(state: State) -> Any:
    """An estimator that predicts as the stored one did."""
    if state["kind"] == "Pipeline":
        return make_pipeline(*map(from_state, state["steps"]))
    if state["kind"] == "KNeighborsClassifier":
        return NearestNeighbours(**state["parameters"]).fit(state["inputs"], state["labels"])
    kind = _KINDS[state["kind"]]
    estimator = kind.estimator(**state["parameters"])
    for key in ("n_features_in_", *kind.fitted):
        setattr(estimator, key, state["fitted"][key])
    return estimator
