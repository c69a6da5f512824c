"""The small network of all three papers: one tanh layer and a linear output."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from catchline.learn.arrays import Floats
from catchline.learn.base import Regressor
from catchline.learn.search import SEARCHES, SearchSettings

_MIN_ROWS_TO_VALIDATE = 8
_DAMPING_LIMITS = (1e-12, 1e10)


def _layers(weights: Floats, inputs: Floats) -> tuple[Floats, Floats, float]:
    """The hidden activations, output weights and output bias. `weights` is [W, b, v, c]."""
    input_count = inputs.shape[1]
    units = (len(weights) - 1) // (input_count + 2)
    first = weights[: (input_count + 1) * units].reshape(input_count + 1, units)
    return np.tanh(inputs @ first[:-1] + first[-1]), weights[-units - 1 : -1], weights[-1]


def outputs(weights: Floats, inputs: Floats) -> Floats:
    """y = v . tanh(W x + b) + c"""
    hidden, output_weights, bias = _layers(weights, inputs)
    return hidden @ output_weights + bias


def jacobian(weights: Floats, inputs: Floats) -> Floats:
    """Each row's output, differentiated by each weight."""
    hidden, output_weights, _ = _layers(weights, inputs)
    ones = np.ones((len(inputs), 1))
    slopes = (1 - hidden**2) * output_weights
    first = np.hstack([inputs, ones])[:, :, None] * slopes[:, None, :]
    return np.hstack([first.reshape(len(inputs), -1), hidden, ones])


def mean_squared_error(weights: Floats, inputs: Floats, targets: Floats) -> float:
    errors = outputs(weights, inputs) - targets
    return float(errors @ errors) / len(errors)


def gradient(weights: Floats, inputs: Floats, targets: Floats) -> Floats:
    """Of the mean squared error, by back-propagation."""
    hidden, output_weights, bias = _layers(weights, inputs)
    errors = 2 * (hidden @ output_weights + bias - targets) / len(targets)
    deltas = errors[:, None] * (1 - hidden**2) * output_weights
    return np.concatenate(
        [(inputs.T @ deltas).ravel(), deltas.sum(axis=0), errors @ hidden, [errors.sum()]]
    )


class History(NamedTuple):
    """Mean squared errors in the target's own unit, at the start and after each step."""

    # The best of the search's population. It is empty without a search.
    search: Floats
    training: Floats
    validation: Floats

    @property
    def kept_errors(self) -> tuple[float, float]:
        """The training and validation error at the epoch whose weights were kept."""
        epoch = np.nanargmin(self.validation)
        return float(self.training[epoch]), float(self.validation[epoch])


