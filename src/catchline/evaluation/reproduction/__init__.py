"""`reproduce`: a paper's experiments, as its station declares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from catchline.core.declaration.exhibits import Exhibit
from catchline.core.declaration.paper import Paper
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.evaluation.examples import kind_of_data
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.reproduction.lab import StationLab

MAX_SEEDS = 100


@dataclass(frozen=True, repr=False)
class Reproduction:
    paper: Paper
    # The sheet's name, or None where the paper's conditions were simulated.
    source: str | None
    # "real", "simulated", or "real and simulated".
    data: str
    seeds: Sequence[int]
    exhibits: Sequence[Exhibit]
    warnings: Sequence[str]

    def __repr__(self) -> str:
        return f"<Reproduction: {len(self.exhibits)} tables and figures, on {self.data} data>"


def reproduce(
    station: Station,
    animals: Sequence[Example] | None,
    source: str | None = None,
    seed: int = 0,
    seed_count: int | None = None,
    progress: Progress = silent,
) -> Reproduction:
    """With no animals, the experiments simulate their own."""
    if station.paper is None:
        raise InputError(f"{station.name} has no paper to reproduce. Use `catchline evaluate`.")
    paper = station.paper.get()
    seed_count = paper.seed_count if seed_count is None else seed_count
    if not 1 <= seed_count <= MAX_SEEDS:
        raise InputError(f"The number of seeds should be 1 to {MAX_SEEDS}, but is {seed_count}.")
    with TemporaryDirectory(prefix="catchline-") as folder:
        lab = StationLab(station, range(seed, seed + seed_count), Path(folder), progress)
        exhibits = list(paper.experiments(lab, animals))
    if lab.failures and not lab.trained_count:
        raise InputError(next(iter(lab.failures.values())))
    warnings = [*lab.failures.values(), *lab.warnings.values()]
    data = "simulated" if animals is None else kind_of_data(animals)
    return Reproduction(paper, source, data, lab.seeds, exhibits, warnings)
