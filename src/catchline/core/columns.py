"""A station's inputs, settings and labels, and how people type their values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from catchline.core.errors import InputError

_FLAG_WORDS = {
    True: ("1", "1.0", "true", "t", "yes", "y", "是", "有"),
    False: ("0", "0.0", "false", "f", "no", "n", "否", "无"),
}


@dataclass(frozen=True)
class Column:
    """One column of a sheet. A label is scored against the verdict's value of the same name."""

    name: str
    kind: Literal["file", "number", "flag", "choice", "text"]
    help: str
    # The first alias in Chinese is also the column's title on the Chinese page.
    aliases: tuple[str, ...] = ()
    # Each value of a choice (or further words for a flag), with its lower-case spellings.
    spellings: Mapping[Any, tuple[str, ...]] = field(default_factory=dict)
    # A number lies above the first bound and at or below the second.
    bounds: tuple[float, float] = (0.0, math.inf)
    # The input that this label replaces where a row lacks it.
    stands_in_for: str | None = None
    # The verdict's values that give this label's confidence, and its 95% interval.
    confidence: str | None = None
    interval: tuple[str, str] | None = None
    # The panel whose x axis is this label, so that a reviewer can drag it.
    drag_panel: str | None = None
    # The paper's names for accuracy, recall of true and recall of false.
    measure_names: tuple[str, str, str] | None = None

    def parse(self, cell: object) -> Any:
        """The cell as a Path, float, bool or str."""
        text = str(cell).strip()
        if self.kind == "file":
            return Path(text)
        if self.kind == "number":
            return self._number(text)
        if self.kind == "text":
            return text
        words = _FLAG_WORDS if self.kind == "flag" else {}
        for value, spellings in (*words.items(), *self.spellings.items()):
            if text.casefold() in (str(value).casefold(), *spellings):
                return value
        expected = "1 or 0" if self.kind == "flag" else " or ".join(self.spellings)
        raise InputError(f"{self.name} should be {expected}, but is {text!r}. Correct it.")

    def _number(self, text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        low, high = self.bounds
        if not (math.isfinite(number) and low < number <= high):
            limit = f" and at most {high:g}" if math.isfinite(high) else ""
            raise InputError(
                f"{self.name} should be a number above {low:g}{limit}, but is {text!r}. "
                "Correct it, and check its unit."
            )
        return number


@dataclass(frozen=True)
class Row:
    """One animal of a sheet: its parsed, non-empty cells by column name.

    `faults` says, by column name, why a cell could not be parsed.
    """

    id: str
    cells: Mapping[str, Any]
    group: str | None = None
    fold: str | None = None
    simulated: bool = False
    faults: Mapping[str, str] = field(default_factory=dict)
