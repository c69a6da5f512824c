"""Catchline from Python. The command line calls these same functions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.station import Station
from catchline.core.verdict import Verdict
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.rows import loose_row, sheet_rows
from catchline.stations import STATIONS

# NumPy and the rest are imported by the functions that use them, to keep start-up short.
if TYPE_CHECKING:
    from catchline.core.model import Model
    from catchline.evaluation.compare import Comparison


def _station(name: str) -> Station:
    if name not in STATIONS:
        raise InputError(f"There is no station {name!r}. Use one of: {', '.join(STATIONS)}.")
    return STATIONS[name]


def read(station: str, /, **cells: Any) -> Piece:
    """Decodes one sheet row. If it cannot be read, the piece inspects as `invalid`."""
    return _station(station).read(loose_row(_station(station), cells))


def load(path: str | Path, /, **options: Any) -> Model:
    """Opens a model file. `options` change what training does not fix, such as a risk."""
    from catchline.core.model import Model

    return Model.load(path, STATIONS).with_options(**options)


def untrained(station: str, /, **options: Any) -> Model:
    """The station's default method, where it can measure with no training."""
    from catchline.core.model import Model

    return Model(_station(station), options=options)


def inspect_sheet(
    model: Model, sheet: str | Path, /, **settings: Any
) -> Iterator[tuple[str, Verdict]]:
    """Each row's id and verdict, in order and without panels. A long sheet uses every core."""
    from catchline.evaluation.batch import Inspection, inspect_rows

    rows = sheet_rows(model.station, Path(sheet), settings)
    return (result for results in inspect_rows(Inspection(model), rows) for result in results)


def train(
    station: str,
    sheet: str | Path,
    *,
    method: str = "default",
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Model:
    """Learns from a sheet. The model's `card` has its validation scores and any refused rows."""
    from catchline.evaluation import examples, training

    animals = examples.from_sheet(_station(station), Path(sheet), settings)
    return training.train(
        _station(station), animals, method, options, seed, Path(sheet).name, progress=progress
    )


def evaluate(
    station: str,
    sheet: str | Path,
    *,
    methods: Sequence[str] = ("default",),
    model: Model | None = None,
    folds: int = 5,
    paper_split: bool = False,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Cross-validates `methods`, or scores `model` as it is. Naive baselines come beside both."""
    from catchline.evaluation import examples, splits
    from catchline.evaluation.compare import compare

    declared = _station(station)
    if model and model.station.name != station:
        raise InputError(f"The model is for {model.station.name}, not {station}.")
    animals = examples.from_sheet(declared, Path(sheet), settings)
    try:
        split = (
            splits.paper_split(declared, animals, seed)
            if paper_split
            else splits.cross_validation(declared, animals, folds, seed)
        )
    except InputError:
        if model is None:
            raise
        split = None  # A model needs no split; only its baselines do.
    names = () if model else methods
    return compare(declared, animals, split, names, model, options, seed, str(sheet), progress)


def simulate(
    station: str,
    folder: str | Path,
    *,
    count: int = 100,
    seed: int = 0,
    progress: Progress = silent,
) -> Path:
    """Writes `sheet.csv` and its files into the folder, and returns the sheet's path."""
    from catchline.evaluation import simulation

    return simulation.simulate(_station(station), Path(folder), count, seed, progress)
