"""Finds the crab's body in a cluttered photo.

The whole backbone's attention finds it with no labels, but only on a large picture, which is slow.
So that teaches two probes, which need a small picture and two of the three stages. The shell's
finder is quicker than either, but is only sure of a plain photo.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab import limits
from catchline.stations.crab.measure.window import Window, bell, cell_centres, moments
from catchline.stations.crab.methods.sex.probe import apply_probe, fit_probe
from catchline.stations.crab.shell import QuickSearch
from catchline.vision.backbone import PATCH_PX, Backbone, grid_for, packed, unpacked
from catchline.vision.images import Image

_SLOW_PATCHES, _QUICK_STAGES = 260, 2
# A window's side, in standard deviations of the attention.
_SIDE_SPREADS = 3.1
# The same, in sizes of the shell.
_SIDE_SHELLS = 1.38
# The width of the bell that marks the body, as a share of its window.
_BELL_SHARE = 0.22
_MAX_PHOTOS = 150


class Samples(NamedTuple):
    """For each patch of some small pictures: its tokens, and what the probes should say."""

    tokens: NDArray[np.int8]
    nearness: NDArray[Any]
    log_side_patches: NDArray[Any]


def _patch_centres_px(grey: Image, rows: int, columns: int) -> NDArray[Any]:
    return np.asarray((cell_centres(rows, columns) + 0.5) * grey.shape[::-1])


def find_by_shell(shells: QuickSearch) -> Window | None:
    pose = shells.lone_shell()
    return Window(pose.centre_px, _SIDE_SHELLS * pose.size_px) if pose else None


def find_slowly(backbone: Backbone, grey: Image) -> Window:
    rows, columns = grid_for(grey, _SLOW_PATCHES)
    attention = backbone.embed(grey, rows, columns).attention.ravel()
    points_px = _patch_centres_px(grey, rows, columns)
    salient = np.clip(attention - 0.7 * attention.mean(), 1e-9, np.quantile(attention, 0.97))
    kept = salient
    for _ in range(4):  # Drops stray patches from the ellipse.
        centre_px, spread = moments(points_px, kept)
        spread += np.eye(2) * grey.size / kept.size / 12
        offsets = points_px - centre_px
        kept = salient * ((offsets @ np.linalg.inv(spread) * offsets).sum(axis=1) < 6)
    return Window(centre_px, _SIDE_SPREADS * float(np.linalg.det(spread)) ** 0.25)


def make_samples(
    backbone: Backbone, grey: Image, body: Window, patch_count: int, rng: np.random.Generator
) -> Samples:
    """From the photo as it is, and turned views in which the crab is large and small."""
    side = round(math.sqrt(patch_count))
    rows, columns = grid_for(grey, patch_count)
    views = [(grey, rows, columns, _patch_centres_px(grey, rows, columns), float(grey.size))]
    for zooms in ((1.1, 2.0), (2.0, 4.5)):
        turned = Window(
            body.centre_px, body.side_px * rng.uniform(*zooms), rng.uniform(0, math.tau)
        )
        view = turned.shaken(rng, 0.15, 0)
        points_px = view.to_photo(cell_centres(side, side))
        views.append((view.cut(grey, side * PATCH_PX), side, side, points_px, view.side_px**2))
    parts = [
        (
            packed(backbone.embed(picture, rows, columns, _QUICK_STAGES).patches),
            bell(body.from_photo(points_px), _BELL_SHARE),
            np.full(rows * columns, math.log(body.side_px * math.sqrt(rows * columns / area_px))),
        )
        for picture, rows, columns, points_px, area_px in views
    ]
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def fit_locator(by_photo: Sequence[Samples]) -> State:
    sample = by_photo[:: math.ceil(len(by_photo) / _MAX_PHOTOS)]
    codes, nearness, log_side = map(np.concatenate, zip(*sample, strict=True))
    tokens = unpacked(codes)
    near = nearness > 0.2
    return {
        "nearness": fit_probe(tokens, nearness, 0.01),
        "log_side": fit_probe(tokens[near], log_side[near], 0.03, nearness[near]),
    }


class Found(NamedTuple):
    """`strength` is near 1 for a plain crab, and `rival` is where another body may be."""

    window: Window
    strength: float
    rival: Window | None


def find_quickly(backbone: Backbone, locator: State, grey: Image, patch_count: int) -> Found:
    rows, columns = grid_for(grey, patch_count)
    tokens = backbone.embed(grey, rows, columns, _QUICK_STAGES).patches.reshape(rows, columns, -1)
    points_px = _patch_centres_px(grey, rows, columns)
    return find_in(locator, tokens, points_px, math.sqrt(grey.size / (rows * columns)))


def find_in(locator: State, grid: NDArray[Any], points_px: NDArray[Any], patch_px: float) -> Found:
    """From a grid of tokens, and where their patches lie in the photo."""
    tokens = grid[..., : len(locator["nearness"]["weights"])]
    nearness = np.maximum(apply_probe(locator["nearness"], tokens), 1e-3)
    log_sides = apply_probe(locator["log_side"], tokens).ravel()
    smooth = cv2.GaussianBlur(nearness, (0, 0), 0.6).ravel()

    def settle(start: np.intp) -> Window:
        window = Window(points_px[start], 3 * patch_px)
        for _ in range(4):
            weights = nearness.ravel() ** 2 * bell(window.from_photo(points_px), 0.4)
            weights /= weights.sum()
            window = Window(weights @ points_px, patch_px * math.exp(weights @ log_sides))
        return window

    window = settle(smooth.argmax())
    elsewhere = smooth * (np.linalg.norm(window.from_photo(points_px), axis=1) > 0.9)
    rival = (
        settle(elsewhere.argmax())
        if elsewhere.max() > limits.RIVAL_STRENGTH_SHARE * smooth.max()
        else None
    )
    if rival and np.linalg.norm(window.from_photo(rival.centre_px)) < 0.9:
        rival = None
    return Found(window, float(smooth.max()), rival)
