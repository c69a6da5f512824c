"""Array type names, and the median of a small array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def middle(values: NDArray[Any]) -> NDArray[Any]:
    """The upper median along the last axis, several times faster than np.median on few values."""
    return np.sort(values)[..., values.shape[-1] // 2]
