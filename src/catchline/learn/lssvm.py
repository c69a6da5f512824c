"""Least-squares support vector regression with a Gaussian kernel."""

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri
from scipy.spatial.distance import cdist

from catchline.learn.arrays import Floats
from catchline.learn.base import Regressor
from catchline.learn.search import SearchSettings, particle_swarm

# Each of the swarm's 2,000 trials costs the cube of this.
_MAX_TUNING_ROWS = 250
# With less, rounding can leave the system without a Cholesky factor.
_LEAST_RIDGE = 1e-10


def _factor(squared_distances: Floats, penalty: float, kernel_width: float) -> Floats:
    """The lower Cholesky factor of H = K + I / gam, with K = exp(-|x - x'|^2 / sig2)."""
    system = np.exp(squared_distances / -kernel_width)
    system.flat[:: len(system) + 1] += max(1 / penalty, _LEAST_RIDGE)
    return np.asarray(cholesky(system.T, lower=True, overwrite_a=True, check_finite=False))


def _solve(factor: Floats, targets: Floats) -> tuple[float, Floats, Floats]:
    """b and alpha from [[0, 1'], [1, H]] [b, alpha] = [0, y], and u = H^-1 1."""
    sides = np.column_stack([np.ones_like(targets), targets])
    of_ones, of_targets = cho_solve((factor, True), sides, check_finite=False).T
    bias = of_targets.sum() / of_ones.sum()
    return float(bias), of_targets - bias * of_ones, of_ones


def leave_one_out_errors(
    squared_distances: Floats, targets: Floats, penalty: float, kernel_width: float
) -> Floats:
    """e_i = alpha_i / (H^-1 - u u' / sum(u))_ii, which is exact and needs no refit."""
    factor = _factor(squared_distances, penalty, kernel_width)
    _, alphas, of_ones = _solve(factor, targets)
    inverse, _ = dtrtri(factor, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", inverse, inverse) - of_ones**2 / of_ones.sum()
    return np.asarray(alphas / diagonal)


class LSSVM(Regressor):
    """y = sum(alpha_i K(x, x_i)) + b. `penalty` is gam, and `kernel_width` is sig2."""

    def __init__(self, penalty: float = 10.0, kernel_width: float = 10.0) -> None:
        self.penalty = penalty
        self.kernel_width = kernel_width

    def _parameters(self, squared_distances: Floats, targets: Floats) -> tuple[float, float]:
        return self.penalty, self.kernel_width

    def _learn(self, inputs: Floats, targets: Floats) -> None:
        squared_distances = cdist(inputs, inputs, "sqeuclidean")
        self.penalty_, self.kernel_width_ = self._parameters(squared_distances, targets)
        factor = _factor(squared_distances, self.penalty_, self.kernel_width_)
        self.bias_, self.alphas_, _ = _solve(factor, targets)
        self.support_ = inputs.copy()

    def _outputs(self, inputs: Floats) -> Floats:
        kernel = np.exp(-cdist(inputs, self.support_, "sqeuclidean") / self.kernel_width_)
        return np.asarray(kernel @ self.alphas_ + self.bias_)


class TunedLSSVM(LSSVM):
    """A particle swarm picks both parameters, on a log scale, by leave-one-out error.

    `search_errors_` is the swarm's least mean squared error after each move.
    """

    def __init__(
        self,
        penalty_range: tuple[float, float] = (0.01, 100.0),
        kernel_width_range: tuple[float, float] = (0.01, 100.0),
        search_settings: SearchSettings | None = None,
        random_state: int = 0,
    ) -> None:
        self.penalty_range = penalty_range
        self.kernel_width_range = kernel_width_range
        self.search_settings = search_settings
        self.random_state = random_state

    def _parameters(self, squared_distances: Floats, targets: Floats) -> tuple[float, float]:
        if len(targets) < 2:
            raise ValueError("Tuning needs at least two rows, and got 1 sample.")
        rng = np.random.default_rng(self.random_state)
        rows = rng.permutation(len(targets))[:_MAX_TUNING_ROWS]
        tuning = squared_distances[np.ix_(rows, rows)], targets[rows]
        low, high = np.log([self.penalty_range, self.kernel_width_range]).T
        found = particle_swarm(
            lambda logs: float(np.mean(leave_one_out_errors(*tuning, *np.exp(logs)) ** 2)),
            low,
            high,
            rng,
            self.search_settings or SearchSettings(),
        )
        self.search_errors_ = found.history * self.target_scale_**2
        penalty, kernel_width = np.exp(found.best).tolist()
        return penalty, kernel_width
