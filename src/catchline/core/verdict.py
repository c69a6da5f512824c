"""The answer about one piece."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from catchline.core.marks import Panel


class Status(StrEnum):
    OK = "ok"
    UNSURE = "unsure"
    INVALID = "invalid"


@dataclass(frozen=True)
class Verdict:
    """`values` holds only what JSON can: bool, int, finite float, str, and lists of those."""

    status: Status
    reason: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    panels: tuple[Panel, ...] = field(default=(), repr=False, compare=False)
    simulated_model: bool = False

    @classmethod
    def judged(
        cls, values: dict[str, Any], doubts: list[str], panels: tuple[Panel, ...] = ()
    ) -> "Verdict":
        """`ok` if nothing casts doubt on the values, and otherwise `unsure`."""
        return cls(Status.UNSURE if doubts else Status.OK, " ".join(doubts), values, panels)
