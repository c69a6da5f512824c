"""Simulating, splitting, training and testing, for a paper's experiments."""

from collections.abc import Iterable, Sequence
from math import nan
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from catchline.core.declaration.paper import Animals, Result
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.evaluation import examples, simulation
from catchline.evaluation.compare import Trial
from catchline.evaluation.progress import Progress
from catchline.evaluation.splits import paper_split
from catchline.evaluation.training import fit

T = TypeVar("T")


class StationLab:
    """A paper's `Lab`. Simulated animals are written into `folder`, and read as any sheet is."""

    def __init__(
        self, station: Station, seeds: Sequence[int], folder: Path, progress: Progress
    ) -> None:
        self.seeds = seeds
        # The first of each kind: failures go by method.
        self.failures: dict[str, str] = {}
        self.warnings: dict[str, str] = {}
        self.trained_count = 0
        self._station, self._folder, self._progress = station, folder, progress
        self._lot_seeds = np.random.default_rng(seeds[0])

    def simulate(self, count: int, **options: Any) -> Animals:
        seed = int(self._lot_seeds.integers(2**62))
        folder = self._folder / str(seed)
        sheet = simulation.simulate(self._station, folder, count, seed, options, self._progress)
        return examples.from_sheet(self._station, sheet)

    def split(self, animals: Animals, seed: int) -> list[tuple[Animals, Animals]]:
        split = paper_split(self._station, animals, seed)
        if len({(animal.group, animal.fold) for animal in animals}) > 1:
            self.warnings["split"] = " ".join(split.warnings)
        return [
            ([animals[row] for row in training], [animals[row] for row in test])
            for training, test in split.folds
        ]

    def train(self, method: str, animals: Animals, seed: int, **options: Any) -> Model | None:
        try:
            model = fit(self._station, animals, method, options, seed)
        except InputError as error:
            self.failures.setdefault(method, f"{method} could not be trained. {error}")
            return None
        self.trained_count += 1
        if refused := model.card.refused:
            self.warnings.setdefault(
                "refusal",
                f"Training leaves out animals in doubt. For {method}, that was {len(refused)} of "
                f"{len(animals)}, such as {': '.join(refused[0])}",
            )
        return model

    def test(self, model: Model | None, animals: Animals) -> Result:
        if model is None or not animals:
            return Result([], [], {})
        trial = Trial(self._station, model.method_name)
        trial.test(model, animals)
        measures = {
            label: {
                name: nan if measure["value"] is None else measure["value"]
                for name, measure in scores["measures"].items()
            }
            for label, scores in trial.scores["labels"].items()
        }
        return Result(trial.examples, trial.verdicts, measures)

    def progress(self, items: Sequence[T], title: str) -> Iterable[T]:
        return self._progress(items, title, len(items))
