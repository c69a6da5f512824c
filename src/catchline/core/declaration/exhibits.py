"""A paper's tables and figures, as plain data for the report to lay out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Spread:
    """One measure in each run, shown as the mean and the range. A run with no figure is NaN."""

    values: Sequence[float]
    digits: int = 1


Cell = str | Spread


@dataclass(frozen=True)
class Table:
    # As the paper numbers it, such as "Table 2". It is empty for an addition of ours.
    number: str
    title: str
    # Two lines for each column. Neighbours with the same first line share it.
    header: Sequence[tuple[str, str]]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Series:
    """`guide` is a dotted black line. `cloud` is many tiny points, and `bundle` many thin lines,
    one for each row of `y`. Series with the same `colour`, an index, are drawn alike.
    """

    kind: Literal["line", "guide", "dots", "crosses", "cloud", "bundle"]
    label: str
    x: ArrayLike
    y: ArrayLike
    colour: int | None = None


@dataclass(frozen=True, eq=False)
class Plot:
    """Series, over any image (8-bit grey or RGB), whose pixels are then the coordinates."""

    title: str
    x_label: str = ""
    y_label: str = ""
    series: Sequence[Series] = ()
    image: NDArray[Any] | None = None
    # Whether a unit is as long on both axes, so that a circle is round.
    equal_axes: bool = False
    # Names for the heights 0, 1, 2 and so on.
    y_names: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Figure:
    number: str
    title: str
    plots: Sequence[Plot]
    note: str = ""
    columns: int = 2


@dataclass(frozen=True)
class Omission:
    """A table or figure that the animals at hand cannot give, and why."""

    number: str
    title: str
    note: str


Exhibit = Table | Figure | Omission
