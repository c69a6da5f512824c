"""Rows that sum up other rows, such as Total, Average and SD, and so are no animals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from catchline.formats.sheets.headers import Header

_WORDS = (
    r"(grand |sub-? ?)?totals?|sum|summary|overall|averages?|avg|means?|median|min(imum)?|"
    r"max(imum)?|std?\.? ?(dev|err)\w*|std|standard (deviation|error)|variance|count|"
    r"summe|gesamt|mittelwert|durchschnitt|moyenne|somme|promedio|m[eé]dia|gemiddelde"
)
# "Mean ± SD" and "Lot 7 total", but not the name "max 1".
_SUMMARY = re.compile(
    rf"({_WORDS})\b[^\d(]*(\(.*\))?|.* ({_WORDS})\W*|"
    r"\D*(平均|均值|标准[差误]|方差|最[大小]值|中位数|变异系数|[合总小共]计|总[和数重]|计数)\D*|.*汇总",
    re.I,
)
# These may also name an animal, so they count only beside one of the above.
_SHORT = re.compile(r"(n|s\.?[de]\.?m?|c\.?v|var|range|mode|iqr|q[13]|σ|\d+%)\W*(=\s*\d+)?", re.I)
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$")
_LAST_ROWS = 12


def labelled_summaries(rows: Sequence[Sequence[str]], headers: Sequence[Header]) -> set[int]:
    """The indices of the rows that a word marks as summaries."""
    files = [header.position for header in headers if header.column.kind == "file"]
    ids = [header.position for header in headers if header.column.name == "id"]
    # A grade or a remark may well be "average". An id, a sex or a number may not.
    strict = ids + [header.position for header in headers if header.column.kind != "text"]
    own = ids + [h.position for h in headers if h.column.kind in ("file", "choice", "flag")]
    firsts = Counter(next(filter(None, row)) for row in rows)

    def is_marked(row: Sequence[str], words: re.Pattern[str]) -> bool:
        if any(_FILE_NAME.search(row[at]) for at in files if at < len(row)):
            return False
        first = next(filter(None, row))
        # So may a group be called "Total Seafood", but then it has ids or many rows.
        leads = not any(row[at] for at in (ids if firsts[first] <= 2 else own) if at < len(row))
        labels = [row[at] for at in strict if at < len(row)] + [first] * leads
        return any(len(label) < 60 and words.fullmatch(label) for label in labels)

    found = {at for at, row in enumerate(rows) if is_marked(row, _SUMMARY)}
    for start in sorted(found):
        for step in (1, -1):
            at = start + step
            while 0 <= at < len(rows) and at not in found and is_marked(rows[at], _SHORT):
                found.add(at)
                at += step
    return found


def unlabelled_summaries(rows: Sequence[Mapping[str, Any]]) -> range:
    """The last rows, from one that lacks a cell of every animal's and holds their sums or means."""
    for start in range(max(2, len(rows) - _LAST_ROWS), len(rows)):
        numbers = {name: cell for name, cell in rows[start].items() if isinstance(cell, float)}
        lacking = set(rows[0]).difference(*rows[start:])
        cells = (cell for row in rows[start:] for cell in row.values())
        has_file = not all(isinstance(cell, str | float | bool) for cell in cells)
        lacks_a_cell = any(all(name in row for row in rows[:start]) for name in lacking)
        if numbers and lacks_a_cell and not has_file:
            above = [[row[name] for row in rows[:start] if name in row] for name in numbers]
            if all(map(_sums_up, numbers.values(), above)):
                return range(start, len(rows))
    return range(0)


def _sums_up(number: float, above: Sequence[float]) -> bool:
    """Whether the number is the sum or the mean of others that differ, as far as it is rounded."""
    rounding = 0.501 * 10.0 ** -len(f"{number:g}".partition(".")[2])
    return len(set(above)) > 1 and min(abs(number - f(above)) for f in (sum, fmean)) < rounding
