"""The pictures of a stroke and of a photo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.touch.stroke import Sensor


def curves(x: ArrayLike, signal: NDArray[Any], sensor: Sensor) -> tuple[Mark, ...]:
    return tuple(Mark("curve", sensor.name(index), x, row) for index, row in enumerate(signal))


def stroke_panel(
    stroke: NDArray[Any], sensor: Sensor, rate_hz: float, marks: Sequence[Mark] = ()
) -> Panel:
    time_s = np.arange(stroke.shape[1], dtype=np.float32) / rate_hz
    return Panel("stroke", "time (s)", "signal", (*curves(time_s, stroke, sensor), *marks))


def photo_panel(photo: NDArray[Any], marks: Sequence[Mark] = ()) -> Panel:
    return Panel("photo", "x (px)", "y (px)", tuple(marks), photo)


def preview(piece: Piece) -> tuple[Panel, ...]:
    stroke = [_raw_stroke_panel(piece)] if "stroke" in piece.arrays else []
    photo = [photo_panel(piece.arrays["photo"])] if "photo" in piece.arrays else []
    return (*stroke, *photo)


def _raw_stroke_panel(piece: Piece) -> Panel:
    """The samples as they came, against their number if the rate is unknown."""
    samples, rate_hz = piece.arrays["stroke"], piece.facts.get("rate_hz")
    channels = samples.reshape(len(samples), -1).T
    sensor = Sensor(len(channels), tuple(piece.facts.get("channel_names", ())), rate_hz or 1.0)
    panel = stroke_panel(channels, sensor, sensor.rate_hz)
    return panel if rate_hz else replace(panel, x_label="sample")
