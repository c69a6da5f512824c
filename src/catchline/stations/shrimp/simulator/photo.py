"""A shrimp on a plain belt, as a camera above it sees it.

Flesh is glossy, with soft segments, speckles and torn edges. Shell is tinted, with hard joints, a
rim and legs, and some species' is nearly clear. Every figure is a plausible guess.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

MM_PER_PX = 0.36
WIDTH_PX, HEIGHT_PX = 640, 480
_BELT_RGB = (38, 72, 128)
# The body is painted straight on a sheet of this size, and then bent.
_ALONG, _ACROSS = 320, 96
# The sheet's height in body widths, which leaves room for legs.
_SHEET_WIDTHS = 1.7
_FLESH_G_PER_MM3 = 1.05e-3

Array = NDArray[Any]


@dataclass(frozen=True)
class Look:
    flesh_rgb: tuple[int, int, int]
    shell_rgb: tuple[int, int, int]
    shell_opacity: float
    # The greatest width over the length.
    stoutness: float


LOOKS = {
    "Macrobrachium rosenbergii": Look((214, 196, 184), (104, 122, 128), 0.75, 0.25),
    "Panulirus argus": Look((222, 198, 182), (140, 78, 44), 0.9, 0.24),
    "Penaeus chinensis": Look((205, 200, 190), (184, 172, 132), 0.4, 0.2),
    "Oratosquilla oratoria": Look((158, 146, 142), (96, 92, 74), 0.7, 0.21),
    "Metapenaeus ensis": Look((216, 194, 176), (196, 156, 118), 0.4, 0.22),
}


def photograph(
    rng: Generator,
    species: str,
    length_mm: float,
    shell_mm: tuple[float, float] | None,
    drift: float = 0.0,
    belt_rgb: tuple[int, int, int] = _BELT_RGB,
) -> tuple[NDArray[np.uint8], float]:
    """The photo, and the weight in grams. `drift` dims the lamps and fogs the lens."""
    look = LOOKS[species]
    width_mm = length_mm * look.stoutness * rng.lognormal(0, 0.04)
    along = np.linspace(0, 1, _ALONG, dtype=np.float32)
    radius = (1 - rng.normal(0.62, 0.03) * along**1.4) * (1 + 0.012 * _noise(rng, 1, 24)[0])
    radius *= np.sqrt(np.tanh(along / 0.025) * np.tanh((1 - along) / 0.03)) + 1e-3
    # The section is an ellipse, 0.7 times as deep as it is wide.
    volume_mm3 = 0.7 * np.pi * np.mean((radius * width_mm / 2) ** 2) * length_mm
    sheet = _paint(rng, look, radius, length_mm, width_mm, shell_mm)
    photo = _on_belt(rng, sheet, length_mm, width_mm, belt_rgb)
    photo = cv2.GaussianBlur(photo, (0, 0), 0.6 + 1.5 * drift)
    photo = cv2.convertScaleAbs(photo, alpha=rng.normal(1, 0.02) * (1 - 0.4 * drift))
    top, left = rng.integers(64, size=2)
    photo = cv2.add(photo, _sensor_noise()[top : top + HEIGHT_PX, left : left + WIDTH_PX], dtype=0)
    weight_g = _FLESH_G_PER_MM3 * volume_mm3 * rng.lognormal(0, 0.02)
    return np.asarray(photo, np.uint8), float(weight_g)


@cache
def _sensor_noise() -> Array:
    shape = (HEIGHT_PX + 64, WIDTH_PX + 64, 3)
    return np.rint(np.random.default_rng(0).normal(0, 2, shape)).astype(np.int8)


def _noise(rng: Generator, rows: int, columns: int) -> Array:
    """A smooth field over the sheet, with about that many bumps each way."""
    bumps = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(bumps, (_ALONG, _ACROSS), interpolation=cv2.INTER_CUBIC)


def _paint(
    rng: Generator,
    look: Look,
    radius: Array,
    length_mm: float,
    width_mm: float,
    shell_mm: tuple[float, float] | None,
) -> Array:
    """RGB and cover, with the front at the left and the back at the top."""
    x_mm = np.linspace(0, length_mm, _ALONG, dtype=np.float32)
    y = np.linspace(-_SHEET_WIDTHS, _SHEET_WIDTHS, _ACROSS, dtype=np.float32)[:, None]
    across = y / radius
    cover = np.clip((radius + 0.03 * (y > 0) * _noise(rng, 1, 50) - np.abs(y)) * 30, 0, 1)
    segments = 6 * x_mm / length_mm + 0.12 * np.minimum(across**2, 2) + rng.normal(0, 0.08)
    from_joint = np.abs(segments - np.rint(segments))
    shade = 1 - 0.07 * np.exp(-((from_joint / 0.06) ** 2)) + 0.015 * _noise(rng, 6, 20)
    shade -= 0.05 * np.maximum(_noise(rng, 40, 130) - 1, 0) * (y < 0)
    rgb = shade[..., None] * (look.flesh_rgb * rng.lognormal(0, 0.012, 3)).astype(np.float32)
    if shell_mm:
        start_mm, end_mm = shell_mm
        ragged_mm = x_mm + min(0.8, (end_mm - start_mm) / 12) * _noise(rng, 12, 2)
        inside_mm = np.minimum(ragged_mm - start_mm, end_mm - ragged_mm)
        # A short piece of shell is a flake, which does not go round the body.
        middle = rng.uniform(-0.4, 0.4) * radius
        inside_mm = np.minimum(inside_mm, (end_mm - start_mm - np.abs(y - middle) * width_mm) / 2)
        plate = 1 - 0.35 * np.exp(-((from_joint / 0.03) ** 2)) + 0.07 * _noise(rng, 30, 40)
        rim = 1 - 0.2 * np.exp(-np.minimum((inside_mm / 0.5) ** 2, 30))
        opacity = np.clip(2 * inside_mm + 0.5, 0, 1) * look.shell_opacity * rng.uniform(0.8, 1.1)
        rgb += opacity[..., None] * (plate[..., None] * np.array(look.shell_rgb, np.float32) - rgb)
        rgb *= rim[..., None]
        legs = (np.abs((segments + y) % 1 - 0.5) < 0.1) & (across > 0) & (across < 1.6)
        cover = np.maximum(cover, legs & (inside_mm > 5) & (segments < 5))
    height = np.sqrt(np.clip(1 - across**2, 0, 1))
    gloss = np.exp(-np.minimum(((across + 0.3) / 0.12) ** 2, 30)) * np.maximum(
        _noise(rng, 3, 30), 0
    )
    rgb = rgb * (0.78 + 0.22 * height)[..., None] + 10 * gloss[..., None]
    return np.dstack([rgb, cover]).astype(np.float32)


def _on_belt(
    rng: Generator, sheet: Array, length_mm: float, width_mm: float, belt_rgb: tuple[int, int, int]
) -> Array:
    """Bends the sheet into an arc, in any pose."""
    length_px, height_px = length_mm / MM_PER_PX, _SHEET_WIDTHS * width_mm / MM_PER_PX
    curl, heading = rng.uniform(1.3, 3.0), rng.uniform(0, 2 * np.pi)
    bend_px = length_px / curl
    angles = heading + curl * np.linspace(-0.5, 0.5, 16)
    arc = bend_px * np.column_stack([np.cos(angles), np.sin(angles)])
    low, high = arc.min(axis=0) - height_px / 2, arc.max(axis=0) + height_px / 2
    size = np.minimum(high - low, (WIDTH_PX, HEIGHT_PX)).astype(int)
    left, top = ((np.array([WIDTH_PX, HEIGHT_PX]) - size) * rng.uniform(0.3, 0.7, 2)).astype(int)
    x, y = np.meshgrid(
        *(
            np.arange(n, dtype=np.float32) + np.float32(m)
            for n, m in zip(size, (low + high - size) / 2, strict=True)
        )
    )
    distance, angle = cv2.cartToPolar(x, y)
    turn = (angle - np.float32(heading - np.pi)) % np.float32(2 * np.pi) - np.float32(np.pi)
    columns = (0.5 + turn * float(rng.choice((-1, 1)) / curl)) * (_ALONG - 1)
    rows = (0.5 + (bend_px - distance) / height_px) * (_ACROSS - 1)
    # Colour is multiplied by cover first, so that the sheet's edge blends rightly.
    sheet = np.dstack([sheet[..., :3] * sheet[..., 3:], sheet[..., 3]])
    bent = cv2.remap(sheet, columns.astype(np.float32), rows.astype(np.float32), cv2.INTER_LINEAR)
    light = rng.normal(1, 0.03, (3, 4, 1)) * belt_rgb
    photo = cv2.resize(np.clip(light, 0, 255).astype(np.uint8), (WIDTH_PX, HEIGHT_PX))
    under = photo[top : top + size[1], left : left + size[0]]
    shadow = 1 - 0.25 * cv2.blur(bent[..., 3], (13, 13))
    under[:] = cv2.convertScaleAbs(under * (shadow * (1 - bent[..., 3]))[..., None] + bent[..., :3])
    return photo
