"""Reads a crab's sex from its belly photo."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab.photo import Image
from catchline.stations.crab.sex.apron_eye import ApronEye
from catchline.stations.crab.sex.backbone_eye import BackboneEye
from catchline.stations.crab.sex.eye import Eye, belly_grey
from catchline.stations.crab.sex.probe import apply_probe, distance

MIN_PHOTOS_OF_EACH_SEX = 5
# Log odds at which one look is enough.
_DECISIVE = math.log(0.98 / 0.02)
# A body whose centre is nearer the frame than this share of its window is not all in view.
_EDGE_SHARE = 0.3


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

    def read(self, image: Image, min_confidence: float) -> Reading:
        state, classifier = self._state, self._state["classifier"]
        grey, step = belly_grey(image)
        looks = []
        for look in self._eye.looks(grey, state["finder"], state["pooling"]):
            looks.append(look)
            features = np.mean([look.features for look in looks], axis=0)
            log_odds = state["slope"] * float(apply_probe(classifier, features))
            if abs(log_odds) >= _DECISIVE:
                break
        sex, confidence = "male" if log_odds > 0 else "female", 1 / (1 + math.exp(-abs(log_odds)))

        doubts = []
        centre_px = look.window.centre_px
        if min(*centre_px, *(grey.shape[::-1] - centre_px)) < _EDGE_SHARE * look.window.side_px:
            doubts.append("The belly is cut off by the frame. Check the trigger's delay.")
        elif look.sharpness < state["min_sharpness"]:
            doubts.append("The belly photo is blurred. Check the focus and the exposure time.")
        elif min(distance(classifier, look.features) for look in looks) > state["max_distance"]:
            doubts.append(
                "The belly photo is unlike those that sex was learned from. Check that it shows "
                "one crab's belly, or train on photos like it."
            )
        if state["fewest_photos"] < MIN_PHOTOS_OF_EACH_SEX:
            doubts.append(
                f"Sex was learned from only {state['fewest_photos']} photos of one sex. Train on "
                f"at least {MIN_PHOTOS_OF_EACH_SEX} of each."
            )
        if confidence < min_confidence:
            doubts.append(f"The apron looks {sex}, but that is only {confidence:.0%} likely.")
        return Reading(sex, confidence, step * look.apron_px, doubts)
