"""How a text table of numbers is punctuated, judged from a sample of its lines."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from catchline.formats import limits, reasons

# A time of day, after a date or not.
CLOCK = re.compile(r"(?<![\d:])(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)")
DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d|\d([-/.])\d\d?\2\d{4}")
# Arduino prints ovf for a float that is too large, and Excel has its own words.
_NO_VALUE = {"", "-", "--", "?", "na", "n/a", "#n/a", "null", "none", "ovf", "#div/0!", "#num!"}
_SAMPLED_LINES = 12
DIGIT = re.compile(r"\d")
_COMMA_NUMBER = re.compile(r"\s*[-+]?(0|[1-9]\d*)(?:,(\d+)([eE][-+]?\d+)?)?\s*")
_GROUPED = re.compile(r"([-+]?\d{1,3}([,.' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


@dataclass(frozen=True)
class Dialect:
    # None is any run of spaces.
    delimiter: str | None
    decimal_comma: bool = False

    def split(self, line: str) -> list[str]:
        if '"' in line and len(line) < csv.field_size_limit():
            return next(csv.reader([line], delimiter=self.delimiter or " ", skipinitialspace=True))
        return line.split(self.delimiter)

    def number(self, cell: str) -> float | None:
        """The cell's number, NaN if it marks a missing one, or None if it is other text."""
        try:
            return float(cell.replace(",", ".") if self.decimal_comma else cell)
        except ValueError:
            typed, cell = cell, normalize("NFKC", cell).replace("−", "-").strip()
        if cell.lower() in _NO_VALUE:
            return math.nan
        # A lone comma or point is not known to set off thousands.
        if (grouped := _GROUPED.fullmatch(cell)) and (grouped[3] or grouped[2] in "' "):
            return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
        return self.number(cell) if cell != typed else None

    def numbers(self, lines: Sequence[str]) -> NDArray[np.float64] | None:
        """All the lines at once, or None unless they hold only numbers and empty cells."""
        mark = self.delimiter or ""
        if self.decimal_comma and mark != ",":
            lines = [line.replace(",", ".") for line in lines]
        if not any(line.replace(mark, "").strip() for line in lines):
            return None
        gap, nan = mark * 2, f"{mark}nan{mark}"
        with_nan = (
            f"{mark}{line}{mark}".replace(gap, nan).replace(gap, nan)[1:-1]
            for line in lines
            if line.strip(mark)
        )
        for rows in (lines, with_nan) if mark else (lines,):
            with suppress(ValueError):
                return np.loadtxt(
                    rows, delimiter=mark or None, comments=None, quotechar='"', ndmin=2
                )
        return None


def sample_of(lines: Sequence[str]) -> list[str]:
    """Lines with digits from all through the file, so that a title or a footer is outvoted."""
    spread = lines[len(lines) // 10 :: len(lines) // _SAMPLED_LINES + 1 | 1]
    sample = [line for line in spread if DIGIT.search(line)]
    if len(sample) > 3:
        return sample
    return [line for line in lines[: 2 * limits.OTHER_LINES.most] if DIGIT.search(line)][-50:]


def find_dialect(lines: Sequence[str], sample: Sequence[str]) -> Dialect:
    # A long line shows its punctuation in its first cells.
    sample = [line[:400] for line in sample]
    for delimiter in "\t;|":
        if 2 * sum(delimiter in line for line in sample) >= len(sample):
            return _with_decimal_mark(delimiter, sample)
    if 2 * sum("," in line for line in sample) < len(sample):
        return _with_decimal_mark(None, sample)
    if any(" " in line.strip() for line in sample):
        spaced = Dialect(None, decimal_comma=True)
        separates = any(re.search(r",\D", line) for line in sample)
        if not separates and _share_of_numbers(spaced, sample) > _share_of_numbers(
            Dialect(","), sample
        ):
            return spaced
    if all(map(_COMMA_NUMBER.fullmatch, sample)) and _one_column_of_decimals(lines):
        return Dialect(None, decimal_comma=True)
    quoted = [number for line in sample for number in re.findall(r'"(-?\d+,\d+)"', line)]
    if quoted and all(
        _GROUPED.fullmatch(number) and number.strip("-")[0] != "0" for number in quoted
    ):
        raise reasons.TABLE_THOUSANDS.error(text=quoted[0])
    return Dialect(",", decimal_comma=bool(quoted))


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def _share_of_numbers(dialect: Dialect, sample: Sequence[str]) -> float:
    cells = [cell for line in sample for cell in dialect.split(line)]
    return sum(dialect.number(cell) is not None for cell in cells) / len(cells)


def _with_decimal_mark(delimiter: str | None, sample: Sequence[str]) -> Dialect:
    cells = [cell.strip() for line in sample for cell in Dialect(delimiter).split(line)]
    with_comma = any("," in cell and _COMMA_NUMBER.fullmatch(cell) for cell in cells)
    # Without a decimal point anywhere, a comma in a line that was not sampled is the mark too.
    return Dialect(delimiter, with_comma or (delimiter == ";" and "." not in "".join(cells)))


def _one_column_of_decimals(lines: Sequence[str]) -> bool:
    """Whether lines such as 512,498 are one number each, and not two."""
    lines = lines[:2000]
    first = next((index for index, line in enumerate(lines) if _COMMA_NUMBER.fullmatch(line)), 0)
    header = next((line for line in reversed(lines[:first]) if line.strip()), "")
    # No whole number is written -0, and few are written 052.
    if re.search(r"\n[ \t]*-0,\d", "\n".join(["", *lines[first:]])):
        return True
    if "," in header.strip(", ") and re.search(r"[^\W\d]", header) and not DATE.search(header):
        return False
    numbers = [match for match in map(_COMMA_NUMBER.fullmatch, lines) if match and match[2]]
    if any(re.match(r"0\d", number[2]) or number[3] for number in numbers):
        return True
    if any(len(number[2]) > 1 for number in numbers):
        return False
    if not header and numbers:
        raise reasons.TABLE_COMMA.error(text=numbers[0][0].strip())
    return True
