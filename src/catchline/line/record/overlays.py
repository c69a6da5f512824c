"""Marks that lie on a piece's own photos, kept with them so that drawing needs no model."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece


def overlays_of(panels: Sequence[Panel], piece: Piece) -> tuple[Panel, ...]:
    """The panels without their images, if each image is the piece's array of that name."""
    if all(each.image is not None and each.image is piece.arrays.get(each.name) for each in panels):
        return tuple(replace(panel, image=None) for panel in panels)
    return ()


def pack(overlays: Sequence[Panel]) -> bytes:
    document = {"overlays": [asdict(overlay) for overlay in overlays]}
    return json.dumps(document, default=lambda xs: np.asarray(xs, float).round(2).tolist()).encode()


def unpack(packed: bytes, piece: Piece) -> tuple[Panel, ...]:
    """The panels, with their images again."""
    return tuple(
        Panel(
            *(each["name"], each["x_label"], each["y_label"]),
            tuple(Mark(**mark) for mark in each["marks"]),
            piece.arrays[each["name"]],
            each["extent"],
        )
        for each in json.loads(packed)["overlays"]
    )
