"""The paper's template match, which tells a male's apron."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.stations.crab.paper.options import Measuring
from catchline.stations.crab.sex.window import Window
from catchline.vision.images import Image

_CANDIDATE_COUNT, _JUDGE_COUNT = 4, 4
_INVERSE = cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE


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
        """Eq. 4, with the means removed and normalised.

        This is `cv2.matchTemplate` for each view, but with the photo transformed only once.
        """
        shape = tuple(map(cv2.getOptimalDFTSize, belly.shape))
        spectrum, matches = _spectrum(belly - belly.mean(), shape), []
        for size_px in (size_px for size_px in self.views if size_px <= min(belly.shape)):
            products = (
                cv2.mulSpectrums(spectrum, view, 0, conjB=True)
                for view in _view_spectra(self, size_px, shape)
            )
            sums = reduce(np.maximum, (cv2.idft(each, flags=_INVERSE) for each in products))
            norms = _square_norms(belly, size_px)
            _, score, _, corner = cv2.minMaxLoc(sums[: len(norms), : norms.shape[1]] / norms)
            matches.append(Match(score, Window(np.add(corner, (size_px - 1) / 2), size_px)))
        if not matches:
            raise InputError("The belly photo is narrower than the template. Retake it.")
        return max(matches, key=lambda match: match.score)


def _spectrum(picture: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    padded = np.zeros(shape, np.float32)
    padded[: len(picture), : picture.shape[1]] = picture
    return np.asarray(cv2.dft(padded))


@lru_cache(maxsize=6)
def _view_spectra(template: Template, size_px: int, shape: tuple[int, ...]) -> list[NDArray[Any]]:
    centred = (view - view.mean() for view in template.views[size_px])
    return [_spectrum(view / max(np.linalg.norm(view), 1), shape) for view in centred]


def _square_norms(picture: Image, size_px: int) -> NDArray[Any]:
    """Each square's norm about its mean, by its top left corner. A blank one scores nothing."""
    sums, squares = (
        table[size_px:, size_px:]
        - table[size_px:, :-size_px]
        - table[:-size_px, size_px:]
        + table[:-size_px, :-size_px]
        for table in cv2.integral2(picture, sdepth=cv2.CV_64F)
    )
    energy = squares - sums**2 / size_px**2
    return np.asarray(np.sqrt(np.where(energy > 0.5, energy, np.inf)))


def choose_template(
    males: Sequence[tuple[Image, Sequence[float]]], females: Sequence[Image], options: Measuring
) -> tuple[Image, Sequence[float]]:
    """Stands in for the paper's choice by hand: the male that best tells others from females."""

    def margin(index: int) -> float:
        template = Template(*males[index], options)
        others = [belly for belly, _ in (*males[:index], *males[index + 1 :])]
        male, female = (
            np.mean([template.match(belly).score for belly in bellies[:_JUDGE_COUNT]] or [0.0])
            for bellies in (others, females)
        )
        return float(male - female)

    return males[max(range(min(len(males), _CANDIDATE_COUNT)), key=margin)]
