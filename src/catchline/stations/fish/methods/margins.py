"""From past errors to a 95% interval, and to a cut at an accepted risk."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from catchline.learn.arrays import Floats
from catchline.learn.intervals import Z_95, conformal_quantile

# A 95% conformal bound takes this many errors.
_ENOUGH_ERRORS = 19


@dataclass(frozen=True)
class Margins:
    """In the errors' own unit."""

    # Half of the 95% interval.
    half_width: float
    # How far behind the estimated end of the head the knife cuts.
    knife: float

    @classmethod
    def normal(cls, risk: float) -> Self:
        """For errors with a standard deviation of 1."""
        return cls(Z_95, _beyond(Z_95, risk))

    @classmethod
    def from_errors(cls, errors: Floats, risk: float) -> Self:
        """Conformal bounds on held-out errors (truth less estimate), where there are enough."""
        half_width = conformal_quantile(np.abs(errors), 0.95)
        if math.isinf(half_width):
            from scipy.special import stdtrit  # Slow to load, and only small models need it.

            half_width = math.sqrt(np.mean(errors**2)) * float(stdtrit(len(errors), 0.975))
        knife = conformal_quantile(errors, 1 - risk)
        if math.isinf(knife):
            knife = max(_beyond(half_width, risk), float(errors.max()))
        return cls(half_width, knife)

    @classmethod
    def from_standard_errors(cls, errors: Floats, risk: float) -> Self:
        """For errors whose usual size is 1. A few are pooled with that, not trusted alone."""
        if len(errors) >= _ENOUGH_ERRORS:
            return cls.from_errors(errors, risk)
        usual = np.full(_ENOUGH_ERRORS - 1 - len(errors), -1.0)
        half_width = cls.from_errors(np.append(errors, usual), risk).half_width
        return cls(half_width, max(_beyond(half_width, risk), float(np.quantile(errors, 1 - risk))))


def _beyond(half_width: float, risk: float) -> float:
    """Past the interval, a logistic tail: real errors have more outliers than normal ones."""
    normal = -NormalDist().inv_cdf(risk) / Z_95
    return half_width * max(normal, math.log((1 - risk) / risk) / math.log(0.975 / 0.025))
