"""The paper's image processing: grey, median and Hough circle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.formats.resizing import resized
from catchline.learn.arrays import Floats
from catchline.stations.crab import text
from catchline.stations.crab.measure.apron import PLATE_PX, find_plate, fit_outlines
from catchline.stations.crab.measure.frame import require_subject
from catchline.stations.crab.paper.options import Measuring
from catchline.vision.images import Image, shrunk, to_grey

_HOUGH_SIDE_PX, _MATCH_SIDE_PX = 640, 320
# The template's side, in apron lengths.
_TEMPLATE_SIZE = 1.1
_MIN_TEMPLATE_PX, _MIN_TEMPLATE_GREY_SD = 8, 1.0


class Circle(NamedTuple):
    x_px: float
    y_px: float
    radius_px: float

    def rim(self) -> tuple[Floats, Floats]:
        turns_rad = np.linspace(0, 2 * np.pi, 73)
        return (
            self.x_px + self.radius_px * np.cos(turns_rad),
            self.y_px + self.radius_px * np.sin(turns_rad),
        )


def preprocess(image: Image, name: str, median_px: int) -> Image:
    """Weighted grey (Eq. 1), then a median filter (Eq. 3)."""
    grey = to_grey(image)
    require_subject(grey, name)
    return np.asarray(cv2.medianBlur(grey, median_px))


def hough_circles(
    grey: Image, options: Measuring, spacing_px: float = 2 * _HOUGH_SIDE_PX
) -> list[Circle]:
    """By the Hough gradient method, most votes first. The usual spacing leaves room for one."""
    small, step = shrunk(grey, _HOUGH_SIDE_PX)
    side_px = min(small.shape)
    circles = cv2.HoughCircles(
        small,
        cv2.HOUGH_GRADIENT,
        dp=2,
        minDist=spacing_px,
        param1=options.edge_threshold,
        param2=options.min_votes,
        minRadius=round(options.min_radius * side_px),
        maxRadius=round(options.max_radius * side_px),
    )
    found = [] if circles is None else (step * circles.reshape(-1, 3)).tolist()
    return [Circle(*circle) for circle in found]


def measure_back(image: Image, options: Measuring) -> tuple[Circle, float]:
    """The shell as a circle, and the mean grey within it."""
    grey = preprocess(image, "back", options.median_px)
    if not (circles := hough_circles(grey, options)):
        raise InputError(text.NO_CIRCLE())
    circle, disc = circles[0], np.zeros_like(grey)
    cv2.circle(disc, (round(circle.x_px), round(circle.y_px)), round(circle.radius_px), (1,), -1)
    return circle, float(cv2.mean(grey, disc)[0])


def small_belly(image: Image, options: Measuring) -> tuple[Image, float]:
    return shrunk(preprocess(image, "belly", options.median_px), _MATCH_SIDE_PX)


def small_template(
    picture: Image, name: str, photo_shape: Sequence[int], options: Measuring
) -> Image:
    """A cutting from a belly photo of that shape, filtered and reduced just as the photos are."""
    grey, step = to_grey(picture), max(photo_shape) / _MATCH_SIDE_PX
    least_px = math.ceil(_MIN_TEMPLATE_PX * step)
    most_px = int(min(photo_shape) / max(*options.scales, 1.25))
    if min(grey.shape) < least_px or max(grey.shape) > most_px:
        raise InputError(
            f"The template {name} is {grey.shape[1]} x {grey.shape[0]} pixels, and its sides "
            f"should be {least_px} to {most_px}. Cut out just the apron, and do not resize it."
        )
    height_px, width_px = (round(side / step) for side in grey.shape)
    small = resized(np.asarray(cv2.medianBlur(grey, options.median_px)), width_px, height_px)
    if small.std() < _MIN_TEMPLATE_GREY_SD:
        raise InputError(f"The template {name} is blank. Cut out the apron of a male.")
    return small


def apron_region(image: Image) -> tuple[float, float, float, float] | None:
    """A square on the apron: its centre, width and height in the small belly's pixels."""
    grey = to_grey(image)
    try:
        plate = find_plate(grey)
    except InputError:
        return None
    outline = plate.to_photo(fit_outlines(plate.cut(grey, PLATE_PX))[1])
    outline *= _MATCH_SIDE_PX / max(grey.shape)
    x_px, y_px = outline.mean(axis=0).tolist()
    side_px = max(_TEMPLATE_SIZE * float(np.ptp(outline, axis=0).max()), _MIN_TEMPLATE_PX)
    return x_px, y_px, side_px, side_px
