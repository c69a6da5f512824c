"""The paper's features: energy and nonstationary volatility. Samples run along the last axis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from catchline.learn.arrays import Floats


def without_mean(signal: Floats) -> Floats:
    """Eq. 1."""
    return np.asarray(signal - signal.mean(axis=-1, keepdims=True))


def without_minimum(signal: Floats) -> Floats:
    """Eq. 2."""
    return np.asarray(signal - signal.min(axis=-1, keepdims=True))


def windows(signal: Floats, length: int, step: int) -> Floats:
    """Eq. 3: (N - length + step) // step windows."""
    return sliding_window_view(signal, length, axis=-1)[..., ::step, :]


def energy(signal: Floats, length: int, step: int) -> Floats:
    """Eq. 4: each window's mean square."""
    return np.asarray(windows(without_mean(signal) ** 2, length, step).mean(axis=-1))


def volatility(signal: Floats, length: int, step: int, lag: int) -> Floats:
    """Eq. 6 to 8: the deviation of x[n]^2 + x[n + lag]^2 in each window, over its mean."""
    squares = windows(without_minimum(signal) ** 2, length, step)
    sums = squares[..., :-lag] + squares[..., lag:]
    means = sums.mean(axis=-1)
    return np.asarray(sums.std(axis=-1) / np.where(means > 0, means, 1))


def ensv(signal: Floats, length: int, step: int, lag: int) -> Floats:
    """Eq. 10."""
    return energy(signal, length, step) * volatility(signal, length, step, lag)
