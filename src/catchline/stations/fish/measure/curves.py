"""Curves through a few hundred points."""

import cv2
import numpy as np

from catchline.learn.arrays import Floats


def fit_polynomial(x: Floats, y: Floats, degree: int, weights: Floats | None = None) -> Floats:
    """As `np.polyfit`, whose checks took a tenth of a decision. `weights` scale the residuals."""
    powers = np.vander(x, degree + 1)
    if weights is not None:
        powers, y = powers * weights[:, None], y * weights
    terms = cv2.solve(powers, y.reshape(len(x), -1), flags=cv2.DECOMP_NORMAL | cv2.DECOMP_SVD)[1]
    return np.asarray(terms, float).reshape(degree + 1, *y.shape[1:])
