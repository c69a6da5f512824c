"""The record as a table, or as a sheet with its files that `catchline train` takes."""

import heapq
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import from_json, to_json

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode
from catchline.core.system.workers import ordered_map
from catchline.evaluation.progress import Progress, silent
from catchline.formats.sheets.writing import EXCEL_ROWS, write_table
from catchline.line.record.archives import archives_for
from catchline.line.record.backup import make_empty_folder
from catchline.line.record.database import Row
from catchline.line.record.selection import IN_PAGE, Selection, SharedRecord, paged
from catchline.line.record.store import Record, group_of

TOO_MANY_FOR_EXCEL = ReasonCode(
    "too_many_for_excel",
    620,
    "Excel holds {most:,} pieces, and {count:,} are selected. Write .csv, or select a lot or a "
    "shorter time.",
    "Excel 最多容纳 {most:,} 件，而所选有 {count:,} 件。请导出为 CSV，或只选一个批次或更短的时间。",
)
ARCHIVED_MEANWHILE = ReasonCode(
    "archived_meanwhile",
    621,
    "Some pieces were archived during the export. Export them again.",
    "导出期间有产品被归档。请重新导出。",
)
NONE_LABELLED = ReasonCode(
    "none_labelled",
    622,
    "No selected piece is labelled. Label some on the page's Review view first.",
    "所选产品均未标注。请先在“复核”页进行标注。",
)
_COMPRESSED_SUFFIXES = (".png", ".jpg")
# Writing would find this out too, but only after minutes.
_EXCEL_PIECES = EXCEL_ROWS - 1
# Rows of format 1 have a reason's text, and no code.
_REASON_CODES = """CASE WHEN reason = '' THEN '' WHEN reasons IS NULL THEN 'other'
    ELSE (SELECT group_concat(json_extract(value, '$.code'), ' ') FROM json_each(reasons)) END"""
_COLUMNS = {
    name: f"pieces.{name}"
    for name in (
        *("lane", "station", "number", "lot", "job", "operator", "encoder_count"),
        *("outcome", "status", "reason", "latency_ms", "inspect_ms", "simulated", "model_id"),
    )
} | {
    "model": "models.name",
    "simulated_model": "models.simulated",
    "reason_codes": _REASON_CODES,
    "supplier": "(SELECT supplier FROM lots WHERE id = lot_id)",
    "undelivered": "coalesce(undelivered, 0)",
}
_ROWS = f"""
    SELECT pieces.id, time_s, results, labels, {", ".join(_COLUMNS.values())}
    FROM pieces LEFT JOIN models ON models.id = model_id WHERE {IN_PAGE} ORDER BY pieces.id
"""
# A record or an archive, and its selected pieces.
_Source = tuple[Record, Sequence[int]]


def local_time(time_s: float) -> str:
    return datetime.fromtimestamp(time_s).astimezone().isoformat(" ", "milliseconds")


def export_table(
    record: Record,
    path: Path,
    selection: Selection,
    progress: Progress = silent,
    *,
    archives: bool = True,
) -> int:
    """One row a piece, as .csv or .xlsx. Returns how many."""
    with ExitStack() as opened:
        sources = [(record, selection.ids(record))]
        for folder in archives_for(record, selection) if archives else ():
            archive = opened.enter_context(Record(folder))
            sources.append((archive, selection.ids(archive)))
        return _write_pieces(sources, path, progress)


def _write_pieces(sources: Sequence[_Source], path: Path, progress: Progress) -> int:
    total = sum(len(ids) for _, ids in sources)
    if (is_excel := path.suffix.lower() == ".xlsx") and total > _EXCEL_PIECES:
        raise InputError(TOO_MANY_FOR_EXCEL(most=_EXCEL_PIECES, count=total))
    time_cell = datetime.fromtimestamp if is_excel else local_time
    value_names, label_names = _keys(sources, "results"), _keys(sources, "labels")
    no_labels, count = [None] * len(label_names), 0

    def cells(row: Row) -> list[Any]:
        nonlocal count
        count += 1
        piece_id, time_s, results, labels, *plain = row
        labelled = _cells(labels, label_names) if labels else no_labels
        return [piece_id, time_cell(time_s), *plain, *_cells(results, value_names), *labelled]

    header = ["id", "time", *_COLUMNS, *value_names, *(f"label_{name}" for name in label_names)]
    write_table(path, header, map(cells, progress(_merged(sources), "Exporting", total)))
    return count


def _merged(sources: Sequence[_Source]) -> Iterator[Row]:
    """By id. A piece is in two places if archiving was interrupted, and comes once."""
    if len(sources) == 1:
        return _rows(*sources[0])
    identity = itemgetter(0, 1)
    rows = heapq.merge(*(_rows(*source) for source in sources), key=identity)
    return (next(copies) for _, copies in groupby(rows, identity))


def _rows(record: Record, ids: Sequence[int]) -> Iterator[Row]:
    count = 0
    for row in paged(record, _ROWS, ids):
        count += 1
        yield row
    if count < len(ids):
        raise InputError(ARCHIVED_MEANWHILE())


def _keys(sources: Sequence[_Source], column: str) -> list[str]:
    names: dict[str, Any] = {}
    query = f"SELECT {column} FROM pieces WHERE {IN_PAGE} AND {column} IS NOT NULL"
    for record, ids in sources:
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


def stations_of(record: Record, ids: Sequence[int]) -> list[str]:
    query = f"SELECT DISTINCT station FROM pieces WHERE {IN_PAGE}"
    return sorted({row[0] for row in paged(record, query, ids)})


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
    names = stations_of(record, ids)
    if not names:
        raise InputError(
            "No selected piece still has its raw data. Select later pieces."
            if unlabelled
            else NONE_LABELLED()
        )
    if len(names) > 1 or names[0] not in stations:
        raise InputError(
            f"A sheet holds one station of {', '.join(stations)}, but these pieces are "
            f"{' and '.join(names)}. Select a lane or a station."
        )
    make_empty_folder(folder)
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


def write_download(
    record_path: Path, stations: Mapping[str, Station], selection: Selection, path: Path
) -> None:
    """A table, or for .zip the training sheets. It is here so that its process starts quickly."""
    with Record(record_path) as record, TemporaryDirectory(dir=path.parent) as scratch:
        if path.suffix != ".zip":
            export_table(record, path, selection)
            return
        folder = Path(scratch)
        names = stations_of(record, selection.ids(record, intact=True, labelled=True))
        if len(names) < 2:
            export_training_sheet(record, stations, folder, selection)
        else:  # A sheet holds one station, so each gets a folder.
            for name in names:
                own = replace(selection, station=name)
                export_training_sheet(record, stations, folder / name, own)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                method = zipfile.ZIP_STORED if file.suffix in _COMPRESSED_SUFFIXES else None
                bundle.write(file, file.relative_to(folder), method)
