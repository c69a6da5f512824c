"""Runs the DINOv2 that a model file holds. `weights.backbone_state` makes one."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.formats.resizing import resized
from catchline.vision.images import Image, to_grey, to_rgb

PATCH_PX = 14
# A token has unit variance, so none of DINOv2-small's 384 numbers can pass 19.6.
_PACKED_STEP = np.float32(19.6 / 127)


def packed(tokens: NDArray[Any]) -> NDArray[np.int8]:
    """A byte a number, because training keeps a thousand tokens of each photo."""
    return np.asarray(np.clip(np.rint(tokens / _PACKED_STEP), -127, 127), np.int8)


def unpacked(codes: NDArray[np.int8]) -> NDArray[np.float32]:
    return np.multiply(codes, _PACKED_STEP, dtype=np.float32)


def grid_for(image: Image, patch_count: int) -> tuple[int, int]:
    """Rows and columns of about that many patches, in the photo's proportions."""
    aspect = min(max(image.shape[0] / image.shape[1], 1 / 4), 4)
    return round(math.sqrt(patch_count * aspect)), round(math.sqrt(patch_count / aspect))


class Embeddings(NamedTuple):
    """Each stage's tokens lie end to end along the last axis, shallowest first."""

    # (rows * columns, stages * width), row by row.
    patches: NDArray[np.float32]
    # (stages * width,): the class token, which describes the whole picture.
    pooled: NDArray[np.float32]
    # (rows, columns): how much the class token attends to each patch, in the last layer run.
    attention: NDArray[np.float32]


class Backbone:
    def __init__(self, state: State) -> None:
        from catchline.vision.runtime import session

        self._stages = [session(stage.tobytes()) for stage in state["stages"]]
        self._state = state
        self._convert = to_grey if len(state["projection"]) == PATCH_PX**2 else to_rgb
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

    def embed(
        self, image: Image, rows: int, columns: int, stage_count: int | None = None
    ) -> Embeddings:
        """Of the image resized to that many patches. A stage is a third of the layers."""
        by_stage, attention = self._run(self._patch_tokens(image, rows, columns), stage_count)
        return Embeddings(
            by_stage[1:], by_stage[0], attention[:, 0, 1:].mean(axis=0).reshape(rows, columns)
        )

    def embed_patches(
        self, image: Image, rows: int, columns: int, kept: NDArray[np.intp]
    ) -> NDArray[np.float32]:
        """The tokens of the `kept` patches, counted row by row. The others cost no time."""
        return self._run(self._patch_tokens(image, rows, columns)[kept], None)[0][1:]

    def _patch_tokens(self, image: Image, rows: int, columns: int) -> NDArray[Any]:
        pixels = self._convert(resized(image, columns * PATCH_PX, rows * PATCH_PX))
        patches = pixels.reshape(rows, PATCH_PX, columns, -1).swapaxes(1, 2).astype(np.float32)
        embedded = patches.reshape(rows * columns, -1) @ self._state["projection"]
        return np.asarray(embedded + self._offsets(rows, columns))

    def _run(
        self, patch_tokens: NDArray[Any], stage_count: int | None
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        tokens = np.vstack([self._state["class_token"], patch_tokens])
        by_stage = []
        for stage in self._stages[:stage_count]:
            tokens, normalised, attention = stage.run(None, {"tokens": tokens})
            by_stage.append(normalised)
        return np.hstack(by_stage), attention
