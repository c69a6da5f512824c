"""The real fish scans, and harder versions of them."""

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
