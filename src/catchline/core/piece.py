"""One animal's recordings, as decoded and not yet measured."""

from __future__ import annotations

import hashlib
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from catchline.core.reasons import Reason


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

    def fingerprint(self) -> str | None:
        """Identifies the recordings. Models store these, so the recipe cannot change."""
        digest = hashlib.sha256()
        for _, array in sorted(self.arrays.items()):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16] if self.arrays else None
