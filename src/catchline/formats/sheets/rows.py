"""A sheet's cells become rows. A bad cell spoils only its own row."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from catchline.core.columns import Column, Row, cell_text, decimal_mark_of
from catchline.core.errors import InputError
from catchline.core.units import plain
from catchline.formats import limits, workbooks
from catchline.formats.reading import read_text, reading
from catchline.formats.sheets.headers import ANY_UNIT, Header, HeaderMatcher, choose
from catchline.formats.sheets.paths import FileFinder
from catchline.formats.sheets.writing import unescape

_COMMON = (
    Column("id", "text", "the row's name", ("编号",)),
    Column("group", "text", "rows that stay together", ("组", "分组", "组别", "批次")),
    Column("fold", "text", "the row's split", ("折",)),
    Column("simulated", "flag", "whether the row is simulated", ("模拟",)),
)
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "-", "--", "—", "–", "/", "?"}
_TOTALS = {"total", "totals", "sum", "合计", "总计", "平均值"}
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$")
_ROWS_ABOVE_HEADER = 50
_NUMBER = re.compile(r"[-+]?[\d.,]+")


@dataclass(frozen=True)
class _Table:
    header: Sequence[Any]
    matches: list[Header]
    body: Sequence[Sequence[Any]]
    delimiter: str = ""


def read_sheet(path: Path, columns: Sequence[Column]) -> list[Row]:
    """Every row that is not blank, with its file cells as absolute paths."""
    names = {column.name for column in columns}
    wanted = [*columns, *(column for column in _COMMON if column.name not in names)]
    with reading(path, "a sheet"):
        in_workbook = path.suffix.lower() in workbooks.SUFFIXES
        matcher = HeaderMatcher(wanted)
        table = (
            _workbook_table(path, matcher, columns)
            if in_workbook
            else _text_table(path, matcher, columns)
        )
        table = _with_units_row(table, matcher)
        headers = sorted(choose(table.matches), key=lambda header: wanted.index(header.column))
        rows = _rows(table, headers, FileFinder(path.parent))
        if not rows:
            raise InputError("It has a header but no rows. Add one row for each animal.")
        return rows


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
    first = next((row for row in top if any(row)), ())
    expected = ", ".join(column.name for column in columns)
    return InputError(
        f"No header names any of the columns {expected}; the first row is "
        f"{', '.join(map(str, first))[:80]!r}. Add a header row, and check the station."
    )


def _workbook_table(path: Path, matcher: HeaderMatcher, columns: Sequence[Column]) -> _Table:
    tables: dict[str, _Table] = {}
    top: list[list[Any]] = []
    for name, rows in workbooks.worksheets(path):
        top += rows[:_ROWS_ABOVE_HEADER]
        index, matches = _find_header(rows[:_ROWS_ABOVE_HEADER], matcher, columns)
        if matches:
            tables[name] = _Table(rows[index], matches, rows[index + 1 :])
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


def _text_table(path: Path, matcher: HeaderMatcher, columns: Sequence[Column]) -> _Table:
    text = read_text(path, limits.SHEET_BYTES, limits.SHEET_LINES, chinese="gb18030")
    lines = list(io.StringIO(text, newline=""))
    found = {}
    for delimiter in ",;\t| ":
        top = _split(lines[:_ROWS_ABOVE_HEADER], delimiter)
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
    return _Table(rows[index], matches, rows[index + 1 :], delimiter)


def _with_units_row(table: _Table, matcher: HeaderMatcher) -> _Table:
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


def _rows(table: _Table, headers: Sequence[Header], finder: FileFinder) -> list[Row]:
    titles = _filled(table.header)
    body = [cells for cells in table.body if _is_an_animal(_filled(cells), titles)]
    limits.SHEET_ROWS.check(len(body))
    mark = _decimal_mark(body, headers, table.delimiter)
    # Labels and settings repeat from row to row.
    parsers = [lru_cache(256, typed=True)(header.column.parse) for header in headers]
    rows = []
    for number, typed in enumerate(body, 1):
        cells: dict[str, Any] = {}
        faults: dict[str, str] = {}
        file_names = []
        for header, parse in zip(headers, parsers, strict=True):
            column = header.column
            cell = typed[header.position] if header.position < len(typed) else ""
            text = str(cell).strip() if isinstance(cell, str) else cell_text(cell)
            if table.delimiter:
                cell = text = unescape(text)
            if not text or (column.name not in ("id", "group") and text.lower() in _NO_VALUE):
                continue
            try:
                if column.kind == "file":
                    file_names.append(text)
                    cells[column.name] = finder.find(text)
                elif column.name == "id":
                    cells["id"] = text
                else:
                    cells[column.name] = parse(cell, _factor(header, cell), mark)
            except InputError as error:
                faults[column.name] = str(error)
        name = cells.pop("id", file_names[0] if file_names else str(number))
        group, fold = cells.pop("group", None), cells.pop("fold", None)
        # In doubt, a row is not passed off as real.
        simulated = cells.pop("simulated", "simulated" in faults)
        if any(cell.strip() for cell in typed[len(table.header) :]):
            fault = (
                f"The row has {len(typed)} cells, but the header has {len(table.header)}. "
                f"Put quotes around any cell that holds {table.delimiter!r}."
            )
            cells, faults = {}, {header.column.name: fault for header in headers}
        rows.append(Row(name, cells, group, fold, simulated, faults))
    return rows


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip(" \t\r\n\xa0\ufeff\x1a\0"))]


def _is_an_animal(filled: list[str], titles: list[str]) -> bool:
    """False for a blank row, a comment, a total, and the header again in joined sheets."""
    if not filled or (len(filled) == 1 and filled[0].startswith(("# ", "```"))):
        return False
    if filled[0].lower().rstrip(":：") in _TOTALS and not any(map(_FILE_NAME.search, filled)):
        return False
    return filled != titles


def _factor(header: Header, cell: object) -> float:
    # Under a header in %, a cell that Excel shows as 45% holds 0.45.
    formatted = header.column.unit == "share" and isinstance(cell, float) and cell <= 1
    return 1.0 if formatted else header.factor


def _decimal_mark(
    body: Sequence[Sequence[Any]], headers: Sequence[Header], delimiter: str
) -> str | None:
    """The mark that the sheet's numbers agree on. Semicolons go with decimal commas."""
    positions = [header.position for header in headers if header.column.kind == "number"]
    cells = {cells[at] for cells in body for at in positions if at < len(cells)}
    numbers = (_NUMBER.match(cell) for cell in cells if isinstance(cell, str))
    marks = {decimal_mark_of(number[0]) for number in numbers if number} - {None}
    if not marks and delimiter == ";":
        return ","
    return marks.pop() if len(marks) == 1 else None
