"""`catchline archive`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.cli.record.selecting import add_record, time_s


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "archive",
        "move old lots out of a line's record, to where `export` still reads them",
        ("demo old-lots --before 2026-03-01",),
        run,
        "If an archive that `export` needs is missing, `export` says so and writes nothing. An "
        "archive is a record too, so `replay` reads it.",
    )
    add_record(parser)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help="a new folder, or an earlier archive of this record"
    )
    parser.add_argument(
        "--before",
        type=time_s,
        required=True,
        metavar="TIME",
        help="move the lots that had ended by this local time, and older pieces outside any lot",
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.record.archives import move_to_archive
    from catchline.line.record.store import Record

    with Record(arguments.record) as record:
        done = move_to_archive(record, arguments.out, arguments.before, terminal.progress)
    if done.kept_count:
        terminal.notice(f"Kept {done.kept_count} that are labelled, or the last of their lane.")
    print(terminal.printable(f"Moved {done.moved_count} pieces to {arguments.out}"))
    return 0
