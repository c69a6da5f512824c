"""Scenes from a plant floor, drawn as heights in mm on a grid of 0.5 mm.

The checks were designed against the kinds in `DESIGNED`. Those in `HELD_OUT` only test them: if
one of those ever shapes a check, move it to `DESIGNED` and draw a new kind in its place.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from catchline.core.piece import Piece
from catchline.formats.sheets import read_sheet
from catchline.stations.fish import FISH

CELL_MM = 0.5
SNOUT_MM = 60.0


class BeltFish(NamedTuple):
    """A real fish, with its snout at `SNOUT_MM` and its tail towards the last row."""

    height_mm: np.ndarray
    head_mm: float

    def spot(self, rng: Generator, first: float = 0.3, last: float = 1.6) -> tuple[float, float]:
        """A point on the skin, between those multiples of the head's length from the snout."""
        x = SNOUT_MM + rng.uniform(first, last) * self.head_mm
        section = self.height_mm[round(x / CELL_MM)]
        return x, CELL_MM * rng.choice(np.flatnonzero(section > 0.75 * section.max()))


Scene = Callable[[BeltFish, Generator], np.ndarray]


def belt_fish(data: Path) -> list[BeltFish]:
    rows = read_sheet(data / "fish" / "belt" / "sheet.csv", FISH.columns)
    return [BeltFish(200 - np.load(row.cells["file"]), row.cells["head_mm"]) for row in rows]


def scanned(height_mm: np.ndarray, rng: Generator) -> Piece:
    """A little askew."""
    height_mm = np.pad(np.float32(height_mm), ((0, 0), (40, 40)))
    rows, columns = height_mm.shape
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(-6, 6), 1)
    return _sensed(cv2.warpAffine(height_mm, turn, (columns, rows)), rng)


