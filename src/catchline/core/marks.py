"""What was measured and decided, as plain data for pictures, the report and the page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Mark:
    """A shape in its panel's coordinates.

    `curve` is an open polyline, `outline` a closed one and `points` are dots. `rule` is a
    vertical line at each x, and `span` a vertical band from x[0] to x[1]; neither has a y.
    """

    kind: Literal["curve", "outline", "points", "rule", "span"]
    label: str
    x: ArrayLike
    y: ArrayLike = ()


@dataclass(frozen=True, eq=False)
class Panel:
    """One plot: marks, over a photo (8-bit grey or RGB) or a height map (float, NaN for none).

    `extent` is the image's (left, right, bottom, top) edges, with row 0 at the top. Without it,
    coordinates are pixels. Arrays are shared, and a costly image is given as a function, so a
    panel costs nothing until drawn.
    """

    name: str
    x_label: str
    y_label: str
    marks: tuple[Mark, ...] = ()
    image: NDArray[Any] | Callable[[], NDArray[Any]] | None = None
    extent: tuple[float, float, float, float] | None = None

    def pixels(self) -> NDArray[Any] | None:
        return self.image() if callable(self.image) else self.image
