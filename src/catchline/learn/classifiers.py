"""scikit-learn's KNN and SVM, in forms whose whole fitted state is public, and so can be stored."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils import Tags

from catchline.learn.arrays import Floats, Indices
from catchline.learn.base import Classifier


class NearestNeighbours(Classifier):
    def __init__(self, n_neighbors: int = 5, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights

    def _learn(self, inputs: Floats, class_indices: Indices) -> None:
        self.inputs_, self.labels_ = inputs, self.classes_[class_indices]
        self.index_ = KNeighborsClassifier(**self.get_params()).fit(inputs, class_indices)

    def predict_proba(self, X: ArrayLike) -> Floats:
        inputs = self._checked(X)
        return np.asarray(self.index_.predict_proba(inputs))

    def _class_indices(self, inputs: Floats) -> Indices:
        return np.asarray(self.index_.predict(inputs))


class SupportVectorMachine(Classifier):
    """A two-class SVC with an RBF kernel of width `gamma="scale"`, or with a linear one."""

    def __init__(self, C: float = 1.0, linear: bool = False) -> None:
        self.C = C
        self.linear = linear

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _learn(self, inputs: Floats, class_indices: Indices) -> None:
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        gamma = 1 / (inputs.shape[1] * inputs.var()) if inputs.var() else 1.0
        fitted = SVC(C=self.C, kernel="linear" if self.linear else "rbf", gamma=gamma)
        fitted.fit(inputs, class_indices)
        self.gamma_ = None if self.linear else gamma
        self.support_vectors_ = fitted.support_vectors_
        self.dual_coef_, self.intercept_ = fitted.dual_coef_, fitted.intercept_

    def decision_function(self, X: ArrayLike) -> Floats:
        inputs, support = self._checked(X), self.support_vectors_
        kernel = rbf_kernel(inputs, support, self.gamma_) if self.gamma_ else inputs @ support.T
        return np.asarray(kernel @ self.dual_coef_[0] + self.intercept_[0])

    def _class_indices(self, inputs: Floats) -> Indices:
        return (self.decision_function(inputs) > 0).astype(np.intp)
