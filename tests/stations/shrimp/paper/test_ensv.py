import statistics

import numpy as np
import pytest

from catchline.stations.shrimp.paper import ensv


def test_both_preprocessings():
    assert ensv.without_mean(np.array([2.0, 4, 9])).tolist() == [-3, -1, 4]
    assert ensv.without_minimum(np.array([2.0, 4, 9])).tolist() == [0, 2, 7]


def test_the_papers_stroke_has_246_windows():
    windows = ensv.windows(np.arange(2500.0), 50, 10)
    assert windows.shape == (246, 50)
    assert windows[-1, [0, -1]].tolist() == [2450, 2499]


def test_a_case_worked_by_hand():
    signal = np.array([1.0, 2, 3, 6])
    # Less the mean: -2, -1, 0, 3. Less the minimum, squared: 0, 1, 4, 25; in pairs: 1, 5, 29.
    assert ensv.energy(signal, 3, 1) == pytest.approx([5 / 3, 10 / 3])
    assert ensv.volatility(signal, 3, 1, 1) == pytest.approx([2 / 3, 12 / 17])
    assert ensv.ensv(signal, 3, 1, 1) == pytest.approx([10 / 9, 40 / 17])


def test_each_channel_agrees_with_the_equations_in_plain_python():
    signal = np.random.default_rng(0).normal(500, 30, (2, 130))
    for values, features in zip(signal.tolist(), ensv.ensv(signal, 50, 10, 7), strict=True):
        mean, low, expected = statistics.fmean(values), min(values), []
        for start in range(0, 81, 10):
            window = values[start : start + 50]
            energy = sum((value - mean) ** 2 for value in window) / 50
            sums = [(window[n] - low) ** 2 + (window[n + 7] - low) ** 2 for n in range(43)]
            expected.append(energy * statistics.pstdev(sums) / statistics.fmean(sums))
        assert features == pytest.approx(expected)


def test_a_flat_window_has_no_volatility():
    assert ensv.volatility(np.repeat([3.0, 8.0], 50), 50, 50, 1).tolist() == [0, 0]
