"""The paper's measuring: belt removal, Kalman and median filters, and the ridge line."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

from catchline.core.method import Options
from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.scan.height_map import MISSING, despiked

# Sections are resampled to the paper's sensor, since a filter's reach depends on the pitch.
PITCH_MM = 0.16
SECTION_STEP_MM = 2.0


class RidgeOptions(Options):
    threshold_mm: float = Field(default=2.0, gt=0, description="The step that parts fish and belt")
    process_noise: float = Field(default=1e-4, ge=0, description="Kalman filter: Q")
    measurement_noise: float = Field(default=0.1, gt=0, description="Kalman filter: R")
    first_covariance: float = Field(default=1.0, ge=0, description="Kalman filter: initial P")
    median_rank: int = Field(default=2, ge=0, le=50, description="Median filter: points each side")
    ridge_points: int = Field(default=60, ge=3, le=1000, description="Heights along the belt")


def remove_belt(sections: Floats, threshold_mm: float) -> NDArray[np.bool_]:
    """Eq. 1-3: a section's fish runs from where it first stands T above the belt to where last."""
    above = sections > threshold_mm
    started = np.logical_or.accumulate(above, axis=1)
    return np.asarray(started & np.logical_or.accumulate(above[:, ::-1], axis=1)[:, ::-1])


def kalman(sections: Floats, process_noise: float, noise: float, covariance: float) -> Floats:
    """Along each row, from its first value: K = (P + Q) / (P + Q + R), x += K (z - x)."""
    columns = sections.T.copy()
    for index in range(1, len(columns)):
        gain = (covariance + process_noise) / (covariance + process_noise + noise)
        covariance = (1 - gain) * (covariance + process_noise)
        columns[index] = columns[index - 1] + gain * (columns[index] - columns[index - 1])
    return columns.T


def median_filter(sections: Floats, rank: int) -> Floats:
    padded = np.pad(sections, ((0, 0), (rank, rank)), mode="edge")
    return np.sort(sliding_window_view(padded, 2 * rank + 1, axis=1), axis=2)[..., rank]


def ridge_line(sections: Floats, options: RidgeOptions) -> Floats:
    """The highest point of each filtered section, or 0 where there is only belt."""
    fish = remove_belt(sections, options.threshold_mm)
    # Each filter starts at its own section's first point of fish.
    count = sections.shape[1]
    columns = np.minimum(fish.argmax(axis=1)[:, None] + np.arange(count), count - 1)
    filtered = kalman(
        np.take_along_axis(sections, columns, axis=1),
        options.process_noise,
        options.measurement_noise,
        options.first_covariance,
    )
    within = np.arange(count) < fish.sum(axis=1, keepdims=True)
    return np.asarray((median_filter(filtered, options.median_rank) * within).max(axis=1))


def measure_ridge(fish: MeasuredFish, options: RidgeOptions) -> Floats:
    """The ridge's height every `SECTION_STEP_MM` from the snout to the tail."""
    along_mm = np.arange(0, fish.sections.along_mm[-1], SECTION_STEP_MM)
    return ridge_line(sections_at(fish, along_mm), options)


def ridge_positions_mm(ridges: Sequence[Floats], count: int) -> Floats:
    """Even steps from the snout, over the longest of these fish."""
    return np.linspace(0, max(map(len, ridges)) * SECTION_STEP_MM, count + 2)[1:-1]


def ridge_at(ridge: Floats, along_mm: Floats) -> Floats:
    """The same positions serve every fish, with 0 past its tail, so that its length shows."""
    return np.asarray(np.interp(along_mm, np.arange(len(ridge)) * SECTION_STEP_MM, ridge, right=0))


def stretched_ridge(fish: MeasuredFish, options: RidgeOptions) -> Floats:
    """The inputs of models of formats 1 and 2: a ridge stretched to the fish, and its length."""
    shares = (np.arange(options.ridge_points) + 0.5) / options.ridge_points
    sections = sections_at(fish, shares * fish.sections.along_mm[-1])
    return np.append(ridge_line(sections, options), fish.length_mm)


def sections_at(fish: MeasuredFish, along_mm: Floats) -> Floats:
    """A row of heights right across the fish, `PITCH_MM` apart, at each distance from its snout."""
    shape = fish.sections
    reach_mm = 0.6 * shape.max_width_mm
    across_mm = np.interp(along_mm, shape.along_mm, shape.centre_mm)[:, None]
    across_mm = across_mm + np.arange(-reach_mm, reach_mm, PITCH_MM)
    x_mm, y_mm = (
        fish.snout_mm[i] + along_mm[:, None] * fish.axes[0, i] + across_mm * fish.axes[1, i]
        for i in (0, 1)
    )
    corners_mm = np.array([[x_mm.min(), y_mm.min()], [x_mm.max(), y_mm.max()]])
    fine = fish.scan.fine(corners_mm[0], corners_mm[1], PITCH_MM)
    height_mm = despiked(fine.height_mm)
    height_mm[height_mm == MISSING] = np.nan
    sections = fine._replace(height_mm=height_mm).at(x_mm, y_mm)
    sections = np.where(np.isnan(sections), fish.heights.at(x_mm, y_mm), sections)
    return sections.astype(float)
