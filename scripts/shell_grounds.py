"""What surrounds a drawn crab in a training scene: the ground, the camera and the frame."""

import cv2
import numpy as np
from numpy.random import Generator

from catchline.stations.crab.shell.geometry import OUTSIDE_GREY, Points
from catchline.stations.crab.simulator.appearance import Field, blurred, crab_colour, noise
from catchline.vision.images import Image

GROUND_PX = 192


def draw_ground(rng: Generator) -> Image:
    """Paper, trays, belts, sand or clutter, with coins, stones, rulers and labels on it."""
    shape = (GROUND_PX, GROUND_PX)
    level = rng.choice([1, rng.uniform(0.6, 1), rng.random(), 0], p=[0.17, 0.43, 0.32, 0.08])
    base = level * rng.lognormal(0, rng.choice([0, 0.04, 0.25]), 3)
    ground = np.full((*shape, 3), base, np.float32)
    if level in (0, 1) and rng.random() < 0.7:
        return cv2.convertScaleAbs(ground, alpha=255)
    roughness = rng.choice([0.01, 0.04, 0.13], p=[0.5, 0.3, 0.2])
    for cell_px in (2, 5, 14, 40):
        tint = rng.random() * roughness * rng.lognormal(0, 0.2, 3).astype(np.float32)
        ground += noise(rng, shape, cell_px)[..., None] * tint
    for _ in range(rng.choice([0, 2, 5, 25], p=[0.3, 0.35, 0.25, 0.1])):
        _drop_thing(rng, ground, base)
    if rng.random() < 0.3:
        dirt = noise(rng, shape, rng.uniform(1.5, 5)) + 0.7 * noise(rng, shape, 40)
        ground *= 1 - rng.uniform(-0.5, 0.8) * np.clip(dirt - rng.uniform(1, 3), 0, 1)[..., None]
    ground *= 1 + rng.uniform(0, 0.12) * noise(rng, shape, 110)[..., None]
    return cv2.convertScaleAbs(np.maximum(blurred(ground, rng.uniform(0.4, 1.4)), 0), alpha=255)


def _drop_thing(rng: Generator, ground: Field, base: Points) -> None:
    stencil = np.zeros(ground.shape[:2], np.uint8)
    at, to = rng.integers(0, GROUND_PX, (2, 2))
    kind = rng.integers(7)
    if kind == 0:
        cv2.circle(stencil, at.tolist(), int(rng.integers(4, 36)), 255, -1)
    elif kind == 1:
        turn = np.linspace(0, 2 * np.pi, 40)
        radius = 1 + sum(rng.normal(0, 0.25 / k) * np.cos(k * turn + at[0]) for k in range(2, 7))
        stone = np.column_stack([np.cos(turn), np.sin(turn)]) * radius[:, None]
        cv2.fillPoly(stencil, [(at + stone * rng.uniform(6, 45, 2)).astype(np.int32)], 255)
    elif kind == 2:
        box = cv2.boxPoints((at.tolist(), rng.uniform(8, 170, 2).tolist(), rng.uniform(0, 180)))
        cv2.fillPoly(stencil, [box.astype(np.int32)], 255)
    elif kind == 3:
        axes, width = rng.integers(15, 150, 2).tolist(), int(rng.choice([-1, 1, 3, 9]))
        cv2.ellipse(stencil, at.tolist(), axes, rng.uniform(0, 180), 0, 360, 255, width)
    elif kind == 4:
        text = "".join(map(chr, rng.integers(48, 123, 9)))
        cv2.putText(stencil, text, at.tolist(), 0, rng.uniform(0.3, 1), 255)
    else:
        # A ruler's ticks, a belt's ribs, or fingers.
        step, width = rng.normal(0, 9, 2), int(rng.choice([1, 2, 5, 12]))
        for count in range(rng.integers(1, 12)):
            start, end = (np.array([at, to]) + count * step).astype(int).tolist()
            cv2.line(stencil, start, end, 255, width)
    colours = (crab_colour(rng), base * rng.uniform(0.6, 1.3), np.full(3, rng.random()))
    cover = blurred(stencil.astype(np.float32) / 255, rng.choice([0.6, 0.6, 3]))
    shade = 1 + rng.uniform(0, 0.2) * noise(rng, cover.shape, rng.uniform(2, 14))
    shade *= 1 - rng.uniform(0, 0.8) * (1 - blurred(cover, 5))
    colour = colours[rng.integers(3)].astype(np.float32)
    ground += cover[..., None] * (shade[..., None] * colour - ground)


def pick_ground(rng: Generator, grounds: list[Image], size: tuple[int, int]) -> Image:
    x, y = (rng.integers(GROUND_PX - side) for side in size)
    ground = np.rot90(grounds[rng.integers(len(grounds))], rng.integers(4))
    return np.ascontiguousarray(ground[y : y + size[1], x : x + size[0]])


def develop(rng: Generator, scene: Image, blur_chance: float = 0.35) -> Image:
    """What lenses, water, exposure and compression do to a photo."""
    if rng.random() < blur_chance:
        scene = cv2.GaussianBlur(scene, (0, 0), 0.4 + rng.exponential(0.4))
    elif rng.random() < 0.4:
        gain = rng.uniform(0.3, 1.5)
        scene = cv2.addWeighted(scene, 1 + gain, cv2.GaussianBlur(scene, (5, 5), 1), -gain, 0)
    haze = rng.uniform(0, 0.45) * (rng.random() < 0.3)
    curve = np.linspace(0, 1, 256)[:, None] ** rng.lognormal(0, 0.25)
    curve = (haze + (1 - haze) * curve) * rng.lognormal(0, 0.15) * rng.lognormal(0, 0.05, 3)
    scene = cv2.LUT(scene, np.clip(255 * curve, 0, 255).astype(np.uint8)[None])
    if rng.random() < 0.3:
        scene = cv2.cvtColor(cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.3:
        grain = rng.integers(0, rng.integers(2, 16), scene.shape[:2], dtype=np.uint8)
        scene = cv2.subtract(scene, cv2.cvtColor(grain, cv2.COLOR_GRAY2RGB))
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))]
        scene = cv2.imdecode(cv2.imencode(".jpg", scene, quality)[1], cv2.IMREAD_COLOR)
    return scene


def cut_frame(rng: Generator, scene: Image, centre: Points, reach: tuple[float, float]) -> None:
    """Blanks what lies beyond a frame's edges, as cropping or turning a photo does."""
    grey = int(rng.choice([OUTSIDE_GREY, OUTSIDE_GREY, 0, 255]))
    first = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else 0
    for turn in first + np.pi / 2 * rng.permutation(4)[: rng.integers(1, 5)]:
        out = np.array([np.cos(turn), np.sin(turn)])
        along, edge = 400 * out[::-1] * (1, -1), centre + out * rng.uniform(*reach)
        corners = np.array([edge + along, edge + 400 * out, edge - along])
        cv2.fillConvexPoly(scene, corners.astype(np.int32), (grey,) * 3)
