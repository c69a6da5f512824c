"""Ridge regression for a whole cross-validation at little more than the price of one fit."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from catchline.stations.shrimp.methods.touch.classifier import Vector

Labels = NDArray[np.bool_]


class SharedRidge:
    """Every fit takes its share of one Gram matrix: of strokes or of features, whichever are fewer.

    `inputs` should be centred, as single precision then suffices.
    """

    def __init__(self, inputs: Vector, shell: Labels, penalty: float) -> None:
        self._inputs, self._shell, self._penalty = inputs, shell, penalty
        self._by_stroke = len(inputs) < 1.25 * inputs.shape[1]
        self._gram = inputs @ inputs.T if self._by_stroke else inputs.T @ inputs

    def fit(self, used: Labels) -> tuple[Vector, float]:
        """Weights learned from the `used` strokes, and the bias midway between their classes."""
        inputs, count = self._inputs, int(used.sum())
        classes = used & self._shell, used & ~self._shell
        shell, peeled = (rows / np.float32(rows.sum()) for rows in classes)
        targets = np.asarray(count / 2 * (shell - peeled), np.float32)
        if self._by_stroke:
            gram = self._gram[used][:, used]
            gram -= gram.mean(axis=0)
            gram -= gram.mean(axis=1, keepdims=True)
            targets[used] = self._solve(gram, targets[used])
            weights = targets @ inputs
        else:
            # One more row takes off the mean of the strokes used.
            extra = np.vstack([inputs[~used], used.astype(np.float32) @ inputs / count**0.5])
            weights = self._solve(self._gram - extra.T @ extra, targets @ inputs)
        return weights, -float((shell + peeled) @ (inputs @ weights)) / 2

    def _solve(self, gram: Vector, targets: Vector) -> Vector:
        gram.flat[:: len(gram) + 1] += self._penalty
        factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, targets))
