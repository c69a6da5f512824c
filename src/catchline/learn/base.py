"""What our estimators share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from catchline.learn.arrays import Floats, Indices


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs: Floats = validate_data(self, X, reset=False, dtype=np.float64)
        return inputs


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Subclasses learn a z-scored target. Inputs are the caller's to scale."""

    def _learn(self, inputs: Floats, targets: Floats) -> None:
        raise NotImplementedError

    def _outputs(self, inputs: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        self.target_mean_ = float(targets.mean())
        self.target_scale_ = float(targets.std()) or 1.0
        self._learn(inputs, (targets.astype(float) - self.target_mean_) / self.target_scale_)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._outputs(self._checked(X)) * self.target_scale_ + self.target_mean_


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Subclasses work with indices into `classes_`."""

    def _learn(self, inputs: Floats, class_indices: Indices) -> None:
        raise NotImplementedError

    def _class_indices(self, inputs: Floats) -> Indices:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        self._learn(inputs, class_indices)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        class_indices = self._class_indices(self._checked(X))
        return np.asarray(self.classes_[class_indices])
