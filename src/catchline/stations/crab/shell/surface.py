"""Colour and sharpness, read from a close view of the shell."""

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.stations.crab import limits
from catchline.stations.crab.shell.geometry import Points
from catchline.vision.images import Image

Mask = NDArray[np.bool_]
LUMA = np.array([0.299, 0.587, 0.114])


def shell_rgb(view: Image, inside: Mask) -> Points:
    """The mean colour, without glare, string and whatever else is far from the usual grey."""
    pixels = view[::2, ::2][inside[::2, ::2]]
    greys = pixels @ LUMA
    unclipped = greys < limits.CLIPPED_GREY
    usual = greys[unclipped] if unclipped.mean() > 0.1 else greys
    low, middle = np.percentile(usual, [16, 50], method="nearest")
    # Glare only brightens, so the darker half gives the shell's own spread.
    matt = np.abs(greys - middle) <= 2.5 * (middle - low) + 2
    colour: Points = pixels[matt].mean(axis=0)
    return colour


def blur_px(view: Image, region: Mask) -> float:
    """The Gaussian width of the strongest edges, in the direction where they are softest.

    An edge of width s has a slope of 1/s, so smoothing it by two known amounts reveals s.
    """
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine_px, coarse_px = 1.0, 3.0
    fine, coarse = (
        np.stack([cv2.Sobel(smooth, -1, 1, 0)[region], cv2.Sobel(smooth, -1, 0, 1)[region]])
        for smooth in (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (fine_px, coarse_px))
    )
    turns = np.arange(4, dtype=np.float32) * np.pi / 4
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    steep, gentle = (
        np.mean(np.square(np.square(directions @ slopes)), axis=1) + 1e-6
        for slopes in (fine, coarse)
    )
    # Along an edge, the fourth power of the slope sums to 1/s^3.
    ratio = max(float((steep / gentle).min()) ** (2 / 3), 1.01)
    return float(np.sqrt(max((coarse_px**2 - ratio * fine_px**2) / (ratio - 1), 0)))
