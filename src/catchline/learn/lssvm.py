"""Least-squares support vector regression with a Gaussian kernel."""

import numpy as np
from scipy.spatial.distance import cdist

from catchline.learn.arrays import Floats
from catchline.learn.base import Regressor
from catchline.learn.search import SearchSettings, particle_swarm

# Each of the swarm's 2,000 trials costs the cube of this.
_MAX_TUNING_ROWS = 250


def _system(squared_distances: Floats, penalty: float, kernel_width: float) -> Floats:
    """[[0, 1'], [1, K + I / gam]], with K = exp(-|x - x'|^2 / sig2)."""
    count = len(squared_distances)
    system = np.ones((count + 1, count + 1))
    system[0, 0] = 0
    system[1:, 1:] = np.exp(-squared_distances / kernel_width) + np.eye(count) / penalty
    return system


def leave_one_out_errors(
    squared_distances: Floats, targets: Floats, penalty: float, kernel_width: float
) -> Floats:
    """e_i = alpha_i / (A^-1)_ii, which is exact and needs no refit."""
    inverse = np.linalg.inv(_system(squared_distances, penalty, kernel_width))[1:, 1:]
    return np.asarray(inverse @ targets / np.diag(inverse))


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
        system = _system(squared_distances, self.penalty_, self.kernel_width_)
        solution = np.linalg.solve(system, np.append(0.0, targets))
        self.support_, self.bias_, self.alphas_ = inputs.copy(), float(solution[0]), solution[1:]

    def _outputs(self, inputs: Floats) -> Floats:
        kernel = np.exp(-cdist(inputs, self.support_, "sqeuclidean") / self.kernel_width_)
        return np.asarray(kernel @ self.alphas_ + self.bias_)


class TunedLSSVM(LSSVM):
    """A particle swarm picks both parameters, on a log scale, by leave-one-out error."""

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
        penalty, kernel_width = np.exp(found.best).tolist()
        return penalty, kernel_width
