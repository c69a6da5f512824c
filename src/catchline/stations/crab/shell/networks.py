"""Runs the shipped networks. The scripts train_shell*.py make them, from drawn crabs alone."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.stations.crab import limits
from catchline.stations.crab.shell.geometry import (
    CROP_MIDDLE,
    CROP_PX,
    FINDER_CELL_PX,
    PATCH_CENTRE_PX,
    PATCH_PX,
    PATCH_SHELL_PX,
    SCENE_MIDDLE,
    SCENE_PX,
    Points,
    Pose,
    mapped,
    standardised,
)
from catchline.stations.crab.shell.pyramid import Pyramid, finer
from catchline.vision.runtime import session

WEIGHTS = Path(__file__).parent
# The finder halves its input four times.
FINDER_MULTIPLE_PX = 16


@dataclass(frozen=True, eq=False)
class Candidate:
    pose: Pose
    chance: float
    # Unknown until the tracer has looked.
    belly_chance: float = 0.5


@dataclass(frozen=True, eq=False)
class Trace:
    """The tracer's answer for one crop."""

    # Front, rear, left and right, in the photo's pixels.
    landmarks: Points
    # Logits, and the map from their cells to the photo's pixels.
    mask: NDArray[np.float32]
    from_mask: Points
    # The chance that the crop shows a crab head up, and that such a crab shows its belly.
    crab_chance: float
    belly_chance: float
    # The expected absolute errors of length and width, as shares of them.
    errors: Points


@cache
def _graph(name: str) -> bytes:
    return (WEIGHTS / f"{name}.onnx").read_bytes()


def find(photo: Pyramid, side_px: int) -> list[Candidate]:
    """Likely shells, best first, in the photo shrunk to the area of a square of `side_px`."""
    # The second term bounds the work on a long strip.
    step_px = max((photo.rows * photo.columns) ** 0.5, max(photo.rows, photo.columns) / 2) / side_px
    extent = np.array([photo.columns, photo.rows]) / step_px
    size = np.ceil(extent / FINDER_MULTIPLE_PX - 1e-6).astype(int) * FINDER_MULTIPLE_PX
    corner = step_px * (extent - size + 1) / 2 - 0.5
    affine = np.column_stack([step_px * np.eye(2), corner])
    view = photo.view(affine, (int(size[0]), int(size[1])))
    cells = session(_graph("finder")).run(None, {"images": standardised(view, view)[None]})[0][0]

    chances = (1 + np.tanh(cells[0] / 2)) / 2
    rows, columns = np.nonzero(chances > limits.MIN_VOTE_CHANCE)
    chances, votes = chances[rows, columns], cells[1:, rows, columns].T
    sizes = 32 * step_px * np.exp(votes[:, 2])
    centres = mapped(finer(affine, 1 / FINDER_CELL_PX), np.column_stack([columns, rows]))
    centres += votes[:, :2] * sizes[:, None]
    candidates = []
    while chances.any():
        best = chances.argmax()
        weights = chances * (np.linalg.norm(centres - centres[best], axis=1) < 0.6 * sizes[best])
        weights /= weights.sum()
        cos, sin, cos_twice, sin_twice = weights @ votes[:, 3:]
        heading = np.arctan2(sin_twice, cos_twice) / 2
        heading += np.pi * (cos * np.cos(heading) + sin * np.sin(heading) < 0)
        pose = Pose(weights @ centres, float(weights @ sizes), float(heading))
        candidates.append(Candidate(pose, float(chances[best])))
        chances[weights > 0] = 0
    return candidates


def trace(photo: Pyramid, pose: Pose, *, mirror: bool = False) -> Trace:
    crop = photo.view(pose.from_crop(), CROP_PX)
    if mirror:
        crop = np.asarray(cv2.flip(crop, 1), dtype=np.uint8)
    outputs = session(_graph("tracer")).run(
        None, {"images": standardised(crop, crop[CROP_MIDDLE])[None]}
    )
    mask, points, kinds, log_errors = (output[0] for output in outputs)
    back, belly, neither = np.exp(kinds.astype(float) - kinds.max())
    affine = pose.from_crop(mirror=mirror)
    return Trace(
        landmarks=mapped(affine, points[[0, 1, 3, 2]] if mirror else points),
        mask=mask,
        from_mask=finer(affine, 0.5),
        crab_chance=(back + belly) / (back + belly + neither),
        belly_chance=belly / (back + belly),
        errors=np.exp(log_errors) / 100,
    )


def screen(photo: Pyramid, pose: Pose, *, mirror: bool = False) -> Points:
    """The log-odds of a second crab, of a hidden front or rear, and of cover elsewhere."""
    view = photo.view(pose.from_scene(), SCENE_PX)
    images = standardised(view, view[SCENE_MIDDLE])[None, :, :: -1 if mirror else 1]
    return np.asarray(session(_graph("screener")).run(None, {"images": images})[0][0], dtype=float)


def sharpen(photo: Pyramid, landmarks: Points, errors_px: Points) -> tuple[Points, Points]:
    """Moves each landmark in or out to the shell's edge, and gives its new standard error.

    The tracer's answer is the prior, and the edger's reading of a close-up the likelihood.
    """
    pose = Pose.of(landmarks)
    affines = np.array([pose.from_patch(end, point) for end, point in enumerate(landmarks)])
    patches = [photo.view(affine, PATCH_PX) for affine in affines]
    images = np.array([standardised(patch, patch) for patch in patches])
    (logits,) = session(_graph("edger")).run(
        None, {"images": np.vstack([images, images[:, :, ::-1]])}
    )
    logits = (logits[:4] + logits[4:])[range(4), (0, 1, 2, 2)] / 2
    likelihood = np.exp(logits - logits.max(axis=1, keepdims=True))
    likelihood = (
        likelihood / likelihood.sum(axis=1, keepdims=True) + limits.FALSE_EDGE_CHANCE / PATCH_PX[1]
    )

    step_px = pose.size_px / PATCH_SHELL_PX
    rows = np.arange(PATCH_PX[1]) - PATCH_CENTRE_PX[1]
    belief = likelihood * np.exp(-np.sqrt(2) * np.abs(rows) * step_px / errors_px[:, None])
    belief /= belief.sum(axis=1, keepdims=True)
    # The median, because a mean can fall between two rival edges.
    shifts = np.array([np.interp(0.5, np.cumsum(shares), rows + 0.5) for shares in belief])
    spreads_px = step_px * np.sqrt((belief * (rows - shifts[:, None]) ** 2).sum(axis=1))
    return landmarks + shifts[:, None] * affines[:, :, 1], spreads_px
