import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.stats import binomtest

from catchline.learn import boundary, lssvm, lstm, network, search
from catchline.learn.folds import grouped_folds, held_out_folds
from catchline.learn.intervals import conformal_quantile, wilson


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_network_output_by_hand():
    weights = np.array([0.5, -1.0, 0.25, 2.0, 3.0])  # Two inputs and one unit.
    assert network.outputs(weights, np.array([[2.0, 0.5]])) == pytest.approx(
        2 * math.tanh(0.75) + 3
    )


def test_network_derivatives_match_finite_differences(rng):
    inputs, targets, weights = rng.normal(size=(7, 3)), rng.normal(size=7), rng.normal(size=21)
    numeric = approx_fprime(weights, network.mean_squared_error, 1e-7, inputs, targets)
    assert network.gradient(weights, inputs, targets) == pytest.approx(numeric, abs=1e-5)
    numeric = approx_fprime(weights, network.outputs, 1e-7, inputs)
    assert network.jacobian(weights, inputs) == pytest.approx(numeric, abs=1e-5)


def test_marquardt_fits_more_weights_than_rows(rng):
    inputs, targets = rng.normal(size=(12, 20)), rng.normal(size=12)
    fitted = network.Network(validation_share=0).fit(inputs, targets)
    assert fitted.predict(inputs) == pytest.approx(targets, abs=0.01)


def test_lstm_output_by_hand():
    weights = np.array([1.0, 2.0, -1.0, 0.0, 0.5, 1.0, 3.0, 0.25])  # One input and one unit.
    cell = math.tanh(2.5) / (1 + math.exp(-1))
    assert lstm.outputs(weights, np.array([[1.0]])) == pytest.approx(1.5 * math.tanh(cell) + 0.25)


def test_lstm_gradient_matches_finite_differences(rng):
    inputs, targets, weights = rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=53)
    kept = (rng.random((5, 4)) > 0.3) / 0.7
    numeric = approx_fprime(
        weights, lambda w: np.mean((lstm.outputs(w, inputs, kept) - targets) ** 2), 1e-7
    )
    assert lstm.gradient(weights, inputs, targets, kept) == pytest.approx(numeric, abs=1e-5)


def test_clipping_shortens_only_long_gradients():
    assert lstm.clipped(np.array([3.0, 4.0]), 1) == pytest.approx([0.6, 0.8])
    assert lstm.clipped(np.array([0.3, 0.4]), 1) == pytest.approx([0.3, 0.4])


def test_lssvm_on_two_points_by_hand():
    # By symmetry b = 0 and alpha = -+1 / (1 + 1 / gam - k), with k = exp(-1 / sig2).
    fitted = lssvm.LSSVM(penalty=2, kernel_width=1).fit([[0.0], [1.0]], [-1.0, 1.0])
    k = math.exp(-1)
    assert fitted.predict([[1.0]]) == pytest.approx((1 - k) / (1.5 - k))


def test_leave_one_out_shortcut_matches_refits(rng):
    inputs, targets = rng.normal(size=(9, 2)), rng.normal(size=9)
    refits = [
        lssvm.LSSVM(3, 2)
        .fit(np.delete(inputs, row, 0), np.delete(targets, row))
        .predict(inputs)[row]
        for row in range(9)
    ]
    errors = lssvm.leave_one_out_errors(cdist(inputs, inputs, "sqeuclidean"), targets, 3, 2)
    assert errors == pytest.approx(targets - refits)


def test_boundary_loss_by_hand():
    parameter = math.log(math.e**2 - 1)  # A radius of 2.
    assert boundary.loss(parameter, np.array([1.0, 5.0]), 0.5) == pytest.approx(2)
    assert boundary.loss(parameter, np.array([1.0, 5.0]), 0.9) == pytest.approx((0.2 + 5.4) / 2)


@pytest.mark.parametrize("quantile", [0.5, 0.92])
def test_boundary_gradient_and_share_inside(rng, quantile):
    distances = rng.random(30) * 3
    numeric = approx_fprime([0.3], lambda p: boundary.loss(p[0], distances, quantile), 1e-7)
    assert boundary.gradient(0.3, distances, quantile) == pytest.approx(numeric[0], abs=1e-5)
    near, far = rng.normal(0, 0.05, (2, 500, 2)) + np.array([0, 1])[:, None, None]
    fitted = boundary.AdaptiveBoundary(quantile).fit([*near, *far], [0] * 500 + [1] * 500)
    assert np.mean(fitted.predict(near) == 0) == pytest.approx(quantile, abs=0.02)
    assert fitted.predict([[-3, -3]]) == [1]


def test_genetic_operators_by_hand():
    assert search.roulette_chances(np.array([1.0, 0.5, 0.2])) == pytest.approx(
        [1 / 8, 2 / 8, 5 / 8]
    )
    assert search.cross(0.0, 4.0, 0.25) == (3, 1)
    assert search.mutate(1.0, 3.0, 0.5, progress=0.75) == 1.25


@pytest.mark.parametrize("name", search.SEARCHES)
def test_searches_find_a_minimum_and_stay_in_bounds(rng, name):
    tried = []

    def cost(point):
        tried.append(point.copy())
        return float(np.sum((point - [0.5, 3]) ** 2))

    bound = np.full(2, 2.0)
    found = search.SEARCHES[name](cost, -bound, bound, rng, search.SearchSettings())
    assert found.best == pytest.approx([0.5, 2], abs=0.15)
    assert np.abs(tried).max() <= 2


def test_intervals():
    assert wilson(7, 20) == pytest.approx(tuple(binomtest(7, 20).proportion_ci(method="wilson")))
    assert conformal_quantile(range(1, 40), 0.95) == 38
    assert conformal_quantile(range(10), 0.95) == math.inf


def test_folds_keep_groups_whole_and_test_each_row_once():
    groups = [row // 4 for row in range(40)]
    folds = grouped_folds([group % 2 for group in groups], groups, 5, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    assert all(not set(training // 4) & set(test // 4) for training, test in folds)


def test_calibration_folds_never_leave_a_class_untrained():
    labels, groups = [1] * 6 + [0] * 18, [row // 6 for row in range(24)]
    assert all((training < 6).any() for training, _ in held_out_folds(labels, groups, 4, seed=0))
