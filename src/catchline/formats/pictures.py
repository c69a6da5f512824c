"""A verdict's panels as a picture."""

import io
import textwrap
import warnings
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catchline.core.marks import Mark, Panel
from catchline.core.verdict import Verdict
from catchline.formats.relief import relief

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9")
_WIDTH_IN = 9.0
_PLOT_SHARE = 0.72
_LABELS_IN = 0.6
_MOST_IMAGE_PIXELS_ACROSS = 1000


def render(verdict: Verdict) -> bytes:
    """A PNG, headed by the status, values and reason."""
    heading = _heading(verdict)
    heights_in = [_height_in(panel) for panel in verdict.panels]
    heading_in = 0.18 * len(heading) + 0.2
    total_in = heading_in + sum(heights_in) + _LABELS_IN * len(heights_in)
    # Placed by arithmetic, since a layout engine would draw everything twice.
    figure = Figure((_WIDTH_IN, total_in))
    figure.text(0.01, 1 - 0.08 / total_in, "\n".join(heading), va="top", parse_math=False)
    bottom_in = total_in - heading_in
    for panel, height_in in zip(verdict.panels, heights_in, strict=True):
        bottom_in -= height_in
        box = (0.09, bottom_in / total_in, _PLOT_SHARE, height_in / total_in)
        _draw_panel(figure.add_axes(box), panel)
        bottom_in -= _LABELS_IN
    return png(figure)


def png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    # A user's words may lack glyphs in the bundled font.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(stream, format="png", dpi=100, pil_kwargs={"compress_level": 1})
    return stream.getvalue()


def _heading(verdict: Verdict) -> list[str]:
    values = ",  ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in verdict.values.items()
        if not isinstance(value, list)
    )
    status = verdict.status.upper() + " (model trained on simulated data)" * verdict.simulated_model
    texts = (status, verdict.reason, values)
    return [line for text in texts for line in textwrap.wrap(text, 100, max_lines=4)]


def _height_in(panel: Panel) -> float:
    if panel.image is None:
        return 1.9
    left, right, bottom, top = _extent(panel)
    return float(np.clip(_PLOT_SHARE * _WIDTH_IN * abs((top - bottom) / (right - left)), 1.3, 4.5))


def _extent(panel: Panel) -> tuple[float, float, float, float]:
    if panel.extent:
        return panel.extent
    image = panel.pixels()
    assert image is not None
    height, width = image.shape[:2]
    return (-0.5, width - 0.5, height - 0.5, -0.5)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    if (image := panel.pixels()) is not None:
        stride = max(1, max(image.shape) // _MOST_IMAGE_PIXELS_ACROSS)
        image = image[::stride, ::stride]
        shown = image if image.dtype == np.uint8 else relief(image)
        axes.imshow(shown, "gray", vmin=0, vmax=255, extent=_extent(panel))
    colours = dict(zip(dict.fromkeys(mark.label for mark in panel.marks), cycle(COLOURS)))
    for mark in panel.marks:
        _draw_mark(axes, mark, colours[mark.label], 0.9 if panel.image is None else 1.6)
    axes.set_xlabel(panel.x_label, parse_math=False)
    axes.set_ylabel(panel.y_label, parse_math=False)
    handles, labels = axes.get_legend_handles_labels()
    if named := dict(zip(labels, handles, strict=True)):
        legend = axes.legend(
            list(named.values()), list(named), loc="upper left", bbox_to_anchor=(1, 1), fontsize=8
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def _draw_mark(axes: Axes, mark: Mark, colour: str, width_pt: float) -> None:
    x, y = np.atleast_1d(mark.x), np.atleast_1d(mark.y)
    match mark.kind:
        case "curve":
            axes.plot(x, y, color=colour, label=mark.label, linewidth=width_pt)
        case "outline":
            axes.fill(x, y, fill=False, color=colour, label=mark.label, linewidth=width_pt)
        case "points":
            axes.plot(x, y, ".", color=colour, label=mark.label)
        case "rule":
            for position in x:
                axes.axvline(position, color=colour, label=mark.label, linestyle="--")
        case "span":
            axes.axvspan(x[0], x[1], color=colour, label=mark.label, alpha=0.25, linewidth=0)
