"""Randomised scenes of drawn crabs, with their truth, for train_shell.py. No photo is used."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from catchline.stations.crab.shell.geometry import (
    CROP_CENTRE_PX,
    CROP_MIDDLE,
    CROP_PX,
    CROP_SHELL_PX,
    FINDER_CELL_PX,
    OUTWARD_RAD,
    PATCH_CENTRE_PX,
    PATCH_PX,
    PATCH_SHELL_PX,
    Points,
    Pose,
    mapped,
    rotation,
    standardised,
)
from catchline.stations.crab.simulator.appearance import (
    Field,
    blurred,
    crab_colour,
    draw_appearance,
    noise,
)
from catchline.stations.crab.simulator.body import draw_body
from catchline.stations.crab.simulator.canvas import FRACTION_BITS, Canvas, fixed_point
from catchline.stations.crab.simulator.carapace import FAMILIES
from catchline.stations.crab.simulator.painting import paint
from catchline.stations.crab.simulator.rig import mitten_appearance
from catchline.vision.images import Image
from scripts.shell_grounds import cut_frame, develop, pick_ground

DRAWN_SHELL_PX = (70, 100)
RIG_SHELL_PX = (100, 170)
LUMP_PX = 56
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


def draw_crab(rng: Generator, rig_share: float, belly_share: float) -> Drawing:
    on_rig, belly = rng.random() < rig_share, rng.random() < belly_share
    name = "mitten" if on_rig else rng.choice(list(FAMILY_SHARES), p=list(FAMILY_SHARES.values()))
    tied = rng.random() < (0.5 if name == "mitten" else 0.04)
    body = draw_body(rng, FAMILIES[name], female=rng.random() < 0.5, tied=tied)
    appearance = mitten_appearance(rng, rng.normal()) if on_rig else draw_appearance(rng)
    tip = body.carapace.tip
    length_px = rng.uniform(*(RIG_SHELL_PX if on_rig else DRAWN_SHELL_PX)) / np.sqrt(2 * tip[0])
    sprite = paint(rng, body, appearance, length_px, belly=belly)
    landmarks = np.array([(0, -0.5), (0, 0.5), tip * (-1, 1), tip])
    outline = body.carapace.outline * length_px + sprite.origin_px
    rgba = cv2.GaussianBlur(cv2.convertScaleAbs(sprite.rgba, alpha=255), (3, 3), 0.5)
    if not on_rig and rng.random() < 0.35:
        rgba = _soften_limbs(rng, rgba, outline)
    return Drawing(rgba, outline, landmarks * length_px + sprite.origin_px, belly)


def draw_lump(rng: Generator) -> Drawing:
    """A coin, stone or clam: something like a shell, but with no limbs."""
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    odd = rng.choice([0, 0.05, 0.2])
    radius = 0.5 + sum(rng.normal(0, odd / k) * np.cos(k * turn) for k in range(2, 7))
    outline = np.column_stack([np.sin(turn), np.cos(turn)]) * np.maximum(radius, 0.2)[:, None]
    outline[:, 0] *= rng.uniform(1, 1.7) if odd else 1
    canvas, appearance = Canvas(outline, LUMP_PX), draw_appearance(rng)
    window, inside = canvas.stencil(outline)
    height = rng.uniform(-0.05, 0.3) * blurred(inside, rng.uniform(1, 10))
    height += rng.uniform(0, 0.02) * noise(rng, inside.shape, rng.uniform(3, 10))
    colour = crab_colour(rng) if rng.random() < 0.5 else np.full(3, rng.random())
    canvas.lay(window, inside, colour, height, 0.1)
    if rng.random() < 0.4:
        appearance = replace(appearance, shading=0.0, grain=0.0, glare=0.0)
    rgba = cv2.convertScaleAbs(canvas.lit(rng, appearance), alpha=255)
    return Drawing(rgba, canvas.to_px(outline), canvas.to_px(outline[[24, 0, 36, 12]]), False)


def _scatter_lumps(rng: Generator, scene: Image, size_px: float, count: int) -> None:
    lump = draw_lump(rng)
    for _ in range(count):
        at = rng.uniform(0, scene.shape[1::-1])
        place(rng, scene, lump, Pose(at, size_px * rng.uniform(0.6, 1.3), rng.uniform(0, 7)))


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


def place(
    rng: Generator,
    scene: Image,
    crab: Drawing,
    pose: Pose,
    anchor: Points | None = None,
    *,
    may_mirror: bool = True,
) -> Points:
    """Paints the crab and its shadow into the scene, and returns the map that placed it.

    `anchor`, a point of the drawing, takes the place of the shell's centre.
    """
    # A crab that is tilted, or seen askew, is a little stretched and sheared.
    linear = rotation(pose.heading_rad) @ (np.eye(2) + rng.normal(0, 0.025, (2, 2)))
    linear *= pose.size_px / Pose.of(crab.landmarks).size_px
    if may_mirror:
        linear[:, 0] *= rng.choice([-1, 1])
    anchor = crab.landmarks[:2].mean(axis=0) if anchor is None else anchor
    affine = np.column_stack([linear, pose.centre_px - linear @ anchor])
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


def finder_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image], decoys: bool
) -> tuple[Field, Field]:
    """A scene, and for each cell: is it a shell's middle, the way there, log size and heading."""
    side = FINDER_SCENE_PX
    scene = pick_ground(rng, grounds, (side, side))
    cells = np.arange(side // FINDER_CELL_PX) * FINDER_CELL_PX + (FINDER_CELL_PX - 1) / 2
    grid = np.stack(np.meshgrid(cells, cells), axis=-1)
    truth = np.zeros((len(cells), len(cells), 6), np.float32)
    count = rng.choice([0, 1, 2, 3], p=[0.06, 0.54, 0.25, 0.15])
    typical_px = rng.uniform(18, 88) if count < 2 else rng.uniform(13, 42)
    if decoys and rng.random() < 0.3:
        _scatter_lumps(rng, scene, rng.uniform(12, 50), rng.integers(1, 6))
    placed: list[Pose] = []
    for _ in range(count):
        spread = 0.2 if count == 1 and rng.random() < 0.8 else 0.5
        centre = side * (0.5 + rng.uniform(-spread, spread, 2))
        pose = Pose(centre, typical_px * rng.uniform(0.85, 1.15), rng.uniform(0, 2 * np.pi))
        if any(np.linalg.norm(centre - other.centre_px) < 1.2 * typical_px for other in placed):
            continue
        placed.append(pose)
        crab = crabs[rng.integers(len(crabs))]
        pose = Pose.of(mapped(place(rng, scene, crab, pose), crab.landmarks))
        way = (pose.centre_px - grid) / pose.size_px
        near = np.linalg.norm(way, axis=-1) < max(0.3, 7 / pose.size_px)
        heading = np.cos(pose.heading_rad), np.sin(pose.heading_rad)
        truth[near] = (1, 0, 0, np.log(pose.size_px / 32), *heading)
        truth[near, 1:3] = way[near]
    scene = develop(rng, scene)
    if len(placed) < 2 and rng.random() < 0.45:
        centre = placed[0].centre_px if placed else np.full(2, side / 2)
        cut_frame(rng, scene, centre, (0.6 * typical_px, 0.6 * typical_px + 50))
    return standardised(scene, scene), truth


def tracer_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image], decoys: bool
) -> tuple[Field, Field, Field, int]:
    """A crop, the shell's mask at half size, its four landmarks, and what the crop shows.

    A decoy is a lump, claw or leg, centred and scaled as if it were a shell.
    """
    scene, crab = pick_ground(rng, grounds, CROP_PX), crabs[rng.integers(len(crabs))]
    slack = rng.choice([0.45, 1, 1.8], p=[0.5, 0.35, 0.15])
    centre = CROP_CENTRE_PX + rng.normal(0, 3 * slack, 2)
    size_px, heading = CROP_SHELL_PX * rng.lognormal(0, 0.08 * slack), rng.normal(0, 0.14 * slack)
    kind, luck, anchor = BELLY if crab.belly else BACK, rng.random(), None
    if luck < 0.08:
        kind, heading = NEITHER, rng.choice([np.pi, rng.uniform(0.9, 2 * np.pi - 0.9)])
    elif luck < 0.13:
        # Bare ground, or a neighbour's claws and legs.
        kind, turn = NEITHER, rng.uniform(0, 2 * np.pi)
        size_px, heading = size_px * rng.uniform(0.8, 2), rng.uniform(0, 2 * np.pi)
        centre += size_px * rng.uniform(0.8, 3) * np.array([np.cos(turn), np.sin(turn)])
    elif decoys and luck < 0.175:
        if rng.random() < 0.4:
            _scatter_lumps(rng, scene, rng.uniform(15, 60), rng.integers(2, 9))
        kind, crab, heading = NEITHER, draw_lump(rng), heading + rng.choice([0, np.pi / 2, np.pi])
    elif decoys and luck < 0.21:
        limbs = cv2.fillPoly(cv2.extractChannel(crab.rgba, 3), [crab.outline.astype(np.int32)], 0)
        thickness = cv2.blur(limbs, (13, 13)) * rng.uniform(0.7, 1, limbs.shape)
        anchor = np.array(cv2.minMaxLoc(thickness)[3], dtype=float)
        kind, size_px, heading = NEITHER, size_px * rng.uniform(1.4, 4), rng.uniform(0, 2 * np.pi)
    affine = place(rng, scene, crab, Pose(centre, size_px, heading), anchor)
    scene = develop(rng, scene)
    if rng.random() < 0.3:
        cut_frame(rng, scene, CROP_CENTRE_PX, (15 if rng.random() < 0.2 else 36, 75))
    landmarks = mapped(affine, crab.landmarks)
    if landmarks[2, 0] > landmarks[3, 0]:
        landmarks = landmarks[[0, 1, 3, 2]]
    fine = np.zeros((2 * CROP_PX[1], 2 * CROP_PX[0]), np.uint8)
    outline = fixed_point(2 * mapped(affine, crab.outline) + 0.5)
    cv2.fillPoly(fine, [outline], 255, shift=FRACTION_BITS)
    mask = cv2.resize(fine, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    crop = standardised(scene, scene[CROP_MIDDLE])
    return crop, mask.astype(np.float32) / 255, landmarks.astype(np.float32), kind


def edger_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image]
) -> tuple[Field, int, np.float32]:
    """A patch, which landmark is in it, and that landmark's row."""
    scene, crab = pick_ground(rng, grounds, PATCH_PX), crabs[rng.integers(len(crabs))]
    end = int(rng.choice(4, p=[0.3, 0.45, 0.125, 0.125]))
    # The row is uniform, so the edger learns a likelihood with no preference of its own.
    at = PATCH_CENTRE_PX + np.array([rng.normal(0, 2 if end < 2 else 4), rng.uniform(-19, 19)])
    size_px = PATCH_SHELL_PX * rng.lognormal(0, 0.05)
    pose = Pose(at, size_px, rng.normal(0, 0.05) - OUTWARD_RAD[end])
    place(rng, scene, crab, pose, crab.landmarks[end], may_mirror=end < 2)
    scene = develop(rng, scene)
    return standardised(scene, scene), end, np.float32(at[1])
