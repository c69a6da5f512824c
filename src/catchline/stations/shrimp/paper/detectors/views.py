"""Other views of a training photo, so that its pose, scale and light teach nothing."""

import zlib

import cv2
import numpy as np
from numpy.random import Generator

from catchline.stations.shrimp.measure.camera.outline import Outline
from catchline.stations.shrimp.paper.detectors.boxes import Array, around, centres, sizes
from catchline.vision.images import Image, shrunk, to_rgb

# How far a view strays, in logarithms: in scale, in exposure, and in each colour's gain.
_ZOOM, _EXPOSURE, _TINT = (-0.55, 0.2), 0.15, 0.04
_WIDEST_SHARE = 0.95


def generator_of(photo: Image) -> Generator:
    """Views follow from the photo alone, so that their features serve every fold."""
    return np.random.default_rng(zlib.crc32(photo[::4, ::4].tobytes()))


def random_view(
    photo: Image, outline: Outline, side_px: int, rng: Generator
) -> tuple[Image, Array]:
    """A square photo with the whole shrimp anywhere in it, at any angle, and the shrimp's box."""
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    turn *= (rng.choice((-1, 1)), 1)
    box = around(outline.points_px @ turn.T)
    zoom = side_px / max(photo.shape[:2]) * np.exp(rng.uniform(*_ZOOM))
    zoom = min(zoom, _WIDEST_SHARE * side_px / sizes(box).max())
    box *= zoom
    room = (side_px - sizes(box)) / 2
    shift = side_px / 2 + rng.uniform(-room, room) - centres(box)
    small, step = shrunk(photo, round(max(photo.shape[:2]) * min(1, 1.4 * zoom)))
    view = cv2.warpAffine(
        to_rgb(small),
        np.c_[turn * zoom * step, shift],
        (side_px, side_px),
        borderValue=(outline.belt_rgb * (rng.random() < 0.75)).tolist(),
    )
    gains = np.exp(rng.normal(0, _EXPOSURE) + rng.normal(0, _TINT, 3))
    return np.asarray(cv2.transform(view, np.diag(gains)), np.uint8), box + np.tile(shift, 2)
