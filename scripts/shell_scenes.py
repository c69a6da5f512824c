"""Randomised scenes of drawn crabs, with their truth, for train_shell.py. No photo is used."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from catchline.stations.crab.shell.geometry import (
    CROP_CENTRE_PX,
    CROP_MIDDLE,
    CROP_PX,
    CROP_SHELL_PX,
    FINDER_CELL_PX,
    OUTSIDE_GREY,
    Points,
    Pose,
    mapped,
    standardised,
)
from catchline.stations.crab.simulator.body import draw_body
from catchline.stations.crab.simulator.canvas import FRACTION_BITS, fixed_point
from catchline.stations.crab.simulator.carapace import FAMILIES
from catchline.stations.crab.simulator.look import Field, blurred, crab_colour, draw_look, noise
from catchline.stations.crab.simulator.painting import paint
from catchline.stations.crab.simulator.rig import mitten_look

Image = NDArray[np.uint8]
DRAWN_SHELL_PX = (70, 100)
RIG_SHELL_PX = (100, 170)
GROUND_PX = 192
FINDER_SCENE_PX = 128
FAMILY_SHARES = {
    "mitten": 0.08, "mud": 0.19, "swimming": 0.15, "shore": 0.12, "rock": 0.14,
    "square": 0.13, "ghost": 0.05, "pear": 0.09, "triangle": 0.05,
}  # fmt: skip
BACK, BELLY, NEITHER = range(3)


@dataclass(frozen=True)
class Drawing:
    """Premultiplied RGBA, with points in its pixels."""

    rgba: Image
    outline: Points
    landmarks: Points
    belly: bool


def draw_crab(rng: Generator) -> Drawing:
    on_rig, belly = rng.random() < 0.11, rng.random() < 0.17
    name = "mitten" if on_rig else rng.choice(list(FAMILY_SHARES), p=list(FAMILY_SHARES.values()))
    tied = rng.random() < (0.5 if name == "mitten" else 0.04)
    body = draw_body(rng, FAMILIES[name], female=rng.random() < 0.5, tied=tied)
    look = mitten_look(rng, rng.normal()) if on_rig else draw_look(rng)
    tip = body.carapace.tip
    length_px = rng.uniform(*(RIG_SHELL_PX if on_rig else DRAWN_SHELL_PX)) / np.sqrt(2 * tip[0])
    sprite = paint(rng, body, look, length_px, belly=belly)
    landmarks = np.array([(0, -0.5), (0, 0.5), tip * (-1, 1), tip])
    outline = body.carapace.outline * length_px + sprite.origin_px
    rgba = cv2.GaussianBlur(cv2.convertScaleAbs(sprite.rgba, alpha=255), (3, 3), 0.5)
    if not on_rig and rng.random() < 0.35:
        rgba = _soften_limbs(rng, rgba, outline)
    return Drawing(rgba, outline, landmarks * length_px + sprite.origin_px, belly)


def _soften_limbs(rng: Generator, rgba: Image, outline: Points) -> Image:
    """Limbs that are hairy, out of focus or under water."""
    shape = rgba.shape[:2]
    if rng.random() < 0.5:
        grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in shape[::-1])))
        shifts = rng.uniform(0.4, 1.3) * noise(rng, (*shape, 2), rng.uniform(1.5, 5))
        limbs = cv2.remap(rgba, grid + shifts, None, cv2.INTER_LINEAR)
    else:
        limbs = cv2.GaussianBlur(rgba, (0, 0), rng.uniform(0.7, 2))
        limbs = cv2.convertScaleAbs(limbs, alpha=min(rng.uniform(0.5, 1.5), 1))
    shell = cv2.fillPoly(np.zeros(shape, np.uint8), [np.rint(outline).astype(np.int32)], 1)
    return cv2.copyTo(rgba, cv2.dilate(shell, None), limbs)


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


def _ground(rng: Generator, grounds: list[Image], size: tuple[int, int]) -> Image:
    x, y = (rng.integers(GROUND_PX - side) for side in size)
    ground = np.rot90(grounds[rng.integers(len(grounds))], rng.integers(4))
    return np.ascontiguousarray(ground[y : y + size[1], x : x + size[0]])


def _place(rng: Generator, scene: Image, crab: Drawing, pose: Pose) -> Points:
    """Paints the crab and its shadow into the scene, and returns the map that placed it."""
    cos, sin = np.cos(pose.heading_rad), np.sin(pose.heading_rad)
    # A crab that is tilted, or seen askew, is a little stretched and sheared.
    linear = np.array([[cos, -sin], [sin, cos]]) @ (np.eye(2) + rng.normal(0, 0.025, (2, 2)))
    linear *= pose.size_px / Pose.of(crab.landmarks).size_px * np.array([rng.choice([-1, 1]), 1])
    affine = np.column_stack([linear, pose.centre_px - linear @ crab.landmarks[:2].mean(axis=0)])
    rgba, shrunk = crab.rgba, affine.copy()
    while np.abs(np.linalg.det(shrunk[:, :2])) < 0.2:
        rgba, shrunk = cv2.pyrDown(rgba), shrunk * (2, 2, 1)
    size = scene.shape[1::-1]
    rgba = cv2.warpAffine(rgba, shrunk, size)
    cover = cv2.extractChannel(rgba, 3)
    if rng.random() < 0.7:
        box = (int(pose.size_px * rng.uniform(0.02, 0.14)) * 2 + 1,) * 2
        fall = np.column_stack([np.eye(2), rng.normal(0, 0.06 * pose.size_px, 2)])
        shadow = cv2.warpAffine(cv2.blur(cv2.blur(cover, box), box), fall, size)
        shadow = cv2.cvtColor(shadow, cv2.COLOR_GRAY2RGB)
        cv2.subtract(scene, cv2.multiply(scene, shadow, scale=rng.uniform(0.1, 0.9) / 255), scene)
    cv2.multiply(scene, cv2.cvtColor(~cover, cv2.COLOR_GRAY2RGB), scene, 1 / 255)
    cv2.add(scene, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), scene)
    return affine


def _develop(rng: Generator, scene: Image) -> Image:
    """What lenses, water, exposure and compression do to a photo."""
    if rng.random() < 0.35:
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


def _frame(rng: Generator, scene: Image, centre: Points, reach: tuple[float, float]) -> None:
    """Blanks what lies beyond a frame's edges, as cropping or turning a photo does."""
    grey = int(rng.choice([OUTSIDE_GREY, OUTSIDE_GREY, 0, 255]))
    first = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else 0
    for turn in first + np.pi / 2 * rng.permutation(4)[: rng.integers(1, 5)]:
        out = np.array([np.cos(turn), np.sin(turn)])
        along, edge = 400 * out[::-1] * (1, -1), centre + out * rng.uniform(*reach)
        corners = np.array([edge + along, edge + 400 * out, edge - along])
        cv2.fillConvexPoly(scene, corners.astype(np.int32), (grey,) * 3)


