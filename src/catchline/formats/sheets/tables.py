"""Finds a sheet's header among titles, delimiters and worksheets."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.core.columns import Column, is_blank
from catchline.core.errors import InputError
from catchline.core.units import plain
from catchline.formats import limits
from catchline.formats.reading import read_text
from catchline.formats.sheets.headers import ANY_UNIT, Header, HeaderMatcher
from catchline.formats.tables.workbooks import is_workbook, worksheets

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_ABOVE_HEADER = 50
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


@dataclass(frozen=True)
class Table:
    header: Sequence[Any]
    matches: list[Header]
    body: Sequence[Sequence[Any]]
    delimiter: str = ""


def read_table(
    source: "Path | DataFrame", columns: Sequence[Column], wanted: Sequence[Column]
) -> Table:
    """The table whose header names most of `wanted`, and at least one of `columns`."""
    matcher = HeaderMatcher(wanted)
    if not isinstance(source, Path):
        return _with_units_row(_frame_table(source, matcher, columns), matcher)
    read = _workbook_table if is_workbook(source) else _text_table
    return _with_units_row(read(source, matcher, columns), matcher)


def _find_header(
    top: Sequence[Sequence[Any]], matcher: HeaderMatcher, columns: Sequence[Column]
) -> tuple[int, list[Header]]:
    """The index and matches of the row that names most columns, one of them in `columns`."""
    found = [
        (index, matches)
        for index, matches in enumerate(map(matcher.matches, top))
        if any(match.column in columns for match in matches)
    ]
    return max(found, key=lambda each: len({m.column.name for m in each[1]}), default=(0, []))


def _no_columns(top: Iterable[Sequence[Any]], columns: Sequence[Column]) -> InputError:
    first = ", ".join(map(str, next((row for row in top if any(row)), ())))[:80]
    expected = ", ".join(column.name for column in columns)
    remedy = "" if first.isascii() else ' If that row looks garbled, save it as "CSV UTF-8".'
    return InputError(
        f"No header names any of the columns {expected}; the first row is {first!r}. "
        f"Add a header row, and check the station.{remedy}"
    )


def _frame_table(frame: "DataFrame", matcher: HeaderMatcher, columns: Sequence[Column]) -> Table:
    """An index with a name is a column too."""
    limits.SHEET_ROWS.check(len(frame))
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    if not (matches := _find_header([header], matcher, columns)[1]):
        raise _no_columns([header], columns)
    rows = frame.itertuples(index=False, name=None)
    return Table(header, matches, [["" if is_blank(c) else c for c in row] for row in rows])


def _workbook_table(path: Path, matcher: HeaderMatcher, columns: Sequence[Column]) -> Table:
    tables: dict[str, Table] = {}
    top: list[list[Any]] = []
    for name, rows in worksheets(path):
        top += rows[:_ROWS_ABOVE_HEADER]
        index, matches = _find_header(rows[:_ROWS_ABOVE_HEADER], matcher, columns)
        if matches:
            tables[name] = Table(rows[index], matches, rows[index + 1 :])
    if not tables:
        raise _no_columns(top, columns)
    tables = {name: table for name, table in tables.items() if table.body} or tables
    most = max(len(table.matches) for table in tables.values())
    best = [name for name, table in tables.items() if len(table.matches) == most]
    if len(best) > 1:
        raise InputError(
            f"The worksheets {', '.join(best)} each hold a table. "
            "Put the rows on one worksheet, or hide the others."
        )
    return tables[best[0]]


def _text_table(path: Path, matcher: HeaderMatcher, columns: Sequence[Column]) -> Table:
    text = read_text(path, limits.SHEET_BYTES, limits.SHEET_LINES)
    lines = _LINE.findall(text)
    limits.LINE_CHARACTERS.check(max(map(len, lines), default=0))
    found = {}
    head = lines[:_ROWS_ABOVE_HEADER]
    for delimiter in (",", *(mark for mark in ";\t| " if mark in "".join(head))):
        limits.SHEET_COLUMNS.check(max((line.count(delimiter) for line in head), default=0))
        top = _split(head, delimiter)
        index, matches = _find_header(top, matcher, columns)
        # Spaces split a title as readily as a header, so they must name several columns.
        if len({match.column.name for match in matches}) > (delimiter == " "):
            found[delimiter] = (len(matches), len(top[index]) * (delimiter != " "), index, matches)
    if not found:
        raise _no_columns(([line.strip()] for line in lines), columns)
    delimiter = max(found, key=lambda delimiter: found[delimiter][:2])
    *_, index, matches = found[delimiter]
    if found[delimiter][1] == 1:
        # In a lone column, a comma is a decimal mark or part of a name.
        delimiter = "\t"
    limits.SHEET_CELLS.check(text.count(delimiter))
    rows = _split(lines, delimiter)
    return Table(rows[index], matches, rows[index + 1 :], delimiter)


def _with_units_row(table: Table, matcher: HeaderMatcher) -> Table:
    """Joins a row of units, such as ",kg,mm,-", to the header above it."""
    units = [plain(str(cell)) for row in table.body[:1] for cell in row]
    under = [(units[m.position], m.column) for m in table.matches if m.position < len(units)]
    if not any(unit in ANY_UNIT for unit, column in under if column.kind == "number") or any(
        unit and (column.kind != "number" or unit[0].isdigit()) for unit, column in under
    ):
        return table
    pairs = zip(table.header, units + [""] * len(table.header), strict=False)
    joined = [f"{name} ({unit})" if unit else name for name, unit in pairs]
    return replace(table, matches=matcher.matches(joined), body=table.body[1:])


def _split(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    try:
        return list(csv.reader(lines, strict=True, **dialect))
    except csv.Error:
        # A quote that is never closed must not swallow the rows below it.
        most = csv.field_size_limit()
        return [next(csv.reader([line[:most].rstrip("\r\n")], **dialect), []) for line in lines]
