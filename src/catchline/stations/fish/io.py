"""Scans as files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.formats.surfaces import PointCloud, read_surface
from catchline.stations.fish import text


def decode(cells: Mapping[str, Any]) -> Piece:
    """Spacings that the file states outrank the row's, which may be meant for other files."""
    if "file" not in cells:
        raise InputError(text.NO_SCAN())
    surface = read_surface(cells["file"], cells.get("z_scale_mm"))
    if isinstance(surface, PointCloud):
        faces = {} if surface.faces is None else {"faces": surface.faces}
        return Piece({"points": surface.points_mm, **faces})
    stated = {"step_mm": surface.step_mm, "pitch_mm": surface.pitch_mm}
    facts: dict[str, Any] = {name: value for name, value in stated.items() if value}
    if any(surface.origin_mm):
        facts["origin_mm"] = list(surface.origin_mm)
    return Piece({"profiles": surface.z_mm}, facts)


def encode(piece: Piece, folder: Path, stem: str) -> dict[str, Any]:
    if "profiles" in piece.arrays:
        name = f"{stem}.npy"
        np.save(folder / name, piece.arrays["profiles"])
    else:
        import trimesh

        name = f"{stem}.ply"
        points, faces = piece.arrays["points"], piece.arrays.get("faces")
        trimesh.Trimesh(points, faces, process=False).export(str(folder / name))
    settings = ("step_mm", "pitch_mm", "mm_per_unit")
    return {"file": name, **{key: piece.facts[key] for key in settings if key in piece.facts}}
