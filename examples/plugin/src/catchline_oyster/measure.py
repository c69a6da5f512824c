"""One oyster's outline and size."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.plugin import InputError, Piece
from catchline_oyster.text import CUT_OFF, NO_SCALE, NOT_ONE

_MIN_CONTRAST_GREY = 40
_MIN_AREA_MM2 = 300


@dataclass(frozen=True)
class Shell:
    outline_px: NDArray[Any]
    length_mm: float
    area_mm2: float
    # The area over that of its convex hull. Two touching oysters leave a notch, which lowers it.
    solidity: float
    belt_grey: float


def measure(piece: Piece) -> Shell:
    if not (mm_per_px := piece.facts.get("mm_per_px")):
        raise InputError(NO_SCALE())
    photo = piece.arrays["photo"]
    grey = photo if photo.ndim == 2 else cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    belt_grey = float(np.median(grey))
    mask = (cv2.medianBlur(grey, 5) > belt_grey + _MIN_CONTRAST_GREY).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outlines = [each for each in contours if cv2.contourArea(each) * mm_per_px**2 > _MIN_AREA_MM2]
    if len(outlines) != 1:
        raise InputError(NOT_ONE(count=len(outlines)))
    outline = outlines[0][:, 0]
    if outline.min() == 0 or (outline.max(axis=0) + 1 == mask.shape[::-1]).any():
        raise InputError(CUT_OFF())
    area_px = cv2.contourArea(outline)
    return Shell(
        outline,
        max(cv2.minAreaRect(outline)[1]) * mm_per_px,
        area_px * mm_per_px**2,
        area_px / cv2.contourArea(cv2.convexHull(outline)),
        belt_grey,
    )


def features(piece: Piece) -> dict[str, float]:
    shell = measure(piece)
    return {"length_mm": shell.length_mm, "area_mm2": shell.area_mm2, "solidity": shell.solidity}
