"""Delimited numbers, below any title and header, as instruments and spreadsheets save them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.formats import limits, workbooks
from catchline.formats.dialect import Dialect, find_dialect, sample_of
from catchline.formats.layout import Layout
from catchline.formats.limits import Limit
from catchline.formats.reading import read_text

# The name given to a column of times of day, which holds seconds since midnight.
CLOCK_NAME = "clock (s)"
_JUDGED_COLUMNS = 8


@dataclass(frozen=True)
class NumberTable:
    # (rows, columns), with NaN for an empty cell. Columns of words are left out.
    values: NDArray[np.float64]
    # One for each column; "" where it has none.
    names: tuple[str, ...]
    # The indices of the lines from the first row to the last.
    span: range
    dialect: Dialect


def read_lines(path: Path) -> list[str]:
    """The lines of a text file, or of a workbook's fullest worksheet with tabs between cells."""
    if path.suffix.lower() in workbooks.SUFFIXES:
        rows = max((rows for _, rows in workbooks.worksheets(path)), key=len)
        return ["\t".join(" ".join(str(cell).split()) for cell in row) for row in rows]
    text = read_text(path, limits.TEXT_BYTES, limits.TEXT_LINES)
    if len(text) > limits.TEXT_CELLS.most:
        limits.TEXT_CELLS.check(max(map(text.count, ",;\t|")))
    # A logger on Windows turns a device's CR LF into CR CR LF. DOS ends a file with 1A.
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.rstrip("\0\x1a\n").split("\n")
    if len(text) > limits.LINE_CHARACTERS.most:
        limits.LINE_CHARACTERS.check(max(map(len, lines)))
    return lines


def parse_table(lines: Sequence[str], limit: Limit = limits.TEXT_CELLS) -> NumberTable:
    """A half first or last line is left out. A damaged line between them is an error."""
    sample = sample_of(lines)
    if not sample:
        raise InputError("It holds no numbers. Check that it is the right file.")
    dialect = find_dialect(lines, sample)
    layout = Layout(dialect, [dialect.split(line) for line in sample])
    first = next((at for at, line in enumerate(lines) if layout.row(line)), None)
    if first is None:
        raise InputError(f"It holds no table of numbers: a line reads {sample[0][:60]!r}.")
    last = next(at for at in range(len(lines) - 1, -1, -1) if layout.row(lines[at]))
    span = range(first, last + 1)
    layout.check_ends(lines, span)
    limit.check(len(span) * len(layout.columns))
    values = layout.parse(lines, span)
    if dialect != Dialect(",") and values.shape[1] <= _JUDGED_COLUMNS:
        _refuse_thousands(values)
    header = layout.header(lines[:first])
    names = [CLOCK_NAME if at in layout.clocks else header[at] for at in layout.columns]
    return NumberTable(values, tuple(names), span, dialect)


def _refuse_thousands(values: NDArray[np.float64]) -> None:
    """A column in which 998 is followed by 1.023 was saved with thousands separators."""
    for column in np.abs(values.T):
        parts = column[column % 1 > 0]
        if parts.size and parts.min() > 1 and parts.max() < 100:
            thousands = parts * 1000
            three_decimals = np.allclose(thousands % 1 * (1 - thousands % 1), 0, atol=1e-6)
            whole = column[column % 1 == 0]
            if (
                three_decimals
                and (thousands.round() % 10).any()
                and whole.size
                and 100 <= whole.max() < 1000
            ):
                raise InputError(
                    f"It holds both {whole.max():.0f} and {parts[0]:.3f}, whose mark may set off "
                    "thousands or decimals. Save the numbers without thousands separators."
                )
