"""Runs the stored DINOv2 on grey pictures."""

import math
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.formats.resizing import resized
from catchline.stations.crab.photo import Image

PATCH_PX = 14
# A token has unit variance, so none of DINOv2-small's 384 numbers can pass 19.6.
_PACKED_STEP = np.float32(19.6 / 127)


def packed(tokens: NDArray[Any]) -> NDArray[np.int8]:
    """A byte a number, because training keeps a thousand tokens of each photo."""
    return np.asarray(np.clip(np.rint(tokens / _PACKED_STEP), -127, 127), np.int8)


def unpacked(codes: NDArray[np.int8]) -> NDArray[np.float32]:
    return np.multiply(codes, _PACKED_STEP, dtype=np.float32)


def grid_for(grey: Image, patch_count: int) -> tuple[int, int]:
    """Rows and columns of about that many patches, in the photo's proportions."""
    aspect = min(max(grey.shape[0] / grey.shape[1], 1 / 4), 4)
    return round(math.sqrt(patch_count * aspect)), round(math.sqrt(patch_count / aspect))


class Backbone:
    def __init__(self, state: State) -> None:
        from catchline.stations.crab.runtime import session

        self._stages = [session(stage.tobytes()) for stage in state["stages"]]
        self._state = state
        side = math.isqrt(len(state["positions"]))
        self._position_grid = state["positions"].astype(np.float32).reshape(side, side, -1)
        self._offsets = lru_cache(maxsize=16)(self._interpolate_offsets)

    def _interpolate_offsets(self, rows: int, columns: int) -> NDArray[Any]:
        """Each patch's bias and position code."""
        identity = np.eye(len(self._position_grid), dtype=np.float32)
        down, across = (
            cv2.resize(identity, (len(identity), count), interpolation=cv2.INTER_CUBIC)
            for count in (rows, columns)
        )
        positions = across @ np.tensordot(down, self._position_grid, 1)
        return np.asarray(positions.reshape(rows * columns, -1) + self._state["bias"])

    def run(
        self, grey: Image, rows: int, columns: int, stage_count: int | None = None
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each patch's tokens from every stage, end to end, and the class token's attention."""
        pixels = resized(grey, columns * PATCH_PX, rows * PATCH_PX).astype(np.float32)
        patches = pixels.reshape(rows, PATCH_PX, columns, PATCH_PX).swapaxes(1, 2)
        embedded = patches.reshape(rows * columns, -1) @ self._state["projection"]
        tokens = np.vstack([self._state["class_token"], embedded + self._offsets(rows, columns)])
        described = []
        for stage in self._stages[:stage_count]:
            tokens, normalised, attention = stage.run(None, {"tokens": tokens})
            described.append(normalised[1:])
        return np.hstack(described), attention[:, 0, 1:].mean(axis=0).reshape(rows, columns)
