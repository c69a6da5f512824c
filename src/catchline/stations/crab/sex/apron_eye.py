"""Describes a belly by the dark sutures on its pale plate, with no pretrained network.

A female's apron runs round the plate, and a male's points across its middle. So the features are
how strongly sutures run along and across each ring about the plate's centre, which no turn of
the crab changes. The crab must lie on a plain belt.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.stations.crab.photo import Image, shrunk
from catchline.stations.crab.sex.eye import Look, Study, two_crabs
from catchline.stations.crab.sex.window import Window, bell, cell_centres, levelled, sharpness

_SEARCH_PX, _SIZE_PX = 400, 80
_RING_COUNT, _HARMONIC_COUNT, _VIEW_COUNT = 8, 3, 8
# A window's side, in standard deviations of the plate.
_SIDE_SPREADS = 5.0
_CELLS = cell_centres(_SIZE_PX, _SIZE_PX)
_BEARINGS = np.exp(1j * np.arctan2(_CELLS[:, 1], _CELLS[:, 0])).astype(np.complex64)
_HARMONICS = _BEARINGS[:, None] ** np.arange(_HARMONIC_COUNT, dtype=np.float32)
_RINGS = bell(
    (np.linalg.norm(_CELLS, axis=1) - np.linspace(0.02, 0.44, _RING_COUNT)[:, None])[..., None], 0.035
)
_RINGS /= _RINGS.sum(axis=1, keepdims=True)


def _depth_px(small: Image) -> NDArray[Any]:
    """How far each pixel lies inside whatever has edges, which a plain belt has not."""
    edges = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    busy = (edges > 2 + 3 * float(np.median(edges[::4, ::4]))).astype(np.uint8)
    solid = np.zeros_like(busy)
    outlines = cv2.findContours(busy, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(solid, outlines, -1, (1,), cv2.FILLED)
    return np.asarray(cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 5)[1:-1, 1:-1])


def find_plate(grey: Image) -> Window:
    small, step = shrunk(grey, _SEARCH_PX)
    depth_px = _depth_px(small)
    radius_px = float(depth_px.max())
    if radius_px < _SEARCH_PX / 50:
        raise InputError("No crab in the belly photo. Check the trigger, the focus and the lamp.")
    _, _, _, cores = cv2.connectedComponentsWithStats((depth_px > 0.7 * radius_px).astype(np.uint8))
    if np.linalg.norm(np.ptp(cores[1:], axis=0)) > 3 * radius_px:
        raise two_crabs()

    rows, columns = np.nonzero(depth_px > 0.15 * radius_px)
    points_px = np.column_stack([columns, rows]).astype(np.float32)
    # Closing paints over the sutures and the string.
    levels = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))[rows, columns]
    dark, pale = np.quantile(levels, [0.55, 0.92])
    paleness = np.clip((levels - dark) / (pale - dark + 1), 1e-3, 1) ** 2
    weights = paleness * depth_px[rows, columns] ** 3
    for _ in range(5):
        centre_px = weights @ points_px / weights.sum()
        weights = paleness * np.exp(-((((points_px - centre_px) / radius_px) ** 2).sum(axis=1) / 0.6) ** 2)
    spread_px = math.sqrt(weights @ ((points_px - centre_px) ** 2).mean(axis=1) / weights.sum())
    return Window(step * (centre_px + 0.5), step * _SIDE_SPREADS * max(spread_px, 1))


def _sutures(picture: Image) -> tuple[NDArray[Any], NDArray[Any]]:
    """How strongly each pixel lies on a dark line, and twice that line's angle as a phase."""
    soft = cv2.GaussianBlur(levelled(picture).astype(np.float32), (0, 0), 0.9)
    xx, yy, xy = (cv2.Sobel(soft, -1, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    direction = (xx - yy) + 2j * xy
    paleness = np.clip(cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((7, 7))) / 170, 0, 1) ** 3
    strength = np.clip(np.minimum(np.abs(direction), xx + yy), 0, None) * paleness
    strength = np.minimum(strength / (np.quantile(strength, 0.98) + 1e-6), 1.2) ** 2
    return strength.ravel(), (direction / (np.abs(direction) + 1e-6)).ravel()


def _ring_features(strength: NDArray[Any], phase: NDArray[Any]) -> NDArray[Any]:
    tangential = (phase * _BEARINGS.conj() ** 2).real
    bands = (strength * (1 + tangential), strength * (1 - tangential))
    return np.sqrt(np.abs([_RINGS @ (band[:, None] * _HARMONICS) for band in bands])).ravel()


class ApronEye:
    def study(self, grey: Image, rng: np.random.Generator) -> Study:
        plate = find_plate(grey)
        pictures = [plate.shaken(rng, 0.02, 0.06).cut(grey, _SIZE_PX) for _ in range(_VIEW_COUNT)]
        features = [[_ring_features(*_sutures(picture))] for picture in pictures]
        return Study(np.array(features, np.float16), min(map(sharpness, pictures)))

    def fit_finder(self, studies: Sequence[Study]) -> State:
        return {}

    def fit_pooling(self, tokens: NDArray[Any], signs: NDArray[Any]) -> State:
        return {}

    def pool(self, pooling: State, tokens: NDArray[Any]) -> NDArray[Any]:
        return tokens[..., 0, :]

    def looks(self, grey: Image, finder: State, pooling: State) -> Iterator[Look]:
        plate = find_plate(grey)
        picture = plate.cut(grey, _SIZE_PX)
        strength, phase = _sutures(picture)
        on_plate = (strength * bell(_CELLS, 0.5)).reshape(picture.shape)
        heat = np.sqrt(cv2.GaussianBlur(on_plate, (0, 0), 1))
        yield Look(plate, _ring_features(strength, phase), heat, sharpness(picture))
