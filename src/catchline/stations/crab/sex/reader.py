"""Reads a crab's sex from its belly photo."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab.sex.apron_eye import ApronEye
from catchline.stations.crab.sex.backbone_eye import BackboneEye
from catchline.stations.crab.sex.eye import Eye, belly_grey
from catchline.stations.crab.sex.probe import apply_probe
from catchline.stations.crab.sex.screening import framing_doubt, subject_doubt
from catchline.vision.familiarity import distance
from catchline.vision.images import Image

MIN_PHOTOS_OF_EACH_SEX = 5
# The confidence at which one look is enough.
_DECISIVE = 0.98
# Surely a belly: within this share of the limit for unfamiliar photos, and scoring at least this
# where the sexes score +1 and -1.
_FAMILIAR_SHARE, _PLAIN_SCORE = 0.8, 0.5


@dataclass(frozen=True)
class Reading:
    """`confidence` is the calibrated probability of `sex`, and `apron` an outline in pixels."""

    sex: str
    confidence: float
    apron: NDArray[Any]
    doubts: list[str]


def make_eye(backbone: State | None) -> Eye:
    return BackboneEye(backbone) if backbone else ApronEye()


class SexReader:
    def __init__(self, state: State) -> None:
        self._state = state
        self._eye = make_eye(state["backbone"])

    def read(self, image: Image, min_confidence: float, *, counted: bool = False) -> Reading:
        """`counted` says that a back photo has shown this crab to be alone."""
        state, classifier = self._state, self._state["classifier"]
        grey, step = belly_grey(image)
        looks = []
        offered = self._eye.looks(grey, state["finder"], state["pooling"])
        for look in islice(offered, state.get("most_looks", 2)):
            looks.append(look)
            features = np.mean([look.features for look in looks], axis=0)
            score = float(apply_probe(classifier, features))
            confidence = 1 / (1 + math.exp(-state["slope"] * abs(score)))
            if confidence >= (_DECISIVE if len(looks) == 1 else min_confidence):
                break
        sex = "male" if score > 0 else "female"

        oddness = min(float(distance(classifier, look.features)) for look in looks[:2])
        doubt = framing_doubt(grey, look.window, state.get("max_white_share", 1))
        doubt = doubt or self._novelty_doubt(look.sharpness, oddness)
        # An outline can fit a back as well as a belly, so only the backbone can vouch for one.
        familiar = state["backbone"] and oddness < _FAMILIAR_SHARE * state["max_distance"]
        if not (doubt or (counted and familiar and abs(score) > _PLAIN_SCORE)):
            doubt = subject_doubt(image, grey)
        doubts = [doubt] if doubt else []
        if state["fewest_photos"] < MIN_PHOTOS_OF_EACH_SEX:
            doubts.append(
                f"Sex was learned from only {state['fewest_photos']} photos of one sex. Train on "
                f"at least {MIN_PHOTOS_OF_EACH_SEX} of each."
            )
        if confidence < min_confidence:
            doubts.append(f"The apron looks {sex}, but that is only {confidence:.0%} likely.")
        return Reading(sex, confidence, step * look.apron_px, doubts)

    def _novelty_doubt(self, sharpness: float, oddness: float) -> str | None:
        if sharpness < self._state["min_sharpness"]:
            return "The belly photo is blurred. Check the focus and the exposure time."
        if oddness > self._state["max_distance"]:
            return (
                "The belly photo is unlike those that sex was learned from. Check that it shows "
                "one crab's belly, or train on photos like it."
            )
        return None
