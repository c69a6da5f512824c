"""The real fish scans, and harder versions of them."""

import tomllib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from catchline.core.piece import Piece
from catchline.formats.sheets import read_sheet
from catchline.stations.fish import FISH

BELT_HEAD_MM = 52.0


def real_scans(data: Path) -> list[tuple[Piece, float]]:
    rows = read_sheet(data / "fish" / "scans" / "sheet.csv", FISH.columns)
    return [(FISH.read(row), row.cells["head_mm"]) for row in rows]


def belt_scan(data: Path) -> Piece:
    profiles = np.load(data / "fish" / "belt_scan.npy")
    return Piece({"profiles": profiles}, {"step_mm": 0.5, "pitch_mm": 0.16})


def rotated(piece: Piece, rng: Generator) -> Piece:
    points = Rotation.random(rng=rng).apply(piece.arrays["points"]) + rng.normal(0, 300, 3)
    return Piece({**piece.arrays, "points": points})


def mirrored(piece: Piece, rng: Generator) -> Piece:
    return rotated(Piece({**piece.arrays, "points": piece.arrays["points"] * (1, -1, 1)}), rng)


def thinned(piece: Piece, rng: Generator, share: float = 0.5) -> Piece:
    points = piece.arrays["points"]
    return rotated(Piece({"points": points[rng.random(len(points)) < share]}), rng)


def noisy(piece: Piece, rng: Generator, sd_mm: float = 0.15) -> Piece:
    points = piece.arrays["points"]
    points = points + rng.normal(0, sd_mm, points.shape)
    return rotated(Piece({**piece.arrays, "points": points}), rng)


CHANGES: dict[str, Callable[[Piece, Generator], Piece]] = {
    "rotated": rotated,
    "mirrored": mirrored,
    "thinned to a half": thinned,
    "thinned to a quarter": lambda piece, rng: thinned(piece, rng, 0.25),
    "with 0.15 mm noise": noisy,
    "with 0.3 mm noise": lambda piece, rng: noisy(piece, rng, 0.3),
}


def real_outlines(data: Path) -> dict[str, Piece]:
    """Smooth bodies on a belt, built from the back, belly and thickness curves of 21 real fish."""
    with (data / "fish" / "outlines.toml").open("rb") as file:
        shapes = tomllib.load(file)["shape"]
    pieces = {}
    for shape in shapes:
        if "Lateral" in shape["name"] or "backbone" in shape["name"]:
            continue
        scale = 300 / np.ptp(shape["x_b"])
        x, y = np.arange(-30, 330, 0.6), np.arange(-110, 110, 0.6)
        back, belly, thickness = (
            scale * np.interp(x, scale * np.array(shape["x_b"]), shape[key], 0, 0)[:, None]
            for key in ("z_bU", "z_bL", "w_b")
        )
        middle, depth = (back + belly) / 2, back - belly
        if "Broadside" in shape["name"]:
            middle, depth, thickness = 0 * middle, thickness, depth
        inside = 1 - (2 * (y - middle) / np.maximum(depth, 1e-3)) ** 2
        # The head stands clear of the belt, and the tail sags onto it.
        lift = np.where(x[:, None] < x[thickness.argmax()], thickness.max(), thickness)
        height_mm = (inside > 0) * (lift + thickness * np.sqrt(np.abs(inside))) / 2
        pieces[shape["name"]] = Piece(
            {"profiles": 200 - height_mm}, {"step_mm": 0.6, "pitch_mm": 0.6}
        )
    return pieces
