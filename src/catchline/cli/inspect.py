"""`catchline inspect`."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.columns import Row
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.lots import LotSummary
from catchline.evaluation.rows import loose_row, parse_settings, sheet_rows
from catchline.stations import STATIONS

_WIDEST_ID = 80
_LARGEST_STRAY_SHEET_BYTES = 1 << 20


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "inspect",
        "give a verdict on each file, or on each row of a sheet",
        (
            "fish scan.npy --step-mm 0.5 --pitch-mm 0.16 --pictures pictures",
            "crab back.jpg --belly belly.jpg --weight-g 180 --mm-per-px 0.2 --model crab.model",
            "shrimp --sheet lot/sheet.csv --model shrimp.model --json",
            "shrimp shift.csv --split --rate-hz 1300 --model shrimp.model",
        ),
        run,
    )
    shared.add_station(parser)
    parser.add_argument("files", nargs="*", metavar="FILE", help="one animal each")
    parser.add_argument("--sheet", type=Path, help="a CSV or Excel table, one animal a row")
    parser.add_argument("--model", help="from `catchline train`")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument(
        "--pictures", type=Path, metavar="DIR", help="draw each verdict here, as ROW-ID.png"
    )
    parser.add_argument("--split", action="store_true", help="find each animal in long recordings")
    parser.add_argument("--summary", action="store_true", help="print only each group's totals")
    shared.add_options(parser)
    shared.add_cells(
        parser,
        lambda station: (
            *station.inputs,
            *station.settings,
            *(label for label in station.labels if label.stands_in_for),
        ),
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.evaluation.batch import Inspection, inspect_rows

    station, options = STATIONS[arguments.station], shared.options_of(arguments)
    if arguments.split and station.streaming is None:
        raise InputError(f"{station.name} has no continuous recordings to --split.")
    rows = _rows(station, arguments)
    if arguments.model:
        model = shared.load_model(arguments.model, station).with_options(**options)
    else:
        model = api.untrained(station.name, **options)
    if model.card.simulated:
        terminal.notice(terminal.SIMULATED_NOTICE)

    results: Iterable[list[tuple[str, Verdict]]] = inspect_rows(
        Inspection(model, arguments.pictures, arguments.split), rows
    )
    if arguments.summary or not sys.stdout.isatty():  # Otherwise the rows are the progress.
        results = terminal.progress(results, "Inspecting", len(rows))
    summary, any_invalid = LotSummary(station), False
    shown = [name for name in station.shown if name not in model.unused()]
    widths = _widths(shown, rows)
    if not (arguments.json or arguments.summary):
        _print_line(("id", "status", *shown, "reason"), widths)
    for pieces, row in zip(results, rows, strict=True):
        for piece_id, verdict in pieces:
            any_invalid |= verdict.status == Status.INVALID
            summary.add(verdict, row.group if arguments.summary else None)
            if arguments.summary:
                continue
            if arguments.json:
                print(json.dumps({"id": piece_id, **verdict.to_json()}))
            else:
                values = (verdict.values.get(name) for name in shown)
                _print_line((piece_id, verdict.status, *values, verdict.reason), widths)
    if arguments.summary and arguments.json:
        print(*map(json.dumps, [*summary.lines(), *summary.figures()]), sep="\n")
    elif arguments.summary or (len(rows) > 1 and not arguments.json):
        _print_summary(summary)
    if any_invalid and len(arguments.files) == 1 and _is_sheet(station, Path(arguments.files[0])):
        terminal.notice(f"{arguments.files[0]} is a sheet. Give it as --sheet.")
    return int(any_invalid)


def _is_sheet(station: Station, path: Path) -> bool:
    """`train` and `evaluate` take their sheet in the place where `inspect` takes a recording."""
    try:
        small = path.is_file() and path.stat().st_size < _LARGEST_STRAY_SHEET_BYTES
        cells = sheet_rows(station, path, {})[0].cells.values() if small else ()
        return any(isinstance(cell, Path) and cell.is_file() for cell in cells)
    except (InputError, OSError):
        return False


def _rows(station: Station, arguments: argparse.Namespace) -> list[Row]:
    cells = shared.cells_of(arguments)
    parsed = parse_settings(station, cells)
    own_files = [name for name, cell in parsed.items() if isinstance(cell, Path)]
    first = station.inputs[0].name
    if own_files and (arguments.sheet or len(arguments.files) + (first in own_files) > 1):
        raise InputError(f"--{own_files[0]} belongs to one animal. For several, use only a sheet.")
    rows = [loose_row(station, {**cells, first: file}) for file in arguments.files]
    if arguments.sheet:
        return rows + sheet_rows(station, arguments.sheet, cells)
    if not rows and not any(column.name in parsed for column in station.inputs):
        raise InputError("There is nothing to inspect. Name files, or a --sheet.")
    return rows or [loose_row(station, cells)]


def _widths(shown: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """Known before the first verdict, so that rows print as they come."""
    id_width = min(max((len(row.id) + 3 for row in rows), default=2), _WIDEST_ID)
    return [id_width, len(Status.INVALID), *(max(len(name), 8) for name in shown), 0]


def _print_line(cells: Iterable[object], widths: Sequence[int]) -> None:
    padded: Iterator[str] = (
        terminal.printable(cell).ljust(width) for cell, width in zip(cells, widths, strict=True)
    )
    print("  ".join(padded).rstrip())


def _print_summary(summary: LotSummary) -> None:
    for title, lines in (("Summary", summary.lines()), ("Lot", summary.figures())):
        if lines:
            names = [name for name in lines[0] if any(line[name] is not None for line in lines)]
            terminal.print_table(title, names, ([line[name] for name in names] for line in lines))
