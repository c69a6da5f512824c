"""An LSTM run for one time step from a zero state, so that rows never affect each other.

From a zero state the forget gate and the recurrent weights multiply zero, which leaves
h = o * tanh(i * g), with i and o sigmoid gates and g a tanh candidate.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from catchline.learn.arrays import Floats
from catchline.learn.base import Regressor

_ADAM_DECAYS = (0.9, 0.999)


def _cell(weights: Floats, inputs: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """i, g, o, tanh(c) and the output weights. `weights` is [W, b, v, c]."""
    input_count = inputs.shape[1]
    units = (len(weights) - 1) // (3 * (input_count + 1) + 1)
    gates = weights[: -units - 1].reshape(input_count + 1, 3 * units)
    input_sums, candidate_sums, output_sums = np.hsplit(inputs @ gates[:-1] + gates[-1], 3)
    input_gate, candidate = expit(input_sums), np.tanh(candidate_sums)
    squashed = np.tanh(input_gate * candidate)
    return input_gate, candidate, expit(output_sums), squashed, weights[-units - 1 : -1]


def outputs(weights: Floats, inputs: Floats, kept: Floats | float = 1.0) -> Floats:
    """`kept` is the dropout mask, already divided by the share kept."""
    _, _, output_gate, squashed, output_weights = _cell(weights, inputs)
    return (output_gate * squashed * kept) @ output_weights + float(weights[-1])


def gradient(weights: Floats, inputs: Floats, targets: Floats, kept: Floats) -> Floats:
    """Of the mean squared error."""
    input_gate, candidate, output_gate, squashed, output_weights = _cell(weights, inputs)
    hidden = output_gate * squashed * kept
    errors = 2 * (hidden @ output_weights + weights[-1] - targets) / len(targets)
    by_hidden = errors[:, None] * output_weights * kept
    by_cell = by_hidden * output_gate * (1 - squashed**2)
    by_sums = np.hstack(
        [
            by_cell * candidate * input_gate * (1 - input_gate),
            by_cell * input_gate * (1 - candidate**2),
            by_hidden * squashed * output_gate * (1 - output_gate),
        ]
    )
    return np.concatenate(
        [(inputs.T @ by_sums).ravel(), by_sums.sum(axis=0), errors @ hidden, [errors.sum()]]
    )


def clipped(slopes: Floats, threshold: float) -> Floats:
    """Scaled down, if need be, to a norm of `threshold`."""
    return slopes * (threshold / max(float(np.linalg.norm(slopes)), threshold))


class LSTM(Regressor):
    """LSTM, dropout and a linear output, trained by Adam on clipped gradients.

    `staged_predict` gives the predictions after each epoch. A stored model keeps only the last.
    """

    def __init__(
        self,
        hidden_units: int = 32,
        dropout: float = 0.2,
        gradient_threshold: float = 1.0,
        learning_rate: float = 0.005,
        epochs: int = 200,
        batch_size: int = 32,
        random_state: int = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.dropout = dropout
        self.gradient_threshold = gradient_threshold
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    def _outputs(self, inputs: Floats) -> Floats:
        return outputs(self.weights_, inputs)

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        inputs = self._checked(X)
        for weights in self.epoch_weights_:
            yield outputs(weights, inputs) * self.target_scale_ + self.target_mean_

    def _learn(self, inputs: Floats, targets: Floats) -> None:
        rng, units = np.random.default_rng(self.random_state), self.hidden_units
        weights = rng.uniform(-1, 1, (3 * (inputs.shape[1] + 1) + 1) * units + 1) / np.sqrt(units)
        mean, square = np.zeros((2, len(weights)))
        mean_decay, square_decay = _ADAM_DECAYS
        batch_count, self.epoch_weights_ = -(-len(targets) // self.batch_size), []
        batches = (
            batch
            for _ in range(self.epochs)
            for batch in np.array_split(rng.permutation(len(targets)), batch_count)
        )
        for step, rows in enumerate(batches, start=1):
            kept = (rng.random((len(rows), units)) >= self.dropout) / (1 - self.dropout)
            slopes = gradient(weights, inputs[rows], targets[rows], kept)
            slopes = clipped(slopes, self.gradient_threshold)
            mean = mean_decay * mean + (1 - mean_decay) * slopes
            square = square_decay * square + (1 - square_decay) * slopes**2
            spread = np.sqrt(square / (1 - square_decay**step)) + 1e-8
            weights -= self.learning_rate * mean / (1 - mean_decay**step) / spread
            if step % batch_count == 0:
                self.epoch_weights_.append(weights.copy())
        self.weights_ = weights
