"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import contextlib
import json
import textwrap
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.stations import STATIONS

if TYPE_CHECKING:
    from catchline.core.model import Model

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_CELL = "cell:"


def add_command(
    subparsers: Subparsers,
    name: str,
    summary: str,
    examples: Iterable[str],
    run: Callable[[argparse.Namespace], int],
    details: str = "",
) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=textwrap.fill(f"{summary[0].upper()}{summary[1:]}. {details}", 79),
        epilog="examples:" + "".join(f"\n  catchline {name} {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def add_station(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("station", choices=STATIONS, metavar="STATION", help=", ".join(STATIONS))


def add_seed(parser: argparse.ArgumentParser) -> None:
    def seed(text: str) -> int:
        if not 0 <= int(text) < 2**31:
            raise ValueError(text)
        return int(text)

    parser.add_argument(
        "--seed", type=seed, default=0, metavar="N", help="the same seed gives the same result"
    )


def add_cells(
    parser: argparse.ArgumentParser, columns_of: Callable[[Station], Iterable[Column]]
) -> None:
    """An option for each column, such as --rate-hz."""
    helps: dict[str, list[str]] = {}
    for station in STATIONS.usable().values():
        for column in columns_of(station):
            helps.setdefault(column.name, []).append(f"{station.name}: {column.help}")
    group = parser.add_argument_group("columns, for rows that leave them blank")
    for name, texts in helps.items():
        flags = dict.fromkeys((f"--{name.replace('_', '-')}", f"--{name}"))
        first, *others = flags
        help_text = "; ".join(texts).replace("%", "%%")
        group.add_argument(first, dest=_CELL + name, metavar="X", help=help_text)
        for other in others:
            group.add_argument(other, dest=_CELL + name, help=argparse.SUPPRESS)


def cells_of(arguments: argparse.Namespace) -> dict[str, str]:
    return {
        name.removeprefix(_CELL): value
        for name, value in vars(arguments).items()
        if name.startswith(_CELL) and value is not None
    }


def add_options(parser: argparse.ArgumentParser, owner: str = "a method") -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help=f"set {owner}'s option; `catchline show STATION` lists them",
    )


def options_of(arguments: argparse.Namespace) -> dict[str, Any]:
    """A dot reaches into a nested option. Lists, tables and null are written as JSON."""
    options: dict[str, Any] = {}
    for pair in arguments.set:
        path, equals, text = pair.partition("=")
        *parents, name = path.strip().replace("-", "_").split(".")
        table = options
        for parent in parents:
            table = table.setdefault(parent, {}) if isinstance(table, dict) else table
        if not (equals and isinstance(table, dict)):
            raise InputError(f"--set takes OPTION=VALUE, such as risk=0.02, but got {pair!r}.")
        table[name] = text
        with contextlib.suppress(ValueError):
            table[name] = json.loads(text)
    return options


def load_model(path: str, station: Station) -> Model:
    from catchline.core.model import Model

    return Model.load(path, {station.name: station})
