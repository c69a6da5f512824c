"""Signs that the shell's own front and rear were not seen, whatever lay in the way.

A sound shell is symmetric, keeps its colour up to its rim, and lies in one light, and what is
around its ends looks like the rest of the crab and its ground. No sign is sure alone, so they are
weighed together. Each is larger where it is worse.
"""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.stations.crab import limits
from catchline.stations.crab.shell.geometry import Points
from catchline.stations.crab.shell.surface import Mask
from catchline.vision.images import Image

# The view is read in squares of this side, which hides the shell's fine markings.
_CELL_PX = 4
# From the logarithms of red, green and blue to brightness and two hues, which weigh more.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [2.5, -2.5, 0], [0, -2.5, 2.5]], np.float32)
# The curves along which an edge of light is sought: their rows, from an end, at each column.
_COLUMNS = np.arange(4, 61, 2)
_ACROSS = np.linspace(-1, 1, len(_COLUMNS))
_CURVES = np.array(
    [
        np.rint(offset + slope * _ACROSS + bend * _ACROSS**2)
        for offset in range(-3, 4)
        for slope in range(-10, 11, 2)
        for bend in range(-12, 13, 2)
    ],
    dtype=int,
)
_REACH = int(np.abs(_CURVES).max())
_CURVE_CELLS = (_CURVES + _REACH) * len(_COLUMNS) + np.arange(len(_COLUMNS))
# An edge of light may fail to show in this many of the columns.
_MISSED_COLUMNS = 4


def suspicion(signs: Mapping[str, float]) -> float:
    """The sum of how far each sign is above its usual value, in its own steps."""
    return sum(
        min(max(signs[name] - usual, 0) / step, limits.MAX_SIGN_STEPS)
        for name, (usual, step) in limits.RIM_SIGNS.items()
    )


def rim_signs(view: Image, inside: Mask, ends: Points) -> dict[str, float]:
    """From a head-up, centred view, the shell's place in it, and its front and rear."""
    small = cv2.resize(view, None, fx=1 / _CELL_PX, fy=1 / _CELL_PX, interpolation=cv2.INTER_AREA)
    # In logarithms, a change of light is the same step on a dark shell as on a pale belt.
    colours = np.asarray(cv2.transform(np.log(small + np.float32(12)), _OPPONENTS))
    core = inside[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX].astype(np.uint8)
    mean, spread = cv2.meanStdDev(colours, mask=cv2.erode(core, np.ones((3, 3), np.uint8)))
    textures = np.dstack([colours, np.roll(colours, 1, axis=0), np.roll(colours, 1, axis=1)])
    front, rear = (ends + 0.5) / _CELL_PX - 0.5
    rows, columns = np.ogrid[: small.shape[0], : small.shape[1]]
    by_end = []
    for end, other in ((front, rear), (rear, front)):
        # In lengths of the shell, from this end.
        inward, sideways = (
            np.array(axis) / (other - end)[1] for axis in (rows - end[1], columns - end[0])
        )
        away = np.hypot(inward, sideways)
        rim = cv2.mean(colours, (np.hypot(inward - 0.08, sideways) < 0.08).astype(np.uint8))[:3]
        by_end.append(
            (
                float(np.linalg.norm((rim - mean[:, 0]) / (spread[:, 0] + 0.05))),
                _strangeness(textures[away < 0.17], textures[(away > 0.4) & (inward > 0.2)]),
                _light_step(colours[..., 0], round(end[1])),
            )
        )
    rim_colour, strangeness, light_step = np.max(by_end, axis=0).tolist()
    return {
        "asymmetry": np.count_nonzero(inside ^ inside[:, ::-1]) / np.count_nonzero(inside),
        "rim_colour": rim_colour,
        "strangeness": strangeness,
        "light_step": light_step,
    }


def _strangeness(near: NDArray[Any], elsewhere: NDArray[Any]) -> float:
    """How unlike anything `elsewhere` a good part of what is `near` an end looks."""
    if not (len(near) and len(elsewhere)):
        return np.inf
    squares = (np.square(elsewhere).sum(axis=1) - 2 * near @ elsewhere.T).min(axis=1)
    squares = np.sort(squares + np.square(near).sum(axis=1))
    spread = cv2.meanStdDev(elsewhere[:, None, :3])[1].sum()
    return float(max(squares[int(0.7 * len(squares))], 0) ** 0.5 / (spread + 0.1))


def _light_step(brightness: NDArray[Any], row: int) -> float:
    """The greatest step that runs on across shell, limbs and ground, as no crab's own edge does."""
    steps = brightness[2:, _COLUMNS] - brightness[:-2, _COLUMNS]
    rows = np.arange(row - _REACH, row + _REACH + 1) - 1
    along = np.sort(steps.take(rows, axis=0, mode="clip").take(_CURVE_CELLS))
    return float(max(along[:, _MISSED_COLUMNS].max(), -along[:, -1 - _MISSED_COLUMNS].min()))
