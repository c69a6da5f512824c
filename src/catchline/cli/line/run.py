"""`catchline run`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "run",
        "inspect on a line, and answer its PLC",
        ("line.toml",),
        run,
        "Ctrl-C or SIGTERM stops it. The pieces on their way then get the outcome `fault`, and go "
        "to recheck. Only one line runs on a record at a time.",
    )
    parser.add_argument("config", metavar="LINE.toml", type=Path, help="the line's config")


def run(arguments: argparse.Namespace) -> int:
    from catchline.cli.line.serving import Config, serve, stop_requests
    from catchline.line.config import load_config
    from catchline.stations import STATIONS

    with stop_requests() as stopping:
        return serve(load_config(arguments.config, STATIONS, Config), STATIONS, stopping)
