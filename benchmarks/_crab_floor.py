"""What a plant floor does to a crab's photo, drawn over real backs.

The checks were designed against `DESIGNED`. `HELD_OUT` is only for testing: look at its results
while changing a check, and it stops being evidence.
"""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.harness import SHARED_DATA
from catchline.formats.images import read_image
from catchline.vision.images import Image, shrunk, to_rgb

_MAX_SIDE_PX = 640


@dataclass(frozen=True)
class Back:
    """A photo with its front, rear, left and right points, and which pixels are the crab."""

    photo: Image
    ends: np.ndarray
    silhouette: np.ndarray

    @property
    def length_px(self) -> float:
        return float(np.linalg.norm(self.ends[0] - self.ends[1]))

    @property
    def centre(self) -> np.ndarray:
        return self.ends[:2].mean(axis=0)

    @property
    def is_cut_out(self) -> bool:
        """Whether the silhouette is free of the ground, so that the crab can be pasted."""
        border = np.hstack([*self.silhouette[[0, -1]], *self.silhouette.T[[0, -1]]])
        return border.mean() < 0.02 and self.silhouette.sum() < 5 * self.length_px**2


def real_backs() -> list[Back]:
    folder, backs = SHARED_DATA / "crab" / "backs", []
    for row in csv.DictReader((folder / "marks.csv").read_text(encoding="utf-8").splitlines()):
        photo, step = to_rgb(read_image(folder / row["back"])), 1.0
        if max(photo.shape) > _MAX_SIDE_PX:
            photo, step = shrunk(photo, _MAX_SIDE_PX)
        names = ("front", "rear", "left", "right")
        ends = np.array([[float(row[f"{end}_{axis}"]) for axis in "xy"] for end in names]) / step
        backs.append(Back(photo, ends, _silhouette(photo, ends)))
    return backs


def _ground(photo: Image) -> np.ndarray:
    return np.median(np.vstack([*photo[[0, -1]], photo[:, 0], photo[:, -1]]), axis=0)


def _silhouette(photo: Image, ends: np.ndarray) -> np.ndarray:
    contrast = np.abs(cv2.blur(photo, (3, 3)) - _ground(photo)).max(axis=2).astype(np.uint8)
    mask = (contrast > 0.75 * cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[0]).astype(np.uint8)
    centre, turns = ends[:2].mean(axis=0), np.linspace(0, 2 * np.pi, 40)[:, None]
    rim = np.cos(turns) * (ends[0] - ends[1]) + 0.8 * np.sin(turns) * (ends[2] - ends[3])
    cv2.fillPoly(mask, [(centre + 0.45 * rim).astype(np.int32)], 1)
    parts = cv2.connectedComponents(mask)[1]
    return (parts == parts[int(centre[1]), int(centre[0])]).astype(np.float32)


def _direction(rng: Generator) -> np.ndarray:
    turn = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(turn), np.sin(turn)])


def _at_rim(rng: Generator, back: Back) -> np.ndarray:
    """Near the front or the rear, where the length is read."""
    return back.ends[rng.integers(2)] + rng.normal(0, 0.05 * back.length_px, 2)


def _radii(back: Back, at: np.ndarray) -> np.ndarray:
    """Each pixel's distance from a point, in shell lengths."""
    rows, columns = np.ogrid[: back.photo.shape[0], : back.photo.shape[1]]
    return np.hypot(columns - at[0], rows - at[1]).astype(np.float32) / back.length_px


def _noise(rng: Generator, back: Back, cell: float) -> np.ndarray:
    shape = back.photo.shape[:2]
    coarse = rng.normal(size=[int(side / (cell * back.length_px)) + 2 for side in shape])
    return cv2.resize(coarse.astype(np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)


def _blend(photo: Image, cover: np.ndarray, colour: object) -> Image:
    alpha = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 0.6)[..., None]
    return np.clip(photo + alpha * (np.asarray(colour, np.float32) - photo), 0, 255).astype(
        np.uint8
    )


def _paste(
    rng: Generator, photo: Image, crab: Back, cover: np.ndarray, at: np.ndarray, length_px: float
) -> Image:
    """Puts the covered part of `crab` on the photo, turned, with the middle of its shell `at`."""
    zoom, size = length_px / crab.length_px, photo.shape[1::-1]
    affine = cv2.getRotationMatrix2D(crab.centre.tolist(), rng.uniform(0, 360), zoom)
    affine[:, 2] += at - crab.centre
    source = cv2.GaussianBlur(crab.photo, (0, 0), 0.4 / zoom) if zoom < 0.7 else crab.photo
    return _blend(photo, cv2.warpAffine(cover, affine, size), cv2.warpAffine(source, affine, size))


