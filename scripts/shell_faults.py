"""Scenes that teach the screener: a drawn crab, alone and in plain view, or not.

What covers a shell has any shape, colour and texture, so that no one object is learned.
"""

import cv2
import numpy as np
from numpy.random import Generator

from catchline.stations.crab.shell.geometry import (
    SCENE_CELL_PX,
    SCENE_CENTRE_PX,
    SCENE_MIDDLE,
    SCENE_PX,
    SCENE_SHELL_PX,
    Points,
    Pose,
    mapped,
    standardised,
)
from catchline.stations.crab.simulator.appearance import (
    Field,
    as_field,
    blurred,
    crab_colour,
    noise,
)
from catchline.vision.images import Image
from scripts.shell_grounds import cut_frame, develop, pick_ground
from scripts.shell_scenes import Drawing, place

SHAPE = SCENE_PX[::-1]
PIXELS = as_field(np.dstack(np.meshgrid(*map(np.arange, SCENE_PX))))
# The shares of scenes with a second crab on top, one underneath, a patch and a glare.
ON_TOP, UNDERNEATH, PATCH, GLARE = 0.2, 0.17, 0.24, 0.1


def screener_sample(
    rng: Generator, crabs: list[Drawing], grounds: list[Image]
) -> tuple[Field, Field, Field]:
    """A scene, maps of a second crab, of cover and of the shell, and the three faults."""
    scene, crab = pick_ground(rng, grounds, SCENE_PX), crabs[rng.integers(len(crabs))]
    while crab.belly:
        crab = crabs[rng.integers(len(crabs))]
    kind = np.searchsorted(np.cumsum([ON_TOP, UNDERNEATH, PATCH, GLARE]), rng.random())
    # A fault also misleads the tracer, which places this view.
    slack = rng.choice([0.4, 0.8, 1.6 if kind < 4 else 1.1])
    centre = SCENE_CENTRE_PX + rng.normal(0, 2.5 * slack, 2)
    pose = Pose(centre, SCENE_SHELL_PX * rng.lognormal(0, 0.08 * slack), rng.normal(0, 0.1 * slack))
    other = crab if rng.random() < 0.5 else crabs[rng.integers(len(crabs))]
    second, cover = np.zeros((2, *SHAPE), np.float32)

    if kind == 1:
        size = rng.uniform(0.6, 1.3) if rng.random() < 0.8 else rng.uniform(1.3, 2.4)
        second = _second_crab(rng, scene, other, pose, size, rng.uniform(0.15, 1.25))
    affine = place(rng, scene, crab, pose)
    second *= 1 - _alpha(crab, affine)
    ends, outline = mapped(affine, crab.landmarks), mapped(affine, crab.outline)
    shell = as_field(cv2.fillPoly(np.zeros(SHAPE, np.uint8), [np.rint(outline).astype(int)], 1))
    if rng.random() < 0.5:
        _mark_shell(rng, scene, shell)
    if kind == 0:
        size = rng.uniform(0.3, 0.7) if rng.random() < 0.7 else rng.uniform(0.7, 1.1)
        second = _second_crab(rng, scene, other, pose, size, rng.uniform(0, 0.8 + 0.5 * size))
    elif kind in (2, 3):
        anywhere = outline[rng.integers(len(outline))] - centre
        at = (
            ends[rng.integers(2)]
            if rng.random() < 0.65
            else centre + anywhere * rng.uniform(0, 1.6)
        )
        at = at + rng.normal(0, 3.5, 2)
        cover = _patch(rng, scene, at, shell, grounds) if kind == 2 else _glare(rng, scene, at)

    light = 1 + rng.uniform(0, 0.25) * noise(rng, SHAPE, rng.uniform(30, 90))
    scene = develop(rng, cv2.convertScaleAbs(scene * np.maximum(light, 0.3)[..., None]), 0.08)
    if rng.random() < 0.35:
        cut_frame(rng, scene, SCENE_CENTRE_PX, (36, 75))
    at_ends = [cv2.getRectSubPix(cover, (7, 7), end.tolist()).mean() for end in ends]
    covered_share = (cover * shell).sum() / shell.sum()
    faults = [
        _label(second.sum() / SCENE_SHELL_PX**2, 0.001, 0.1),
        _label(max(at_ends[:2]), 0.08, 0.35),
        max(_label(max(at_ends[2:]), 0.1, 0.6), _label(covered_share, 0.12, 0.3), key=_gravity),
    ]
    if kind < 2:
        faults[1:] = -1, -1
    near = cv2.dilate(shell, np.ones((13, 13), np.uint8))
    maps = np.dstack([second, cover * near, shell])
    step = 1 / SCENE_CELL_PX
    maps = cv2.resize(maps, None, fx=step, fy=step, interpolation=cv2.INTER_AREA).clip(0, 1)
    return standardised(scene, scene[SCENE_MIDDLE]), maps.transpose(2, 0, 1), as_field(faults)


