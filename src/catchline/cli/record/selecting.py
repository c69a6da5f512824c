"""The arguments that choose pieces from a record."""

from __future__ import annotations

import argparse
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from catchline.core.errors import InputError
from catchline.stations import STATIONS

if TYPE_CHECKING:
    from catchline.line.record.selection import Selection
    from catchline.line.record.store import Record


def time_s(text: str) -> float:
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a time. Write it as 2026-03-01 or 2026-03-01T06:30."
        ) from None


def add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", type=Path, help="record.sqlite, or its folder")


def add_selection(parser: argparse.ArgumentParser) -> None:
    add_record(parser)
    group = parser.add_argument_group("which pieces")
    group.add_argument("--lane", metavar="NAME", help="only this lane")
    group.add_argument("--lot", metavar="NAME", help="every lot with this name")
    group.add_argument("--station", choices=STATIONS, help="all lanes of this station")
    group.add_argument("--since", type=time_s, metavar="TIME", help="local, as 2026-03-01T06:30")
    group.add_argument("--until", type=time_s, metavar="TIME", help="up to, but not including")


def selection_of(arguments: argparse.Namespace, record: Record) -> Selection:
    """A mistyped name is refused, so that it cannot pass for an idle lane or an empty lot."""
    from catchline.line.record.queries import lots
    from catchline.line.record.selection import Selection

    lanes = [lane["name"] for lane in lots.all_lanes(record)]
    for kind, names in (("lane", lanes), ("lot", lots.names(record))):
        if (name := getattr(arguments, kind)) is not None and name not in names:
            known = ", ".join(map(repr, names[-10:])) or "none"
            raise InputError(f"The record has no {kind} {name!r}. Its latest: {known}.")
    return Selection(
        arguments.lane, arguments.lot, arguments.since, arguments.until, arguments.station
    )
