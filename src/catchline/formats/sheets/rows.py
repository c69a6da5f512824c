"""A sheet's cells become rows. A bad cell spoils only its own row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from catchline.core.columns import Column, Row, cell_text, decimal_mark_of, one_spelling
from catchline.core.errors import InputError
from catchline.formats import limits
from catchline.formats.reading import reading
from catchline.formats.sheets.headers import Header, choose
from catchline.formats.sheets.paths import FileFinder
from catchline.formats.sheets.tables import Table, read_table
from catchline.formats.sheets.writing import unescape

_COMMON = (
    Column("id", "text", "the row's name", ("编号",)),
    Column("group", "text", "rows that stay together", ("组", "分组", "组别", "批次")),
    Column("fold", "text", "the row's split", ("折",)),
    Column("simulated", "flag", "whether the row is simulated", ("模拟",)),
)
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "-", "--", "—", "―", "–", "/", "?"}
_TOTALS = {"total", "totals", "sum", "合计", "总计", "平均值"}
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$")
_BLANKS = " \t\r\n\xa0\ufeff\x1a\0"
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def read_sheet(path: Path, columns: Sequence[Column]) -> list[Row]:
    """Every row that is not blank, with its file cells as absolute paths."""
    names = {column.name for column in columns}
    wanted = [*columns, *(column for column in _COMMON if column.name not in names)]
    with reading(path, "a sheet"):
        table = read_table(path, columns, wanted)
        headers = sorted(choose(table.matches), key=lambda header: wanted.index(header.column))
        rows = _rows(table, headers, FileFinder(path.parent))
        if not rows:
            raise InputError("It has a header but no rows. Add one row for each animal.")
        return rows


def _rows(table: Table, headers: Sequence[Header], finder: FileFinder) -> list[Row]:
    titles, width = _filled(table.header), len(table.header)
    body = [cells for cells in table.body if _is_an_animal(cells, titles)]
    limits.SHEET_ROWS.check(len(body))
    typed = {header.column.name: _cells(body, header, table.delimiter) for header in headers}
    mark = _decimal_mark(typed, headers, table.delimiter)
    parsed: list[dict[str, Any]] = [{} for _ in body]
    faults: list[dict[str, str]] = [{} for _ in body]
    for header in headers:
        name = header.column.name
        # Labels and settings repeat from row to row.
        values = {cell: _value(cell, header, mark, finder) for cell in dict.fromkeys(typed[name])}
        for cell, its_cells, its_faults in zip(typed[name], parsed, faults, strict=True):
            if isinstance(value := values[cell], InputError):
                its_faults[name] = str(value)
            elif value is not None:
                its_cells[name] = value
    files = [typed[header.column.name] for header in headers if header.column.kind == "file"]
    rows = []
    for at, (cells, its_faults) in enumerate(zip(parsed, faults, strict=True)):
        name = cells.pop("id", None) or _first_file(files, at) or str(at + 1)
        group, fold = cells.pop("group", None), cells.pop("fold", None)
        # In doubt, a row is not passed off as real.
        simulated = cells.pop("simulated", "simulated" in its_faults)
        if len(body[at]) > width and _filled(body[at][width:]):
            fault = (
                f"The row has {len(body[at])} cells, but the header has {width}. "
                f"Put quotes around any cell that holds {table.delimiter!r}."
            )
            cells, its_faults = {}, dict.fromkeys(typed, fault)
        rows.append(Row(name, cells, group, fold, simulated, its_faults))
    return rows


def _cells(body: Sequence[Sequence[Any]], header: Header, delimiter: str) -> list[str | float]:
    """A column's text, or "" for no value. A workbook's numbers stay numbers."""
    at, column = header.position, header.column
    cells = [row[at] if at < len(row) else "" for row in body]
    if delimiter:
        cells = [unescape(cell.strip()) for cell in cells]
    elif column.kind != "number":
        cells = [cell.strip() if isinstance(cell, str) else cell_text(cell) for cell in cells]
    else:
        cells = [cell if isinstance(cell, float) else str(cell).strip() for cell in cells]
    if column.name not in ("id", "group"):
        cells = ["" if str(cell).lower() in _NO_VALUE else cell for cell in cells]
    if column.kind != "text" or column.name == "id":
        return cells
    # "Lot A" and "lot a" as two groups would put one lot on both sides of a split.
    usual: dict[str, str] = {}
    counts = Counter(cells).most_common()
    spelled = {cell: usual.setdefault(one_spelling(cell), cell) for cell, _ in counts if cell}
    return [spelled.get(cell, "") for cell in cells]


def _value(cell: str | float, header: Header, mark: str | None, finder: FileFinder) -> object:
    """The cell's value, None if it has none, or the InputError that says what is wrong with it."""
    column = header.column
    if cell == "":
        return None
    # Under a header in %, a cell that Excel shows as 45% holds 0.45.
    formatted = isinstance(cell, float) and cell <= 1 and column.unit == "share"
    try:
        if column.kind == "file":
            return finder.find(str(cell))
        if column.name == "id":
            return cell
        return column.parse(cell, 1.0 if formatted else header.factor, mark)
    except InputError as error:
        return error.with_traceback(None)


def _first_file(files: Sequence[Sequence[str | float]], at: int) -> str:
    for names in files:
        if names[at]:
            return str(names[at])
    return ""


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip(_BLANKS))]


def _is_an_animal(cells: Sequence[Any], titles: list[str]) -> bool:
    """False for a blank row, a comment, a total, and the header again in joined sheets."""
    for cell in cells:
        if first := str(cell).strip(_BLANKS):
            if first.startswith(("# ", "```")) and len(_filled(cells)) == 1:
                return False
            if first.lower().rstrip(":：") in _TOTALS:
                return any(map(_FILE_NAME.search, _filled(cells)))
            return first != titles[0] or _filled(cells) != titles
    return False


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
