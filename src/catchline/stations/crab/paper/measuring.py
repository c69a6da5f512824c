"""The paper's image processing: grey, median and Hough circle."""

from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.stations.crab import text
from catchline.stations.crab.measure.apron import PLATE_PX, find_plate, fit_outlines
from catchline.stations.crab.measure.frame import require_subject
from catchline.stations.crab.paper.options import Measuring
from catchline.vision.images import Image, shrunk, to_grey

_HOUGH_SIDE_PX, _MATCH_SIDE_PX = 640, 320
# The template's side, in apron lengths.
_TEMPLATE_SIZE = 1.1
_MIN_TEMPLATE_PX = 8


class Circle(NamedTuple):
    x_px: float
    y_px: float
    radius_px: float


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
        raise InputError(text.NO_CIRCLE())
    disc = np.zeros_like(grey)
    cv2.circle(disc, (round(circle.x_px), round(circle.y_px)), round(circle.radius_px), (1,), -1)
    return circle, float(cv2.mean(grey, disc)[0])


def small_belly(image: Image, options: Measuring) -> tuple[Image, float]:
    return shrunk(preprocess(image, "belly", options.median_px), _MATCH_SIDE_PX)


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
