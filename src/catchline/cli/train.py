"""`catchline train`."""

import argparse
import zipfile
from pathlib import Path

from catchline import api
from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.errors import InputError


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "train",
        "learn a model from a sheet of labelled animals",
        (
            "fish carp/sheet.csv --out carp.model",
            "shrimp strokes.xlsx --rate-hz 1300 --method ensv-arbm --out paper.model",
        ),
        run,
        "Rows that cannot be used are listed and left out. An existing file is replaced only once "
        "training has succeeded.",
    )
    shared.add_station(parser)
    parser.add_argument("sheet", metavar="SHEET", help="a CSV or Excel table, one animal a row")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="MODEL", help="the file to write"
    )
    parser.add_argument("--method", default="default", metavar="NAME", help="see `catchline show`")
    shared.add_seed(parser)
    shared.add_options(parser)
    shared.add_cells(parser, lambda station: station.settings)


def run(arguments: argparse.Namespace) -> int:
    _check_replaceable(arguments.out)
    model = api.train(
        arguments.station,
        arguments.sheet,
        method=arguments.method,
        seed=arguments.seed,
        options=shared.options_of(arguments),
        progress=terminal.progress,
        **shared.cells_of(arguments),
    )
    model.save(arguments.out)
    terminal.print_card(model.method_name, model.card)
    for note in model.notes():
        print(f"\n{note}")
    print(f"\nSaved {terminal.printable(arguments.out)}")
    return 0


def _check_replaceable(path: Path) -> None:
    """A slip such as `--out sheet.csv` must not cost the user their labels."""
    if not path.exists() or path.suffix == ".model" or (path.is_file() and not path.stat().st_size):
        return
    if not (zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()):
        raise InputError(f"{path} exists and is not a model. Give --out another name.")
