"""How a station declares its paper's experiments, for `catchline reproduce`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, Protocol, TypeVar

from catchline.core.declaration.exhibits import Cell, Exhibit, Spread
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.verdict import Status, Verdict

T = TypeVar("T")
Animals = Sequence[Example]


@dataclass(frozen=True)
class Result:
    """A model's verdicts on some animals. Without a model there are none, and no figures."""

    animals: Animals
    verdicts: Sequence[Verdict]
    # By label, then by measure, as `evaluate` names them.
    measures: Mapping[str, Mapping[str, float]]

    def measure(self, label: str, name: str) -> float:
        return self.measures.get(label, {}).get(name, nan)

    @property
    def not_ok_share(self) -> float:
        count = len(self.verdicts)
        return sum(each.status is not Status.OK for each in self.verdicts) / count if count else nan


class Lab(Protocol):
    """What the experiments are handed. It trains and tests just as `evaluate` does."""

    @property
    def seeds(self) -> Sequence[int]:
        """One for each run of an experiment. The figures show the first run."""

    def simulate(self, count: int, **options: Any) -> Animals:
        """New animals at each call. `options` are the simulator's."""

    def split(self, animals: Animals, seed: int) -> list[tuple[Animals, Animals]]:
        """The training and test animals of each draw of the station's `paper_split`."""

    def train(self, method: str, animals: Animals, seed: int, **options: Any) -> Model | None:
        """None if the method cannot be trained. The report then says why."""

    def test(self, model: Model | None, animals: Animals) -> Result: ...

    def progress(self, items: Sequence[T], title: str) -> Iterable[T]: ...


@dataclass(frozen=True)
class Paper:
    title: str
    # What is simulated when there is no sheet, in a sentence or two.
    conditions: str
    # The paper's tables and figures that hold no data, such as its diagrams.
    left_out: str
    # How often each experiment is run, unless the user says.
    seed_count: int
    # Given the sheet's animals, or None to simulate them, it yields the report in order.
    experiments: Callable[[Lab, Animals | None], Iterable[Exhibit]]


@dataclass(frozen=True)
class SideBySide:
    """Columns: the paper's score and ours for each of its methods, and ours for the others."""

    quoted: Sequence[str]
    others: Sequence[str] = ("default",)

    @property
    def methods(self) -> tuple[str, ...]:
        return (*self.quoted, *self.others)

    def header(self, *row_names: str) -> list[tuple[str, str]]:
        return [
            *(("", name) for name in row_names),
            *((method, whose) for method in self.quoted for whose in ("paper", "ours")),
            *((method, "") for method in self.others),
        ]

    def cells(
        self, paper: Mapping[str, float], ours: Mapping[str, Sequence[float]], digits: int = 1
    ) -> list[Cell]:
        """Both go by method. The paper's figures keep the digits that it gives."""
        cells: list[Cell] = []
        for method in self.methods:
            if method in self.quoted:
                cells.append(str(paper.get(method, "")))
            cells.append(Spread(ours[method], digits))
        return cells
