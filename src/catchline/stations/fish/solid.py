"""Lays out a fish that was scanned all round, as it would lie on a belt.

Such a fish may be curled towards the viewer, with its paired fins standing out.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import Polynomial

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats, Indices
from catchline.stations.fish.gridding import cubes
from catchline.stations.fish.heights import median
from catchline.stations.fish.sections import NO_FISH

_SLICES = 24
# Whatever stands out further than this many half thicknesses is a fin.
_FIN = 1.12


def slices_of(along: Floats) -> Indices:
    return np.asarray(_SLICES * (along - along.min()) / (np.ptp(along) + 1e-6), np.intp)


def laid_out(points: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The upper side as x, y and height, and the way back. In `points`, x runs along the fish."""
    places, middles, halves = _slice_sizes(points)
    spine = Polynomial.fit(places, middles, 3, w=np.sqrt(halves + 0.1 * halves.max()))
    x_mm = np.linspace(points[:, 0].min(), points[:, 0].max(), 500)
    angles = np.arctan(spine.deriv()(x_mm))
    arc_mm = x_mm[0] + np.cumsum((x_mm[1] - x_mm[0]) / np.cos(angles))

    # Newton's steps to the nearest point of the spine.
    foot_mm = points[:, 0]
    for _ in range(2):
        angle = np.interp(foot_mm, x_mm, angles)
        cosine, sine = np.cos(angle), np.sin(angle)
        ahead, above = points[:, 0] - foot_mm, points[:, 2] - spine(foot_mm)
        slip, out_mm = ahead * cosine + above * sine, above * cosine - ahead * sine
        along_mm = np.interp(foot_mm, x_mm, arc_mm) + slip
        foot_mm = np.clip(foot_mm + slip * cosine, x_mm[0], x_mm[-1])
    straight = np.column_stack([along_mm, points[:, 1], out_mm])

    places, _, halves = _slice_sizes(straight)
    widest = np.asarray(cv2.dilate(halves[None], np.ones((1, 3), np.uint8)), float)[0]
    reach_mm, slack_mm = np.interp(along_mm, places, widest), 0.15 * halves.max()
    # The far side would show through wherever the near side's points are sparse.
    upper = out_mm > -slack_mm
    fin = out_mm > _FIN * reach_mm + slack_mm / 2
    # Near a standing fin, whatever has skin beneath it is that fin's root.
    slices = slices_of(along_mm)
    finned = np.bincount(slices, fin) > 0.005 * np.bincount(slices)
    near_fin = np.convolve(finned, np.ones(3), "same")[slices] > 0
    cells = cubes(straight[:, :2], np.ptp(along_mm) / 150)
    skin_mm = np.full(cells.max() + 1, np.inf)
    flank = out_mm > 0.6 * reach_mm
    np.minimum.at(skin_mm, cells[flank], out_mm[flank])
    upper &= ~(fin | near_fin & (out_mm > skin_mm[cells] + slack_mm))

    # The stiff head stays level, and the tail sags.
    thickest = int(halves.argmax())
    head = slice(thickest) if thickest < len(halves) / 2 else slice(thickest, None)
    halves[head] = halves[thickest]
    sag = np.interp(arc_mm, places, halves)[None]
    lift_mm = np.asarray(cv2.GaussianBlur(sag, (0, 0), 25), float)[0] + slack_mm / 2
    straight[:, 2] += np.interp(along_mm, arc_mm, lift_mm)

    def back(laid: Floats) -> Floats:
        foot, turn, lift = (np.interp(laid[:, 0], arc_mm, row) for row in (x_mm, angles, lift_mm))
        out = laid[:, 2] - lift
        x, z = foot - out * np.sin(turn), spine(foot) + out * np.cos(turn)
        return np.column_stack([x, laid[:, 1], z])

    return straight[upper], back


def _slice_sizes(points: Floats) -> Floats:
    """Each slice's x, middle z and half thickness, by quantiles that fins cannot sway."""
    sample = points[:: len(points) // 30_000 + 1]
    slices, sizes = slices_of(sample[:, 0]), []
    for index in np.flatnonzero(np.bincount(slices) >= 10):
        x, y, z = sample[slices == index].T
        aside = np.abs(y - median(y))
        flanks = z[aside <= 0.5 * median(aside)]
        middle = float(np.mean(np.quantile(flanks, [0.3, 0.7])))
        sizes.append((median(x), middle, np.quantile(np.abs(flanks - middle), 0.25)))
    if len(sizes) < _SLICES / 2:
        raise InputError(NO_FISH)
    table = np.array(sizes).T.copy()
    # A fin spans a few slices at most, and the body swells over many.
    usual = np.median(sliding_window_view(np.pad(table[2], 3, mode="edge"), 7), axis=1)
    table[2] = np.minimum(table[2], 1.15 * usual)
    return table
