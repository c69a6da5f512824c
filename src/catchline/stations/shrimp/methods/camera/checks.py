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
from catchline.stations.shrimp.methods.camera import limits

Array = NDArray[Any]

# The features that each check reads, and the rows and columns of patches that it averages.
WINDOWS = {
    "tone": (np.s_[:COLOUR_COUNT], (ROWS, 2)),
    "texture": (np.s_[COLOUR_COUNT:], (ROWS, 3)),
    "patch": (np.s_[:], (2, 2)),
}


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


def _usual(values: Array) -> list[float]:
    """The median and the spread. A few odd or mislabelled photos barely move either."""
    median = np.median(values)
    steps = np.abs(values - median)
    return [float(median), 1.25 * float(np.minimum(steps, 3 * np.median(steps)).mean()) + 1e-6]


@dataclass(frozen=True)
class Scale:
    """Turns the checks' peaks into one departure, by what is usual among peeled shrimp.

    The check `shell`, which shell-on photos teach, has no part in the limit. So it can only add
    to what is sent back.
    """

    # The median and spread of each check. For `departure`, its median and mean step above that.
    usual: dict[str, list[float]]

    @classmethod
    def fit(cls, peeled: dict[str, Array]) -> "Scale":
        scale = cls({name: _usual(values) for name, values in peeled.items()})
        scale.usual["broad"] = _usual(scale._broad(peeled))
        departures = scale.departure({k: values for k, values in peeled.items() if k != "shell"})
        median = np.median(departures)
        steps = departures[departures >= median] - median
        own = np.array([median, np.minimum(steps, 4 * np.median(steps)).mean()])
        trust = len(departures) / (len(departures) + limits.PRIOR_PHOTOS)
        scale.usual["departure"] = (trust * own + (1 - trust) * np.array(limits.PRIOR)).tolist()
        return scale

    def _standard(self, name: str, values: Array) -> Array:
        median, spread = self.usual[name]
        return np.asarray((values - median) / spread)

    def score(self, name: str, values: Array) -> Array:
        return self._standard(name, values) / limits.ROOM[name]

    def _broad(self, found: dict[str, Array]) -> Array:
        """Shell over a stretch of the body changes both its shape and its look."""
        look = "texture" if "texture" in found else "tone"
        return np.asarray(sum(self._standard(name, found[name]) for name in ("shape", look)))

    def departure(self, found: dict[str, Array]) -> Array:
        scores = [self.score(name, values) for name, values in found.items()]
        return np.asarray(np.max([*scores, self.score("broad", self._broad(found))], axis=0))

    def limit(self, send_back_share: float) -> float:
        """The departure that this share of peeled shrimp exceed, if their tail is exponential."""
        median, step = self.usual["departure"]
        return median + step * float(np.log(0.5 / send_back_share))


def overview(patches: Array, shapes: Array) -> Array:
    """Each whole body in few numbers, to tell whether training had anything like it."""
    thirds = patches[..., :COLOUR_COUNT].reshape(len(patches), ROWS, 3, -1, COLOUR_COUNT)
    return np.hstack([shapes, thirds.mean(axis=(1, 3)).reshape(len(patches), -1)])
