"""A figure as a PNG."""

from math import ceil

import numpy as np
from matplotlib import figure as canvas
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from catchline.core.declaration.exhibits import Figure, Plot, Series
from catchline.evaluation.report.page import png
from catchline.formats.pictures import COLOURS

_WIDTH_IN, _MAX_PLOT_WIDTH_IN, _TITLE_IN = 11.0, 7.0, 0.4
_STYLES: dict[str, dict[str, object]] = {
    "line": {"linewidth": 1.3},
    "guide": {"linewidth": 1, "linestyle": ":", "color": "black"},
    "dots": {"linestyle": "", "marker": "o", "markersize": 5, "fillstyle": "none"},
    "crosses": {"linestyle": "", "marker": "x", "markersize": 5},
    "cloud": {"linestyle": "", "marker": ".", "markersize": 2},
    "bundle": {"linewidth": 0.5, "alpha": 0.35},
}


def draw(figure: Figure) -> bytes:
    columns = min(figure.columns, len(figure.plots))
    rows = ceil(len(figure.plots) / columns)
    width_in = min(_WIDTH_IN / columns, _MAX_PLOT_WIDTH_IN)
    height_in = max(_height_share(plot) for plot in figure.plots) * width_in + _TITLE_IN
    page = canvas.Figure((columns * width_in, rows * height_in), layout="constrained")
    for place, plot in enumerate(figure.plots, start=1):
        _draw_plot(page.add_subplot(rows, columns, place), plot)
    return png(page)


def _literal(text: str) -> str:
    """A dollar sign in a user's name for a grade or a channel must not start a formula."""
    return text.replace("$", r"\$")


def _height_share(plot: Plot) -> float:
    if plot.image is not None:
        return float(min(plot.image.shape[0] / plot.image.shape[1], 0.75))
    return 0.8 if plot.equal_axes else 0.55


def _draw_plot(axes: Axes, plot: Plot) -> None:
    axes.set_title(_literal(plot.title), fontsize=10)
    axes.set(xlabel=_literal(plot.x_label), ylabel=_literal(plot.y_label))
    if plot.image is None:
        axes.grid(alpha=0.3)
    else:
        axes.imshow(plot.image, cmap="gray", vmin=0, vmax=255)
        axes.set(xticks=[], yticks=[], autoscale_on=False)
    for index, series in enumerate(plot.series):
        _draw_series(axes, series, index if series.colour is None else series.colour)
    if plot.series and all(np.asarray(series.x).dtype.kind == "i" for series in plot.series):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 2, 5, 10)))
    if plot.equal_axes:
        axes.set_aspect("equal", adjustable="datalim")
    if plot.y_names:
        axes.set_yticks(range(len(plot.y_names)), map(_literal, plot.y_names))
    if any(series.label for series in plot.series):
        axes.legend(fontsize=8)


def _draw_series(axes: Axes, series: Series, colour: int) -> None:
    style = {"color": COLOURS[colour % len(COLOURS)], **_STYLES[series.kind]}
    first, *_ = axes.plot(series.x, np.transpose(series.y), **style)  # type: ignore[arg-type]
    first.set_label(_literal(series.label))
