"""`catchline simulate`."""

import argparse

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "simulate",
        "write a sheet of simulated animals, with their files",
        (
            "shrimp strokes --count 1000",
            "fish carp --count 200 --set species=carp",
            "crab crabs --count 80 --set paper=true --seed 1",
        ),
        run,
    )
    shared.add_station(parser)
    parser.add_argument("folder", metavar="DIR", help="gets sheet.csv and its files")
    parser.add_argument("--count", type=int, default=100, metavar="N", help="100 unless given")
    shared.add_seed(parser)
    shared.add_options(parser, "the simulator")


def run(arguments: argparse.Namespace) -> int:
    sheet = api.simulate(
        arguments.station,
        arguments.folder,
        count=arguments.count,
        seed=arguments.seed,
        options=shared.options_of(arguments),
        progress=terminal.progress,
    )
    print(terminal.printable(f"Wrote {arguments.count} simulated animals to {sheet}"))
    return 0
