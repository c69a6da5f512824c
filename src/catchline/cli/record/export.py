"""`catchline export`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.cli.record.selecting import add_selection, selection_of
from catchline.core.errors import InputError
from catchline.stations import STATIONS


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "export",
        "write a line's record as a table, or as a sheet to train on",
        ("demo pieces.xlsx --since 2026-03-01", "demo strokes --training --station shrimp"),
        run,
        "A training sheet holds one station. Its files keep every recorded value, so photos are "
        "PNG. It leaves out pieces with a fault, and archived pieces: for those, give the archive "
        "as RECORD.",
    )
    add_selection(parser)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help="a .csv or .xlsx file; with --training, a new folder"
    )
    parser.add_argument(
        "--training", action="store_true", help="write sheet.csv and the labelled pieces' files"
    )
    parser.add_argument(
        "--unlabelled", action="store_true", help="with --training, add pieces that lack labels"
    )
    parser.add_argument(
        "--no-archives", action="store_true", help="leave out the lots that have been archived"
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.record.export import export_table, export_training_sheet
    from catchline.line.record.store import Record

    if arguments.unlabelled and not arguments.training:
        raise InputError("--unlabelled belongs with --training. A table always has every piece.")
    with Record(arguments.record) as record:
        selection, out = selection_of(arguments, record), arguments.out
        if arguments.training:
            unlabelled = arguments.unlabelled
            count = export_training_sheet(
                record, STATIONS, out, selection, unlabelled=unlabelled, progress=terminal.progress
            )
            out /= "sheet.csv"
            wanted = selection.ids(record, labelled=not unlabelled)
            if len(wanted) > count:
                terminal.notice(f"Left out {len(wanted) - count} with a fault or no raw data.")
        else:
            archives = not arguments.no_archives
            count = export_table(record, out, selection, terminal.progress, archives=archives)
    print(terminal.printable(f"Wrote {count} pieces to {out}"))
    return 0
