"""Whether a column is time, and the rate that it gives."""

import numpy as np
from numpy.typing import NDArray

from catchline.core.reasons import Reason
from catchline.core.units import UNITS
from catchline.formats import reasons

RATE_ACCURACY = 0.01
# Times with no unit and a longer step than this may as well be milliseconds.
_LONGEST_BARE_STEP_S = 0.05


def roundest_rate(step_s: float, error_s: float = 0.0) -> float | None:
    """The rate with the fewest digits that a rounded step allows: 0.000769 s is 1300 Hz."""
    if not 1e-12 < step_s < 1e12:
        return None
    rate_hz = 1 / step_s
    slack_hz = rate_hz * max(error_s / step_s, 1e-7)
    candidates = (float(f"{rate_hz:.{digits}g}") for digits in range(1, 10))
    return next(rounded for rounded in candidates if abs(rounded - rate_hz) <= slack_hz)


def rises(column: NDArray[np.float64]) -> bool:
    return bool(column[-1] > column[0] and (column[1:] >= column[:-1]).all())


def wander(times: NDArray[np.float64]) -> float:
    """The farthest that the times stray from even steps, as a share of their span."""
    even = np.linspace(times[0], times[-1], len(times))
    return float(np.abs(times - even).max() / (times[-1] - times[0]))


def without_restarts(column: NDArray[np.float64]) -> NDArray[np.float64]:
    """A clock that falls back now and then, as if it had run on. Any other column as it is."""
    steps = np.diff(column)
    falls = steps < 0
    if not 0 < falls.sum() <= len(steps) / 4 or np.mean(steps > 0) < 0.1:
        return column
    usual = steps[~falls].mean()
    if steps[falls].max() > -2 * usual or steps[falls].max() > -2 * np.median(steps[steps > 0]):
        return column
    return np.cumsum(np.r_[column[0], np.where(falls, usual, steps)])


def rate_from(times: NDArray[np.float64], unit: str, column: str | int) -> float | Reason:
    """The rate in Hz that a time column gives, or why it gives none."""
    if not np.isfinite(times).all() or (times == times[0]).all():
        return reasons.TIME_UNEVEN(column=column)
    steps = np.diff(times)
    if steps.min() < 0:
        raise reasons.TIME_RUNS_BACKWARDS.error(column=column, sample=(steps < 0).argmax() + 2)
    span = times[-1] - times[0]
    if steps.max() > 0.05 * span and steps.max() > 5 * np.median(steps[steps > 0]):
        raise reasons.TIME_JUMPS.error(column=column, jump=steps.max(), sample=steps.argmax() + 2)
    # A coarse clock repeats its times too, but ticks in round steps.
    ticks, repeats = np.unique(times, return_counts=True) if steps.min() == 0 else (times, [1])
    tick = span / (len(ticks) - 1)
    if 2 <= min(repeats) == max(repeats) <= 8 and abs(float(f"{tick:.1g}") / tick - 1) > 0.01:
        raise reasons.TIME_REPEATS.error(column=column, count=max(repeats))
    step = span / len(steps)
    if unit not in UNITS["s"] and (unit or step >= _LONGEST_BARE_STEP_S):
        return reasons.TIME_UNIT_UNKNOWN(column=column)
    step_s, error = step * UNITS["s"].get(unit, 1.0), max(2 * wander(times), 1e-5)
    rate_hz = roundest_rate(step_s, min(error, RATE_ACCURACY / 4) * step_s)
    return rate_hz if rate_hz and error <= 2 * RATE_ACCURACY else reasons.TIME_UNEVEN(column=column)
