"""`catchline check`."""

import argparse
from functools import partial
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "check",
        "try a line's config, devices and models",
        ("line.toml",),
        run,
        "A mistake in the config is named with its key, and the exit status is 2. Otherwise it "
        "tries the record, each port, the PLC link, the broker, each model, the knife's "
        "calibration and each device, and exits with 1 if any fails. It makes no record, and "
        "refuses to disturb a running line.",
    )
    parser.add_argument("config", metavar="LINE.toml", type=Path, help="the line's config")


def run(arguments: argparse.Namespace) -> int:
    from catchline.cli.line.serving import Config
    from catchline.line.check import check_line, try_port
    from catchline.line.config import load_config
    from catchline.stations import STATIONS

    config = load_config(arguments.config, STATIONS, Config)
    page = partial(try_port, config.web.address, config.web.port, "the page")
    fault_count = 0
    for finding in check_line(config, STATIONS, {"web": page}):
        fault_count += not finding.works
        mark = "ok   " if finding.works else "FAULT"
        print(terminal.printable(f"{mark} {finding.key}: {finding.text}"), flush=True)
    print(f"Faults to mend: {fault_count}." if fault_count else "The line is ready to run.")
    return int(fault_count > 0)
