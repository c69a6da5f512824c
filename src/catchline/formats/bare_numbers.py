"""Lines that hold nothing but numbers, parsed at once and not cell by cell."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from string import whitespace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from catchline.formats.dialect import Dialect


def bare_numbers(utf8: bytes, dialect: Dialect, width: int) -> NDArray[np.float64] | None:
    """(lines, width), or None unless each line has that many numbers and empty cells."""
    with suppress(ValueError, TypeError, RuntimeError, ImportError):
        return _as_json(utf8, dialect, width)
    # NumPy also takes quotes, runs of spaces, blank lines, "nan", "+1" and ".5".
    for lines in _for_numpy(utf8.decode(), dialect):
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


def _as_json(utf8: bytes, dialect: Dialect, width: int) -> NDArray[np.float64]:
    """simdjson parses an array of numbers three times as fast as NumPy, to the same values."""
    # It has no wheels for the newest Python.
    import simdjson

    if dialect.delimiter != ",":
        utf8 = utf8.translate(_to_commas(dialect))
    # Every cell ends in a comma or LF. JSON allows no last comma, hence the 0.
    json = np.frombuffer(bytearray(b"[%b\n0]" % utf8), np.uint8)
    cell_ends = ((json == ord(",")) | (json == ord("\n"))).nonzero()[0]
    line_ends = (json[cell_ends] == ord("\n")).reshape(-1, width)
    if not line_ends[:, -1].all() or np.count_nonzero(line_ends) > len(line_ends) or b"[" in utf8:
        raise ValueError("The lines are not rows of one width.")
    json[cell_ends[width - 1 :: width]] = ord(",")

    def parse() -> NDArray[np.float64]:
        array = cast(simdjson.Array, simdjson.Parser().parse(json.data))
        return np.frombuffer(array.as_buffer(of_type="d"))[:-1]

    with suppress(ValueError):
        return parse().reshape(line_ends.shape)
    filled = np.diff(cell_ends, prepend=0).reshape(line_ends.shape) > 1
    if filled.all() or not dialect.delimiter:
        raise ValueError("Empty cells are not what is amiss.")
    json[cell_ends[~filled.ravel()]] = ord(" ")
    table = np.full(filled.shape, np.nan)
    table[filled] = parse()
    return table[filled.any(axis=1)]


@cache
def _to_commas(dialect: Dialect) -> bytes:
    """Translates the delimiter to a comma, and a comma to a point or to what no number holds."""
    delimiter = (dialect.delimiter or " ").encode()
    return bytes.maketrans(b"," + delimiter, b".," if dialect.decimal_comma else b"?,")
