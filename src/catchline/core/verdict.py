"""The answer about one piece."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from catchline.core.marks import Panel
from catchline.core.reasons import Reason, as_reasons


class Status(StrEnum):
    OK = "ok"
    UNSURE = "unsure"
    INVALID = "invalid"


@dataclass(frozen=True)
class Verdict:
    """`values` holds only what JSON can: bool, int, finite float, str, and lists of those."""

    status: Status
    reasons: tuple[Reason, ...] = ()
    values: dict[str, Any] = field(default_factory=dict)
    panels: tuple[Panel, ...] = field(default=(), repr=False, compare=False)
    simulated_model: bool = False

    @property
    def reason(self) -> str:
        """The reasons as one English text."""
        return " ".join(self.reasons)

    @classmethod
    def judged(
        cls, values: dict[str, Any], doubts: Sequence[str], panels: tuple[Panel, ...] = ()
    ) -> "Verdict":
        """`ok` if nothing casts doubt on the values, and otherwise `unsure`."""
        return cls(Status.UNSURE if doubts else Status.OK, as_reasons(*doubts), values, panels)
