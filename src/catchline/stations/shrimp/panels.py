"""The picture of a stroke."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from catchline.core.marks import Mark, Panel
from catchline.stations.shrimp.measure.touch.stroke import Sensor


def curves(x: ArrayLike, signal: NDArray[Any], sensor: Sensor) -> tuple[Mark, ...]:
    return tuple(Mark("curve", sensor.name(index), x, row) for index, row in enumerate(signal))


def stroke_panel(
    stroke: NDArray[Any], sensor: Sensor, rate_hz: float, marks: Sequence[Mark] = ()
) -> Panel:
    time_s = np.arange(stroke.shape[1], dtype=np.float32) / rate_hz
    return Panel("stroke", "time (s)", "signal", (*curves(time_s, stroke, sensor), *marks))
