"""A learned grade: one quality score, cut at limits.

P(grade k or better) = Phi((score - limit_k) / noise). The score is linear in the sex and the
measures' logarithms, with their products where the training data called for them.
"""

import math
from collections.abc import Mapping
from itertools import product
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.traits import Measured
from catchline.stations.crab.methods.grade.decision import Grading


def design(signs: NDArray[Any], scaled: NDArray[Any], curved: bool) -> NDArray[Any]:
    """`signs` is +1 for male and -1 for female, and `scaled` holds the measures' z-scores."""
    linear = np.column_stack([signs, scaled])
    if not curved:
        return linear
    first, second = np.triu_indices(linear.shape[1])
    # Clipped, so that a parabola cannot turn back beyond the training data.
    bounded = np.clip(linear, -2.5, 2.5)
    return np.column_stack([linear, (bounded[:, first] * bounded[:, second])[:, 1:]])


class OrdinalGrader:
    def __init__(self, state: State, min_confidence: float) -> None:
        self._state = state
        self._min_confidence = min_confidence
        self.names: list[str] = state["names"]
        self.measures = list(state["measures"])

    def _scaled(self, sex: str, name: str, value: float) -> float:
        centre, spread = self._state["measures"][name]
        return float((math.log1p(value) - centre[sex]) / spread)

    def _score(self, fit: State, sex: str, scaled: NDArray[Any]) -> NDArray[Any]:
        signs = np.full(len(scaled), 1.0 if sex == "male" else -1.0)
        return np.asarray(design(signs, scaled, fit["curved"]) @ fit["weights"] + fit["bias"])

    def _chances(self, score: float) -> NDArray[Any]:
        curve = NormalDist(0, self._state["score"]["noise"])
        return np.diff([0, *(curve.cdf(score - limit) for limit in self._state["limits"]), 1])

    def grade(self, sex: str, values: Mapping[str, float]) -> Grading:
        """A missing measure counts as the training crabs' mean."""
        scaled = {
            name: self._scaled(sex, name, values[name]) if name in values else 0.0
            for name in self._state["measures"]
        }
        row = np.array([list(scaled.values())])
        score = float(self._score(self._state["score"], sex, row)[0])
        chances = self._chances(score)
        name, confidence = self.names[int(chances.argmax())], float(chances.max())
        found = {
            "grade": name,
            "grade_confidence": confidence,
            "grade_limit": self._nearest_limit(score, int(chances.argmax())),
        }
        if self._state["share"]:
            share = self._score(self._state["share"], sex, row)[0]
            found["edible_share"] = float(np.clip(share, 0, 1))
        doubts = [
            text.MEASURE_UNFAMILIAR(measure=measure, value=values[measure])
            for measure, distance in scaled.items()
            if abs(distance) > limits.MAX_MEASURE_SD
        ]
        if sex not in self._state["sexes"]:
            doubts.append(text.SEX_NOT_GRADED())
        if confidence < self._min_confidence:
            other = self.names[int(np.argsort(chances)[-2])]
            doubts.append(text.GRADE_UNCERTAIN(grade=name, confidence=confidence, other=other))
        return Grading(found, tuple(doubts))

    def light_doubts(self, background_grey: float) -> list[str]:
        """A shell's grey follows the lamp, and so does the belt's."""
        darkest, brightest = self._state.get("background_greys") or (0, 255)
        # The two levels added keep a black belt's noise from counting.
        margin = limits.BACKGROUND_GREY_MARGIN
        low, high = darkest * (1 - margin) - 2, brightest * (1 + margin) + 2
        if low <= background_grey <= high:
            return []
        return [text.LIGHT_CHANGED(grey=background_grey, low=max(low, 0), high=min(high, 255))]

    def _nearest_limit(self, score: float, rank: int) -> str:
        cuts = self._state["limits"]
        bounding = [index for index in (rank - 1, rank) if 0 <= index < len(cuts)]
        index = min(bounding, key=lambda index: abs(score - cuts[index]))
        side = "at least" if score >= cuts[index] else "below"
        return (
            f"{self.names[index]}: predicted {self._state['score_name']} {score:.3f} is "
            f"{side} {cuts[index]:.3f}"
        )

    def reachable(self, sex: str, measures: Mapping[str, Measured]) -> set[str]:
        trials = [
            [self._scaled(sex, name, value) for value in measures[name]]
            if name in measures
            else [0.0, -limits.MISSING_MEASURE_SD, limits.MISSING_MEASURE_SD]
            for name in self._state["measures"]
        ]
        scores = self._score(self._state["score"], sex, np.array(list(product(*trials))))
        best, worst = (int(self._chances(end).argmax()) for end in (scores.max(), scores.min()))
        return set(self.names[best : worst + 1])
