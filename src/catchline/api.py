"""Catchline from Python. The command line calls these same functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.rows import loose_row, sheet_name, sheet_rows
from catchline.stations import STATIONS

# NumPy and the rest are imported by the functions that use them, to keep start-up short.
if TYPE_CHECKING:
    from catchline.core.method import Example
    from catchline.core.model import Model
    from catchline.evaluation.batch import SheetVerdicts
    from catchline.evaluation.compare import Comparison
    from catchline.evaluation.estimators import Features
    from catchline.evaluation.reproduction import Reproduction
    from catchline.evaluation.rows import Sheet
    from catchline.evaluation.splits import Split


def _station(name: str) -> Station:
    if name not in STATIONS:
        raise InputError(f"There is no station {name!r}. Use one of: {', '.join(STATIONS)}.")
    return STATIONS[name]


def read(station: str, /, **cells: Any) -> Piece:
    """Decodes one row. An input is a file or an array. What is unreadable inspects as `invalid`."""
    return _station(station).read(loose_row(_station(station), cells))


def load(path: str | Path, /, **options: Any) -> Model:
    """Opens a model file. `options` change what training does not fix, such as a risk."""
    from catchline.core.model import Model

    return Model.load(path, STATIONS).with_options(**options)


def untrained(station: str, /, **options: Any) -> Model:
    """The station's default method, where it can measure with no training."""
    from catchline.core.model import Model

    return Model(_station(station), options=options)


def inspect_sheet(model: Model, sheet: Sheet, /, **settings: Any) -> SheetVerdicts:
    """Each row's id and verdict, in order and without panels. A long sheet uses every core."""
    from catchline.evaluation.batch import SheetVerdicts

    return SheetVerdicts(model, sheet_rows(model.station, sheet, settings))


def train(
    station: str,
    sheet: Sheet,
    *,
    method: str = "default",
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Model:
    """Learns from a sheet. The model's `card` has its validation scores and any refused rows."""
    from catchline.evaluation import examples, training

    animals = examples.from_sheet(_station(station), sheet, settings)
    return training.train(
        _station(station),
        animals,
        method,
        options,
        seed,
        Path(sheet_name(sheet)).name,
        progress=progress,
    )


def evaluate(
    station: str,
    sheet: Sheet,
    *,
    methods: Sequence[Any] = ("default",),
    label: str | None = None,
    model: Model | None = None,
    folds: int = 5,
    paper_split: bool = False,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Cross-validates `methods`, or scores `model` as it is. Naive baselines come beside both.

    A method is a name, or a scikit-learn estimator. An estimator learns `label` from `features`.
    The name `all` stands for every method that can train on the sheet.
    """
    from catchline.evaluation import examples
    from catchline.evaluation.compare import compare

    declared = _station(station)
    if model and model.station.name != station:
        raise InputError(f"The model is for {model.station.name}, not {station}.")
    animals = examples.from_sheet(declared, sheet, settings)
    try:
        split = _split(declared, animals, folds, paper_split, seed)
    except InputError:
        if model is None:
            raise
        split = None  # A model needs no split; only its baselines do.
    if not isinstance(methods, list | tuple):
        methods = [methods] if isinstance(methods, str) or hasattr(methods, "fit") else [*methods]
    tried, source = () if model else methods, sheet_name(sheet)
    return compare(declared, animals, split, tried, model, options, seed, source, progress, label)


def features(
    station: str,
    sheet: Sheet,
    *,
    label: str | None = None,
    folds: int = 5,
    paper_split: bool = False,
    seed: int = 0,
    **settings: Any,
) -> Features:
    """The station's features, a label and the splits that `evaluate` would use, as arrays."""
    from catchline.evaluation import estimators, examples

    declared = _station(station)
    animals = examples.from_sheet(declared, sheet, settings)
    split = _split(declared, animals, folds, paper_split, seed)
    target = estimators.choose_label(declared, animals, label)
    return estimators.features(declared, animals, split, target)


def _split(
    station: Station, animals: Sequence[Example], folds: int, paper_split: bool, seed: int
) -> Split:
    from catchline.evaluation import splits

    if paper_split:
        return splits.paper_split(station, animals, seed)
    return splits.cross_validation(station, animals, folds, seed)


def simulate(
    station: str,
    folder: str | Path,
    *,
    count: int = 100,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Path:
    """Writes `sheet.csv` and its files into the folder, and returns the sheet's path.

    `options` are the simulator's, such as the species.
    """
    from catchline.evaluation import simulation

    return simulation.simulate(
        _station(station), Path(folder), count, seed, options or {}, progress
    )


def reproduce(
    station: str,
    sheet: Sheet | None = None,
    *,
    report: str | Path | None = None,
    seed: int = 0,
    seeds: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Reproduction:
    """Runs the experiments of the station's paper, on a sheet or else on simulated animals.

    `seeds` is how many are run. The result's `exhibits` are the report's tables and figures.
    """
    from catchline.evaluation import examples, reproduction
    from catchline.evaluation.report_check import check_report

    declared, animals, source = _station(station), None, None
    if report is not None:
        check_report(Path(report))
    if sheet is not None:
        animals, source = examples.from_sheet(declared, sheet, settings), sheet_name(sheet)
    elif settings:
        raise InputError(f"{', '.join(settings)} is for a sheet's rows. Give a sheet, or omit it.")
    result = reproduction.reproduce(declared, animals, source, seed, seeds, progress)
    if report is not None:
        from catchline.evaluation.reproduction.report import write_report

        write_report(result, Path(report))
    return result
