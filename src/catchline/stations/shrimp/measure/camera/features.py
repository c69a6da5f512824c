"""Numbers that describe a body: for its shape, its bulk, and each patch of its surface."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.camera.body import COLUMNS, ROWS, Body, find_body
from catchline.stations.shrimp.measure.camera.outline import Floats
from catchline.vision.backbone import PATCH_PX, Backbone
from catchline.vision.images import Image, to_rgb

# Every body is brought to this grey, so that exposure matters little.
LEVEL = 200
# A patch's features begin with this many of colour. The backbone's follow, if there is one.
COLOUR_COUNT = 17
SHAPE_ZONES = 9
# Brightness, red against green, and yellow against blue.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
_LOG_LEVELS = np.log((np.arange(256, dtype=np.float32) + 20) / (LEVEL + 20))


def levelled(body: Body) -> Image:
    return np.asarray(cv2.convertScaleAbs(to_rgb(body.surface), alpha=LEVEL / max(body.grey, 1)))


def patch_features(surface: Image, backbone: Backbone | None) -> Floats:
    """(ROWS, COLUMNS, features) of a levelled surface."""
    colour = _colour_features(surface)
    if backbone is None:
        return colour
    tokens = backbone.embed(surface, ROWS, COLUMNS).patches
    return np.dstack([colour, tokens.reshape(ROWS, COLUMNS, -1)])


def _colour_features(surface: Image) -> Floats:
    """Each patch's mean colour, its strongest spots of two sizes, and its streaks."""
    side = PATCH_PX // 2
    small = cv2.resize(surface, (COLUMNS * side, ROWS * side), interpolation=cv2.INTER_AREA)
    colours = cv2.transform(cv2.LUT(small, _LOG_LEVELS), _OPPONENTS)
    fine, middle, broad = (cv2.GaussianBlur(colours, (0, 0), sigma) for sigma in (0.8, 2, 5))
    slopes = [np.abs(cv2.Sobel(colours[..., 0], -1, *order)) for order in ((1, 0), (0, 1))]
    means = cv2.resize(np.dstack([colours, *slopes]), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    window, centres = np.ones((side, side), np.uint8), np.s_[side // 2 :: side, side // 2 :: side]
    extremes = [
        extreme(spots, window)[centres]
        for spots in (fine - middle, middle - broad)
        for extreme in (cv2.erode, cv2.dilate)
    ]
    return np.asarray(np.dstack([means, *extremes]), np.float32)


def shape_features(body: Body) -> Floats:
    """Width against length from front to tail, and the area that sticks out, as legs do."""
    widths = body.widths_px.reshape(SHAPE_ZONES, -1).mean(axis=1)
    outside = body.area_px / (widths.mean() * body.length_px)
    return np.asarray(np.log([*(widths / body.length_px), outside]), np.float32)


def bulk_features(body: Body, mm_per_px: float) -> NDArray[Any]:
    """The logarithm of a volume in mm^3, and then proportions, which no scale changes."""
    length, widths = body.length_px, body.widths_px
    volume = np.mean(widths**2) * length * mm_per_px**3
    chord = np.hypot(*(body.midline_px[0] - body.midline_px[-1]))
    thirds = widths.reshape(3, -1).mean(axis=1)
    proportions = [*(thirds / length), body.area_px / (widths.mean() * length)]
    return np.append(np.log([volume, *proportions]), chord / length)


def named_features(piece: Piece) -> dict[str, float]:
    """Shape and colour, for a user's own estimator. They need no backbone."""
    body = find_body(piece.arrays["photo"])
    colours = patch_features(levelled(body), None).reshape(-1, COLOUR_COUNT)
    groups = {
        "shape": shape_features(body),
        "colour_least": colours.min(axis=0),
        "colour_mean": colours.mean(axis=0),
        "colour_most": colours.max(axis=0),
    }
    named = {
        f"photo_{name}_{index}": float(value)
        for name, values in groups.items()
        for index, value in enumerate(values)
    }
    if mm_per_px := piece.facts.get("mm_per_px"):
        named["length_mm"] = body.length_px * mm_per_px
        named["area_mm2"] = body.area_px * mm_per_px**2
    return named
