"""A verdict's panels as JSON for the browser to draw, no finer than the screen shows."""

import base64
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.formats.relief import relief

# An array with no more columns than this is a set of channels, and a wider one is an image.
_MAX_CHANNELS = 16


def raw_panels(piece: Piece) -> tuple[Panel, ...]:
    """The recordings themselves, for a piece that no model has measured."""
    panels = []
    for name, array in piece.arrays.items():
        if not array.size:
            continue
        if array.ndim == 1 or array.shape[1] <= _MAX_CHANNELS:
            channels = array.reshape(len(array), -1).T
            names = piece.facts.get("channel_names") or range(1, len(channels) + 1)
            rate_hz = piece.facts.get("rate_hz")
            x = np.arange(len(array)) / (rate_hz or 1)
            curves = (Mark("curve", str(n), x, y) for n, y in zip(names, channels, strict=False))
            panels.append(Panel(name, "time (s)" if rate_hz else "", "", tuple(curves)))
        elif array.dtype == np.uint8:
            panels.append(Panel(name, "", "", image=array))
        else:  # Profiles, laid along the belt from left to right.
            along, across = piece.facts.get("step_mm", 1), piece.facts.get("pitch_mm", 1)
            extent = (0, len(array) * along, array.shape[1] * across, 0)
            panels.append(Panel(name, "", "", image=array.T.astype(np.float32), extent=extent))
    return tuple(panels)


def close_up(panel: Panel) -> Panel:
    """A photo cut down to the surroundings of its marks, for a small picture."""
    shapes = [np.array([mark.x, mark.y]) for mark in panel.marks if np.size(mark.y)]
    if panel.extent or not shapes or (image := panel.pixels()) is None:
        return panel
    points = np.hstack(shapes)
    size = np.array(image.shape[1::-1])
    half = np.minimum(max(np.ptp(points, axis=1).max(), 0.28 * size.min()), size / 2)
    centre = np.clip(points.mean(axis=1), half, size - half)
    (left, top), (right, bottom) = (centre - half).astype(int), (centre + half).astype(int)
    marks = (replace(m, x=np.subtract(m.x, left), y=np.subtract(m.y, top)) for m in panel.marks)
    return replace(panel, image=image[top:bottom, left:right], marks=tuple(marks))


def panel_json(panel: Panel, width_px: int) -> dict[str, Any]:
    marks = [_thinned(mark, width_px) for mark in panel.marks]
    if (image := panel.pixels()) is None:
        box = (*_limits([x for x, _ in marks], 0.0), *_limits([y for _, y in marks], 0.05))
    else:
        height, width = image.shape[:2]
        box = panel.extent or (-0.5, width - 0.5, height - 0.5, -0.5)
    return {
        "name": panel.name,
        "x_label": panel.x_label,
        "y_label": panel.y_label,
        "box": [float(edge) for edge in box],
        "image": None if image is None else _image_uri(image, width_px),
        "axes": image is None or panel.extent is not None,
        "marks": [
            {"kind": mark.kind, "label": mark.label, "x": _numbers(x), "y": _numbers(y)}
            for mark, (x, y) in zip(panel.marks, marks, strict=True)
        ],
    }


def _thinned(mark: Mark, width_px: int) -> tuple[NDArray[Any], NDArray[Any]]:
    x, y = np.asarray(mark.x, float).ravel(), np.asarray(mark.y, float).ravel()
    if len(y) <= width_px:
        return x, y
    stride = -(-2 * len(y) // width_px)
    kept = np.arange(0, len(y), stride)
    if mark.kind == "curve":  # Each stretch keeps its peak and its trough.
        stretches = np.pad(y, (0, -len(y) % stride), "edge").reshape(-1, stride)
        kept = np.union1d(kept + stretches.argmin(1), kept + stretches.argmax(1))
    return x[kept], y[kept]


def _limits(arrays: list[NDArray[Any]], margin: float) -> tuple[float, float]:
    values = np.concatenate([[], *arrays])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    pad = margin * (high - low) if high > low else 1.0
    return low - pad, high + pad


def _numbers(values: NDArray[Any]) -> list[float | None]:
    """Rounded to a hundred-thousandth of the largest, which keeps the JSON short."""
    known = np.isfinite(values)
    largest = np.abs(values[known]).max(initial=0) or 1
    rounded = values.round(5 - int(np.log10(largest))).astype(object)
    rounded[~known] = None
    return list(rounded)


def _image_uri(image: NDArray[Any], width_px: int) -> str:
    # Averaging is quick only by halves.
    while image.dtype == np.uint8 and max(image.shape) >= 2 * width_px and min(image.shape[:2]) > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if (scale := width_px / max(image.shape[:2])) < 1:
        size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
        # Averaging would spread a height map's gaps.
        smoothing = cv2.INTER_LINEAR if image.dtype == np.uint8 else cv2.INTER_NEAREST
        image = cv2.resize(image, size, interpolation=smoothing)
    if image.dtype != np.uint8:
        image = relief(image)
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 88))[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
