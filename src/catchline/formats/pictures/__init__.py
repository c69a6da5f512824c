"""A verdict's panels as a picture. OpenCV draws it, many times faster than Matplotlib would."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Panel
from catchline.core.verdict import Verdict
from catchline.formats.pictures.fitting import Box, box_of, shown, thinned
from catchline.formats.pictures.lettering import wrapped, write

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9")
_BLACK = (0, 0, 0)
_WIDTH_PX, _LINE_PX = 900, 18
_PLOT_LEFT_PX, _PLOT_TOP_PX, _PLOT_BELOW_PX = 80, 28, 46
_PLOT_WIDTH_PX, _CURVES_HEIGHT_PX, _MOST_PHOTO_HEIGHT_PX = 660, 190, 450
_TICK_SPACING_PX = 60
# OpenCV takes coordinates with this many binary places.
_SHIFT = 4

Canvas = NDArray[Any]


def render(verdict: Verdict) -> bytes:
    """A PNG, headed by the status, values and reason."""
    return render_panels(_heading(verdict), verdict.panels)


def render_panels(lines: Sequence[str], panels: Iterable[Panel]) -> bytes:
    """A PNG, headed by these lines."""
    heading = _blank(_LINE_PX * len(lines) + 8)
    for number, line in enumerate(lines, start=1):
        write(heading, line, 10, _LINE_PX * number)
    picture = np.vstack([heading, *map(_strip, panels)])
    return cv2.imencode(".png", picture)[1].tobytes()


def _heading(verdict: Verdict) -> list[str]:
    values = ",  ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in verdict.values.items()
        if not isinstance(value, list)
    )
    status = verdict.status.upper() + " (model trained on simulated data)" * verdict.simulated_model
    texts = (status, verdict.reason, values)
    return [line for text in texts for line in wrapped(text, _WIDTH_PX - 20, most_lines=4)]


def _blank(height_px: int) -> Canvas:
    return np.full((height_px, _WIDTH_PX, 3), 255, np.uint8)


def _strip(panel: Panel) -> Canvas:
    """One plot, with its axes and legend."""
    image = panel.pixels()
    # An invalid piece may hold anything.
    image = image if image is not None and image.size else None
    box = left, right, bottom, top = box_of(panel, image)
    width_px, height_px = _PLOT_WIDTH_PX, _CURVES_HEIGHT_PX
    if image is not None:
        aspect = abs((top - bottom) / (right - left))
        height_px = max(1, round(min(width_px * aspect, _MOST_PHOTO_HEIGHT_PX)))
        width_px = max(1, round(min(width_px, _MOST_PHOTO_HEIGHT_PX / aspect)))
    colours = dict(zip(dict.fromkeys(m.label for m in panel.marks), cycle(map(_bgr, COLOURS))))
    strip = _blank(_PLOT_TOP_PX + max(height_px + _PLOT_BELOW_PX, _LINE_PX * len(colours)))
    plot = strip[_PLOT_TOP_PX:, _PLOT_LEFT_PX:][:height_px, :width_px]
    if image is not None:
        plot[:] = shown(image, width_px, height_px)
    for mark in panel.marks:
        x, y = _in_pixels(*thinned(mark, 4 * width_px), box, plot)
        _draw(plot, mark.kind, x, y, colours[mark.label], 1 if image is None else 2)
    _draw_axes(strip, panel, box, width_px, height_px)
    for number, (label, colour) in enumerate(colours.items()):
        x_px, y_px = _PLOT_LEFT_PX + width_px + 10, _PLOT_TOP_PX + _LINE_PX * number
        cv2.rectangle(strip, (x_px, y_px + 4, 16, 7), colour, cv2.FILLED)
        write(strip, label, x_px + 22, y_px + 12)
    return strip


def _bgr(colour: str) -> tuple[int, ...]:
    return tuple(reversed(bytes.fromhex(colour[1:])))


def _in_pixels(
    x: NDArray[Any], y: NDArray[Any], box: Box, plot: Canvas
) -> tuple[NDArray[Any], NDArray[Any]]:
    left, right, bottom, top = box
    return (
        (x - left) / (right - left) * plot.shape[1] - 0.5,
        (y - top) / (bottom - top) * plot.shape[0] - 0.5,
    )


def _draw(
    plot: Canvas, kind: str, x: NDArray[Any], y: NDArray[Any], colour: tuple[int, ...], pen_px: int
) -> None:
    if kind == "span":
        edges = np.nan_to_num(x, nan=-1).clip(-1, plot.shape[1])
        band = plot[:, max(0, round(edges.min())) : round(edges.max()) + 1]
        band[:] = 0.7 * band + 0.3 * np.array(colour)
    elif kind == "rule":
        for column in x[(x >= -1) & (x < plot.shape[1])].round().astype(int):
            plot[np.arange(len(plot)) % 10 < 7, max(0, column - 1) : column + 1] = colour
    else:
        known = np.isfinite(x) & np.isfinite(y)
        points = (np.column_stack([x, y])[known].clip(-1e6, 1e6) * 2**_SHIFT).astype(np.int32)
        if kind == "points":
            runs, pen_px = list(points[:, None].repeat(2, axis=1)), 6
        else:  # A gap in the values is a gap in the line.
            runs = np.split(points, np.flatnonzero(np.diff(np.flatnonzero(known)) > 1) + 1)
        if len(points):
            cv2.polylines(plot, runs, kind == "outline", colour, pen_px, cv2.LINE_AA, _SHIFT)


def _draw_axes(strip: Canvas, panel: Panel, box: Box, width_px: int, height_px: int) -> None:
    left_px, bottom_px = _PLOT_LEFT_PX - 1, _PLOT_TOP_PX + height_px
    cv2.rectangle(strip, (left_px, _PLOT_TOP_PX - 1, width_px + 2, height_px + 2), _BLACK)
    for text, offset_px in _ticks(box[0], box[1], width_px):
        strip[bottom_px : bottom_px + 5, _PLOT_LEFT_PX + offset_px] = 0
        write(strip, text, _PLOT_LEFT_PX + offset_px, bottom_px + 20, anchor=0.5)
    for text, offset_px in _ticks(box[2], box[3], height_px):
        strip[bottom_px - 1 - offset_px, left_px - 4 : left_px] = 0
        write(strip, text, left_px - 7, bottom_px - offset_px + 4, anchor=1)
    write(strip, panel.x_label, _PLOT_LEFT_PX + width_px / 2, bottom_px + 39, anchor=0.5)
    write(strip, panel.y_label, _PLOT_LEFT_PX, _PLOT_TOP_PX - 8)


def _ticks(start: float, end: float, length_px: int) -> list[tuple[str, int]]:
    """Round values, each with its distance from the start."""
    low, high = sorted((start, end))
    least_step = (high - low) * min(_TICK_SPACING_PX / length_px, 0.2)
    decade = 10.0 ** math.floor(math.log10(least_step))
    step = decade * next(each for each in (1, 2, 5, 10) if each * decade >= least_step)
    values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    return [(f"{v:.7g}", round((v - start) / (end - start) * length_px - 0.5)) for v in values]
