"""A sheet's cells become rows. A bad cell spoils only its own row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.core.columns import (
    CELL_FORMULA_ERROR,
    Column,
    Row,
    cell_text,
    decimal_mark_of,
    holds_samples,
    one_spelling,
)
from catchline.core.errors import InputError
from catchline.core.reasons import Reason
from catchline.formats import limits, reasons
from catchline.formats.reading import reading
from catchline.formats.sheets.headers import Header, choose
from catchline.formats.sheets.paths import FileFinder
from catchline.formats.sheets.summaries import labelled_summaries, unlabelled_summaries
from catchline.formats.sheets.tables import Table, read_table
from catchline.formats.sheets.writing import unescape

if TYPE_CHECKING:
    from pandas import DataFrame

_COMMON = (
    Column("id", "text", "the row's name", ("编号",)),
    Column("group", "text", "rows that stay together", ("组", "分组", "组别", "批次")),
    Column("fold", "text", "the row's split", ("折",)),
    Column("simulated", "flag", "whether the row is simulated", ("模拟",)),
)
_NO_VALUE = {"na", "n/a", "nan", "null", "-", "--", "—", "―", "–", "/", "?"}
# As Excel writes them in English, German and French, and LibreOffice's Err:502.
_FORMULA_ERROR = re.compile(r"#[A-Z][A-Z/0_¡]+[!?]|#N/?[AVD]|#{3,}|Err:\d{3}")
_BLANKS = " \t\r\n\xa0\ufeff\x1a\0"
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def read_sheet(source: "Path | DataFrame", columns: Sequence[Column]) -> list[Row]:
    """Every animal's row. File names become absolute: a DataFrame's from the working folder."""
    names = {column.name for column in columns}
    wanted = [*columns, *(column for column in _COMMON if column.name not in names)]
    with reading(source):
        table = read_table(source, columns, wanted)
        headers = sorted(choose(table.matches), key=lambda header: wanted.index(header.column))
        folder = source.parent if isinstance(source, Path) else Path()
        rows = _rows(table, headers, FileFinder(folder))
        if not rows:
            raise InputError("It has a header but no rows. Add one row for each animal.")
        return rows


def _rows(table: Table, headers: Sequence[Header], finder: FileFinder) -> list[Row]:
    body, width = _animals(table, headers), len(table.header)
    typed = {header.column.name: _cells(body, header, table.delimiter) for header in headers}
    mark = _decimal_mark(typed, headers, table.delimiter)
    parsed: list[dict[str, Any]] = [{} for _ in body]
    faults: list[dict[str, Reason]] = [{} for _ in body]
    for header in headers:
        name = header.column.name
        # Labels and settings repeat from row to row.
        value_of = cache(partial(_value, header, mark, finder))
        for cell, its_cells, its_faults in zip(typed[name], parsed, faults, strict=True):
            value = value_of(cell) if isinstance(cell, str | float) else cell
            if isinstance(value, Reason):
                its_faults[name] = value
            elif value is not None:
                its_cells[name] = value
    files = [typed[header.column.name] for header in headers if header.column.kind == "file"]
    summaries, rows = unlabelled_summaries(parsed), []
    for at, (cells, its_faults) in enumerate(zip(parsed, faults, strict=True)):
        name = cells.pop("id", None) or _first_file(files, at) or str(at + 1)
        group, fold = cells.pop("group", None), cells.pop("fold", None)
        # In doubt, a row is not passed off as real.
        simulated = cells.pop("simulated", "simulated" in its_faults)
        if at in summaries:
            cells, its_faults = {}, dict.fromkeys(typed, reasons.ROW_IS_SUMMARY())
        if any(map(_text, body[at][width:])):
            wide = reasons.ROW_TOO_WIDE(count=len(body[at]), width=width, delimiter=table.delimiter)
            cells, its_faults = {}, dict.fromkeys(typed, wide)
        rows.append(Row(name, cells, group, fold, simulated, its_faults))
    return rows


def _animals(table: Table, headers: Sequence[Header]) -> list[Sequence[Any]]:
    """The rows other than blanks, comments, summaries, and the header again in joined sheets."""
    titles, rows, texts = list(filter(None, map(_text, table.header))), [], []
    for cells in table.body:
        filled = list(filter(None, text := list(map(_text, cells))))
        if filled and filled != titles and (filled[1:] or not filled[0].startswith(("# ", "```"))):
            rows.append(cells)
            texts.append(text)
    summaries = labelled_summaries(texts, headers)
    limits.SHEET_ROWS.check(len(rows) - len(summaries))
    return [cells for at, cells in enumerate(rows) if at not in summaries]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip(_BLANKS)
    # An array stands for a file.
    return "array.npy" if holds_samples(cell) else str(cell)


def _cells(body: Sequence[Sequence[Any]], header: Header, delimiter: str) -> list[Any]:
    """A column's text, or "" for no value. Numbers and arrays that came as such stay so."""
    at, column = header.position, header.column
    cells = [row[at] if at < len(row) else "" for row in body]
    if delimiter:
        cells = [unescape(cell.strip()) for cell in cells]
    else:
        cells = [_typed(cell, column) for cell in cells]
    if column.name not in ("id", "group"):
        cells = ["" if _text(cell).lower() in _NO_VALUE else cell for cell in cells]
    if column.kind != "text" or column.name == "id":
        return cells
    # "Lot A" and "lot a" as two groups would put one lot on both sides of a split.
    usual: dict[str, str] = {}
    counts = Counter(cells).most_common()
    spelled = {cell: usual.setdefault(one_spelling(cell), cell) for cell, _ in counts if cell}
    return [spelled.get(cell, "") for cell in cells]


def _typed(cell: object, column: Column) -> object:
    if column.kind == "number" and isinstance(cell, float):
        return cell
    if column.kind == "file" and holds_samples(cell):
        return cell
    return cell.strip() if isinstance(cell, str) else cell_text(cell)


def _value(header: Header, mark: str | None, finder: FileFinder, cell: str | float) -> object:
    """The cell's value, None if it has none, or the Reason why it has no valid one."""
    column = header.column
    if cell == "":
        return None
    if _FORMULA_ERROR.fullmatch(str(cell)) and column not in _COMMON:
        return CELL_FORMULA_ERROR(column=column.name, text=cell)
    # Under a header in %, a cell that Excel shows as 45% holds 0.45.
    formatted = isinstance(cell, float) and cell <= 1 and column.unit == "share"
    try:
        if column.kind == "file":
            return finder.find(str(cell))
        if column.name == "id":
            return cell
        return column.parse(cell, 1.0 if formatted else header.factor, mark)
    except InputError as error:
        return error.reasons[0]


def _first_file(files: Sequence[Sequence[object]], at: int) -> str:
    return next((name for names in files if isinstance(name := names[at], str) and name), "")


def _decimal_mark(
    typed: Mapping[str, Sequence[str | float]], headers: Sequence[Header], delimiter: str
) -> str | None:
    """The mark that the sheet's numbers agree on. Semicolons go with decimal commas."""
    columns = [typed[header.column.name] for header in headers if header.column.kind == "number"]
    cells = {cell for column in columns for cell in column if isinstance(cell, str)}
    if delimiter != ";" and "," not in "".join(cells):
        return None
    marks = {decimal_mark_of(number[0]) for number in map(_NUMBER.match, cells) if number} - {None}
    if not marks and delimiter == ";":
        return ","
    return marks.pop() if len(marks) == 1 else None
