"""Colours, markings and light. Colours are RGB from 0 to 1."""

import colorsys
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Field = NDArray[np.float32]


@dataclass(frozen=True)
class Appearance:
    # One colour for each `Tissue`, in its order.
    palette: Field
    marking: Field
    string: Field
    # The rest are strengths, from 0 to about 1.
    blotches: float
    mottles: float
    spots: float
    grain: float
    bumps: float
    grooves: float
    rim: float
    seams: float
    shading: float
    occlusion: float
    glare: float


def noise(rng: Generator, shape: tuple[int, ...], cell_px: float) -> Field:
    """Smooth noise of about unit spread, whose features are about `cell_px` across."""
    cells = [int(side / max(cell_px, 1)) + 2 for side in shape[:2]]
    coarse = rng.standard_normal((*cells, *shape[2:]), dtype=np.float32)
    return as_field(cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC))


def blurred(image: Field, sigma_px: float) -> Field:
    if sigma_px < 2:
        return as_field(cv2.GaussianBlur(image, (0, 0), sigma_px))
    # Two box filters are nearly Gaussian, at a cost that does not grow with the width.
    box = (int(1.22 * sigma_px) * 2 + 1,) * 2
    return as_field(cv2.blur(cv2.blur(image, box), box))


def as_field(values: object) -> Field:
    return np.asarray(values, dtype=np.float32)


def crab_colour(rng: Generator) -> Field:
    """Mostly reds, browns and olives, but any hue can come."""
    hue = rng.normal(0.07, 0.07) if rng.random() < 0.7 else rng.random()
    return as_field(colorsys.hsv_to_rgb(hue % 1, rng.beta(1.6, 2.2), rng.uniform(0.13, 0.95)))


def draw_appearance(rng: Generator) -> Appearance:
    """The appearance of any species, in any light."""

    def near(colour: Field, spread: float) -> Field:
        share = min(rng.exponential(spread), 1)
        return as_field((colour + share * (crab_colour(rng) - colour)) * rng.lognormal(0, 0.1))

    def sometimes(chance: float) -> float:
        return rng.random() * (rng.random() < chance)

    shell = crab_colour(rng)
    leg = near(shell, 0.25)
    arm = near(leg, 0.2)
    palm = near(arm, 0.35)
    plate = leg + rng.uniform(0.1, 1) * (as_field([0.9, 0.84, 0.72]) - leg)
    eye = near(shell * 0.3, 0.3)
    palette = as_field([leg, near(leg, 0.5), arm, palm, near(palm, 0.9), eye, shell, plate])
    markings = (crab_colour(rng), 0.35 * shell, 0.65 + 0.35 * shell)
    return Appearance(
        palette=np.clip(palette, 0, 1),
        marking=markings[rng.integers(3)],
        string=as_field(rng.uniform(0.1, 1, 3)),
        blotches=rng.random(),
        mottles=sometimes(0.5),
        spots=sometimes(0.4) ** 0.5,
        grain=rng.random() ** 2,
        bumps=rng.random() ** 2,
        grooves=rng.random(),
        rim=rng.uniform(-0.6, 1) * (rng.random() < 0.6),
        seams=rng.random(),
        shading=rng.uniform(0.15, 1),
        occlusion=rng.uniform(0.05, 1),
        glare=sometimes(0.7),
    )
