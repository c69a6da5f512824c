"""Whether the rows of a recording come from several sensors in turn, with nothing to say which.

One sensor's signal moves further in several rows than in one. In a woven one, the next row is
another sensor's, and so is at least as far away as that same sensor's next sample.
"""

import numpy as np
from numpy.typing import NDArray

from catchline.formats import reasons

# Limits of `_smoothness`. White noise has 1, and so rows that share a time must do better. Among
# the public recordings, one sensor with aliased hum has 0.51, and woven pairs 0.02 to 0.5.
_ONE_SENSOR, _TWO_SENSORS = 1.2, 0.45
_FEWEST_ROWS = 100
_MOST_SENSORS = 8


def check_repeated_times(
    times: NDArray[np.float64], samples: NDArray[np.float64], column: str | int
) -> None:
    """Rows that share a time are one sensor's under a coarse clock only if the signal shows it."""
    starts = np.flatnonzero(np.diff(times))
    # The first and last time may have lost a row.
    if len(starts) > 2 and 2 <= (count := int(starts[1] - starts[0])) <= _MOST_SENSORS:  # noqa: SIM102
        if (np.diff(starts) == count).all() and _smoothness(samples, count) < _ONE_SENSOR:
            raise reasons.TIME_REPEATS.error(column=column, count=count)


def check_alternation(samples: NDArray[np.float64]) -> None:
    """Refuses rows that plainly alternate between two signals."""
    if len(samples) >= _FEWEST_ROWS and _smoothness(samples, 2) < _TWO_SENSORS:
        raise reasons.ROWS_ALTERNATE.error()


def _smoothness(samples: NDArray[np.float64], count: int) -> float:
    """The mean step over `count` rows, over the largest of the mean steps from row to row there.

    It is that of the smoothest channel, and infinite if none moves.
    """
    found = []
    for channel in samples.T:
        steps = np.abs(np.diff(channel))
        if step := max(steps[phase::count].mean() for phase in range(count)):
            found.append(np.abs(channel[count:] - channel[:-count]).mean() / step)
    return float(max(found, default=np.inf))
