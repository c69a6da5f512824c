"""How well a photo was taken: its light and its focus."""

from typing import NamedTuple

import cv2
import numpy as np

from catchline.stations.shrimp.measure.camera.body import Body
from catchline.stations.shrimp.measure.camera.midline import sample
from catchline.vision.images import Image, to_grey

_WHITE = 250
# The edge is crossed at this many places, over this share of the body's length each way.
_CROSSINGS, _REACH = 48, 0.04


class Quality(NamedTuple):
    body_grey: float
    belt_grey: float
    # The share of the body that is pure white, where nothing can be seen.
    white_share: float
    # The width of the body's edge, as a share of its length.
    blur: float


def measure_quality(photo: Image, body: Body) -> Quality:
    return Quality(
        body.grey,
        float(body.outline.belt_rgb @ (0.299, 0.587, 0.114)),
        float(np.mean(to_grey(body.surface) >= _WHITE)),
        _blur(photo, body),
    )


def _blur(photo: Image, body: Body) -> float:
    """An edge's width is its height over its steepest slope. Motion blurs only some edges."""
    contours = cv2.findContours(body.outline.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    ring = body.outline.to_photo(max(contours, key=len)[:, 0])
    at = np.linspace(0, len(ring), _CROSSINGS, endpoint=False).astype(int)
    along = ring[(at + 3) % len(ring)] - ring[at - 3]
    normals = along[:, ::-1] * (1, -1) / (np.hypot(*along.T)[:, None] + 1e-6)
    steps, step = np.linspace(-_REACH, _REACH, 33, retstep=True)
    points = ring[at, None] + body.length_px * steps[:, None] * normals[:, None]
    points = np.clip(points, 0, np.subtract(photo.shape[1::-1], 1))
    crossings = np.atleast_3d(sample(photo, points)).astype(np.float32)
    heights = np.linalg.norm(np.ptp(crossings, axis=1), axis=-1)
    slopes = np.linalg.norm(crossings[:, 2:] - crossings[:, :-2], axis=-1).max(axis=1) / (2 * step)
    return float(np.quantile(heights / (slopes + 1e-6), 0.7))
