"""Ridge regression on several subsets of the same rows, as cross-validation needs."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from catchline.learn.arrays import Floats, Indices

Matrix = NDArray[np.float32]


def ridge_solver(inputs: Matrix, penalty: float) -> Callable[[Indices, Floats], Matrix]:
    """From some rows and their targets to the weights, as `sklearn.linear_model.Ridge` gives.

    Most of a fit is one matrix product, which the subsets share here.
    """
    if len(inputs) > inputs.shape[1]:
        return partial(_by_columns, inputs, inputs.T @ inputs, penalty)
    return partial(_by_rows, inputs, inputs @ inputs.T, penalty)


def _by_columns(
    inputs: Matrix, products: Matrix, penalty: float, rows: Indices, targets: Floats
) -> Matrix:
    others = np.delete(inputs, rows, axis=0)
    mean = (inputs.sum(axis=0) - others.sum(axis=0)) / len(rows)
    centred = products - others.T @ others - np.outer(len(rows) * mean, mean)
    return _solve(centred, penalty, _weighted_sum(inputs, rows, targets - targets.mean()))


def _by_rows(
    inputs: Matrix, products: Matrix, penalty: float, rows: Indices, targets: Floats
) -> Matrix:
    own = products[rows][:, rows]
    means = own.mean(axis=0)
    centred = own - means - (means - means.mean())[:, None]
    row_weights = _solve(centred, penalty, targets - targets.mean())
    return _weighted_sum(inputs, rows, row_weights - row_weights.mean())


def _weighted_sum(inputs: Matrix, rows: Indices, weights: Floats | Matrix) -> Matrix:
    return np.asarray(np.bincount(rows, weights, len(inputs)).astype(np.float32) @ inputs)


def _solve(products: Matrix, penalty: float, right: Floats | Matrix) -> Matrix:
    products.flat[:: len(products) + 1] += penalty
    return np.asarray(cho_solve(cho_factor(products), right.astype(np.float32)))
