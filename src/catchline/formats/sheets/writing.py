"""Tables that read back as they were written, and in which text never becomes a formula."""

import codecs
import csv
import json
import math
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from catchline.core.errors import InputError
from catchline.core.files import replacing

_EXCEL_ROWS = 1_048_576
# An apostrophe makes a spreadsheet take a cell as text. Where Excel splits at semicolons or tabs,
# a cell may begin inside ours. Text that already has the apostrophe gains one more.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=['" ]{0,100}[-=+@])"""
_NEEDS_ESCAPE = re.compile(_CELL_START + _FORMULA)
_ESCAPE = re.compile(_CELL_START + "'" + _FORMULA)
# XML cannot hold these, so Excel spells them _x000B_, and so spells a true "_x" too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Writes .csv or .xlsx a row at a time. A failure leaves an existing file as it was."""
    write = {".csv": _write_csv, ".xlsx": _write_xlsx}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write a table as {path.name}. End its name in .csv or .xlsx.")
    with replacing(path) as draft:
        write(draft, ([_plain(cell) for cell in row] for row in chain([header], rows)))


def unescape(text: str) -> str:
    """The text of a CSV cell, without the apostrophes that kept it from being a formula."""
    return _ESCAPE.sub("", text) if "'" in text else text


def _plain(cell: Any) -> str | int | float | None:
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if cell is None or isinstance(cell, int):
        return cell
    if isinstance(cell, list | tuple | Mapping):
        return json.dumps(cell, ensure_ascii=False, default=_plain)
    text = cell.as_posix() if isinstance(cell, PurePath) else str(cell)
    # A file's name may hold bytes that are no character.
    return text.encode(errors="replace").decode()


def _write_csv(path: Path, rows: Iterable[list[Any]]) -> None:
    only_ascii = True
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for row in rows:
            for index, cell in enumerate(row):
                if isinstance(cell, str):
                    only_ascii &= cell.isascii()
                    row[index] = _NEEDS_ESCAPE.sub("'", cell)
                elif isinstance(cell, bool):
                    row[index] = int(cell)
            writer.writerow(row)
    # Excel needs a byte-order mark to see UTF-8, but the mark trips scripts: add it only if needed.
    if not only_ascii:
        with replacing(path) as marked, marked.open("wb") as target, path.open("rb") as source:
            target.write(codecs.BOM_UTF8)
            shutil.copyfileobj(source, target)


def _write_xlsx(path: Path, rows: Iterable[list[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def typed(value: Any) -> Any:
        if isinstance(value, str):
            text, kind = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value), "s"
        elif isinstance(value, float):
            # openpyxl would round to 16 digits.
            text, kind = repr(value), "n"
        else:
            return value
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = kind
        return cell

    try:
        for count, row in enumerate(rows, 1):
            if count > _EXCEL_ROWS:
                raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows at most. Write .csv instead.")
            sheet.append([typed(value) for value in row])
    finally:
        # Saving also removes openpyxl's temporary file.
        workbook.save(path)
