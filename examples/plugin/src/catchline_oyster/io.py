"""From a sheet's row to a piece, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catchline.plugin import InputError, Panel, Piece, read_image, write_image
from catchline_oyster.text import NO_PHOTO


def decode(cells: Mapping[str, Any]) -> Piece:
    if "photo" not in cells:
        raise InputError(NO_PHOTO())
    return Piece({"photo": read_image(cells["photo"])})


def encode(piece: Piece, folder: Path, stem: str) -> Mapping[str, Any]:
    write_image(folder / f"{stem}.png", piece.arrays["photo"])
    return {"photo": f"{stem}.png"}


def preview(piece: Piece) -> tuple[Panel, ...]:
    return (Panel("photo", "x_px", "y_px", image=piece.arrays["photo"]),)
