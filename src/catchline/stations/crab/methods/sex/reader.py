"""Reads a crab's sex from its belly photo."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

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
from catchline.stations.crab.shell import QuickSearch
from catchline.vision.familiarity import distance
from catchline.vision.images import Image


@dataclass(frozen=True)
class SexReading:
    """`confidence` is the calibrated probability of `sex`, and `apron` an outline in pixels."""

    sex: str
    confidence: float
    apron: NDArray[Any]
    doubts: list[str]


class _Look(NamedTuple):
    """What some views of one belly say together, and the last of them."""

    view: View
    # Positive for a male.
    score: float
    confidence: float
    # The distance from training, as a share of its limit: of the apron, and of it or the body.
    apron_unfamiliarity: float
    unfamiliarity: float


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
        shells = QuickSearch(grey)
        # An outline can fit a back as well as a belly, so only the backbone can vouch for one.
        alone = find_by_shell(shells) if counted and state["backbone"] else None
        search: Search = alone if alone and self._is_coarse else "quick"
        look = self._look(grey, min_confidence, search)
        if self._is_coarse and look.unfamiliarity > 1:
            # The search may have missed the body.
            look = self._look(grey, min_confidence, "thorough")

        doubt = framing_doubt(grey, look.view.window, state.get("max_white_share", 1))
        if not doubt and look.view.sharpness < state["min_sharpness"]:
            doubt = text.BELLY_BLURRED()
        if not doubt and look.unfamiliarity > 1:
            doubt = text.BELLY_UNFAMILIAR()
        if not (doubt or (alone and self._is_surely_belly(look))):
            doubt = subject_doubt(image, shells, vouched=bool(state["backbone"]))
        doubts = [doubt] if doubt else []
        if state["fewest_photos"] < limits.MIN_PHOTOS_OF_EACH_SEX:
            needed = limits.MIN_PHOTOS_OF_EACH_SEX
            doubts.append(text.FEW_BELLIES(count=state["fewest_photos"], needed=needed))
        if look.confidence < min_confidence:
            doubts.append(text.SEX_UNCERTAIN(confidence=look.confidence))
        sex = "male" if look.score > 0 else "female"
        return SexReading(sex, look.confidence, step * look.view.apron_px, doubts)

    def _look(self, grey: Image, min_confidence: float, search: Search) -> _Look:
        """Takes views until both the sex and the belly's familiarity are plain."""
        state, views = self._state, []
        needed = max(state.get("decisive_confidence", 0.98), min_confidence)
        offered = self._extractor.views(grey, state["finder"], state["pooling"], search)
        for view in islice(offered, state.get("most_looks", 2)):
            views.append(view)
            look = self._summary(views)
            margin = limits.FAMILIARITY_SCATTER / len(views) ** 0.5
            if self._is_coarse and look.unfamiliarity > 1 + limits.PLAINLY_UNFAMILIAR_SD * margin:
                break
            if look.confidence >= needed and look.unfamiliarity < 1 - margin:
                break
            needed = needed if self._is_coarse else min_confidence
        return look

    def _summary(self, views: list[View]) -> _Look:
        state, features = self._state, np.array([view.features for view in views])
        score = float(apply_probe(state["classifier"], features.mean(axis=0)))
        confidence = 1 / (1 + math.exp(-state["slope"] * abs(score)))
        shares = [distance(state["classifier"], features).mean() / state["max_distance"]]
        if body := state.get("body_familiarity"):
            embeddings = np.array([view.embedding for view in views])
            shares.append(distance(body, embeddings).mean() / body["max_distance"])
        return _Look(views[-1], score, confidence, shares[0], max(shares))

    def _is_surely_belly(self, look: _Look) -> bool:
        if self._is_coarse:
            return look.apron_unfamiliarity < limits.FAMILIAR_APRON_SHARE
        is_plain = abs(look.score) > limits.PLAIN_SEX_SCORE
        return is_plain and look.apron_unfamiliarity < limits.FAMILIAR_DISTANCE_SHARE
