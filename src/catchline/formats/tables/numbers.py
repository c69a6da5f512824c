"""Delimited numbers, below any title and header, as instruments and spreadsheets save them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from catchline.formats import limits, reasons
from catchline.formats.limits import Limit
from catchline.formats.tables.dialect import Dialect, find_dialect, sample_of
from catchline.formats.tables.layout import Layout

# The name given to a column of times of day, which holds seconds since midnight.
CLOCK_NAME = "clock (s)"
_JUDGED_COLUMNS = 8
_HEADER_LINES = 50


@dataclass(frozen=True)
class NumberTable:
    # (rows, columns), with NaN for an empty cell.
    values: NDArray[np.float64]
    # One for each column; "" where it has none.
    names: tuple[str, ...]
    # The indices of the lines from the first row to the last.
    span: range
    dialect: Dialect
    # Each column of words: its name, or else its number, and its cell in every row.
    words: dict[str | int, list[str]]


def parse_table(lines: Sequence[str], limit: Limit = limits.TEXT_CELLS) -> NumberTable:
    """A half first or last line is left out. A damaged line between them is an error."""
    sample = sample_of(lines)
    if not sample:
        raise reasons.TABLE_MISSING.error(text="".join(lines[:1])[:60])
    dialect = find_dialect(lines, sample)
    layout = Layout(dialect, [dialect.split(line) for line in sample])
    first = _first_row(lines, layout, range(len(lines)))
    if first is None:
        raise reasons.TABLE_MISSING.error(text=sample[0][:60])
    last = _first_row(lines, layout, range(len(lines) - 1, first, -1)) or first
    span = range(first, last + 1)
    layout.check_ends(lines, span)
    limit.check(len(span) * len(layout.columns))
    values, worded = layout.parse(lines, span)
    if dialect != Dialect(",") and values.shape[1] <= _JUDGED_COLUMNS:
        _refuse_thousands(values)
    header = layout.header(lines[max(0, first - _HEADER_LINES) : first])
    names = [CLOCK_NAME if at in layout.clocks else header[at] for at in layout.columns]
    words = {
        header[at] or at + 1: ["".join(dialect.split(row)[at : at + 1]).strip() for row in worded]
        for at in layout.words
    }
    return NumberTable(values, tuple(names), span, dialect, words)


def _first_row(lines: Sequence[str], layout: Layout, order: range) -> int | None:
    for passed, at in enumerate(order, 1):
        if layout.row(lines[at]):
            return at
        limits.OTHER_LINES.check(passed)
    return None


def _refuse_thousands(values: NDArray[np.float64]) -> None:
    """A column in which 998 is followed by 1.023 was saved with thousands separators."""
    for column in np.abs(values.T):
        if column.max() >= 1000:
            continue
        parts = column[column > np.floor(column)]
        if parts.size and parts.min() > 1 and parts.max() < 100:
            thousands = parts * 1000
            three_decimals = np.allclose(thousands % 1 * (1 - thousands % 1), 0, atol=1e-6)
            whole = column[column == np.floor(column)]
            if (
                three_decimals
                and (thousands.round() % 10).any()
                and whole.size
                and 100 <= whole.max() < 1000
            ):
                raise reasons.TABLE_THOUSANDS.error(text=f"{parts[0]:.3f}")
