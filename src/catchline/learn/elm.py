"""The extreme learning machine."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from catchline.learn.arrays import Floats, Indices
from catchline.learn.base import Classifier


class ExtremeLearningMachine(Classifier):
    """A random sigmoid layer H, and output weights pinv(H) T for one-hot targets T."""

    def __init__(self, hidden_units: int = 100, random_state: int = 0) -> None:
        self.hidden_units = hidden_units
        self.random_state = random_state

    def _hidden(self, inputs: Floats) -> Floats:
        return np.asarray(expit(inputs @ self.input_weights_ + self.biases_))

    def _learn(self, inputs: Floats, class_indices: Indices) -> None:
        rng, input_count = np.random.default_rng(self.random_state), inputs.shape[1]
        # Scaled by fan-in, or hundreds of inputs would saturate every unit.
        shape = (input_count, self.hidden_units)
        self.input_weights_ = rng.uniform(-1, 1, shape) * 3 / np.sqrt(input_count)
        self.biases_ = rng.uniform(-1, 1, self.hidden_units)
        one_hot = np.eye(len(self.classes_))[class_indices]
        self.output_weights_ = np.linalg.lstsq(self._hidden(inputs), one_hot, rcond=None)[0]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's output or, for two classes, the second's lead."""
        scores: Floats = self._hidden(self._checked(X)) @ self.output_weights_
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _class_indices(self, inputs: Floats) -> Indices:
        return np.asarray((self._hidden(inputs) @ self.output_weights_).argmax(axis=1))