def _label(amount: float, harmless: float, harmful: float) -> int:
    """0 for no fault, 1 for a fault, and -1 in between."""
    return 0 if amount < harmless else 1 if amount > harmful else -1


def _gravity(label: int) -> int:
    return (0, -1, 1).index(label)


def _alpha(crab: Drawing, affine: Points) -> Field:
    return as_field(cv2.warpAffine(cv2.extractChannel(crab.rgba, 3), affine, SCENE_PX)) / 255


def _second_crab(
    rng: Generator, scene: Image, crab: Drawing, first: Pose, size: float, offset: float
) -> Field:
    turn = rng.uniform(0, 2 * np.pi)
    centre = first.centre_px + offset * first.size_px * np.array([np.cos(turn), np.sin(turn)])
    pose = Pose(centre, size * first.size_px, rng.uniform(0, 2 * np.pi))
    return _alpha(crab, place(rng, scene, crab, pose))


def _blend(scene: Image, alpha: Field, colour: Field) -> None:
    scene[:] = np.clip(scene + alpha[..., None] * (colour - scene), 0, 255)


def _mark_shell(rng: Generator, scene: Image, shell: Field) -> None:
    """Stains and wet highlights, which a sound crab has too. They stay within the rim."""
    blots = noise(rng, SHAPE, rng.uniform(2, 9)) + noise(rng, SHAPE, 25) - rng.uniform(0.5, 2.5)
    colour = 255 * (crab_colour(rng) if rng.random() < 0.4 else np.ones(3, np.float32))
    inner = np.clip(2 * blurred(shell, rng.uniform(1, 5)) - 1, 0, 1)
    _blend(scene, np.clip(blots, 0, 1) * inner * rng.uniform(0.2, 0.9), colour)


def _patch(rng: Generator, scene: Image, at: Points, shell: Field, grounds: list[Image]) -> Field:
    corner_count = rng.choice([3, 4, 4, 6, 32, 32, 32])
    turns = np.linspace(0, 2 * np.pi, corner_count, endpoint=False) + np.pi / 4
    radii = rng.uniform(4, 15) * rng.lognormal(0, rng.choice([0, 0, 0.1, 0.3]), corner_count)
    stretch = rng.choice([1, rng.uniform(1, 2.2)])
    corners = radii * (np.cos(turns) * stretch + 1j * np.sin(turns) / stretch**0.5)
    corners = 4 * (complex(*at) + corners * np.exp(1j * rng.uniform(0, 7)))
    points = np.column_stack([corners.real, corners.imag]).astype(np.int32)
    stencil = cv2.fillPoly(np.zeros(SHAPE, np.uint8), [points], 255, cv2.LINE_AA, 2)
    cover = blurred(as_field(stencil) / 255, rng.choice([0.4, 0.4, 0.7, 1.5]))
    own = as_field(cv2.mean(scene, shell.astype(np.uint8))[:3]) * rng.lognormal(0, 0.25)
    colour = (
        rng.uniform(0, 255, 3),
        np.full(3, min(rng.uniform(0, 300), 255)),
        255 * crab_colour(rng),
        own * rng.lognormal(0, 0.15, 3),
        pick_ground(rng, grounds, SCENE_PX),
    )[rng.choice(5, p=[0.3, 0.2, 0.15, 0.2, 0.15])]
    texture = 1 + rng.choice([0, 0, 0.08, 0.25]) * noise(rng, SHAPE, rng.uniform(1.5, 10))
    opacity = 1 if rng.random() < 0.8 else rng.uniform(0.6, 1)
    _blend(scene, cover * opacity, as_field(colour * texture[..., None]))
    return cover


def _glare(rng: Generator, scene: Image, at: Points) -> Field:
    spreads_px = rng.uniform(3, 11) * rng.lognormal(0, rng.choice([0, 0.3]), 2)
    bell = np.exp(-((((PIXELS - at) / spreads_px) ** 2).sum(axis=2) ** rng.choice([1, 1, 2])) / 2)
    light = as_field(rng.uniform(170, 600) * bell)
    if rng.random() < 0.6:
        scene[:] = np.minimum(scene + light[..., None], 255)
    else:
        _blend(scene, np.minimum(light / 255, 1), np.float32(255))
    return np.clip(light / 130 - 0.4, 0, 1)
