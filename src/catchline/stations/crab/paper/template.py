"""The paper's template match, which tells a male's apron."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab import text
from catchline.stations.crab.measure.window import Window
from catchline.stations.crab.paper.options import Measuring
from catchline.vision.images import Image

_CANDIDATE_COUNT, _TRIAL_COUNT = 4, 4


class Match(NamedTuple):
    score: float
    window: Window


class Template:
    """A region of a male's belly, at every rotation and scale."""

    def __init__(self, belly: Image, region: Sequence[float], options: Measuring) -> None:
        x_px, y_px, side_px = region
        turned = [
            Window(np.array([x_px, y_px]), side_px, angle_rad)
            for angle_rad in np.radians(np.arange(0, 360, options.turn_step_deg))
        ]
        self.views = {
            size_px: [window.cut(belly, size_px) for window in turned]
            for size_px in (round(scale * side_px) for scale in options.scales)
        }

    def match(self, belly: Image) -> Match:
        """Eq. 4, with the means removed and normalised."""
        matches = []
        for size_px in (size_px for size_px in self.views if size_px <= min(belly.shape)):
            for view in self.views[size_px]:
                scores = cv2.matchTemplate(belly, view, cv2.TM_CCOEFF_NORMED)
                _, score, _, corner = cv2.minMaxLoc(scores)
                matches.append(Match(score, Window(np.add(corner, (size_px - 1) / 2), size_px)))
        if not matches:
            raise InputError(text.BELLY_NARROWER_THAN_TEMPLATE())
        return max(matches, key=lambda match: match.score)


def choose_template(
    males: Sequence[tuple[Image, Sequence[float]]], females: Sequence[Image], options: Measuring
) -> tuple[Image, Sequence[float]]:
    """Stands in for the paper's choice by hand: the male that best tells others from females."""

    def margin(index: int) -> float:
        template = Template(*males[index], options)
        others = [belly for belly, _ in (*males[:index], *males[index + 1 :])]
        male, female = (
            np.mean([template.match(belly).score for belly in bellies[:_TRIAL_COUNT]] or [0.0])
            for bellies in (others, females)
        )
        return float(male - female)

    return males[max(range(min(len(males), _CANDIDATE_COUNT)), key=margin)]
