"""What a crab is graded on, and how well each figure is known."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.piece import Piece
from catchline.stations.crab import text

SEXES = ("female", "male")
MEASURES = ("weight_g", "fatness", "shell_grey")


class Measured(NamedTuple):
    """A value, and the range that its measuring error allows."""

    value: float
    low: float
    high: float

    @classmethod
    def within(cls, value: float, error: float) -> "Measured":
        return cls(value, max(value - error, value / 100), value + error)


@dataclass(frozen=True)
class Traits:
    """`measures` holds those of MEASURES that the inputs allow."""

    sex: str | None = None
    measures: Mapping[str, Measured] = field(default_factory=dict)
    background_grey: float | None = None


def fatness(weight_g: float, length_mm: float) -> float:
    """K = 100 W / L^3, in grams and centimetres."""
    return 100 * weight_g / (length_mm / 10) ** 3


def fatness_range(weight_g: Measured, length_mm: Measured) -> Measured:
    return Measured(
        fatness(weight_g.value, length_mm.value),
        fatness(weight_g.low, length_mm.high),
        fatness(weight_g.high, length_mm.low),
    )


def mm_per_px(piece: Piece) -> float:
    if "mm_per_px" not in piece.facts:
        raise InputError(text.NO_SCALE())
    return float(piece.facts["mm_per_px"])


def require_values(values: Mapping[str, Any], piece: Piece) -> None:
    """Refuses a row that told nothing, which would otherwise pass as `ok`."""
    if not values:
        raise InputError(text.SEX_NOT_LEARNED() if "belly" in piece.arrays else text.NO_INPUT())


def require_some_row(
    examples: Sequence[Example], measure: Callable[..., object], options: Hashable
) -> None:
    """A sheet may teach nothing, but one whose every row is refused is a mistake."""
    if not any(example.measure(measure, options) and not example.refusal for example in examples):
        raise InputError("No row could be measured.")
