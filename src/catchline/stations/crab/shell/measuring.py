"""The carapace as the largest circle inside the crab's silhouette."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Shell:
    length_px: float
    width_px: float
    area_px: float
    length_error_px: float
    width_error_px: float
    outline: NDArray[np.float64]
    length_axis: NDArray[np.float64]
    width_axis: NDArray[np.float64]
    grey: float
    rgb: tuple[float, float, float] | None
    background_grey: float
    doubts: tuple[str, ...]


def measure_shell(image: NDArray[np.uint8]) -> Shell:
    grey = (image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))[::2, ::2]
    if grey.std() < 4:
        raise InputError("The back photo is an empty frame. Check the lamp and the trigger.")
    mask = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    _, radius, _, (x, y) = cv2.minMaxLoc(depth)
    turn = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    outline = 2 * (np.array([x, y]) + radius * np.column_stack([np.cos(turn), np.sin(turn)]))
    size = 4 * radius
    level = float(np.median(grey[depth > radius / 2]))
    return Shell(
        size, size, np.pi * size**2 / 4, 0.03 * size, 0.1 * size, outline, outline[[48, 16]],
        outline[[32, 0]], level, None, float(np.median(grey)), (),
    )  # fmt: skip
