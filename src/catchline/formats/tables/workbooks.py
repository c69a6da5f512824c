"""The cells of an Excel workbook."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from catchline.formats import limits
from catchline.formats.reading import check_file

_SUFFIXES = (".xlsx", ".xlsm", ".xls")
_FILLED_CELL = re.compile(
    rb"""r=["']([A-Za-z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>\s*<(?!/)""", re.ASCII
)


def is_workbook(path: Path) -> bool:
    """Many instruments save plain text under the name .xls."""
    if path.suffix.lower() not in _SUFFIXES:
        return False
    check_file(path, limits.SHEET_BYTES)
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def worksheets(path: Path) -> Iterator[tuple[str, list[list[Any]]]]:
    """The name and rows of each visible worksheet. A merged cell fills every row that it spans."""
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    _check_extent(path)
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for sheet in workbook.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet or sheet.visible != SheetVisibleEnum.Visible:
            continue
        worksheet = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
        last_row, last_column = worksheet.end or (0, 0)
        limits.SHEET_ROWS.check(last_row)
        limits.SHEET_CELLS.check(last_row * last_column)
        rows = [
            [cell.value if isinstance(cell, CellError) else cell for cell in row]
            for row in worksheet.to_python(skip_empty_area=False, preserve_errors=True)
        ]
        merged = worksheet.merged_cell_ranges or ()
        limits.SHEET_CELLS.check(sum(len(range(len(rows))[a[0] : b[0]]) for a, b in merged))
        for (top, left), (bottom, _) in merged:
            for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
                row[left] = rows[top][left]
        yield sheet.name, rows


def _check_extent(path: Path) -> None:
    """calamine allocates the whole rectangle up to the farthest cell, up to 3 GB."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        limits.UNPACKED_BYTES.check(sum(part.file_size for part in parts))
        for part in parts:
            letters, last_row = {b"A"}, 0
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                letters.add(cell[1].upper())
                last_row = max(last_row, int(cell[2]))
            last = max(letters, key=lambda name: (len(name), name))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            limits.SHEET_ROWS.check(last_row - 1)
            limits.SHEET_CELLS.check(last_row * columns)
