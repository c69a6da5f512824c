"""Tables that read back as they were written, and in which text never becomes a formula."""

import codecs
import csv
import io
import math
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from types import NoneType
from typing import Any

from pydantic_core import to_json

from catchline.core.errors import InputError
from catchline.core.system.files import replacing

EXCEL_ROWS = 1_048_576
_BATCH_ROWS = 500
# In characters. Excel shows a time that does not fit as ####.
_TIME_WIDTH = 20
# An apostrophe makes a spreadsheet take a cell as text. Where Excel splits at semicolons or tabs,
# a cell may begin inside ours. Text that already has the apostrophe gains one more.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=['" ]{0,100}[-=+@])"""
_NEEDS_ESCAPE = re.compile(_CELL_START + _FORMULA)
_ESCAPE = re.compile(_CELL_START + "'" + _FORMULA)
_MAY_NEED_ESCAPE = re.compile(r"""^['" ]*[-=+@]|[;\t\r\n]""")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Writes .csv or .xlsx in flat memory. A failure leaves an existing file as it was."""
    write = {".csv": _write_csv, ".xlsx": _write_xlsx}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write a table as {path.name}. End its name in .csv or .xlsx.")
    with replacing(path) as draft:
        write(draft, header, rows)


def unescape(text: str) -> str:
    """The text of a CSV cell, without the apostrophes that kept it from being a formula."""
    return _ESCAPE.sub("", text) if "'" in text else text


def _plain(cell: Any) -> str | int | float | None:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if cell is None or isinstance(cell, int) or (type(cell) is str and cell.isascii()):
        return cell
    if hasattr(cell, "tolist"):
        return _plain(cell.tolist())
    if isinstance(cell, list | tuple | Mapping):
        return to_json(cell, inf_nan_mode="null", fallback=_plain).decode()
    text = cell.as_posix() if isinstance(cell, PurePath) else str(cell)
    # A file's name may hold bytes that are no character.
    return text.encode(errors="replace").decode()


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells become text a column at a time, which is several times as fast."""
    only_ascii, rest = True, iter(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        for batch in chain([[header]], iter(lambda: list(islice(rest, _BATCH_ROWS)), [])):
            columns = map(_csv_column, zip(*batch, strict=True))
            lines = io.StringIO()
            csv.writer(lines).writerows(zip(*columns, strict=True))
            only_ascii &= (text := lines.getvalue()).isascii()
            file.write(text)
    # Excel needs a byte-order mark to see UTF-8, but the mark trips scripts: add it only if needed.
    if not only_ascii:
        with replacing(path) as marked, marked.open("wb") as target, path.open("rb") as source:
            target.write(codecs.BOM_UTF8)
            shutil.copyfileobj(source, target)


def _csv_column(cells: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, cells)) - {NoneType}
    if kinds <= {int, float}:
        # JSON spells numbers as Python does, and far faster.
        return to_json(cells, inf_nan_mode="null").decode()[1:-1].replace("null", "").split(",")
    if kinds in ({str}, {bool}):
        return map({cell: _csv_cell(cell) for cell in set(cells)}.__getitem__, cells)
    return map(_csv_cell, cells)


def _csv_cell(cell: Any) -> str:
    text = _plain(cell)
    if not isinstance(text, str):
        return "" if text is None else str(int(text) if isinstance(text, bool) else text)
    return _NEEDS_ESCAPE.sub("'", text) if _MAY_NEED_ESCAPE.search(text) else text


def _write_xlsx(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers keep 16 digits, one more than Excel does. Times lose their zone."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as scratch, path.open("wb") as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with Workbook(file, options) as workbook:
            sheet = workbook.add_worksheet()
            time_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
            # Its own `write` would take text for a formula or a link.
            writers = {str: sheet.write_string, bool: sheet.write_boolean}
            time_places = set()
            for index, row in enumerate(chain([header], rows)):
                if index == EXCEL_ROWS:
                    raise InputError(
                        f"Excel holds {EXCEL_ROWS:,} rows at most. Write .csv instead."
                    )
                for place, given in enumerate(row):
                    if isinstance(given, datetime):
                        sheet.write_datetime(index, place, given.replace(tzinfo=None), time_format)
                        time_places.add(place)
                    elif (cell := _plain(given)) is not None and cell != "":
                        writers.get(type(cell), sheet.write_number)(index, place, cell)
            for place in time_places:
                sheet.set_column(place, place, _TIME_WIDTH)
