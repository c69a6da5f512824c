"""Continuous recordings, and the cutting of them into pieces."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from catchline.core.piece import Piece

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive rows of a stream: samples x channels, or profiles x points.

    `first_index` counts rows since the stream began, lost ones included, so a block that does not
    start where the last one ended marks a gap. The optional arrays have one entry a row;
    encoder counts are unwrapped.
    """

    rows: NDArray[Any]
    first_index: int
    trigger: NDArray[np.bool_] | None = None
    encoder_counts: NDArray[np.int64] | None = None


class Splitter(Protocol):
    """Finds each animal in a stream. The blocks' sizes never change the result.

    A piece carries the splitter's facts, plus `first_index` and `end_index` for the rows it
    spans, and the encoder count at its first row. Touching animals and gaps give a piece with a
    fault. Memory stays bounded.
    """

    def push(self, block: Block) -> list[Piece]: ...

    def finish(self) -> list[Piece]:
        """The pieces still open when the stream ends."""


@dataclass(frozen=True, eq=False)
class Passage:
    """A simulated stream's next stretch: one animal, and the empty belt around it.

    `facts` are what a splitter needs, and the animal lies between the two stream indices.
    """

    block: Block
    facts: Mapping[str, Any]
    labels: Mapping[str, Any]
    first_index: int
    end_index: int
