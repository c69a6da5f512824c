"""Carapace outlines of several families of crab.

Lengths are in carapace lengths. x runs to the right and y to the rear, so the midline goes from
(0, -0.5) to (0, 0.5).
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Points = NDArray[np.float64]
Range = tuple[float, float]


@dataclass(frozen=True)
class Family:
    """Ranges for the right half: the eye's outer corner, the widest point and the rear corner."""

    half_width: Range
    widest_y: Range
    # As a share of the half width.
    orbit_x: Range
    orbit_y: Range
    rear_x: Range
    # How far the margins before and behind the widest point bow outward.
    front_bow: Range
    rear_bow: Range
    teeth: tuple[int, int]
    spine: Range = (0.0, 0.02)
    paddles: bool = False
    leg_length: Range = (1.1, 1.8)


# fmt: off
FAMILIES = {
    "mitten": Family((.53, .58), (0, .14), (.55, .62), (-.46, -.42), (.26, .33), (.08, .14),
                     (.1, .2), (3, 4), leg_length=(1.4, 1.8)),
    "mud": Family((.66, .8), (-.04, .12), (.4, .55), (-.46, -.38), (.19, .3), (.08, .2),
                  (-.06, .1), (6, 9), (0, .07), True),
    "swimming": Family((.76, .98), (.03, .18), (.36, .5), (-.47, -.38), (.24, .38), (0, .14),
                       (-.12, .06), (7, 9), (.08, .36), True, (1.4, 2.1)),
    "shore": Family((.6, .74), (-.2, .02), (.45, .6), (-.46, -.38), (.17, .3), (.05, .18),
                    (-.06, .1), (3, 5)),
    "rock": Family((.7, .96), (-.04, .2), (.2, .4), (-.49, -.42), (.18, .32), (.14, .3),
                   (-.12, .1), (8, 11), leg_length=(.9, 1.7)),
    "square": Family((.48, .68), (-.3, .12), (.7, .96), (-.48, -.36), (.22, .42), (0, .12),
                     (0, .18), (0, 3), leg_length=(1.3, 2.1)),
    "ghost": Family((.56, .85), (-.38, -.2), (.85, .98), (-.49, -.42), (.25, .42), (0, .1),
                    (-.03, .12), (0, 2), leg_length=(1.3, 2.1)),
    "pear": Family((.36, .58), (.02, .24), (.25, .5), (-.42, -.28), (.14, .3), (-.04, .18),
                   (.1, .25), (0, 5), leg_length=(1.2, 2.6)),
    "triangle": Family((.6, .86), (.14, .34), (.2, .42), (-.46, -.38), (.22, .4), (0, .24),
                       (.03, .2), (0, 9), leg_length=(.7, 1.4)),
}
# fmt: on


@dataclass(frozen=True)
class Carapace:
    outline: Points
    # The right half's landmarks. `widest` leaves out a lateral spine, and `tip` includes it.
    orbit: Points
    widest: Points
    tip: Points
    rear_corner: Points


def mirrored(right_half: Points) -> Points:
    """The closed outline of a half that runs from the midline to the midline."""
    return np.concatenate([right_half, right_half[::-1] * (-1, 1)])


def draw_carapace(rng: Generator, family: Family) -> Carapace:
    half_width = rng.uniform(*family.half_width)
    orbit = np.array([half_width * rng.uniform(*family.orbit_x), rng.uniform(*family.orbit_y)])
    widest = np.array([half_width, rng.uniform(*family.widest_y)])
    rear_corner = np.array([rng.uniform(*family.rear_x), rng.uniform(0.44, 0.495)])

    along = np.linspace(0, 1, 40)
    brow = rng.uniform(0.45, 0.7)
    front_y = -0.5 + (orbit[1] + 0.5) * along ** rng.uniform(1.2, 3)
    lobes = np.cos(np.pi * rng.integers(2, 7) * along / brow) - 1
    front_y += rng.uniform(-0.01, 0.018) * lobes * (along < brow)
    socket = np.sin(np.pi * np.clip((along - brow) / (1 - brow), 0, 1))
    front = np.column_stack([orbit[0] * along, front_y + rng.uniform(0, 0.06) * socket])

    along = np.linspace(0, 1, 72)
    teeth = rng.integers(family.teeth[0], family.teeth[1] + 1)
    phase = along * teeth % 1
    saw = 0.7 - phase if rng.random() < 0.7 else np.sin(np.pi * phase) - 0.6
    shoulder = _margin(orbit, widest, rng.uniform(*family.front_bow))
    shoulder += np.outer(saw * rng.uniform(0.01, 0.075) * (teeth > 0), _outward(orbit, widest))
    flank = _margin(widest, rear_corner, rng.uniform(*family.rear_bow))
    wave = rng.uniform(-0.01, 0.03) * np.sin(2 * np.pi * along)
    flank += np.outer(wave, _outward(widest, rear_corner))
    side = np.concatenate([shoulder, flank])
    nearness = np.clip(1 - np.abs(side[:, 1] - widest[1]) / rng.uniform(0.06, 0.14), 0, 1)
    side[:, 0] += rng.uniform(*family.spine) * nearness**2

    along = np.linspace(1, 0, 12)
    rear = np.column_stack([rear_corner[0] * along, 0.5 - (0.5 - rear_corner[1]) * along**2.5])
    outline = mirrored(np.concatenate([front, side, rear]))
    return Carapace(outline, orbit, widest, side[side[:, 0].argmax()], rear_corner)


def _outward(start: Points, end: Points) -> Points:
    dx, dy = end - start
    normal: Points = np.array([dy, -dx]) / np.hypot(dx, dy)
    return normal


def _margin(start: Points, end: Points, bow: float) -> Points:
    along = np.linspace(0, 1, 72)[:, None]
    bulge = 4 * along * (1 - along) * bow * np.linalg.norm(end - start)
    curve: Points = start + along * (end - start) + bulge * _outward(start, end)
    return curve