def _rider(
    sizes: tuple[float, float], offsets: tuple[float, float]
) -> Callable[[Generator, Back, Sequence[Back]], Image]:
    """The rider is a copy of the crab half of the time, as one lot's crabs look alike."""

    def draw(rng: Generator, back: Back, others: Sequence[Back]) -> Image:
        rider = (
            back if back.is_cut_out and rng.random() < 0.5 else others[rng.integers(len(others))]
        )
        pad = int(0.5 * back.length_px)
        fill = _ground(back.photo).tolist()
        photo = cv2.copyMakeBorder(back.photo, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=fill)
        at = back.centre + pad + _direction(rng) * rng.uniform(*offsets) * back.length_px
        return _paste(rng, photo, rider, rider.silhouette, at, rng.uniform(*sizes) * back.length_px)

    return draw


def _tag(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    at, radius = _at_rim(rng, back), rng.uniform(0.1, 0.25)
    cover = (_radii(back, at) < radius).astype(np.uint8)
    if rng.random() < 0.5:
        sides = radius * back.length_px * np.array([rng.uniform(2, 3), rng.uniform(1, 2)])
        corners = cv2.boxPoints((at.tolist(), sides.tolist(), rng.uniform(0, 180)))
        cover = cv2.fillPoly(0 * cover, [corners.astype(np.int32)], 1)
    return _blend(back.photo, cover, rng.uniform(20, 255, 3 if rng.random() < 0.7 else 1))


def _glare(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    bell = np.exp(-((_radii(back, _at_rim(rng, back)) / rng.uniform(0.08, 0.22)) ** 2) / 2)
    return np.clip(back.photo + rng.uniform(200, 450) * bell[..., None], 0, 255).astype(np.uint8)


def _weed(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    cover, at = np.zeros(back.photo.shape[:2], np.uint8), _at_rim(rng, back)
    for _strand in range(rng.integers(2, 6)):
        turns = rng.uniform(0, 7) + np.cumsum(rng.normal(0, 0.25, 24))
        path = np.cumsum(np.column_stack([np.cos(turns), np.sin(turns)]), axis=0)
        points = at + (path - path[12]) * 0.04 * back.length_px
        width_px = max(round(rng.uniform(0.03, 0.08) * back.length_px), 1)
        cv2.polylines(cover, [points.astype(np.int32)], False, 1, width_px)
    green = np.multiply.outer(1 + 0.2 * _noise(rng, back, 0.05), (45, 80, 35))
    return _blend(back.photo, cover, green)


def _mud(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    radii = _radii(back, _at_rim(rng, back)) + 0.05 * _noise(rng, back, 0.1)
    brown = np.multiply.outer(1 + 0.12 * _noise(rng, back, 0.03), (85, 70, 50))
    return _blend(back.photo, np.clip((rng.uniform(0.18, 0.35) - radii) / 0.05, 0, 1), brown)


def _ice(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    corners = _at_rim(rng, back) + rng.uniform(-0.3, 0.3, (8, 2)) * back.length_px
    cover = np.zeros(back.photo.shape[:2], np.float32)
    cv2.fillConvexPoly(cover, cv2.convexHull(corners.astype(np.int32)), rng.uniform(0.6, 0.9))
    return _blend(back.photo, cover, 18 * _noise(rng, back, 0.06)[..., None] + (215, 225, 235))


def _finger(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    tip, cover = _at_rim(rng, back), np.zeros(back.photo.shape[:2], np.uint8)
    hand = tip + 6 * (tip - back.centre) + back.length_px * _direction(rng)
    cv2.line(cover, tip.astype(int), hand.astype(int), 1, round(0.3 * back.length_px))
    rounded = np.sqrt(cv2.distanceTransform(cover, cv2.DIST_L2, 3) / (0.15 * back.length_px))
    glove = ((60, 110, 200), (225, 170, 140), (235, 235, 225))[rng.integers(3)]
    return _blend(back.photo, cover, np.multiply.outer(0.6 + 0.4 * rounded, glove))


def _shadow(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    """A hard shadow's edge, across one end of the shell."""
    far = back.centre + 6 * (_at_rim(rng, back) - back.centre)
    edge = np.linalg.norm(far - back.centre) / back.length_px
    return _blend(back.photo, 0.7 * (_radii(back, far) < edge - rng.uniform(0.25, 0.42)), 0)


def _lens_drop(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    cover = np.clip((rng.uniform(0.25, 0.45) - _radii(back, _at_rim(rng, back))) / 0.08, 0, 1)
    return _blend(back.photo, cover, cv2.GaussianBlur(back.photo, (0, 0), 0.06 * back.length_px))


def _broken_shell(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    radii = _radii(back, back.ends[1]) + 0.03 * _noise(rng, back, 0.08)
    return _blend(back.photo, radii < rng.uniform(0.15, 0.3), _ground(back.photo))


def _loose_limbs(rng: Generator, back: Back, others: Sequence[Back]) -> Image:
    """A piece torn from another crab's side."""
    donor = others[rng.integers(len(others))]
    joint = donor.centre + 1.25 * (donor.ends[rng.integers(2, 4)] - donor.centre)
    piece = Back(donor.photo, donor.ends + joint - donor.centre, donor.silhouette)
    cover = donor.silhouette * (_radii(donor, joint) < 0.35)
    return _paste(rng, back.photo, piece, cover, _at_rim(rng, back), back.length_px)


def _foam(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    cover, at = np.zeros(back.photo.shape[:2], np.float32), _at_rim(rng, back)
    for _bubble in range(rng.integers(25, 70)):
        centre = (at + rng.normal(0, 0.1 * back.length_px, 2)).astype(int)
        radius_px = max(round(rng.uniform(0.015, 0.05) * back.length_px), 1)
        cv2.circle(cover, centre, radius_px, 0.45, -1)
        cv2.circle(cover, centre, radius_px, 0.9, max(radius_px // 4, 1))
    return _blend(back.photo, cover, (235, 232, 220))


def _mussel(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    at, along = _at_rim(rng, back), rng.uniform(0.18, 0.32) * back.length_px * _direction(rng)
    radii = _radii(back, at + 0.85 * along) + _radii(back, at - 0.85 * along)
    rings = 1 + 0.25 * np.sin(90 * _radii(back, at + along))
    cover = radii < 2 * np.linalg.norm(along) / back.length_px
    return _blend(back.photo, cover, np.multiply.outer(rings, (45, 45, 65)))


def _film(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    """A scrap of clear wrapping, which bends the view and shines at its creases."""
    sides = rng.uniform(0.4, 0.9, 2) * back.length_px
    corners = cv2.boxPoints((_at_rim(rng, back).tolist(), sides.tolist(), rng.uniform(0, 180)))
    cover = cv2.fillPoly(np.zeros(back.photo.shape[:2], np.uint8), [corners.astype(np.int32)], 1)
    rows, columns = np.indices(cover.shape, np.float32)
    x, y = (axis + 0.02 * back.length_px * _noise(rng, back, 0.2) for axis in (columns, rows))
    bent = cv2.remap(back.photo, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    haze = 0.2 + 0.6 * np.exp(-((_noise(rng, back, 0.2) / 0.15) ** 2))
    return _blend(back.photo, cover, _blend(bent, haze, 240))


def _sunbeam(rng: Generator, back: Back, _: Sequence[Back]) -> Image:
    """A strip of warm light through a gap in the hood."""
    at, along = _at_rim(rng, back), 4 * back.length_px * _direction(rng)
    cover = np.zeros(back.photo.shape[:2], np.uint8)
    width_px = round(rng.uniform(0.2, 0.5) * back.length_px)
    cv2.line(cover, (at - along).astype(int), (at + along).astype(int), 1, width_px)
    return _blend(back.photo, cover, back.photo * rng.uniform(1.8, 3) * (1, 0.93, 0.8))


Scene = Callable[[Generator, Back, Sequence[Back]], Image]
RIDERS: dict[str, Scene] = {
    "one on another": _rider((0.85, 1.1), (0.3, 1.1)),
    "small rider": _rider((0.4, 0.7), (0.1, 0.8)),
}
DESIGNED: dict[str, Scene] = {
    **RIDERS,
    "tag": _tag,
    "glare": _glare,
    "weed": _weed,
    "mud": _mud,
    "ice": _ice,
    "finger": _finger,
    "hard shadow": _shadow,
    "drop on the lens": _lens_drop,
    "broken shell": _broken_shell,
    "loose limbs": _loose_limbs,
}
HELD_OUT: dict[str, Scene] = {
    "foam": _foam,
    "mussel": _mussel,
    "clear film": _film,
    "sunbeam": _sunbeam,
}
