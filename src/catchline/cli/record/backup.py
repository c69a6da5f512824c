"""`catchline backup`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.cli.record.selecting import add_record


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "backup",
        "copy a line's whole record, also while the line runs",
        ("demo monday",),
        run,
    )
    add_record(parser)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help="a new folder, which becomes a record's folder"
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.record.backup import back_up

    done = back_up(arguments.record, arguments.out, terminal.progress)
    if done.missing_raw_count:
        terminal.notice(
            f"The raw data of {done.missing_raw_count} pieces was not there to copy. That is "
            "normal for a few after a crash, or on a line whose budget is full. If there are many, "
            "check that the record's raw folder is in its place."
        )
    if done.missing_model_count:
        terminal.notice(
            f"The files of {done.missing_model_count} models were not there to copy. Check that "
            "the record's models folder is in its place."
        )
    counts = f"{done.piece_count} pieces, {done.raw_count} with raw data"
    print(terminal.printable(f"Copied {counts}, to {arguments.out}"))
    return 0
