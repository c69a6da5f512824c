"""A trained classifier of features, which needs only NumPy to decide."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from catchline.stations.shrimp.measure.touch.quantiles import Features

Vector = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Classifier:
    """The evidence for shell is its log-odds, were both classes equally common:

    w . z + sum_i a_i exp(-|z - l_i|^2 / 2p) + b, for p z-scored features z and landmarks l.
    """

    # This judge's samples a millimetre, as a share of the model's.
    scale: float
    octaves: int
    # Whether the features of timbre follow the plain ones.
    timbre: bool
    mean: Vector
    deviation: Vector
    weights: Vector
    landmarks: Vector
    landmark_norms: Vector
    landmark_weights: Vector
    bias: float
    held_out_shell: Vector
    held_out_peeled: Vector
    # Training strokes' spreads about their mean, and how far from all of them is too far.
    mean_spreads: Vector
    known_spreads: Vector
    known_norms: Vector
    familiar_distance: float
    # A frame feels like shell where its weighted loudness passes a peeled shrimp's usual peak.
    loudness_weights: Vector
    peeled_peak: float

    def evidence(self, values: Vector) -> float:
        # Not every judge uses timbre's last family.
        scores = (values[: len(self.mean)] - self.mean) / self.deviation
        evidence = self.bias + float(scores @ self.weights)
        if len(self.landmarks):
            distances = self.landmark_norms - 2 * (self.landmarks @ scores) + scores @ scores
            evidence += float(np.exp(distances / (-2 * len(scores))) @ self.landmark_weights)
        return evidence

    def is_familiar(self, features: Features) -> bool:
        spreads = features.spreads - self.mean_spreads
        nearest = (self.known_norms - 2 * (self.known_spreads @ spreads)).min() + spreads @ spreads
        return bool(nearest <= self.familiar_distance**2)

    def shell_frames(self, features: Features) -> NDArray[np.intp]:
        """The first and end frame of each stretch that feels like shell, or of the likeliest."""
        scores = self.loudness_weights @ features.loudness
        felt = np.zeros(len(scores) + 2, bool)
        felt[1:-1] = scores >= min(scores.max(), self.peeled_peak)
        felt[1:-1] |= felt[2:] & felt[:-2]
        return np.flatnonzero(felt[1:] != felt[:-1]).reshape(-1, 2)

    def pass_limit(self, catch_share: float) -> float:
        """The evidence below which a stroke may pass, if this share of shell-on is to be caught.

        With too few held-out shell-on strokes to show the share (99 for 99%), it is their normal
        prediction bound, or the lowest evidence seen if that is stricter.
        """
        seen = np.sort(self.held_out_shell)
        misses = (1 - catch_share) * (len(seen) + 1) + 1e-9
        if misses < 1:
            reach = _student_quantile(catch_share, len(seen) - 1) * math.sqrt(1 + 1 / len(seen))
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
        evidence = np.concatenate(classes)
        weights = np.concatenate([np.full(len(each), 1 / len(each)) for each in classes])
        order = np.argsort(evidence)
        missed = np.cumsum((weights * (0.5 + np.tanh(evidence / 2) / 2))[order])
        return float(np.interp(1 - catch_share, missed, evidence[order]))


def _student_quantile(share: float, freedom: int) -> float:
    """Fisher's expansion, as importing SciPy would double the time of a cold inspection."""
    z = NormalDist().inv_cdf(share)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))
