"""One animal's recordings, as decoded and not yet measured."""

from __future__ import annotations

import hashlib
import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from catchline.core.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from catchline.core.reasons import Reason

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Piece:
    """Files, simulators, devices and replay all make pieces.

    `facts` holds what JSON can: calibration (`rate_hz`), scalar inputs (`weight_g`), channel
    names, and labels that may stand in for a missing input. A piece with `faults` could not be
    read or assembled, and inspects as `invalid` with those reasons.
    """

    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    id: str = ""
    trigger_time_s: float | None = None
    encoder_count: int | None = None
    faults: tuple[Reason, ...] = ()

    @property
    def fault(self) -> str | None:
        """The faults as one English text."""
        return " ".join(self.faults) or None

    def __repr__(self) -> str:
        arrays = {name: array.shape for name, array in self.arrays.items()}
        parts = (f"arrays={arrays}", f"facts={reprlib.repr(dict(self.facts))}", self.fault)
        return f"<Piece {self.id!r}: {', '.join(filter(None, parts))}>"

    def finding(self, measure: Callable[[Mapping[str, NDArray[Any]]], T]) -> T:
        """`measure(self.arrays)`, which training and evaluation work out once for each animal.

        The function and its result must pickle, and the result must be small and never changed.
        """
        if not isinstance(self.arrays, Recordings):
            return measure(self.arrays)
        findings = self.arrays.findings
        if measure not in findings:
            try:
                findings[measure] = measure(self.arrays)
            except InputError as error:
                findings[measure] = InputError(*error.args)  # Drops the frames' arrays.
        if isinstance(findings[measure], InputError):
            raise InputError(*findings[measure].args)
        found: T = findings[measure]
        return found

    def for_panel(self, name: str) -> NDArray[Any] | Callable[[], NDArray[Any]]:
        """The array as a panel's image. Showing it is no reason to decode it before it is drawn."""
        is_lazy = isinstance(self.arrays, Recordings)
        return partial(self.arrays.__getitem__, name) if is_lazy else self.arrays[name]

    def fingerprint(self) -> str | None:
        """Identifies the recordings. Models store these, so the recipe cannot change."""
        digest = hashlib.sha256()
        for _, array in sorted(self.arrays.items()):
            digest.update(array.ravel().data)
        return digest.hexdigest()[:16] if self.arrays else None


class Recordings(Mapping[str, "NDArray[Any]"]):
    """A piece's arrays with what was found in them. They are decoded only if someone looks."""

    def __init__(
        self,
        names: tuple[str, ...],
        loaded: Mapping[str, NDArray[Any]],
        load: Callable[[str], Piece],
        findings: dict[Any, Any],
    ) -> None:
        """`load` gives a piece that has at least the named array."""
        self._names, self._load, self.findings = names, load, findings
        self._loaded = dict(loaded)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self:
            raise KeyError(name)
        if name not in self._loaded:
            piece = self._load(name)
            if piece.faults:  # A file has gone since it was first read.
                raise InputError(*piece.faults)
            self._loaded.update(piece.arrays)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
