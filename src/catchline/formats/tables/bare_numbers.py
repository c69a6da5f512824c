"""Lines that hold nothing but numbers, parsed at once and not cell by cell."""

from collections.abc import Iterator
from contextlib import suppress
from string import whitespace

import numpy as np
from numpy.typing import NDArray

from catchline.formats.tables.dialect import Dialect


def bare_numbers(text: str, dialect: Dialect, width: int) -> NDArray[np.float64] | None:
    """(lines, width), or None unless each line has that many numbers and empty cells."""
    for lines in _for_numpy(text, dialect):
        with suppress(ValueError):
            table = np.loadtxt(
                lines, delimiter=dialect.delimiter, comments=None, quotechar='"', ndmin=2
            )
            return table if table.shape[1] == width else None
    return None


def _for_numpy(text: str, dialect: Dialect) -> Iterator[list[str]]:
    """The lines, and then the lines with "nan" in each empty cell."""
    mark = dialect.delimiter or ""
    if not text.strip(mark + whitespace):
        return
    lines = (text.replace(",", ".") if dialect.decimal_comma and mark != "," else text).split("\n")
    yield lines
    if mark:
        gap, filled = mark * 2, f"{mark}nan{mark}"
        yield [
            f"{mark}{line}{mark}".replace(gap, filled).replace(gap, filled)[1:-1]
            for line in lines
            if line.strip(mark)
        ]