def finder_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image]
) -> tuple[Field, Field]:
    """A scene, and for each cell: is it a shell's middle, the way there, log size and heading."""
    side = FINDER_SCENE_PX
    scene = _ground(rng, grounds, (side, side))
    cells = np.arange(side // FINDER_CELL_PX) * FINDER_CELL_PX + (FINDER_CELL_PX - 1) / 2
    grid = np.stack(np.meshgrid(cells, cells), axis=-1)
    truth = np.zeros((len(cells), len(cells), 6), np.float32)
    count = rng.choice([0, 1, 2, 3], p=[0.06, 0.54, 0.25, 0.15])
    typical_px = rng.uniform(18, 88) if count < 2 else rng.uniform(13, 42)
    placed: list[Pose] = []
    for _ in range(count):
        spread = 0.2 if count == 1 and rng.random() < 0.8 else 0.5
        centre = side * (0.5 + rng.uniform(-spread, spread, 2))
        pose = Pose(centre, typical_px * rng.uniform(0.85, 1.15), rng.uniform(0, 2 * np.pi))
        if any(np.linalg.norm(centre - other.centre_px) < 1.2 * typical_px for other in placed):
            continue
        placed.append(pose)
        crab = crabs[rng.integers(len(crabs))]
        pose = Pose.of(mapped(_place(rng, scene, crab, pose), crab.landmarks))
        way = (pose.centre_px - grid) / pose.size_px
        near = np.linalg.norm(way, axis=-1) < max(0.3, 7 / pose.size_px)
        heading = np.cos(pose.heading_rad), np.sin(pose.heading_rad)
        truth[near] = (1, 0, 0, np.log(pose.size_px / 32), *heading)
        truth[near, 1:3] = way[near]
    scene = _develop(rng, scene)
    if len(placed) < 2 and rng.random() < 0.45:
        centre = placed[0].centre_px if placed else np.full(2, side / 2)
        _frame(rng, scene, centre, (0.6 * typical_px, 0.6 * typical_px + 50))
    return standardised(scene, scene), truth


def tracer_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image]
) -> tuple[Field, Field, Field, int]:
    """A crop, the shell's mask at half size, its four landmarks, and what the crop shows."""
    scene, crab = _ground(rng, grounds, CROP_PX), crabs[rng.integers(len(crabs))]
    slack = rng.choice([0.45, 1, 1.8], p=[0.5, 0.35, 0.15])
    centre = CROP_CENTRE_PX + rng.normal(0, 3 * slack, 2)
    size_px, heading = CROP_SHELL_PX * rng.lognormal(0, 0.08 * slack), rng.normal(0, 0.14 * slack)
    kind, luck = BELLY if crab.belly else BACK, rng.random()
    if luck < 0.08:
        kind, heading = NEITHER, rng.choice([np.pi, rng.uniform(0.9, 2 * np.pi - 0.9)])
    elif luck < 0.13:
        # Bare ground, or a neighbour's claws and legs.
        kind, turn = NEITHER, rng.uniform(0, 2 * np.pi)
        size_px, heading = size_px * rng.uniform(0.8, 2), rng.uniform(0, 2 * np.pi)
        centre += size_px * rng.uniform(0.8, 3) * np.array([np.cos(turn), np.sin(turn)])
    affine = _place(rng, scene, crab, Pose(centre, size_px, heading))
    scene = _develop(rng, scene)
    if rng.random() < 0.3:
        _frame(rng, scene, CROP_CENTRE_PX, (15 if rng.random() < 0.2 else 36, 75))
    landmarks = mapped(affine, crab.landmarks)
    if landmarks[2, 0] > landmarks[3, 0]:
        landmarks = landmarks[[0, 1, 3, 2]]
    fine = np.zeros((2 * CROP_PX[1], 2 * CROP_PX[0]), np.uint8)
    outline = fixed_point(2 * mapped(affine, crab.outline) + 0.5)
    cv2.fillPoly(fine, [outline], 255, shift=FRACTION_BITS)
    mask = cv2.resize(fine, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    crop = standardised(scene, scene[CROP_MIDDLE])
    return crop, mask.astype(np.float32) / 255, landmarks.astype(np.float32), kind
