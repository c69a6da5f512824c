"""A station's inputs, settings and labels, and how people type their values."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from catchline.core.errors import InputError
from catchline.core.reasons import Reason, ReasonCode
from catchline.core.units import UNITS, plain

CELL_NOT_A_CHOICE = ReasonCode(
    "cell_not_a_choice",
    320,
    "{column} should be {choices}, but is {text!r}. Correct it. "
    'If you typed something else, save the sheet as "CSV UTF-8".',
    "{column} 应为 {choices}，实为 {text!r}。请更正。"
    "如果输入的并非此内容，请将表格另存为“CSV UTF-8”。",
)
CELL_NOT_A_NUMBER = ReasonCode(
    "cell_not_a_number",
    321,
    "{column} should be a number above {low}, but is {text!r}. Correct it, and check its unit.",
    "{column} 应为大于 {low} 的数，实为 {text!r}。请更正，并检查单位。",
)
CELL_TOO_LARGE = ReasonCode(
    "cell_too_large",
    322,
    "{column} should be at most {high:g}, but is {text!r}. Correct it, and check its unit.",
    "{column} 不应大于 {high:g}，实为 {text!r}。请更正，并检查单位。",
)
CELL_THOUSANDS = ReasonCode(
    "cell_thousands",
    323,
    "{column} is {text!r}, whose mark may set off thousands or decimals. "
    "Write it without a thousands separator, or with another count of decimals.",
    "{column} 为 {text!r}，其中的符号可能是千位分隔符，也可能是小数点。"
    "请去掉千位分隔符，或改用其他小数位数。",
)
CELL_FORMULA_ERROR = ReasonCode(
    "cell_formula_error",
    324,
    "{column} is the spreadsheet error {text}. Correct its formula, or empty the cell.",
    "{column} 是电子表格错误值 {text}。请更正公式，或清空该单元格。",
)

_FLAG_WORDS = {
    True: ("1", "true", "t", "yes", "y", "是", "有", "真", "✓", "√"),
    False: ("0", "false", "f", "no", "n", "否", "无", "没有", "假"),
}
_BARE = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_QUANTITY = re.compile(r"([-+]?[\d.,][\d.,' ]{0,40}?(?:[eE][-+]?\d+)?) ?((?:[^\W\d]|%)\D*)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ,.']\d{3})+")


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
    # The page asks before it saves a label outside this range.
    plausible: tuple[float, float] | None = None
    # The input that this label replaces where a row lacks it.
    stands_in_for: str | None = None
    # The verdict's values that give this label's confidence, and its 95% interval.
    confidence: str | None = None
    interval: tuple[str, str] | None = None
    # The panel whose x axis is this label, so that a reviewer can drag it.
    drag_panel: str | None = None
    # The paper's names for accuracy, recall of true and recall of false.
    measure_names: tuple[str, str, str] | None = None

    @property
    def unit(self) -> str | None:
        """The family in `UNITS` that a number's name ends with."""
        named = [family for family in UNITS if f"_{self.name}".endswith(f"_{family}")]
        return max(named, key=len) if named and self.kind == "number" else None

    def parse(self, cell: object, factor: float = 1.0, decimal_mark: str | None = None) -> Any:
        """The cell as a Path, float, bool or str. An array in place of a file stays as it is.

        `factor` converts from the unit in a sheet's header. `decimal_mark` is the one that the
        sheet's other numbers use, which settles a number such as 1,300.
        """
        if self.kind == "file":
            return cell if holds_samples(cell) else Path(str(cell).strip())
        text = cell_text(cell)
        if self.kind == "number":
            return self._number(text, factor, decimal_mark if isinstance(cell, str) else ".")
        if self.kind == "text":
            return text
        words = _FLAG_WORDS if self.kind == "flag" else {}
        typed = one_spelling(text)
        for value, spellings in (*words.items(), *self.spellings.items()):
            if typed in map(one_spelling, (str(value), *spellings)):
                return value
        choices = "1 / 0" if self.kind == "flag" else " / ".join(self.spellings)
        raise InputError(CELL_NOT_A_CHOICE(column=self.name, choices=choices, text=text[:40]))

    def _number(self, text: str, factor: float, decimal_mark: str | None) -> float:
        number = math.nan
        if factor == 1 and decimal_mark != "," and _BARE.fullmatch(text):
            number = float(text)
        elif typed := _QUANTITY.fullmatch(normalize("NFKC", text).replace("−", "-")):
            digits, unit = typed.groups()
            if unit:
                factor = UNITS.get(self.unit or "", {}).get(plain(unit), math.nan)
            number = self._digits(digits, decimal_mark)
            if factor != 1:
                # 0.1845 kg is 184.5 g, not 184.49999999999997.
                number = float(f"{number * factor:.14g}")
        low, high = self.bounds
        if not low < number < math.inf:
            raise InputError(CELL_NOT_A_NUMBER(column=self.name, low=f"{low:g}", text=text[:40]))
        if number > high:
            raise InputError(CELL_TOO_LARGE(column=self.name, high=high, text=text[:40]))
        return number

    def _digits(self, digits: str, sheet_mark: str | None) -> float:
        mark = decimal_mark_of(digits) or sheet_mark
        if _THOUSANDS_OR_DECIMAL.fullmatch(digits) and ("," if "," in digits else ".") != (
            mark or "."
        ):
            raise InputError(CELL_THOUSANDS(column=self.name, text=digits))
        whole, _, decimals = digits.partition(mark or ".")
        if _GROUPED.fullmatch(whole):
            whole = re.sub(r"[ ,.']", "", whole)
        try:
            return float(f"{whole}.{decimals}" if decimals else whole)
        except ValueError:
            return math.nan


def holds_samples(cell: object) -> bool:
    """Whether the cell is an array, a nested list or a PIL image, given in place of a file."""
    is_array = getattr(cell, "ndim", 0) > 0 or hasattr(cell, "getbands")
    return is_array or isinstance(cell, list | tuple)


def is_blank(cell: object) -> bool:
    """Whether the cell is empty, None or NaN, or pandas' NA or NaT."""
    if isinstance(cell, str):
        return not cell.strip()
    return not holds_samples(cell) and str(cell) in ("None", "nan", "<NA>", "NaT")


def cell_text(cell: object) -> str:
    """The cell's text. Excel's and pandas' 1.0 is the 1 that a person typed."""
    text = str(cell).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def decimal_mark_of(number: str) -> str | None:
    """The decimal mark that a number shows beyond doubt, if any."""
    last = max(number.rfind("."), number.rfind(","))
    if last < 0 or _THOUSANDS_OR_DECIMAL.fullmatch(number):
        return None
    if number.count(number[last]) > 1:
        return "." if number[last] == "," else ","
    return number[last]


@lru_cache(maxsize=1024)
def one_spelling(word: str) -> str:
    """One form for "Shell on", "shell-on" and "shell_on."."""
    return re.sub(r"[\s_-]+(?=\D)|\.$", "", " ".join(normalize("NFKC", word).casefold().split()))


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
    faults: Mapping[str, Reason] = field(default_factory=dict)
