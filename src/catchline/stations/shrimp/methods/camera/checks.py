"""How far a body departs from good peeled shrimp, in several independent ways.

Each check gives a map over the body. Its score is the map's peak, counted in the spread of
peeled shrimp that were held out of the fit. The departure is the highest score.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.shrimp.measure.camera.body import ROWS
from catchline.stations.shrimp.measure.camera.features import COLOUR_COUNT

Array = NDArray[Any]

# The features that each check reads, and the rows and columns of patches that it averages.
WINDOWS = {
    "tone": (np.s_[:COLOUR_COUNT], (ROWS, 2)),
    "texture": (np.s_[COLOUR_COUNT:], (ROWS, 3)),
    "patch": (np.s_[:], (2, 2)),
}
# Shell that covers a stretch of the body moves all of these, so their sum is a check too.
_BROAD = ("shape", "tone", "texture")


def window_means(patches: Array, name: str) -> Array:
    """(..., rows, columns, features) of every place that the check's window fits."""
    features, (rows, columns) = WINDOWS[name]
    means = sliding_window_view(patches[..., features], rows, -3).mean(axis=-1)
    return np.asarray(sliding_window_view(means, columns, -2).mean(axis=-1))


def check_maps(checks: State, patches: Array, shapes: Array) -> dict[str, Array]:
    """(bodies, rows, columns) for each check."""
    maps = {}
    for name, check in checks.items():
        if name == "shape":
            seen = shapes[:, None, None]
        else:
            seen = window_means(patches, name) if name in WINDOWS else patches
        residuals = seen - check["mean"]
        if "direction" in check:
            maps[name] = residuals @ check["direction"]
        else:
            whitened = residuals.reshape(-1, residuals.shape[-1]) @ check["whitening"]
            maps[name] = np.linalg.norm(whitened, axis=-1).reshape(residuals.shape[:-1])
    return maps


def peaks(maps: dict[str, Array]) -> dict[str, Array]:
    return {name: each.max(axis=(1, 2)) for name, each in maps.items()}


def upper_tail(values: Array) -> list[float]:
    """The median, and the mean step above it. A few mislabelled photos barely move either."""
    median = np.median(values)
    steps = np.sort(values)[len(values) // 2 :] - median
    return [float(median), float(np.minimum(steps, 4 * np.median(steps)).mean()) + 1e-6]


@dataclass(frozen=True)
class Scale:
    """Turns the checks' peaks into one departure, by the `upper_tail` of each among peeled shrimp.

    The check `shell`, which shell-on photos teach, has no part in the limit. So it can only add
    to what is sent back.
    """

    tails: dict[str, list[float]]

    @classmethod
    def fit(cls, peeled: dict[str, Array]) -> "Scale":
        scale = cls({name: upper_tail(values) for name, values in peeled.items()})
        scale.tails["broad"] = upper_tail(scale._broad(peeled))
        untaught = {name: values for name, values in peeled.items() if name != "shell"}
        scale.tails["departure"] = upper_tail(scale.departure(untaught))
        return scale

    def score(self, name: str, values: Array) -> Array:
        median, step = self.tails[name]
        return np.asarray((values - median) / step)

    def _broad(self, found: dict[str, Array]) -> Array:
        return np.asarray(sum(self.score(name, found[name]) for name in _BROAD if name in found))

    def departure(self, found: dict[str, Array]) -> Array:
        scores = [self.score(name, values) for name, values in found.items()]
        return np.asarray(np.max([*scores, self.score("broad", self._broad(found))], axis=0))

    def limit(self, send_back_share: float) -> float:
        """The departure that this share of peeled shrimp exceed, if their tail is exponential."""
        median, step = self.tails["departure"]
        return median + step * float(np.log(0.5 / send_back_share))


def overview(patches: Array, shapes: Array) -> Array:
    """Each whole body in few numbers, to tell whether training had anything like it."""
    thirds = patches[..., :COLOUR_COUNT].reshape(len(patches), ROWS, 3, -1, COLOUR_COUNT)
    return np.hstack([shapes, thirds.mean(axis=(1, 3)).reshape(len(patches), -1)])
