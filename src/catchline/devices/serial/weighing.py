"""One weight for each stay on a scale's platform, for animals that never hold still."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

from catchline.core.reasons import Reason
from catchline.devices import reasons
from catchline.devices.base import Weighing
from catchline.devices.serial.config import ScaleConfig

_FEWEST_READINGS = 3
_TRIMMED_SHARE = 0.2
_PLATEAU_S = 0.25
_AGREEING_SHARE = 0.05


def robust_average(weights_g: Sequence[float]) -> tuple[float, float]:
    """The 20% trimmed mean of a stay, without its ramps, and its 95% margin of error.

    The error is Tukey and McLaughlin's, from the winsorised spread, widened where successive
    readings are alike, as a scale's filter makes them.
    """
    weights = np.asarray(weights_g, float)
    loaded = np.flatnonzero(weights >= 0.99 * np.median(weights))
    weights = weights[loaded[0] : loaded[-1] + 1]
    count = len(weights)
    if count < _FEWEST_READINGS:
        return float(weights.mean()), math.inf
    cut = int(_TRIMMED_SHARE * count)
    kept = np.sort(weights)[cut : count - cut]
    residuals = np.clip(weights, kept[0], kept[-1])
    residuals -= residuals.mean()
    power = residuals @ residuals
    likeness = np.clip(residuals[1:] @ residuals[:-1] / power, 0, 0.8) if power else 0.0
    variance = power / (len(kept) * (len(kept) - 1)) * (1 + likeness) / (1 - likeness)
    return float(kept.mean()), float(stdtrit(len(kept) - 1, 0.975)) * math.sqrt(variance)


def _rests_elsewhere(weights_g: Sequence[float], weight_g: float, stay_s: float) -> bool:
    """Whether the load also held another level, as when a second animal steps on."""
    length = max(_FEWEST_READINGS, math.ceil(len(weights_g) * _PLATEAU_S / max(stay_s, 1e-3)))
    if length > len(weights_g):
        return False
    shares = sliding_window_view(np.asarray(weights_g) / weight_g, length)
    return bool(np.any((np.ptp(shares, axis=1) < 0.08) & (abs(shares.mean(axis=1) - 1) > 0.2)))


class Platform:
    """Follows a scale's readings. A stay counts only if the platform was seen empty before it."""

    def __init__(self, config: ScaleConfig) -> None:
        self._config = config
        self._zero_g = self._last_empty_g = 0.0
        self._empty_readings = 0
        self._armed = False
        self._start_s = self._end_s = 0.0
        self._weights_g: list[float] = []
        self._fault: Reason | None = None

    def add(self, weight_g: float, stable: bool, time_s: float) -> Weighing | None:
        """`weight_g` is infinite for a reading out of the scale's range."""
        if -math.inf < weight_g < self._config.empty_g:
            self._empty_readings += 1
            before_g, self._last_empty_g = self._last_empty_g, weight_g
            # One low reading may be a lost digit, so it takes two to end a stay.
            if self._empty_readings < 2:
                return None
            weighing = self._finish()
            self._armed = True
            # For the same reason, it takes two that agree to move the zero.
            agree = abs(weight_g - before_g) <= _AGREEING_SHARE * self._config.empty_g
            if stable and agree and abs(weight_g) < self._config.empty_g:
                self._zero_g = weight_g  # Water and weed left on the platform.
            return weighing
        interrupted, self._empty_readings = self._empty_readings > 0, 0
        if not self._armed:
            return None
        if not self._weights_g:
            self._start_s = time_s
        elif interrupted:
            self._fault = reasons.LOAD_INTERRUPTED()
        if math.isinf(weight_g):
            self._fault = reasons.SCALE_OUT_OF_RANGE()
        self._weights_g.append(weight_g - self._zero_g)
        self._end_s = time_s
        return self._finish() if time_s - self._start_s >= self._config.longest_s else None

    def _finish(self) -> Weighing | None:
        weights_g, fault = self._weights_g, self._fault
        self._weights_g, self._fault, self._armed = [], None, False
        if len(weights_g) < 2:  # A knock.
            return None
        if not fault:
            weight_g, error_g = robust_average(weights_g)
            fault = self._doubt(weights_g, weight_g, error_g)
        return Weighing(None if fault else round(weight_g, 2), self._start_s, self._end_s, fault)

    def _doubt(self, weights_g: list[float], weight_g: float, error_g: float) -> Reason | None:
        if _rests_elsewhere(weights_g, weight_g, self._end_s - self._start_s):
            return reasons.LOAD_CHANGED()
        if math.isinf(error_g):
            return reasons.TOO_FEW_WEIGHTS(count=len(weights_g))
        if error_g > self._config.tolerance * weight_g:
            return reasons.WEIGHT_UNSTEADY(weight_g=weight_g, error_g=error_g)
        return None
