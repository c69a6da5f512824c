"""`catchline empty`."""

import argparse
from pathlib import Path

from catchline.cli import arguments as shared


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "empty",
        "note that part-filled boxes were taken from a lane's chutes",
        ("record grader 1 2 3 4 --by Ann",),
        run,
    )
    parser.add_argument("record", metavar="RECORD", type=Path, help="record.sqlite, or its folder")
    parser.add_argument("lane", metavar="LANE", help="the lane's name")
    parser.add_argument("chutes", metavar="CHUTE", type=int, nargs="+", help="each chute's number")
    parser.add_argument("--by", required=True, metavar="NAME", help="who took the boxes away")


def run(arguments: argparse.Namespace) -> int:
    from catchline.line.record.boxes import empty_box
    from catchline.line.record.store import Record

    with Record(arguments.record) as record, record.transaction():
        record.lane_row(arguments.lane)
        chutes = dict.fromkeys(arguments.chutes)
        numbers = [empty_box(record, arguments.lane, chute, arguments.by) for chute in chutes]
    for chute, number in zip(chutes, numbers, strict=True):
        print(f"Box {number} has left chute {chute}.")
    return 0
