"""Finds a belly's pale plate, and fits apron outlines to its sutures.

The outlines run from a narrow spike to a broad dome, and each is tried at every place, turn and
size on the belly's pale plate. The crab must lie on a plain belt.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.stations.crab import text
from catchline.stations.crab.measure.window import Window
from catchline.vision.images import Image, shrunk

_SEARCH_PX, PLATE_PX = 400, 64
# A window's side, in standard deviations of the plate.
_SIDE_SPREADS = 5.6
# An outline's half-width is width x (distance from the tip) ^ bluntness, in apron lengths.
_SHAPES = ((0.3, 1.0), (0.42, 1.0), (0.3, 0.6), (0.4, 0.6), (0.45, 0.35), (0.55, 0.35), (0.6, 0.5))
_LENGTHS_PX = (21, 25, 29, 34)
_TURN_COUNT, _DIRECTION_COUNT = 36, 8
_SHIFT_PX, _STRIDE_PX, _MARGIN_PX = 12, 2, 8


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
        raise InputError(text.NO_CRAB_IN_BELLY())
    _, _, _, cores = cv2.connectedComponentsWithStats((depth_px > 0.7 * radius_px).astype(np.uint8))
    if np.linalg.norm(np.ptp(cores[1:], axis=0)) > 3 * radius_px:
        raise InputError(text.TWO_CRABS_IN_BELLY())

    rows, columns = np.nonzero(depth_px > 0.15 * radius_px)
    points_px = np.column_stack([columns, rows]).astype(np.float32)
    # Closing paints over the sutures and the string.
    levels = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))[rows, columns]
    dark, pale = np.quantile(levels, [0.45, 0.85])
    paleness = np.clip((levels - dark) / (pale - dark + 1), 1e-3, 1) ** 2
    weights = paleness * depth_px[rows, columns] ** 3
    for _ in range(5):
        centre_px = weights @ points_px / weights.sum()
        weights = paleness * np.exp(
            -(((((points_px - centre_px) / radius_px) ** 2).sum(axis=1) / 0.6) ** 2)
        )
    spread_px = math.sqrt(weights @ ((points_px - centre_px) ** 2).mean(axis=1) / weights.sum())
    return Window(step * (centre_px + 0.5), step * _SIDE_SPREADS * max(spread_px, 1))


@cache
def _outlines() -> tuple[NDArray[Any], NDArray[Any]]:
    """(shapes, poses, points): each point as x + iy, and the index of its normal's direction."""
    along = np.linspace(0.02, 1, 10) ** 1.3
    turns = np.exp(1j * np.arange(_TURN_COUNT) * math.tau / _TURN_COUNT)
    poses = np.array([length * turn for length, turn in product(_LENGTHS_PX, turns)])[:, None]
    sides = np.array(
        [width * along**bluntness + 1j * (along - 0.5) for width, bluntness in _SHAPES]
    )
    points = np.hstack([-sides[:, ::-1].conj(), sides])[:, None] * poses
    normals = np.angle(1j * np.gradient(points, axis=-1)) / math.pi * _DIRECTION_COUNT
    return points, np.round(normals).astype(int) % _DIRECTION_COUNT


def _sutures(picture: Image) -> NDArray[np.uint8]:
    """For each direction of its normal, how plainly each pixel lies on a dark line."""
    soft = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 0.8)
    xx, yy, xy = (cv2.Sobel(soft, -1, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    twice = (
        np.arange(_DIRECTION_COUNT, dtype=np.float32)[:, None, None] * math.tau / _DIRECTION_COUNT
    )
    curvature = np.minimum((xx - yy) * np.cos(twice) + 2 * xy * np.sin(twice), xx + yy)
    plain = np.quantile(curvature.max(axis=0), 0.97) + 1e-6
    lines = (255 * np.clip(curvature / plain, 0, 1)).astype(np.uint8)
    # Widened, to forgive the steps between the outlines that are tried.
    widened = [cv2.dilate(line, np.ones((3, 3), np.uint8)) for line in lines]
    return np.pad(widened, ((0, 0), (_MARGIN_PX, _MARGIN_PX), (_MARGIN_PX, _MARGIN_PX)))


def fit_outlines(picture: Image) -> tuple[NDArray[Any], NDArray[Any]]:
    """How far each shape falls short of the best, that one's fit, and its outline as (u, v)."""
    points, normals = _outlines()
    span = 2 * _SHIFT_PX + 1
    shifted = sliding_window_view(_sutures(picture), (1, span, span))[:, :, :, 0]
    shifted = np.ascontiguousarray(shifted[..., ::_STRIDE_PX, ::_STRIDE_PX])
    corners = np.round(points + (1 + 1j) * (PLATE_PX // 2 + _MARGIN_PX - _SHIFT_PX))
    samples = shifted[normals, corners.imag.astype(int), corners.real.astype(int)]
    # A short outline fits by chance more easily than a long one.
    merits = np.repeat((np.array(_LENGTHS_PX, np.float32) / max(_LENGTHS_PX)) ** 0.25, _TURN_COUNT)
    fits = samples.sum(axis=2, dtype=np.uint16) * merits[:, None, None]
    shape, pose, row, column = np.unravel_index(fits.argmax(), fits.shape)
    best = points[shape, pose] + complex(column, row) * _STRIDE_PX - (1 + 1j) * (_SHIFT_PX - 0.5)
    by_shape = fits.reshape(len(_SHAPES), -1).max(axis=1) / (255 * points.shape[-1])
    features = np.append(np.maximum(by_shape - by_shape.max(), -0.15), by_shape.max())
    return features, np.column_stack([best.real, best.imag]) / PLATE_PX
