"""The paper's image processing: grey, median, Hough circle and template match."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab.paper.options import Measuring
from catchline.stations.crab.photo import Image, require_subject, shrunk, to_grey
from catchline.stations.crab.sex.apron_eye import PLATE_PX, find_plate, fit_outlines
from catchline.stations.crab.sex.window import Window

_HOUGH_SIDE_PX, _MATCH_SIDE_PX = 640, 320
# The template's side, in apron lengths.
_TEMPLATE_SIZE = 1.1
_MIN_TEMPLATE_PX = 8
_CANDIDATE_COUNT, _JUDGE_COUNT = 4, 4


class Circle(NamedTuple):
    x_px: float
    y_px: float
    radius_px: float


class Match(NamedTuple):
    score: float
    window: Window


def preprocess(image: Image, name: str, median_px: int) -> Image:
    """Weighted grey (Eq. 1), then a median filter (Eq. 3)."""
    grey = to_grey(image)
    require_subject(grey, name)
    return np.asarray(cv2.medianBlur(grey, median_px))


def hough_circle(grey: Image, options: Measuring) -> Circle | None:
    """The circle with the most votes, by the Hough gradient method."""
    small, step = shrunk(grey, _HOUGH_SIDE_PX)
    side_px = min(small.shape)
    circles = cv2.HoughCircles(
        small,
        cv2.HOUGH_GRADIENT,
        dp=2,
        minDist=2 * _HOUGH_SIDE_PX,
        param1=options.edge_threshold,
        param2=options.min_votes,
        minRadius=round(options.min_radius * side_px),
        maxRadius=round(options.max_radius * side_px),
    )
    return None if circles is None else Circle(*(step * circles.reshape(-1, 3)[0]).tolist())


def measure_back(image: Image, options: Measuring) -> tuple[Circle, float]:
    """The shell as a circle, and the mean grey within it."""
    grey = preprocess(image, "back", options.median_px)
    if (circle := hough_circle(grey, options)) is None:
        raise InputError(
            "No crab in the back photo: the Hough transform finds no circle. Check the focus, or "
            "lower measuring.edge_threshold."
        )
    disc = np.zeros_like(grey)
    cv2.circle(disc, (round(circle.x_px), round(circle.y_px)), round(circle.radius_px), (1,), -1)
    return circle, float(cv2.mean(grey, disc)[0])


def small_belly(image: Image, options: Measuring) -> tuple[Image, float]:
    return shrunk(preprocess(image, "belly", options.median_px), _MATCH_SIDE_PX)


def correlation(picture: Image, template: Image) -> tuple[float, Sequence[int]]:
    """Eq. 4 with the means removed and normalised: the best score, and its top left corner."""
    scores = cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED)
    _, score, _, corner = cv2.minMaxLoc(scores)
    return score, corner


class Template:
    """A region of a male's belly, at every rotation and scale."""

    def __init__(self, belly: Image, region: Sequence[float], options: Measuring) -> None:
        x_px, y_px, side_px = region
        self._views = [
            Window(np.array([x_px, y_px]), side_px, angle_rad).cut(belly, round(scale * side_px))
            for angle_rad in np.radians(np.arange(0, 360, options.turn_step_deg))
            for scale in options.scales
        ]

    def match(self, belly: Image) -> Match:
        fitting = [view for view in self._views if len(view) <= min(belly.shape)]
        if not fitting:
            raise InputError("The belly photo is narrower than the template. Retake it.")
        score, corner, side_px = max((*correlation(belly, view), len(view)) for view in fitting)
        return Match(score, Window(np.add(corner, (side_px - 1) / 2), side_px))


def apron_region(image: Image) -> tuple[float, float, float] | None:
    """A square on the apron, as (x, y, side) in the small belly's pixels. The paper draws it."""
    grey = to_grey(image)
    try:
        plate = find_plate(grey)
    except InputError:
        return None
    outline = plate.to_photo(fit_outlines(plate.cut(grey, PLATE_PX))[1])
    outline *= _MATCH_SIDE_PX / max(grey.shape)
    x_px, y_px = outline.mean(axis=0).tolist()
    return x_px, y_px, max(_TEMPLATE_SIZE * float(np.ptp(outline, axis=0).max()), _MIN_TEMPLATE_PX)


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
