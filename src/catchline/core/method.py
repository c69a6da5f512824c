"""How a station learns and decides."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict

T = TypeVar("T")

# Nested dicts and lists of JSON values and NumPy arrays: all that a model file holds.
State = dict[str, Any]
Inspector = Callable[[Piece], Verdict]


class Options(BaseModel):
    """A method's parameters. Subclasses give each field a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


@dataclass(eq=False)
class Example:
    """A labelled animal. Its piece is read on demand, so that a large sheet fits in memory."""

    id: str
    load: Callable[[], Piece]
    labels: Mapping[str, Any]
    group: str | None = None
    fold: str | None = None
    simulated: bool = False
    # Labels that the piece itself is given, in place of an input, and that are never scored.
    given: frozenset[str] = frozenset()
    # Identifies the recordings, once they have been read.
    fingerprint: str | None = None
    # Why a method could not learn from this animal; training reports it.
    refusal: str | None = None
    _measured: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def measure(self, function: Callable[..., T], *arguments: Hashable) -> T | None:
        """`function(piece, *arguments)`, or None if the piece is refused.

        The result is kept for later folds, so it should be small and must not depend on any
        other animal.
        """
        key = (function, arguments)
        if key not in self._measured:
            piece = self.load()
            try:
                self._measured[key] = (
                    InputError(piece.fault) if piece.fault else function(piece, *arguments)
                )
            except InputError as error:
                self._measured[key] = InputError(str(error))  # Drops the frames' arrays.
        result = self._measured[key]
        if isinstance(result, InputError):
            self.refusal = str(result)
            return None
        return cast(T, result)


def measure_all(
    examples: Sequence[Example], function: Callable[..., T], *arguments: Hashable
) -> list[T | None]:
    """Each example's `measure`. The function, its arguments and its result must pickle."""
    return [example.measure(function, *arguments) for example in examples]


@dataclass(frozen=True)
class Method:
    """`fit(examples, options, seed)` learns a state; `build(state, options)` makes it decide.

    Both raise InputError for what the user must mend, as does the inspector for an `invalid`
    piece. The same seed gives the same state.
    """

    summary: str
    options: type[Options]
    fit: Callable[[Sequence[Example], Any, int], State]
    build: Callable[[State, Any], Inspector]
    # Whether `build` accepts an empty state.
    works_untrained: bool = False
    # The options that may change after training, such as an accepted risk.
    adjustable: frozenset[str] = frozenset()
    # Adds labels that follow from others and the options, so that they can be scored too.
    derive_labels: Callable[[Mapping[str, Any], Any], Mapping[str, Any]] | None = None

    def parse_options(self, given: Mapping[str, Any]) -> Options:
        try:
            return self.options.model_validate(given)
        except ValidationError as error:
            mistakes = "; ".join(
                f"{'.'.join(map(str, mistake['loc']))}: {mistake['msg']}"
                for mistake in error.errors()
            )
            known = ", ".join(self.options.model_fields) or "none"
            raise InputError(f"Bad option. {mistakes}. This method's options: {known}.") from None