def _sensed(height_mm: np.ndarray, rng: Generator) -> Piece:
    """Either way round and either side up, with a sensor's noise."""
    height_mm = height_mm[:: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
    noise_mm = rng.uniform(0.02, 0.05) * rng.standard_normal(height_mm.shape, np.float32)
    return Piece(
        {"profiles": 200 - height_mm + noise_mm}, {"step_mm": CELL_MM, "pitch_mm": CELL_MM}
    )


class Travel(NamedTuple):
    """The scan shows `shown_mm` of belt while the fish moves on by `moved_mm`."""

    shown_mm: float
    moved_mm: float
    # Where that begins, in heads from the snout, and the fish's angle to the belt.
    heads: tuple[float, float] = (0.05, 0.7)
    turn_deg: tuple[float, float] = (-6, 6)

    def scan(self, fish: BeltFish, rng: Generator) -> Piece:
        x_mm = SNOUT_MM + rng.uniform(*self.heads) * fish.head_mm - min(self.moved_mm, 0)
        row = round(x_mm / CELL_MM)
        spot = float(fish.height_mm[row].argmax()), float(row)
        turn = cv2.getRotationMatrix2D(spot, rng.uniform(*self.turn_deg), 1)
        rows, columns = fish.height_mm.shape
        corners = turn @ [[0, 0, columns, columns], [0, rows, 0, rows], [1, 1, 1, 1]]
        turn[:, 2] -= corners.min(axis=1)
        size = np.ptp(corners, axis=1).astype(int).tolist()
        height_mm = cv2.warpAffine(np.float32(fish.height_mm), turn, size)
        first = round(turn[1] @ (*spot, 1))
        restart = first + round(self.moved_mm / CELL_MM)
        between = np.linspace(first, restart, round(self.shown_mm / CELL_MM), False, dtype=int)
        return _sensed(height_mm[np.r_[:first, between, restart : len(height_mm)]], rng)


UNEVEN = {
    "15 mm of the head sent twice": Travel(0, -15),
    "6 mm of the head sent twice": Travel(0, -6),
    "15 mm of the head lost": Travel(0, 15),
    "6 mm of the head lost": Travel(0, 6),
    "15 mm of the head lost, across the belt": Travel(0, 15, turn_deg=(45, 90)),
    "A stop of 12 mm in the head": Travel(12, 0),
    "A stop of 12 mm in the head, across the belt": Travel(12, 0, turn_deg=(45, 90)),
    "A stop of 30 mm behind the head": Travel(30, 0, heads=(1.2, 3.5)),
    "The belt runs back 6 mm in the head": Travel(6, -6),
    "The belt runs back 3 mm in the head": Travel(3, -3),
    "4 mm of the head at a quarter of the speed": Travel(16, 4),
    "12 mm of the head at half the speed": Travel(24, 12),
}


def _grid(shape: tuple[int, ...], at=(0.0, 0.0), angle: float = 0.0) -> tuple[np.ndarray, ...]:
    x, y = (
        CELL_MM * np.arange(n, dtype=np.float32) - float(a) for n, a in zip(shape, at, strict=True)
    )
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    return x[:, None] * cosine + y * sine, y * cosine - x[:, None] * sine


def _dome(shape, at, half_length_mm, half_width_mm, angle=0.0, power=2) -> np.ndarray:
    x, y = _grid(shape, at, angle)
    return np.sqrt(
        np.maximum(1 - np.abs(x / half_length_mm) ** power - (y / half_width_mm) ** 2, 0)
    )


def _arc(shape, at, bend: float, width_mm: float, angle: float = 0.0) -> np.ndarray:
    """A line right across the scene, which bulges towards the last row if `bend` is positive."""
    x, y = _grid(shape, at, angle)
    return np.exp(-0.5 * np.minimum(((x + bend * y * y) / width_mm) ** 2, 50))


def _waves(shape, size_mm: float, rng: Generator) -> np.ndarray:
    knots = rng.standard_normal([int(n * CELL_MM / size_mm) + 2 for n in shape], np.float32)
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _creased(height_mm: np.ndarray, rng: Generator) -> np.ndarray:
    rows = np.flatnonzero(height_mm.any(axis=1))
    for _ in range(rng.integers(1, 7)):
        at = CELL_MM * rng.choice(rows), 100 + rng.normal(0, 10)
        crease = _arc(
            height_mm.shape, at, rng.normal(0, 0.012), rng.uniform(0.7, 2), rng.normal(0, 0.2)
        )
        height_mm = np.maximum(height_mm - rng.uniform(0.3, 1.5) * crease, 0)
    return height_mm


_BELT = (1000, 400)


def hand(fish, rng):
    size, spread = rng.uniform(0.85, 1.15), rng.uniform(0, 0.12)
    parts = [rng.uniform(24, 36) * _dome(_BELT, (180, 100), 58 * size, 45 * size)]
    arm_mm = rng.uniform(60, 120)
    parts.append(rng.uniform(18, 42) * _dome(_BELT, (210 + arm_mm, 100), arm_mm, 31 * size))
    for place in (-1.5, -0.5, 0.5, 1.5):
        at = 105 + 7 * abs(place), 100 + place * size * (18 + 40 * spread)
        parts.append(rng.uniform(16, 21) * _dome(_BELT, at, 48, 10.5, -spread * place))
    parts.append(19 * _dome(_BELT, (165, 100 + 48 * size), 36, 11, -rng.uniform(0, 0.6)))
    return _creased(np.max(parts, axis=0), rng)


def sleeve(fish, rng):
    """An arm's tapering tube, with rounded ends."""
    half_mm = rng.uniform(110, 200)
    x, y = _grid(_BELT, (250, 100))
    taper = 1 - rng.uniform(0.1, 0.45) * np.clip(x / half_mm, -1, 1)
    inside = 1 - np.abs(x / half_mm) ** rng.uniform(2, 6) - (y / rng.uniform(25, 50) / taper) ** 2
    height_mm = rng.uniform(20, 50) * taper * np.sqrt(np.maximum(inside, 0))
    return _creased(height_mm * (1 + rng.uniform(0, 0.03) * _waves(_BELT, 25, rng)), rng)


def cloth(fish, rng):
    height_mm = 0
    for _ in range(rng.integers(2, 5)):
        at = 250 + rng.normal(0, 40), 100 + rng.normal(0, 8)
        fold = _dome(_BELT, at, rng.uniform(60, 140), rng.uniform(20, 50), rng.normal(0, 0.12))
        height_mm = np.maximum(height_mm, rng.uniform(12, 35) * fold)
    return _creased(height_mm * (1 + rng.uniform(0.01, 0.08) * _waves(_BELT, 20, rng)), rng)


def headed(fish, rng):
    at = SNOUT_MM + rng.uniform(1, 1.4) * fish.head_mm, fish.spot(rng, 1, 1.1)[1]
    x, y = _grid(fish.height_mm.shape, at, rng.uniform(-0.8, 0.8))
    return fish.height_mm * np.clip((x - rng.uniform(0, 0.02) * y * y) / rng.uniform(1, 12), 0, 1)


def side_by_side(fish, rng):
    width = np.count_nonzero(fish.height_mm > 0.5 * fish.height_mm.max(), axis=1).max()
    one = np.pad(fish.height_mm, ((0, 60), (0, width)))
    shift = rng.integers(0, 60), int(width * rng.uniform(0.55, 1))
    return np.maximum(one, np.roll(one, shift, (0, 1)))


def ice_flakes(fish, rng):
    height_mm = fish.height_mm
    for _ in range(rng.integers(1, 6)):
        flake = _dome(height_mm.shape, fish.spot(rng), *rng.uniform(3, 10, 2), rng.uniform(0, 3))
        height_mm = height_mm + rng.uniform(0.8, 3) * np.minimum(rng.uniform(1, 3) * flake, 1)
    return height_mm


def drops(fish, rng):
    height_mm = fish.height_mm
    for radius_mm in rng.uniform(1, 3.5, rng.integers(3, 16)):
        drop = _dome(height_mm.shape, fish.spot(rng), radius_mm, radius_mm)
        height_mm = height_mm + rng.uniform(0.3, 0.6) * radius_mm * drop**2
    return height_mm


def loose_scales(fish, rng):
    height_mm = fish.height_mm
    for radius_mm in rng.uniform(2, 5, rng.integers(3, 13)):
        scale = _dome(height_mm.shape, fish.spot(rng), radius_mm, radius_mm) > 0
        height_mm = height_mm + rng.uniform(0.15, 0.6) * scale
    return height_mm


def net_furrow(fish, rng):
    at, bend = fish.spot(rng, 1.1, 1.7), rng.uniform(0, 0.015)
    furrow = _arc(fish.height_mm.shape, at, bend, rng.uniform(0.6, 1.6), rng.normal(0, 0.12))
    return np.maximum(fish.height_mm - rng.uniform(0.3, 1.2) * furrow, 0)


def sliding(fish, rng):
    """The fish slips sideways, and a little along the belt, while its head is under the laser."""
    x, y = _grid(fish.height_mm.shape)
    slid = np.clip((x - fish.spot(rng)[0]) / rng.uniform(2, 25), 0, 1)
    x, y = x + slid * rng.uniform(-1.5, 1.5), y + slid * rng.uniform(3, 12) * rng.choice([-1, 1])
    return cv2.remap(
        np.float32(fish.height_mm),
        np.float32(y / CELL_MM),
        np.float32(x / CELL_MM),
        cv2.INTER_LINEAR,
    )


def bottle(fish, rng):
    half_mm, radius_mm = rng.uniform(90, 150), rng.uniform(20, 36)
    x, y = _grid(_BELT, (250, 100))
    outline = [0, 0.9, 1, 1, 0.4, 0.4, 0]
    places = [-1, -0.97, -0.85, rng.uniform(-0.2, 0.4), 0.75, 0.99, 1]
    round_mm = radius_mm * np.interp(x / half_mm, places, outline)
    return _creased(
        (np.abs(y) < round_mm) * (radius_mm + np.sqrt(np.maximum(round_mm**2 - y * y, 0))), rng
    )


def knife(fish, rng):
    handle = rng.uniform(16, 28) * _dome(
        _BELT, (160, 100), rng.uniform(50, 70), rng.uniform(12, 20), power=4
    )
    blade = rng.uniform(3, 9) * (
        _dome(_BELT, (290, 103), rng.uniform(85, 120), rng.uniform(10, 22)) > 0
    )
    return _creased(np.maximum(handle, blade), rng)


def ice_heap(fish, rng):
    mound = _dome(_BELT, (250, 100), rng.uniform(70, 180), rng.uniform(25, 60)) ** 2
    lumps = 1 + rng.uniform(0.03, 0.2) * _waves(_BELT, rng.uniform(6, 25), rng)
    return np.maximum(rng.uniform(15, 45) * mound * lumps * (1 + 0.2 * _waves(_BELT, 150, rng)), 0)


def fillet(fish, rng):
    """Thick at the shoulder and thin at the tail, with the arcs of its muscle blocks."""
    half_mm = rng.uniform(90, 190)
    x, y = _grid(_BELT, (250, 100))
    taper = 1 - 0.5 * np.clip(x / half_mm, -1, 1)
    inside = 1 - (x / half_mm) ** 4 - (y / (rng.uniform(0.18, 0.3) * half_mm * taper)) ** 2
    blocks = rng.uniform(0.05, 0.3) * np.sin((x + 0.015 * y * y) / rng.uniform(1, 2.5))
    return (rng.uniform(9, 20) * taper + blocks) * np.sqrt(np.maximum(inside, 0))


def squid(fish, rng):
    mantle_mm = rng.uniform(70, 120)
    parts = [
        rng.uniform(18, 35) * _dome(_BELT, (230 - mantle_mm, 100), mantle_mm, rng.uniform(20, 34))
    ]
    parts.append(rng.uniform(14, 22) * _dome(_BELT, (240, 100), 28, 17))
    parts += [
        8 * _dome(_BELT, (310, 100 + 60 * a), rng.uniform(55, 80), 4, a)
        for a in rng.normal(0, 0.1, 8)
    ]
    return _creased(np.max(parts, axis=0), rng)


def head_alone(fish, rng):
    x, _ = _grid(fish.height_mm.shape, fish.spot(rng, 1.1, 2.2), rng.uniform(-0.7, 0.7))
    return fish.height_mm * np.clip(-x / rng.uniform(1, 12), 0, 1)


def shingled(fish, rng):
    """One fish's tail lies over the next one's head."""
    rows = np.count_nonzero(fish.height_mm.any(axis=1))
    one = np.pad(fish.height_mm, ((0, rows), (0, 0)))
    return one + np.roll(one, (int(rows * rng.uniform(0.3, 0.85)), rng.integers(-25, 25)), (0, 1))


def weed(fish, rng):
    at, angle = fish.spot(rng), rng.uniform(0, np.pi)
    strand = _arc(fish.height_mm.shape, at, rng.normal(0, 0.02), rng.uniform(0.6, 2), angle)
    near = _dome(strand.shape, at, *[rng.uniform(12, 35)] * 2) > 0
    return fish.height_mm + rng.uniform(0.5, 2) * strand * near * (fish.height_mm > 0)


def slime(fish, rng):
    """Fills the grooves under it."""
    height_mm = np.float32(fish.height_mm)
    patch = _dome(height_mm.shape, fish.spot(rng, 0.7, 1.3), *rng.uniform(8, 22, 2)) ** 2
    film_mm = cv2.GaussianBlur(height_mm, (0, 0), 5) + rng.uniform(0.4, 1.5) - height_mm
    return height_mm + np.minimum(2 * patch, 1) * np.maximum(film_mm, 0) * (height_mm > 0)


def gash(fish, rng):
    size_mm = rng.uniform(6, 20), rng.uniform(1, 3)
    wound = _dome(fish.height_mm.shape, fish.spot(rng), *size_mm, rng.uniform(0, np.pi)) ** 2
    return np.maximum(fish.height_mm - rng.uniform(1, 4) * wound, 0)


def tag(fish, rng):
    x, y = _grid(fish.height_mm.shape, fish.spot(rng, 0.7, 1.5), rng.uniform(0, np.pi))
    label = (np.abs(x) < rng.uniform(6, 15)) & (np.abs(y) < rng.uniform(3, 8))
    return fish.height_mm + rng.uniform(0.4, 1.5) * label


def twitch(fish, rng):
    """The fish lifts for a moment, and the belt beside it does not."""
    lift = _arc(fish.height_mm.shape, fish.spot(rng), 0, rng.uniform(1, 5))
    return fish.height_mm + rng.uniform(0.4, 2) * lift * (fish.height_mm > 0)


class Kinds(NamedTuple):
    not_one_fish: tuple[Scene, ...]
    fouled: tuple[Scene, ...]


DESIGNED = Kinds(
    (hand, sleeve, cloth, headed, side_by_side),
    (ice_flakes, drops, loose_scales, net_furrow, sliding),
)
HELD_OUT = Kinds(
    (bottle, knife, ice_heap, fillet, squid, head_alone, shingled),
    (weed, slime, gash, tag, twitch),
)
