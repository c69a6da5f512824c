"""The answer about one piece."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from catchline.core.display import html_table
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

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status.value,
            "reason": self.reason,
            "reasons": [reason.to_json() for reason in self.reasons],
            "values": self.values,
            "simulated_model": self.simulated_model,
        }

    def _repr_html_(self) -> str:
        """For notebooks: the picture, where there is one, and otherwise a table."""
        if self.panels:
            from catchline.formats.pictures import render

            png = base64.b64encode(render(self)).decode()
            return f'<img alt="{self.status}" src="data:image/png;base64,{png}">'
        return html_table({"status": self.status, "reason": self.reason, **self.values}.items())

    @classmethod
    def judged(
        cls, values: dict[str, Any], doubts: Sequence[str], panels: tuple[Panel, ...] = ()
    ) -> "Verdict":
        """`ok` if nothing casts doubt on the values, and otherwise `unsure`."""
        return cls(Status.UNSURE if doubts else Status.OK, as_reasons(*doubts), values, panels)
