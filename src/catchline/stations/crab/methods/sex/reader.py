"""Reads a crab's sex from its belly photo."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.belly import belly_grey, framing_doubt, subject_doubt
from catchline.stations.crab.methods.sex.apron_extractor import ApronExtractor
from catchline.stations.crab.methods.sex.backbone_extractor import FIRST_SIGHT, BackboneExtractor
from catchline.stations.crab.methods.sex.extractor import FeatureExtractor, Search, View
from catchline.stations.crab.methods.sex.locator import find_by_shell
from catchline.stations.crab.methods.sex.probe import apply_probe
from catchline.vision.familiarity import distance
from catchline.vision.images import Image


@dataclass(frozen=True)
class SexReading:
    """`confidence` is the calibrated probability of `sex`, and `apron` an outline in pixels."""

    sex: str
    confidence: float
    apron: NDArray[Any]
    doubts: list[str]


def make_extractor(backbone: State | None, sight: State) -> FeatureExtractor:
    return BackboneExtractor(backbone, sight) if backbone else ApronExtractor()


class SexReader:
    def __init__(self, state: State) -> None:
        self._state = state
        self._extractor = make_extractor(state["backbone"], state.get("sight", FIRST_SIGHT))
        self._is_coarse = "sight" in state

    def read(self, image: Image, min_confidence: float, *, counted: bool = False) -> SexReading:
        """`counted` says that a back photo has shown this crab to be alone."""
        state = self._state
        grey, step = belly_grey(image)
        alone = find_by_shell(grey) if counted and state["backbone"] else None
        search: Search = alone if alone and self._is_coarse else "quick"
        views, score, confidence = self._look(grey, min_confidence, search)
        if self._is_coarse and self._unfamiliarity(views[:1]).max() > 1:
            # The search may have missed the body.
            views, score, confidence = self._look(grey, min_confidence, "thorough")
        sex, view = "male" if score > 0 else "female", views[-1]

        unfamiliarity = self._unfamiliarity(views[:2])
        doubt = framing_doubt(grey, view.window, state.get("max_white_share", 1))
        if not doubt and view.sharpness < state["min_sharpness"]:
            doubt = text.BELLY_BLURRED()
        if not doubt and unfamiliarity.max() > 1:
            doubt = text.BELLY_UNFAMILIAR()
        # An outline can fit a back as well as a belly, so only the backbone can vouch for one.
        familiar = state["backbone"] and (
            unfamiliarity.max() < limits.FAMILIAR_BODY_SHARE
            if self._is_coarse
            else unfamiliarity[0] < limits.FAMILIAR_DISTANCE_SHARE
            and abs(score) > limits.PLAIN_SEX_SCORE
        )
        if not (doubt or (alone and familiar)):
            doubt = subject_doubt(image, grey, vouched=bool(state["backbone"]))
        doubts = [doubt] if doubt else []
        if state["fewest_photos"] < limits.MIN_PHOTOS_OF_EACH_SEX:
            needed = limits.MIN_PHOTOS_OF_EACH_SEX
            doubts.append(text.FEW_BELLIES(count=state["fewest_photos"], needed=needed))
        if confidence < min_confidence:
            doubts.append(text.SEX_UNCERTAIN(confidence=confidence))
        return SexReading(sex, confidence, step * view.apron_px, doubts)

    def _look(
        self, grey: Image, min_confidence: float, search: Search
    ) -> tuple[list[View], float, float]:
        """As many views as it takes, their score (positive for a male) and its confidence."""
        state, views = self._state, []
        needed = max(state.get("decisive_confidence", 0.98), min_confidence)
        offered = self._extractor.views(grey, state["finder"], state["pooling"], search)
        for view in islice(offered, state.get("most_looks", 2)):
            views.append(view)
            features = np.mean([view.features for view in views], axis=0)
            score = float(apply_probe(state["classifier"], features))
            confidence = 1 / (1 + math.exp(-state["slope"] * abs(score)))
            if confidence >= needed:
                break
            needed = needed if self._is_coarse else min_confidence
        return views, score, confidence

    def _unfamiliarity(self, views: list[View]) -> NDArray[Any]:
        """The nearest view's distance from training as a share of its limit: apron, then body."""
        features = np.array([view.features for view in views])
        shares = [distance(self._state["classifier"], features).min() / self._state["max_distance"]]
        if body := self._state.get("body_familiarity"):
            embeddings = np.array([view.embedding for view in views])
            shares.append(distance(body, embeddings).min() / body["max_distance"])
        return np.array(shares)
