"""Which box gets a piece, so that boxes end as little above their target as they can.

It knows only the weights so far. From the recent ones, dynamic programming gives the cost V(r) of a
box that lacks r. A full box costs its excess. An open one sees every piece, takes only those that
lower its cost, and pays for each piece that it waits:

    mean over w of softplus(V(r) - V(r - w)) = WAITING_COST

The softplus stands for the other boxes, which sometimes want the same piece and sometimes leave an
unwanted one. A piece goes where it lowers the boxes' summed cost most, with the best placing of
the next piece counted in. That keeps the boxes from all needing the same weight at once.
"""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

# Weights and costs are in hundredths of a typical piece. These were chosen on simulated
# weights and the contest's crabs: see docs/results/packing.md.
SOFTNESS, WAITING_COST, NEXT_PIECE_WEIGHT = 1.7, 0.3, 2.5
# Where the pieces are so alike that some sums cannot be reached, the boxes compete for the same few
# pieces all the way. The softness then rises by up to this much.
ALIKE_SOFTNESS = 8.0
_CELLS_PER_PIECE = 100
RECENT_COUNT, _REFIT_EVERY = 256, 32
_SAMPLE_COUNT = 48
# A box that lacks more pieces than this takes any piece equally well.
_HORIZON_PIECES = 24
# A box that meets its target to the last digit is one rounding from short, so none aims there.
_ROUNDING = 1e-6


class WeightPolicy:
    def __init__(self, target_g: float, recent_g: Iterable[float] = ()) -> None:
        self._target_g = target_g
        self._recent_g = deque(recent_g, maxlen=RECENT_COUNT)
        self._unfitted_count = len(self._recent_g)
        self._costs = np.zeros(0)
        self.refresh()

    def learn(self, weight_g: float) -> None:
        self._recent_g.append(weight_g)
        self._unfitted_count += 1

    def refresh(self) -> None:
        """Takes up what `learn` was told, if that is enough to matter. It takes milliseconds."""
        if self._unfitted_count > min(len(self._recent_g) // 4, _REFIT_EVERY):
            self._unfitted_count = 0
            shares = (np.arange(_SAMPLE_COUNT) + 0.5) / _SAMPLE_COUNT
            samples_g = np.quantile(self._recent_g, shares)
            self._cell_g = float(np.median(samples_g)) / _CELLS_PER_PIECE
            self._samples = samples_g / self._cell_g
            reach = min(self._target_g / self._cell_g, _HORIZON_PIECES * _CELLS_PER_PIECE)
            self._costs = _box_costs(self._samples, int(reach) + 2)

    def choose(self, rooms_g: Sequence[float], weight_g: float) -> int:
        """The index of the box to take the piece, given what each box lacks."""
        if len(rooms_g) == 1 or not self._costs.size:
            return 0
        rooms, weight = np.array(rooms_g) / self._cell_g, weight_g / self._cell_g
        left = rooms - weight
        changes = self._cost(left) - self._cost(rooms)
        # Row i: the boxes if box i took the piece. A full one gives way to an empty one.
        left = np.where(left < 0, self._target_g / self._cell_g, left)
        after = np.where(np.eye(len(rooms), dtype=bool), left, rooms)[..., None]
        next_changes = self._cost(after - self._samples) - self._cost(after)
        return int(np.argmin(changes + NEXT_PIECE_WEIGHT * next_changes.min(axis=1).mean(axis=1)))

    def _cost(self, rooms: NDArray[np.float64]) -> NDArray[np.float64]:
        costs, last = self._costs, len(self._costs) - 1
        within = costs[np.clip(rooms, 0, last).astype(int)]
        if last > _HORIZON_PIECES * _CELLS_PER_PIECE:
            span = 4 * _CELLS_PER_PIECE
            slope = (costs[-span:].mean() - costs[-2 * span : -span].mean()) / span
            within = within + slope * np.maximum(rooms - last, 0)
        return np.where(rooms < -_ROUNDING, -rooms, within)


def _box_costs(samples: NDArray[np.float64], cell_count: int) -> NDArray[np.float64]:
    """V for each cell of room. Cells less than the lightest piece apart are solved together."""
    steps = np.clip(np.rint(samples), _CELLS_PER_PIECE // 10, None)
    # From 0 to 1: how tightly a box's possible sums bunch at whole numbers of pieces.
    bunching = abs(np.exp(2j * np.pi * steps / steps.mean()).mean()) ** (cell_count / steps.mean())
    softness = SOFTNESS + ALIKE_SOFTNESS * bunching**2
    costs = np.zeros(cell_count)
    for first in range(0, cell_count, block := int(steps.min())):
        cells = np.arange(first, min(first + block, cell_count))
        left = cells[:, None] - steps
        reached = np.where(left < 0, -left - 0.5, costs[np.maximum(left, 0).astype(int)])
        costs[cells] = softness * _solve(reached / softness, WAITING_COST / softness)
    return costs


def _solve(reached: NDArray[np.float64], cost: float) -> NDArray[np.float64]:
    """Each row's v with mean(softplus(v - reached)) = cost, by Newton's method on its logarithm.

    It starts from the answer for exp in place of softplus, which is a little too low.
    """
    lowest = reached.min(axis=1, keepdims=True)
    odds = np.exp(lowest - reached)
    rise = np.log(cost / odds.mean(axis=1))
    for _ in range(3):
        scaled = odds * np.exp(rise)[:, None]
        gain = np.log1p(scaled).mean(axis=1)
        rise -= np.log(gain / cost) * gain / (scaled / (1 + scaled)).mean(axis=1)
    return np.asarray(lowest[:, 0] + rise)
