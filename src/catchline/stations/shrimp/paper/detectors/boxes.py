"""Boxes, each as left, top, right and bottom in the last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def around(points: Array) -> Array:
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def centres(boxes: Array) -> Array:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def sizes(boxes: Array) -> Array:
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def from_centres(centre: Array, size: Array) -> Array:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def overlap(first: Array, second: Array) -> Array:
    """Intersection over union. The leading axes broadcast."""
    low = np.maximum(first[..., :2], second[..., :2])
    shared = np.maximum(np.minimum(first[..., 2:], second[..., 2:]) - low, 0).prod(axis=-1)
    return np.asarray(shared / (sizes(first).prod(axis=-1) + sizes(second).prod(axis=-1) - shared))
