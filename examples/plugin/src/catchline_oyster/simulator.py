"""A pale, wavy-edged shell on a dark belt."""

import cv2
import numpy as np

from catchline.plugin import Piece, Specimen

_MM_PER_PX, _SIDE_PX = 0.5, 360


def simulate(rng: np.random.Generator, *, drift: float = 0.0) -> Specimen:
    """`drift`, from 0 to 1, dims the lamp."""
    length_mm = rng.uniform(70, 120)
    width_mm = length_mm * rng.uniform(0.55, 0.7)
    angles = np.linspace(0, 2 * np.pi, 200)
    frill = 1 + 0.02 * np.sin(13 * angles + rng.uniform(0, 2 * np.pi))
    edge_mm = (length_mm * np.cos(angles) + 1j * width_mm * np.sin(angles)) / 2 * frill
    edge_px = edge_mm * np.exp(1j * rng.uniform(0, np.pi)) / _MM_PER_PX + (1 + 1j) * _SIDE_PX / 2
    photo = np.full((_SIDE_PX, _SIDE_PX), 40, np.uint8)
    cv2.fillPoly(photo, [np.column_stack([edge_px.real, edge_px.imag]).astype(np.int32)], 170)
    photo = rng.normal(photo * (1 - 0.4 * drift), 4).clip(0, 255).astype(np.uint8)
    meat_g = 2.6e-5 * (length_mm * width_mm) ** 1.5 * rng.lognormal(0, 0.06)
    piece = Piece({"photo": photo}, {"mm_per_px": _MM_PER_PX})
    return Specimen(piece, {"meat_g": round(meat_g, 1)}, group=f"bed {rng.integers(1, 7)}")
