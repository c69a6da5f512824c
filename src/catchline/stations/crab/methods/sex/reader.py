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
from catchline.stations.crab.methods.sex.backbone_extractor import BackboneExtractor
from catchline.stations.crab.methods.sex.extractor import FeatureExtractor, View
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


def make_extractor(backbone: State | None) -> FeatureExtractor:
    return BackboneExtractor(backbone) if backbone else ApronExtractor()


class SexReader:
    def __init__(self, state: State) -> None:
        self._state = state
        self._extractor = make_extractor(state["backbone"])

    def read(self, image: Image, min_confidence: float, *, counted: bool = False) -> SexReading:
        """`counted` says that a back photo has shown this crab to be alone."""
        state, classifier = self._state, self._state["classifier"]
        grey, step = belly_grey(image)
        views = []
        offered = self._extractor.views(grey, state["finder"], state["pooling"])
        for view in islice(offered, state.get("most_looks", 2)):
            views.append(view)
            features = np.mean([view.features for view in views], axis=0)
            score = float(apply_probe(classifier, features))
            confidence = 1 / (1 + math.exp(-state["slope"] * abs(score)))
            if confidence >= (limits.DECISIVE_CONFIDENCE if len(views) == 1 else min_confidence):
                break
        sex = "male" if score > 0 else "female"

        unfamiliarity = min(float(distance(classifier, view.features)) for view in views[:2])
        doubt = framing_doubt(grey, view.window, state.get("max_white_share", 1))
        doubt = doubt or self._novelty_doubt(views, unfamiliarity)
        # An outline can fit a back as well as a belly, so only the backbone can vouch for one.
        familiar = (
            state["backbone"]
            and unfamiliarity < limits.FAMILIAR_DISTANCE_SHARE * state["max_distance"]
        )
        if not (doubt or (counted and familiar and abs(score) > limits.PLAIN_SEX_SCORE)):
            doubt = subject_doubt(image, grey, vouched=bool(state["backbone"]))
        doubts = [doubt] if doubt else []
        if state["fewest_photos"] < limits.MIN_PHOTOS_OF_EACH_SEX:
            needed = limits.MIN_PHOTOS_OF_EACH_SEX
            doubts.append(text.FEW_BELLIES(count=state["fewest_photos"], needed=needed))
        if confidence < min_confidence:
            doubts.append(text.SEX_UNCERTAIN(confidence=confidence))
        return SexReading(sex, confidence, step * view.apron_px, doubts)

    def _novelty_doubt(self, views: list[View], unfamiliarity: float) -> str | None:
        if views[-1].sharpness < self._state["min_sharpness"]:
            return text.BELLY_BLURRED()
        body = self._state.get("body_familiarity")
        embeddings = np.array([view.embedding for view in views[:2]])
        if unfamiliarity > self._state["max_distance"] or (
            body and distance(body, embeddings).min() > body["max_distance"]
        ):
            return text.BELLY_UNFAMILIAR()
        return None
