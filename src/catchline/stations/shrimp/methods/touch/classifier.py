"""A trained classifier of features, and the limit that keeps its catch share."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, nctdtrit, ndtri, stdtrit

from catchline.core.method import State
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.features import Vector


@dataclass(frozen=True, eq=False)
class Classifier:
    """The log-odds of shell, were both classes equally common:

    w . z + sum_i a_i exp(-|z - l_i|^2 / 2p) + b, for p scaled features z and landmarks l.
    """

    mean: Vector
    deviation: Vector
    weights: Vector
    landmarks: Vector
    landmark_weights: Vector
    bias: float
    # The log-odds of the training strokes of each class, when they were held out.
    held_out_shell: Vector
    held_out_peeled: Vector

    @classmethod
    def from_state(cls, state: State) -> "Classifier":
        return cls(
            state["mean"],
            state["deviation"],
            state["weights"],
            state["landmarks"],
            state["landmark_weights"],
            state["bias"],
            state["held_out_shell"],
            state["held_out_peeled"],
        )

    @cached_property
    def _landmark_norms(self) -> Vector:
        return np.asarray(np.vecdot(self.landmarks, self.landmarks))

    def log_odds(self, features: Vector) -> float:
        # Models of formats 1 and 2 read only the first families of features.
        scores = (features[: len(self.mean)] - self.mean) / self.deviation
        distances = self._landmark_norms - 2 * (self.landmarks @ scores) + scores @ scores
        kernels = np.exp(distances / (-2 * len(scores)))
        return self.bias + float(scores @ self.weights + kernels @ self.landmark_weights)

    def pass_limit(self, catch_share: float) -> float:
        """The log-odds below which a stroke may pass, if this share of shell-on is to be caught.

        With too few held-out shell-on strokes to show the share (99 for 99%), it is a normal
        bound on them, or the lowest log-odds seen if that is stricter.
        """
        seen = np.sort(self.held_out_shell)
        misses = (1 - catch_share) * (len(seen) + 1) + 1e-9
        if misses < 1:
            reach = _normal_reach(catch_share, len(seen))
            return min(0.0, float(seen[0]), float(seen.mean() - reach * seen.std(ddof=1)))
        # The few hardest strokes alone would give a jumpy limit, so they only bound it: they
        # must bear the share out, and not be a standard deviation of their count beyond it.
        limit = min(self._expected_limit(catch_share), float(seen[int(misses - 1 + catch_share)]))
        if fewest := int(misses - math.sqrt(misses)):
            limit = max(limit, float(seen[fewest - 1]))
        return min(0.0, limit)

    def _expected_limit(self, catch_share: float) -> float:
        """Where the held-out strokes' chances of shell, in both classes, add up to the misses."""
        classes = (self.held_out_shell, self.held_out_peeled)
        log_odds = np.concatenate(classes)
        weights = np.concatenate([np.full(len(each), 1 / len(each)) for each in classes])
        order = np.argsort(log_odds)
        missed = np.cumsum((weights * expit(log_odds))[order])
        return float(np.interp(1 - catch_share, missed, log_odds[order]))


def _normal_reach(share: float, count: int) -> float:
    """The standard deviations below the mean of `count` strokes that `share` of new ones exceed.

    Student's prediction bound holds on average over training sets, and the tolerance bound holds
    for most of them. The stricter is taken.
    """
    prediction = stdtrit(count - 1, share) * math.sqrt(1 + 1 / count)
    tolerance = nctdtrit(count - 1, ndtri(share) * math.sqrt(count), limits.CATCH_CONFIDENCE)
    return float(max(prediction, tolerance / math.sqrt(count)))
