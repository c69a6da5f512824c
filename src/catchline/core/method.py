"""How a station learns and decides."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from catchline.core.errors import InputError
from catchline.core.piece import Piece, Recordings
from catchline.core.reasons import Reason
from catchline.core.system.workers import ordered_map
from catchline.core.verdict import Verdict

T = TypeVar("T")
_KEPT_VARIANTS = 2
_SMALL_PIECE_BYTES, _KEPT_BYTES = 256 << 10, 64 << 20

# Nested dicts and lists of JSON values and NumPy arrays: all that a model file holds.
State = dict[str, Any]
Inspector = Callable[[Piece], Verdict]


class Options(BaseModel):
    """A method's parameters. Subclasses give each field a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def parse_options(options: type[Options], given: Mapping[str, Any], owner: str) -> Options:
    try:
        return options.model_validate(given)
    except ValidationError as error:
        mistakes = "; ".join(
            f"{'.'.join(map(str, mistake['loc']))}: {mistake['msg'].rstrip('.')}"
            for mistake in error.errors()
        )
        known = ", ".join(options.model_fields) or "none"
        raise InputError(f"Bad option. {mistakes}. This {owner}'s options: {known}.") from None


class _Seen(NamedTuple):
    """A piece, with its arrays only if they are small, their names, and what was found in them."""

    piece: Piece
    names: tuple[str, ...]
    findings: dict[Any, Any]


class _Source(NamedTuple):
    """As much of an Example as a worker needs."""

    load: Callable[[], Piece]
    load_part: Callable[[str], Piece] | None
    kept_bytes: int
    fingerprint: str | None
    seen: _Seen | None


@dataclass(eq=False)
class Example:
    """A labelled animal. Its piece is read on demand, so that a large sheet fits in memory."""

    id: str
    load: Callable[[], Piece] = field(repr=False)
    labels: Mapping[str, Any]
    group: str | None = None
    fold: str | None = None
    simulated: bool = False
    # Labels that the piece itself is given, in place of an input, and that are never scored.
    given: frozenset[str] = frozenset()
    # Whether `load` pickles, so that other cores can take a share of the work.
    portable: bool = False
    # Identifies the recordings, once they have been measured or inspected.
    fingerprint: str | None = None
    # Why a method could not learn from this animal; training reports it.
    refusal: str | None = None
    measured: dict[tuple[Any, ...], Any] = field(default_factory=dict, repr=False)
    seen: _Seen | None = field(default=None, init=False, repr=False)
    # Gives a piece with the named array, where that is quicker than `load`.
    load_part: Callable[[str], Piece] | None = field(default=None, repr=False)
    # A piece that is no larger stays in memory once it has been read.
    kept_bytes: int = field(default=0, repr=False)

    def measure(self, function: Callable[..., T], *arguments: Hashable) -> T | None:
        return measure_all([self], function, *arguments)[0]


def keeping_small_pieces(examples: Sequence[Example]) -> list[Example]:
    """Training reads each piece several times, so each gets an even share of a fixed memory."""
    kept_bytes = min(_SMALL_PIECE_BYTES, _KEPT_BYTES // max(len(examples), 1))
    return [replace(example, kept_bytes=kept_bytes) for example in examples]


def measure_all(
    examples: Sequence[Example], function: Callable[..., T], *arguments: Hashable
) -> list[T | None]:
    """Each example's `function(piece, *arguments)`, or None where the piece is refused.

    A result is kept for later folds, so it should be small and must not depend on any other
    animal. The function, its arguments and its result must pickle.
    """
    key = (function, arguments)
    new = [example for example in examples if key not in example.measured]
    for example, result in zip(new, map_pieces(partial(_attempt, *key), new), strict=True):
        # Arguments that were learned from a fold never come back, and must not pile up.
        for stale in [old for old in example.measured if old[0] is function][:-_KEPT_VARIANTS]:
            del example.measured[stale]
        example.measured[key] = result
    results = []
    for example in examples:
        if isinstance(result := example.measured[key], InputError):
            example.refusal, result = str(result), None
        results.append(result)
    return results


def _attempt(function: Callable[..., Any], arguments: tuple[Any, ...], piece: Piece) -> Any:
    try:
        return InputError(*piece.faults) if piece.faults else function(piece, *arguments)
    except InputError as error:
        return InputError(*error.args)  # Drops the frames' arrays.


def map_pieces(job: Callable[[Piece], T], examples: Sequence[Example]) -> Iterator[T]:
    """The job's result for each example's piece, in order."""
    visit = partial(_visit, job)
    sources = [_Source(e.load, e.load_part, e.kept_bytes, e.fingerprint, e.seen) for e in examples]
    portable = all(example.portable for example in examples)
    visits = ordered_map(visit, sources) if portable else map(visit, sources)
    for example, (fingerprint, seen, result) in zip(examples, visits, strict=True):
        example.fingerprint, example.seen = fingerprint, seen
        yield result


def _visit(job: Callable[[Piece], T], source: _Source) -> tuple[str | None, _Seen | None, T]:
    load, load_part, kept_bytes, fingerprint, seen = source
    if seen is None:
        piece = load()
        fingerprint = fingerprint or piece.fingerprint()
        if piece.faults:
            return fingerprint, None, job(piece)
        is_small = sum(array.nbytes for array in piece.arrays.values()) <= kept_bytes
        seen = _Seen(piece if is_small else replace(piece, arrays={}), tuple(piece.arrays), {})
    else:
        piece = seen.piece
    arrays = Recordings(seen.names, piece.arrays, load_part or (lambda _: load()), seen.findings)
    result = job(replace(piece, arrays=arrays))
    return fingerprint, seen if seen.findings or seen.piece.arrays else None, result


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
    # Every word that a model may answer, by value, where its state or options decide them.
    answers: Callable[[State, Any], Mapping[str, Sequence[str]]] | None = None
    # Changes of adjustable options, by name, that `evaluate` scores beside the model itself.
    variants: Callable[[State, Any], Mapping[str, Mapping[str, Any]]] | None = None
    # What a user should know of a trained model, such as a risk that training could not measure.
    notes: Callable[[State, Any], Sequence[Reason]] | None = None
    # The inputs that a model never reads, values that it never gives, and options that do nothing.
    unused: Callable[[State, Any], Collection[str]] | None = None

    def parse_options(self, given: Mapping[str, Any]) -> Options:
        return parse_options(self.options, given, "method")
