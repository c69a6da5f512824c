"""Lays out a fish that was scanned all round, as it would lie on a belt.

Such a fish may be curled towards the viewer, with its paired fins standing out.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats, Indices
from catchline.stations.fish import text
from catchline.stations.fish.measure.scan.gridding import cubes
from catchline.stations.fish.measure.scan.height_map import Grid, Points, as_grid

_SLICES = 24
# The spine is followed in this many straight steps, and looked up by the nearest.
_STEPS = 4000
# Whatever stands out further than this many half thicknesses is a fin.
_FIN = 1.12


def sliced(points: Points, least_count: int) -> list[Points]:
    """The slices across x that hold enough points."""
    slices = _slices_of(points[0])
    ends = np.bincount(slices).cumsum()[:-1]
    parts = np.split(points.take(slices.astype(np.uint8).argsort(stable=True), 1), ends, axis=1)
    return [part for part in parts if part.shape[1] >= least_count]


def _slices_of(along_mm: Grid) -> Indices:
    scale = _SLICES / (1.00001 * float(np.ptp(along_mm)) + 1e-6)
    return np.asarray((along_mm - along_mm.min()) * scale, np.intp)


def straightened(points: Points) -> list[tuple[Points, Callable[[Floats], Floats]]]:
    """Each side as x, y and height, and the way back. In `points`, x runs along the fish."""
    places, middles, halves = _slice_sizes(points)
    spine = np.polyfit(places, middles, 3, w=np.sqrt(halves + 0.1 * halves.max()))
    x_mm = np.linspace(float(points[0].min()), float(points[0].max()), _STEPS)
    step_mm, z_mm = float(x_mm[1] - x_mm[0]), np.polyval(spine, x_mm)
    angles = np.arctan(np.polyval(np.polyder(spine), x_mm))
    arc_mm = x_mm[0] + np.cumsum(step_mm / np.cos(angles))
    frames = as_grid([x_mm, z_mm, np.cos(angles), np.sin(angles)])

    # Newton's steps to the nearest point of the spine.
    foot_mm = points[0]
    for _ in range(2):
        step = ((foot_mm - float(x_mm[0])) / step_mm + 0.5).astype(np.intp).clip(0, _STEPS - 1)
        x, z, cosine, sine = (row[step] for row in frames)
        ahead, above = points[0] - x, points[2] - z
        slip, out_mm = ahead * cosine + above * sine, above * cosine - ahead * sine
        foot_mm = x + slip * cosine
    straight = np.array([as_grid(arc_mm)[step] + slip, points[1], out_mm])

    places, _, halves = _slice_sizes(straight)
    widest = np.asarray(cv2.dilate(halves[None], np.ones((1, 3), np.uint8)), float)[0]
    reach_mm, slack_mm = (
        as_grid(np.interp(arc_mm, places, widest))[step],
        0.15 * float(halves.max()),
    )
    # The stiff head stays level, and the tail sags.
    thickest = int(halves.argmax())
    halves[slice(thickest) if thickest < len(halves) / 2 else slice(thickest, None)] = halves.max()
    sag = np.interp(arc_mm, places, halves)[None]
    lift_mm = as_grid(cv2.GaussianBlur(as_grid(sag), (0, 0), _STEPS / 20))[0] + slack_mm / 2

    def back(up: int, laid: Floats) -> Floats:
        x, z, turn, lift = (
            np.interp(laid[0], arc_mm, row) for row in (x_mm, z_mm, angles, lift_mm)
        )
        out = up * (laid[2] - lift)
        return np.array([x - out * np.sin(turn), laid[1], z + out * np.cos(turn)])

    slices, (cells, _) = (
        _slices_of(straight[0]),
        cubes(straight[:2], float(np.ptp(straight[0])) / 150),
    )
    sides: list[tuple[Points, Callable[[Floats], Floats]]] = []
    for up in (1, -1):
        skin = _is_skin(up * out_mm, reach_mm, slack_mm, slices, cells)
        straight[2] = up * out_mm + lift_mm[step]
        sides.append((straight.compress(skin, 1), partial(back, up)))
    return sides


def _is_skin(
    out_mm: Grid, reach_mm: Grid, slack_mm: float, slices: Indices, cells: Indices
) -> NDArray[np.bool_]:
    """Neither a fin, nor the far side, which would show wherever the near side is sparse."""
    fin = out_mm > _FIN * reach_mm + slack_mm / 2
    # Near a standing fin, whatever has skin beneath it is that fin's root.
    counts = np.bincount(slices)
    finned = np.bincount(slices[fin], minlength=len(counts)) > 0.005 * counts
    near_fin = (np.convolve(finned, np.ones(3), "same") > 0)[slices]
    skin_mm = np.full(cells.max() + 1, np.inf, np.float32)
    flank = (out_mm > 0.6 * reach_mm).nonzero()[0]
    np.minimum.at(skin_mm, cells[flank], out_mm[flank])
    return (out_mm > -slack_mm) & ~(fin | near_fin & (out_mm > skin_mm[cells] + slack_mm))


def _slice_sizes(points: Points) -> Floats:
    """Each slice's x, middle z and half thickness, by quantiles that fins cannot sway."""
    sizes = []
    for x, y, z in sliced(points[:, :: points.shape[1] // 30_000 + 1], 10):
        aside = np.abs(y - np.median(y))
        flanks = z[aside <= 0.5 * np.median(aside)]
        middle = (np.quantile(flanks, 0.3) + np.quantile(flanks, 0.7)) / 2
        sizes.append((np.median(x), middle, np.quantile(np.abs(flanks - middle), 0.25)))
    if len(sizes) < _SLICES / 2:
        raise InputError(text.NO_FISH())
    table = np.array(sizes).T.copy()
    # A fin spans a few slices at most, and the body swells over many.
    usual = np.median(sliding_window_view(np.pad(table[2], 3, mode="edge"), 7), axis=1)
    table[2] = np.minimum(table[2], 1.15 * usual)
    return table
