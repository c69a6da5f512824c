"""`catchline accept`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.errors import InputError


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "accept",
        "accept a lane's sensor alarms, so that its pieces may pass again",
        ("record left --by Ann",),
        run,
    )
    parser.add_argument("record", metavar="RECORD", type=Path, help="record.sqlite, or its folder")
    parser.add_argument("lane", metavar="LANE", help="the lane's name")
    parser.add_argument("--by", required=True, metavar="NAME", help="who checked the sensor")
    parser.add_argument("--value", metavar="NAME", help="only this value's alarm")


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.control.changes import Control
    from catchline.line.record.monitoring import sensor_alarms
    from catchline.line.record.store import Record

    with Record(arguments.record) as record:
        record.lane_row(arguments.lane)
        names = [arguments.value] if arguments.value else sensor_alarms(record, arguments.lane)
        if not names:
            raise InputError(f"The lane {arguments.lane} has no sensor alarm to accept.")
        for name in names:
            Control(record, arguments.by).accept_alarm(arguments.lane, name)
            print(terminal.printable(f"{arguments.by} accepted the alarm on {name}."))
    return 0
