"""The two photos, with what was found in them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.typing import NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece


def mark(kind: Literal["curve", "outline"], label: str, points: NDArray[Any]) -> Mark:
    return Mark(kind, label, points[:, 0], points[:, 1])


def photo_panels(
    piece: Piece, marks: Mapping[str, Sequence[Mark]] | None = None
) -> tuple[Panel, ...]:
    return tuple(
        Panel(name, "x (px)", "y (px)", tuple((marks or {}).get(name, ())), piece.for_panel(name))
        for name in ("back", "belly")
        if name in piece.arrays
    )
