"""Rows and recorded pieces as examples, with the answers hidden from the piece."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from catchline.core.columns import Row
from catchline.core.declaration.station import Station
from catchline.core.method import Example, keeping_small_pieces
from catchline.core.piece import Piece
from catchline.evaluation.rows import Sheet, sheet_rows


def from_piece(
    station: Station,
    id: str,
    load: Callable[[], Piece],
    labels: Mapping[str, Any],
    inputs: Collection[str],
    group: str | None = None,
    fold: str | None = None,
    simulated: bool = False,
) -> Example:
    """`inputs` names those that the animal has. A label stands in only for one that it lacks."""
    given = frozenset(
        label.name
        for label in station.labels
        if label.stands_in_for and label.stands_in_for not in inputs
    )
    hidden = {label.name for label in station.labels} - given
    return Example(id, partial(_load_blind, load, hidden), labels, group, fold, simulated, given)


def _load_blind(load: Callable[[], Piece], hidden: Collection[str]) -> Piece:
    piece = load()
    return replace(piece, facts={k: v for k, v in piece.facts.items() if k not in hidden})


def from_row(station: Station, row: Row) -> Example:
    """A label that cannot be understood refuses the whole row, so that it is counted."""
    names = [label.name for label in station.labels]
    faults = tuple(row.faults[name] for name in names if name in row.faults)
    example = from_piece(
        station,
        row.id,
        partial(Piece, id=row.id, faults=faults) if faults else partial(station.read, row),
        {name: row.cells[name] for name in names if name in row.cells},
        {*row.cells, *row.faults},
        row.group,
        row.fold,
        row.simulated,
    )
    load_part = partial(_read_part, station, row) if station.separate_files else None
    return replace(example, portable=True, load_part=load_part)


def _read_part(station: Station, row: Row, name: str) -> Piece:
    others = set(station.separate_files) - {name}
    return station.read(replace(row, cells={k: v for k, v in row.cells.items() if k not in others}))


def from_sheet(
    station: Station, sheet: Sheet, settings: Mapping[str, Any] | None = None
) -> list[Example]:
    rows = sheet_rows(station, sheet, settings or {})
    return keeping_small_pieces([from_row(station, row) for row in _repeats_grouped(station, rows)])


def kind_of_data(examples: Sequence[Example]) -> str:
    return " and ".join(sorted({"simulated" if each.simulated else "real" for each in examples}))


def _key(cell: object) -> Hashable:
    """Arrays count as different here. `evaluate` finds their copies by fingerprint."""
    return cell if isinstance(cell, Hashable) else id(cell)


def _repeats_grouped(station: Station, rows: Sequence[Row]) -> Iterator[Row]:
    """A recording that is listed twice must not be both trained on and tested on."""
    inputs = [tuple(_key(row.cells.get(each.name)) for each in station.inputs) for row in rows]
    counts = Counter(inputs)
    for row, cells in zip(rows, inputs, strict=True):
        files = [cell for cell in cells if isinstance(cell, Path)]
        repeated = files and counts[cells] > 1 and not row.group
        yield replace(row, group=files[0].name) if repeated else row
