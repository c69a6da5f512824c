"""Sheets."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from catchline.core.columns import Column, Row
from catchline.core.errors import InputError


def read_sheet(path: Path, columns: Sequence[Column]) -> list[Row]:
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    rows = []
    with path.open(newline="", encoding="utf-8-sig") as file:
        for number, typed in enumerate(csv.DictReader(file), 1):
            cells, faults, names = {}, {}, []
            for column in columns:
                if text := typed.get(column.name):
                    try:
                        cells[column.name] = column.parse(text)
                    except InputError as error:
                        faults[column.name] = str(error)
                    if column.kind == "file":
                        cells[column.name] = (path.parent / text).absolute()
                        names.append(text)
            name = typed.get("id") or (names[0] if names else str(number))
            simulated = typed.get("simulated", "").lower() in ("1", "true")
            group, fold = typed.get("group") or None, typed.get("fold") or None
            rows.append(Row(name, cells, group, fold, simulated, faults))
    return rows


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
