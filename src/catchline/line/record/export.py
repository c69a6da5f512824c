"""The record as a table, or as a sheet with its files that `catchline train` takes."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.core.workers import ordered_map
from catchline.evaluation.progress import Progress, silent
from catchline.formats.sheets.writing import EXCEL_ROWS, write_table
from catchline.line.record.selection import IN_PAGE, Selection, SharedRecord, paged
from catchline.line.record.store import Record, group_of

# Writing would find this out too, but only after minutes.
_EXCEL_PIECES = EXCEL_ROWS - 1
_COLUMNS = (
    *("lane", "station", "number", "lot", "job", "operator", "encoder_count"),
    *("outcome", "status", "reason", "latency_ms", "inspect_ms", "simulated", "model_id"),
)
_ROWS = f"""
    SELECT pieces.id, time_s, results, labels,
        {", ".join(f"pieces.{name}" for name in _COLUMNS)}, models.name, models.simulated
    FROM pieces LEFT JOIN models ON models.id = model_id WHERE {IN_PAGE} ORDER BY pieces.id
"""


def local_time(time_s: float) -> str:
    return datetime.fromtimestamp(time_s).astimezone().isoformat(" ", "milliseconds")


def export_table(
    record: Record, path: Path, selection: Selection, progress: Progress = silent
) -> int:
    """One row a piece, as .csv or .xlsx. Returns how many."""
    ids = selection.ids(record)
    if path.suffix.lower() == ".xlsx" and len(ids) > _EXCEL_PIECES:
        raise InputError(
            f"Excel holds {_EXCEL_PIECES:,} pieces, and {len(ids):,} are selected. Write .csv, or "
            "select a lot or a shorter time."
        )
    value_names, label_names = _keys(record, "results", ids), _keys(record, "labels", ids)
    no_labels = [None] * len(label_names)

    def cells(row: sqlite3.Row) -> list[Any]:
        piece_id, time_s, results, labels, *plain = row
        labelled = _cells(labels, label_names) if labels else no_labels
        return [piece_id, local_time(time_s), *plain, *_cells(results, value_names), *labelled]

    header = ["id", "time", *_COLUMNS, "model", "simulated_model", *value_names]
    header += [f"label_{name}" for name in label_names]
    rows = progress(paged(record, _ROWS, ids), "Exporting", len(ids))
    write_table(path, header, map(cells, rows))
    return len(ids)


def _keys(record: Record, column: str, ids: Sequence[int]) -> list[str]:
    names: dict[str, Any] = {}
    query = f"SELECT {column} FROM pieces WHERE {IN_PAGE} AND {column} IS NOT NULL"
    for (stored,) in paged(record, query, ids):
        names |= from_json(stored)
    return list(names)


def _cells(stored: str, names: Sequence[str]) -> list[Any]:
    """Lists become text at once: a batch of them would keep the garbage collector busy."""
    values = map(from_json(stored).get, names)
    return [to_json(value).decode() if type(value) is list else value for value in values]


@dataclass(frozen=True)
class _SheetRow:
    source: SharedRecord
    station: Station
    folder: Path

    def __call__(self, piece_id: int) -> list[Any] | None:
        row, piece = self.source.record.row(piece_id), self.source.record.piece(piece_id)
        if piece.fault:
            return None
        try:
            files = self.station.encode.get()(piece, self.folder, f"piece-{piece_id}")
        except OSError as error:
            raise InputError(f"Cannot write into {self.folder}: {error.strerror}.") from None
        # Only what a person gave is a label, never the model's own answer.
        cells = {**piece.facts, **files, **json.loads(row["labels"] or "{}")}
        return [
            piece_id,
            *(cells.get(column.name) for column in self.station.columns),
            *(group_of(row), row["simulated"], row["lane"], local_time(row["time_s"])),
        ]


def export_training_sheet(
    record: Record,
    stations: Mapping[str, Station],
    folder: Path,
    selection: Selection,
    *,
    unlabelled: bool = False,
    progress: Progress = silent,
) -> int:
    """Writes sheet.csv and the labelled pieces' files, grouped by lot or day. Returns how many."""
    ids = selection.ids(record, intact=True, labelled=not unlabelled)
    query = f"SELECT DISTINCT station FROM pieces WHERE {IN_PAGE}"
    names = sorted({row[0] for row in paged(record, query, ids)})
    if not names:
        raise InputError(
            "No selected piece still has its raw data. Select later pieces."
            if unlabelled
            else "No selected piece is labelled. Label some on the page's Review view first."
        )
    if len(names) > 1 or names[0] not in stations:
        raise InputError(
            f"A sheet holds one station of {', '.join(stations)}, but these pieces are "
            f"{' and '.join(names)}. Select a lane or a station."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Give a new folder.")
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    station, count = stations[names[0]], 0

    def rows() -> Iterator[list[Any]]:
        nonlocal count
        made = ordered_map(_SheetRow(SharedRecord(record), station, folder), ids)
        for row in filter(None, progress(made, "Exporting", len(ids))):
            count += 1
            yield row

    columns = [column.name for column in station.columns]
    header = ["id", *columns, "group", "simulated", "lane", "time"]
    write_table(folder / "sheet.csv", header, rows())
    return count
