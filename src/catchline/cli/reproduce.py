"""`catchline reproduce`."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal

T = TypeVar("T")


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "reproduce",
        "run the experiments of a station's paper, and write its tables and figures",
        ("fish --report fish.html", "crab october.xlsx --report crab.html --seeds 20"),
        run,
    )
    shared.add_station(parser)
    parser.add_argument(
        "sheet", nargs="?", metavar="SHEET", help="otherwise, the paper's conditions are simulated"
    )
    parser.add_argument(
        "--report", type=Path, required=True, metavar="FILE.html", help="the report to write"
    )
    shared.add_seed(parser)
    parser.add_argument(
        "--seeds", type=int, metavar="N", help="how many seeds to run, counting up from --seed"
    )
    shared.add_cells(parser, lambda station: station.settings)


def run(arguments: argparse.Namespace) -> int:
    reproduction = api.reproduce(
        arguments.station,
        arguments.sheet,
        report=arguments.report,
        seed=arguments.seed,
        seeds=arguments.seeds,
        progress=terminal.progress if sys.stderr.isatty() else _logged,
        **shared.cells_of(arguments),
    )
    for warning in reproduction.warnings:
        terminal.notice(f"Note: {warning}")
    print(terminal.printable(f"Wrote {arguments.report}, from {reproduction.data} data."))
    return 0


def _logged(items: Iterable[T], title: str, total: int, /) -> Iterable[T]:
    """A run takes minutes, so a log gets a line for each tenth of a step, in place of a bar."""
    for done, item in enumerate(items):
        if done % -(-total // 10) == 0:
            terminal.notice(f"{title}: {done + 1} of {total}")
        yield item
