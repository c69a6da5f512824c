"""A sheet of simulated animals, with its files."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, create_model

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Options, parse_options
from catchline.core.system.workers import ordered_map
from catchline.evaluation.progress import Progress, silent
from catchline.formats.sheets import read_sheet, write_table

MAX_COUNT = 100_000

_DRIFT = Annotated[float, Field(ge=0, le=1, description="Wears the sensor, or changes the animals")]


def simulator_options(station: Station) -> type[Options]:
    """The simulator's keyword-only parameters, checked by their annotations."""
    simulator = station.simulator.get()
    fields: dict[str, Any] = {
        name: (Any if each.annotation is each.empty else each.annotation, each.default)
        for name, each in inspect.signature(simulator).parameters.items()
        if each.kind is each.KEYWORD_ONLY
    }
    fields["drift"] = (_DRIFT, 0.0)
    # The module resolves annotations that are written as text.
    return create_model("Simulator", __base__=Options, __module__=simulator.__module__, **fields)


@dataclass(frozen=True)
class _Animals:
    station: Station
    folder: Path
    seed: int
    options: Mapping[str, Any]

    def __call__(self, number: int) -> dict[str, Any]:
        # A generator for each animal, so that the number of workers changes nothing.
        rng = np.random.default_rng([self.seed, number])
        specimen = self.station.simulator.get()(rng, **self.options)
        stem = f"{self.station.name}-{number:05d}"
        cells = self.station.encode.get()(specimen.piece, self.folder, stem)
        known = {**specimen.piece.facts, **cells, **specimen.labels}
        return {
            "id": stem,
            **{c.name: known[c.name] for c in self.station.columns if c.name in known},
            **({"group": specimen.group} if specimen.group else {}),
            "simulated": 1,
        }


def simulate(
    station: Station,
    folder: Path,
    count: int,
    seed: int,
    options: Mapping[str, Any],
    progress: Progress = silent,
) -> Path:
    """Returns the sheet's path. It replaces an earlier simulation, but never a real sheet."""
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"The count should be from 1 to {MAX_COUNT:,}, but is {count}.")
    parsed = parse_options(simulator_options(station), options, "simulator")
    sheet = folder / "sheet.csv"
    if sheet.exists() and not _simulated(station, sheet):
        raise InputError(
            f"{sheet} exists and is not this station's simulation. Use another folder."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    given = {name: getattr(parsed, name) for name in options}
    animals = ordered_map(_Animals(station, folder, seed, given), range(1, count + 1))
    rows = list(progress(animals, "Simulating", count))
    header = list(dict.fromkeys(name for row in rows for name in row))
    write_table(sheet, header, ([row.get(name) for name in header] for row in rows))
    return sheet


def _simulated(station: Station, sheet: Path) -> bool:
    try:
        return all(row.simulated for row in read_sheet(sheet, station.columns))
    except InputError:
        return False
