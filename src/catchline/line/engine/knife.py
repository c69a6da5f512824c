"""The sensor-to-knife calibration: an affine map of the belt's plane, in mm."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import model_validator

from catchline.core.errors import InputError
from catchline.devices.config import Table

MIN_PAIRS = 4  # Three always fit exactly, and so would hide a mistake.
MIN_SPREAD_MM = 5.0
# Both frames are in mm, so a scale far from 1 means a wrong unit or mixed-up points.
SCALE_RANGE = (0.8, 1.25)


class Knife(Table):
    """knife x = x[0] * along + x[1] * across + x[2], and likewise y.

    `along` counts from the piece's first profile or, in a stream with no encoder, from its leading
    edge. `across` counts from a profile's first point.
    """

    x: tuple[float, float, float]
    y: tuple[float, float, float]

    @model_validator(mode="after")
    def _keeps_lengths(self) -> Self:
        if problem := _distortion(np.array([self.x, self.y])):
            raise ValueError(problem)
        return self

    def place(self, sensor_mm: ArrayLike) -> NDArray[np.float64]:
        """(n, 2) points in the knife's frame."""
        matrix = np.array([self.x, self.y])
        return np.asarray(np.asarray(sensor_mm)[:, :2] @ matrix[:, :2].T + matrix[:, 2])


def fit_knife(sensor_mm: ArrayLike, knife_mm: ArrayLike) -> tuple[Knife, NDArray[np.float64]]:
    """The least-squares map between paired (n, 2) points, and each pair's miss in mm."""
    sensor, knife = np.asarray(sensor_mm, dtype=float), np.asarray(knife_mm, dtype=float)
    if len(sensor) < MIN_PAIRS:
        raise InputError(f"A calibration needs {MIN_PAIRS} points or more, and has {len(sensor)}.")
    if np.linalg.eigvalsh(np.cov(sensor.T))[0] < MIN_SPREAD_MM**2:
        raise InputError(
            "The calibration points lie nearly on one line. Spread them along and across the belt."
        )
    matrix = np.linalg.lstsq(np.column_stack([sensor, np.ones(len(sensor))]), knife)[0].T.round(6)
    if problem := _distortion(matrix):
        raise InputError(f"The points do not agree: {problem}.")
    fitted = Knife(x=tuple(matrix[0]), y=tuple(matrix[1]))
    return fitted, np.linalg.norm(fitted.place(sensor) - knife, axis=1)


def _distortion(matrix: NDArray[np.float64]) -> str | None:
    largest, smallest = np.linalg.svd(matrix[:, :2], compute_uv=False)
    if SCALE_RANGE[0] <= smallest and largest <= SCALE_RANGE[1]:
        return None
    return (
        f"the map scales lengths by {smallest:.3g} to {largest:.3g}, and should by about 1; "
        "check that both frames are in mm"
    )
