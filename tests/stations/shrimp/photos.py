"""Simulated photos, and ways to spoil them."""

import cv2
import numpy as np

from catchline.core.method import Example
from catchline.core.piece import Piece
from catchline.stations.shrimp.simulator import simulate
from catchline.stations.shrimp.simulator.photo import MM_PER_PX, photograph

SPECIES = "Macrobrachium rosenbergii"
BELT = (38, 72, 128)


def photo_of(seed, shell_mm=None, length_mm=90, **settings):
    return photograph(np.random.default_rng(seed), SPECIES, length_mm, shell_mm, **settings)[0]


def piece_of(photo):
    return Piece({"photo": photo}, {"mm_per_px": MM_PER_PX})


def examples_of(count, seed=0, **options):
    rng = np.random.default_rng(seed)
    specimens = [simulate(rng, **{"senses": "camera", **options}) for _ in range(count)]
    return [Example(str(n), lambda s=s: s.piece, s.labels) for n, s in enumerate(specimens)]


def turned(photo, degrees, zoom=1.0):
    """On a black canvas that holds all of it."""
    height, width = photo.shape[:2]
    side = round(np.hypot(height, width) * zoom)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    matrix[:, 2] += ((side - width) / 2, (side - height) / 2)
    return cv2.warpAffine(photo, matrix, (side, side))


def with_second(photo, shift_px):
    """A copy of the shrimp, moved by (down, right)."""
    moved = np.roll(photo, shift_px, (0, 1))
    return np.where(moved[..., :1] > 100, moved, photo)


def passes(verdict):
    return verdict.status == "ok" and not verdict.values["shell"]


def codes(verdict):
    return [reason.code for reason in verdict.reasons]
