"""A crab's photos, to and from files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catchline.core.piece import Piece
from catchline.formats.images import read_image, write_image

_PHOTOS = ("back", "belly")
_NUMBERS = ("weight_g", "mm_per_px")


def decode(cells: Mapping[str, Any]) -> Piece:
    return Piece({name: read_image(cells[name]) for name in _PHOTOS if name in cells})


def encode(piece: Piece, folder: Path, stem: str) -> dict[str, Any]:
    """A line's photos lose nothing, so that a model trains on the pixels that it will meet."""
    suffix = "jpg" if piece.trigger_time_s is None else "png"
    files = {name: f"{stem}_{name}.{suffix}" for name in _PHOTOS if name in piece.arrays}
    for name, file in files.items():
        write_image(folder / file, piece.arrays[name])
    return files | {name: piece.facts[name] for name in _NUMBERS if name in piece.facts}
