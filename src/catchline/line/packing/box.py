"""One box, and a piece's place in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum


class BoxState(StrEnum):
    OPEN = "open"
    FULL = "full"
    # For an empty one, after it was full.
    CHANGED = "changed"
    # By hand, before it was full.
    EMPTIED = "emptied"


@dataclass(eq=False)
class Box:
    """`count` and `weight_g` are of the pieces whose results the PLC has taken."""

    number: int
    chute: int
    code: int
    product: str
    target_g: float | None
    target_count: int | None
    opened_s: float
    count: int = 0
    weight_g: float = 0.0
    state: BoxState = BoxState.OPEN
    lot_id: int = 0
    closed_s: float | None = None
    # Pieces that have been given this box, and whose results the PLC has yet to take.
    promised: list[Placing] = field(default_factory=list)
    # The belt time by which its last piece is in it.
    arrival_s: float = 0.0

    @property
    def room(self) -> float:
        """What it lacks once the promised pieces are in: grams, or else pieces."""
        if self.target_g is None:
            return (self.target_count or 0) - self.count - len(self.promised)
        promised_g = sum(placing.weight_g or 0 for placing in self.promised)
        return round(self.target_g - self.weight_g - promised_g, 6)


@dataclass(eq=False)
class Placing:
    """Where a piece is sent. It has no box in the overflow chute, or in a loose product's."""

    chute: int
    weight_g: float | None
    lot_id: int = 0
    box: Box | None = None
    # Whether the PLC took the result. None until that is known.
    taken: bool | None = None
