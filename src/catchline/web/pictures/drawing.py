"""A verdict's panels as JSON for the browser to draw, no finer than the screen shows."""

import base64
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.formats.pictures.fitting import box_of, shown, thinned

# An array with no more columns than this is a set of channels, and a wider one is an image.
_MAX_CHANNELS = 16


def raw_panels(piece: Piece) -> tuple[Panel, ...]:
    """The recordings themselves, for a station that has no preview of its own."""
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
    image = panel.pixels()
    return {
        "name": panel.name,
        "x_label": panel.x_label,
        "y_label": panel.y_label,
        "box": [float(edge) for edge in box_of(panel, image)],
        "image": None if image is None else _image_uri(image, width_px),
        "axes": image is None or panel.extent is not None,
        "marks": [_mark_json(mark, width_px) for mark in panel.marks],
    }


def _mark_json(mark: Mark, width_px: int) -> dict[str, Any]:
    x, y = thinned(mark, width_px)
    return {"kind": mark.kind, "label": mark.label, "x": _numbers(x), "y": _numbers(y)}


def _numbers(values: NDArray[Any]) -> list[float | None]:
    """Rounded to a hundred-thousandth of the largest, which keeps the JSON short."""
    known = np.isfinite(values)
    largest = np.abs(values[known]).max(initial=0) or 1
    rounded = values.round(5 - int(np.log10(largest))).astype(object)
    rounded[~known] = None
    return list(rounded)


def _image_uri(image: NDArray[Any], width_px: int) -> str:
    scale = min(width_px / max(image.shape[:2]), 1)
    fitted = shown(image, *(max(1, round(side * scale)) for side in image.shape[1::-1]))
    jpeg = cv2.imencode(".jpg", fitted, (cv2.IMWRITE_JPEG_QUALITY, 88))[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
