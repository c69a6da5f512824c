"""A recording as it was read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from catchline.core.reasons import Reason


@dataclass(frozen=True)
class Waveform:
    # (samples, channels), all finite.
    samples: NDArray[np.float64]
    # Empty where the file names no channels.
    channel_names: tuple[str, ...] = ()
    rate_hz: float | None = None
    # The rails of the file's number format, where it has any.
    full_scale: tuple[float, float] | None = None
    # Why the file's times give no rate, where it has times.
    rate_doubt: Reason | None = None
    # One symbol for each channel, such as "mV", or "" where the file states none.
    channel_units: tuple[str, ...] = ()
