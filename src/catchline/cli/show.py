"""`catchline show`."""

import argparse
import json
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.declaration.station import Station
from catchline.stations import STATIONS

if TYPE_CHECKING:
    from pydantic import BaseModel


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "show",
        "list a station's columns, methods and options, or describe a model",
        ("fish", "carp.model"),
        run,
    )
    parser.add_argument("subject", metavar="STATION|MODEL", help="a station, or a model file")


def run(arguments: argparse.Namespace) -> int:
    if arguments.subject in STATIONS:
        _print_station(STATIONS[arguments.subject])
        return 0
    model = api.load(arguments.subject)
    print(f"A {model.station.name} model, by the method {model.method_name}.")
    terminal.print_card(model.method_name, model.card)
    _print_options("Options", model.options, model.method.adjustable)
    return 0


def _print_station(station: Station) -> None:
    from catchline.evaluation.simulation import simulator_options

    print(station.summary)
    roles = {"input": station.inputs, "setting": station.settings, "label": station.labels}
    columns = [(c.name, role, c.help) for role, columns in roles.items() for c in columns]
    terminal.print_table("Columns", ("name", "role", "meaning"), columns)
    for name in station.methods:
        method = station.method(name)
        _print_options(f"{name}: {method.summary}", method.options(), method.adjustable)
    simulator = _flattened(simulator_options(station)())
    terminal.print_table(
        "The simulator, for `simulate --set`", ("option", "value", "meaning"), simulator
    )


def _print_options(title: str, options: "BaseModel", adjustable: frozenset[str]) -> None:
    rows = [
        (name, value, name.split(".")[0] in adjustable, meaning)
        for name, value, meaning in _flattened(options)
    ]
    terminal.print_table(title, ("option", "value", "after training", "meaning"), rows)


def _flattened(options: "BaseModel", prefix: str = "") -> Iterator[tuple[str, str, str]]:
    from pydantic import BaseModel

    dumped = options.model_dump(mode="json")
    for name, field in type(options).model_fields.items():
        if isinstance(nested := getattr(options, name), BaseModel):
            yield from _flattened(nested, f"{prefix}{name}.")
        else:
            value = textwrap.shorten(json.dumps(dumped.get(name), ensure_ascii=False), 40)
            yield prefix + name, value, field.description or ""
