"""Rows from a sheet or a DataFrame, or from values given one by one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from catchline.core.columns import Row, is_blank
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Sheet: TypeAlias = "str | PathLike[str] | DataFrame"


def loose_row(station: Station, given: Mapping[str, Any]) -> Row:
    """As in a sheet, unknown names are ignored, and blanks and NaN are absent."""
    cells, faults = {}, {}
    for column in station.columns:
        cell = given.get(column.name)
        if is_blank(cell):
            continue
        try:
            cells[column.name] = column.parse(cell)
        except InputError as error:
            faults[column.name] = error.reasons[0]
    files = [str(given[name]) for name, cell in cells.items() if isinstance(cell, Path)]
    return Row(str(given.get("id", files[0] if files else "1")), cells, faults=faults)


def parse_settings(station: Station, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Values for every row. A mistake in one is the call's fault, not a row's."""
    known = [column.name for column in station.columns]
    if foreign := [name for name in settings if name not in known]:
        raise InputError(
            f"{station.name} has no {', '.join(foreign)}. It takes: {', '.join(known)}."
        )
    shared = loose_row(station, settings)
    if shared.faults:
        raise InputError(*shared.faults.values())
    return shared.cells


def sheet_name(sheet: Sheet) -> str:
    return str(sheet) if isinstance(sheet, str | PathLike) else "a DataFrame"


def sheet_rows(station: Station, sheet: Sheet, settings: Mapping[str, Any]) -> list[Row]:
    """`settings` fill the cells that a row leaves blank."""
    from catchline.formats.sheets import read_sheet

    if not (isinstance(sheet, str | PathLike) or (hasattr(sheet, "iloc") and sheet.ndim == 2)):
        raise InputError(f"A sheet is a file or a pandas DataFrame, not a {type(sheet).__name__}.")
    shared = parse_settings(station, settings)
    rows = read_sheet(Path(sheet) if isinstance(sheet, str | PathLike) else sheet, station.columns)
    return [replace(row, cells={**shared, **row.cells}) for row in rows] if shared else rows
