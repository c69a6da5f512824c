"""Marks that lie on a piece's own photos, kept with them so that drawing needs no model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece


def overlays_of(panels: Sequence[Panel], piece: Piece) -> tuple[Panel, ...]:
    """The panels without their images, if each image is the piece's array of that name."""
    if all(each.image is not None and each.image is piece.arrays.get(each.name) for each in panels):
        return tuple(replace(panel, image=None) for panel in panels)
    return ()


def pack(overlays: Sequence[Panel]) -> bytes:
    stored = [
        {
            "name": overlay.name,
            "x_label": overlay.x_label,
            "y_label": overlay.y_label,
            "extent": overlay.extent and [float(edge) for edge in overlay.extent],
            "marks": [
                {"kind": m.kind, "label": m.label, "x": _rounded(m.x), "y": _rounded(m.y)}
                for m in overlay.marks
            ],
        }
        for overlay in overlays
    ]
    return json.dumps({"overlays": stored}).encode()


def unpack(packed: bytes, arrays: Mapping[str, NDArray[Any]]) -> tuple[Panel, ...]:
    """The panels, with their images again."""
    return tuple(
        Panel(
            *(each["name"], each["x_label"], each["y_label"]),
            tuple(Mark(m["kind"], m["label"], m["x"], m["y"]) for m in each["marks"]),
            arrays[each["name"]],
            each["extent"],
        )
        for each in json.loads(packed)["overlays"]
    )


def _rounded(coordinates: ArrayLike) -> Any:
    return np.asarray(coordinates, float).round(2).tolist()