class Network(Regressor):
    """A back-propagation network, whose first weights a global `search` may choose.

    `validation_share` of the rows is held out. Training stops once their error has not improved
    for `max_failures` epochs, and it picks among several `hidden_units`. `histories_` holds
    the course of each one's training, which a stored model does not keep.
    """

    def __init__(
        self,
        hidden_units: int | Sequence[int] = 10,
        optimiser: str = "levenberg-marquardt",
        search: str | None = None,
        search_settings: SearchSettings | None = None,
        weight_bound: float = 2.0,
        epochs: int = 100,
        learning_rate: float = 0.01,
        momentum: float = 0.0,
        goal: float = 1e-6,
        min_gradient: float = 1e-6,
        validation_share: float = 0.15,
        max_failures: int = 6,
        random_state: int = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.optimiser = optimiser
        self.search = search
        self.search_settings = search_settings
        self.weight_bound = weight_bound
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.goal = goal
        self.min_gradient = min_gradient
        self.validation_share = validation_share
        self.max_failures = max_failures
        self.random_state = random_state

    def _outputs(self, inputs: Floats) -> Floats:
        return outputs(self.weights_, inputs)

    def _learn(self, inputs: Floats, targets: Floats) -> None:
        rng = np.random.default_rng(self.random_state)
        order = rng.permutation(len(targets))
        held = round(self.validation_share * len(order)) * (len(order) >= _MIN_ROWS_TO_VALIDATE)
        training = inputs[order[held:]], targets[order[held:]]
        validation = (inputs[order[:held]], targets[order[:held]]) if held else training
        self.histories_: dict[int, History] = {}
        trained = {}
        for units in np.atleast_1d(self.hidden_units).tolist():
            first, search_errors = self._first_weights(units, *training, rng)
            trained[units], errors = self._train(first, training, validation)
            curves = (search_errors, *errors.T)
            self.histories_[units] = History(*(each * self.target_scale_**2 for each in curves))
        self.hidden_units_ = min(trained, key=lambda units: self.histories_[units].kept_errors[1])
        self.weights_ = trained[self.hidden_units_]

    def _first_weights(
        self, units: int, inputs: Floats, targets: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The weights, and the search's least error after each of its steps."""
        first_count = (inputs.shape[1] + 1) * units
        if self.search is None:
            # Scaled by fan-in, or hundreds of inputs would saturate every unit from the start.
            fan_ins = np.repeat([inputs.shape[1], units], [first_count, units + 1])
            return rng.uniform(-1, 1, len(fan_ins)) / np.sqrt(fan_ins), np.empty(0)
        bounds = np.full(first_count + units + 1, self.weight_bound)
        found = SEARCHES[self.search](
            lambda weights: mean_squared_error(weights, inputs, targets),
            -bounds,
            bounds,
            rng,
            self.search_settings or SearchSettings(),
        )
        return found.best, found.history

    def _train(
        self, weights: Floats, training: tuple[Floats, Floats], validation: tuple[Floats, Floats]
    ) -> tuple[Floats, Floats]:
        """The weights that validate best, and each epoch's training and validation error."""
        steps = {"levenberg-marquardt": _marquardt_steps, "gradient-descent": self._descent_steps}
        errors = [[mean_squared_error(weights, *rows) for rows in (training, validation)]]
        best, best_error, failures = weights, errors[0][1], 0
        for stepped in islice(steps[self.optimiser](weights, *training), self.epochs):
            errors.append([mean_squared_error(stepped, *rows) for rows in (training, validation)])
            training_error, error = errors[-1]
            failures += 1
            if error < best_error:
                best, best_error, failures = stepped, error, 0
            if (
                failures >= self.max_failures
                or not self.goal < training_error < 1e12
                or np.linalg.norm(gradient(stepped, *training)) < self.min_gradient
            ):
                break
        return best, np.array(errors)

    def _descent_steps(self, weights: Floats, inputs: Floats, targets: Floats) -> Iterator[Floats]:
        """Descends half the mean squared error, the classic cost of back-propagation."""
        step = np.zeros_like(weights)
        while True:
            step = (
                self.momentum * step - self.learning_rate * gradient(weights, inputs, targets) / 2
            )
            weights = weights + step
            yield weights


def _marquardt_steps(weights: Floats, inputs: Floats, targets: Floats) -> Iterator[Floats]:
    """w' = w - (J'J + mu I)^-1 J'e, with mu raised tenfold until the error falls."""
    damping = 1e-3
    while True:
        slopes, errors = jacobian(weights, inputs), outputs(weights, inputs) - targets
        # With more weights than rows, J'(JJ' + mu I)^-1 e is the same step from a smaller system.
        wide = slopes.shape[1] > slopes.shape[0]
        gram, right = (slopes @ slopes.T, errors) if wide else (slopes.T @ slopes, errors @ slopes)
        while True:
            solved = np.linalg.solve(gram + damping * np.eye(len(gram)), right)
            trial = weights - (solved @ slopes if wide else solved)
            if mean_squared_error(trial, inputs, targets) < np.mean(errors**2):
                break
            damping *= 10
            if damping > _DAMPING_LIMITS[1]:
                return
        weights, damping = trial, max(damping / 10, _DAMPING_LIMITS[0])
        yield weights
