"""Finds one shrimp on a plain belt of any colour. Nothing here is learned."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.stations.shrimp.measure.camera import reasons
from catchline.vision.images import Image, shrunk, to_rgb

Mask = NDArray[np.uint8]
Floats = NDArray[np.float32]

# The long side of the copy that is searched, and of the copy that the belt is fitted to.
_SEARCH_PX, _BELT_PX = 320, 40
# A camera sees less change in hue than in brightness across a belt, so hue counts for more.
_HUE_GAIN = 2.0
# A pixel that is only darker than the belt may be shadow, and counts for this much.
_SHADOW_GAIN = 0.3
# A body differs from the belt by this many grey levels, and this many times the belt's grain.
_LEAST_CONTRAST, _LEAST_CONTRAST_TO_GRAIN = 14.0, 3.5
# The outline lies at this share of the body's contrast, and this far above the belt's grain.
_EDGE_SHARE, _EDGE_TO_GRAIN = 0.18, 3.0
# Where the body is only darker than the belt, the outline must keep clear of its shadow.
_DARK_EDGE_SHARE = 0.4
_LEAST_AREA_SHARE = 0.002
_SURROUND_ROUNDS = 3
# A second object of this share of the shrimp's area is no crumb.
_SECOND_OBJECT_SHARE = 0.06
# A larger hole is the inside of a curl. A smaller one is a spot with the belt's colour.
_HOLE_SHARE = 0.08


@dataclass(frozen=True, eq=False)
class Outline:
    """`mask` is 1 on the shrimp. Each of its pixels spans `step_px` of the photo's."""

    mask: Mask
    step_px: float
    # The share of each pixel that the shrimp covers, and 1 where no belt can show at all.
    cover: Floats
    inner: Mask
    belt_rgb: Floats

    def to_photo(self, points: NDArray[Any]) -> Floats:
        return np.asarray((points + 0.5) * self.step_px - 0.5, np.float32)

    @property
    def points_px(self) -> Floats:
        """The polygon, as (x, y) in the photo."""
        contours = cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_TC89_L1)[0]
        return self.to_photo(max(contours, key=len)[:, 0])

    @property
    def box_px(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom in the photo."""
        left, top, width, height = (self.step_px * side for side in cv2.boundingRect(self.mask))
        return left, top, left + width, top + height


def find_shrimp(photo: Image) -> Outline:
    """Raises InputError unless one object lies whole on a plain belt."""
    small, step_px = shrunk(photo, min(_SEARCH_PX, max(photo.shape[:2])))
    if min(small.shape[:2]) < _BELT_PX:
        raise InputError(reasons.PHOTO_TOO_SMALL(width=photo.shape[1], height=photo.shape[0]))
    small = to_rgb(small)
    view = _view(small)
    for _ in range(_SURROUND_ROUNDS):
        belt = _belt(small, view)
        brighter, hue = _differences(small, belt)
        difference = cv2.magnitude(brighter, hue) * view
        core = _core(difference, view)
        if not (surround := _surround(core)).any():
            break
        view = view & ~surround
    # Unless the body itself is only darker than the belt, what is only darker is its shadow.
    unshaded = cv2.magnitude(np.maximum(brighter, -_SHADOW_GAIN * brighter), hue) * view
    edge_share = _DARK_EDGE_SHARE
    if np.median(unshaded[core]) > 0.6 * np.median(difference[core]):
        difference, edge_share = unshaded, _EDGE_SHARE
        core = _core(difference, view)
    contrast = float(np.median(difference[core]))
    grain = 1.5 * float(np.median(difference[::3, ::3][(view > core)[::3, ::3]]))
    if contrast < max(_LEAST_CONTRAST, _LEAST_CONTRAST_TO_GRAIN * grain):
        raise InputError(reasons.NO_SHRIMP())
    edge = min(max(edge_share * contrast, _EDGE_TO_GRAIN * grain), 0.6 * contrast)
    mask = _holes_filled(_only_object((difference > edge).astype(np.uint8), core, view))
    belt_rgb = np.array(cv2.mean(belt, mask)[:3], np.float32)
    # A pixel at the edge is part shrimp and part belt, so it is compared with the body beside it.
    beside = cv2.dilate(difference, disc(2))
    share = np.asarray(difference / np.maximum(beside, edge) * mask, np.float32)
    mostly = cv2.erode(_holes_filled((share > 0.5).astype(np.uint8)), disc(1))
    inner = np.asarray(np.maximum(mostly, cv2.erode(mask, disc(4))), np.uint8)
    return Outline(mask, step_px, np.maximum(share, inner), inner, belt_rgb)


def disc(radius_px: float) -> Mask:
    side = 2 * max(1, round(radius_px)) + 1
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)), np.uint8)


def _view(small: Image) -> Mask:
    """1 where the camera saw something: all but the flat padding of a turned or masked photo."""
    whole = np.ones(small.shape[:2], np.uint8)
    corners = small[[0, 0, -1, -1], [0, -1, 0, -1]].astype(int)
    alike = (np.abs(corners[:, None] - corners).max(axis=2) <= 1).sum(axis=1)
    if alike.max() < 2:
        return whole
    colour = corners[alike.argmax()]
    seen = cv2.morphologyEx(
        255 - cv2.inRange(small, colour - 1, colour + 1), cv2.MORPH_OPEN, disc(1)
    )
    contours = cv2.findContours(seen, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return whole
    largest = max(contours, key=cv2.contourArea)
    hull, area = cv2.convexHull(largest), cv2.contourArea(largest)
    # On a belt that is itself flat, what is left is the shrimp, which is neither large nor convex.
    if not 0.2 * whole.size < area < 0.97 * whole.size or area < 0.96 * cv2.contourArea(hull):
        return whole
    view = cv2.fillConvexPoly(np.zeros_like(whole), hull, (1,))
    return np.asarray(cv2.erode(view, disc(1)), np.uint8)


def _surround(core: NDArray[np.bool_]) -> Mask:
    """Rails and dark corners: what fills a corner of the frame, and lies flat along its edges."""
    surround = np.zeros(core.shape, np.uint8)
    near = np.r_[: min(core.shape) // 8, -(min(core.shape) // 8) : 0]
    corners = np.ix_(near, near)
    if core[corners].any():
        labels = cv2.connectedComponents(core.astype(np.uint8))[1]
        edges = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        for label in set(np.unique(labels[corners])) - {0}:
            # A wedge in a corner gives 8 or more, and the round end of a body 5 or less.
            if np.count_nonzero(edges == label) ** 2 > 6 * np.count_nonzero(labels == label):
                surround[labels == label] = 1
        surround = np.asarray(cv2.dilate(surround, disc(3)), np.uint8)
    return surround


@lru_cache(maxsize=8)
def _surface_terms(rows: int, columns: int) -> Floats:
    """A quartic in x and y, which follows uneven light but not a body."""
    y, x = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    terms = [x**i * y**j for i in range(5) for j in range(5 - i)]
    return np.stack(terms, axis=-1).reshape(rows * columns, -1).astype(np.float32)


def _belt(small: Image, view: Mask) -> Floats:
    """The empty belt: a smooth surface, grown from the pixels nearest its commonest colour."""
    coarse = shrunk(small, _BELT_PX)[0]
    seen = shrunk(view * np.uint8(255), _BELT_PX)[0].ravel() == 255
    if np.count_nonzero(seen) < 0.1 * len(seen):
        raise InputError(reasons.NO_SHRIMP())
    colours = coarse.reshape(-1, 3)[seen].astype(np.float32)
    all_terms = _surface_terms(*coarse.shape[:2])
    terms = all_terms[seen]
    misfit = np.abs(colours - np.median(colours, axis=0)).sum(axis=1)
    for spread in (1.0, 2.5, 3.0, 3.0):
        kept = misfit <= spread * np.median(misfit) + 3
        used = terms[kept]
        damping = np.diag(np.r_[0, np.full(terms.shape[1] - 1, 0.3)])
        weights = np.linalg.solve(used.T @ used + damping, used.T @ colours[kept])
        misfit = np.abs(colours - terms @ weights).sum(axis=1)
    surface = (all_terms @ weights).astype(np.float32).reshape(coarse.shape)
    return np.asarray(cv2.resize(surface, small.shape[1::-1]), np.float32)


def _differences(small: Image, belt: Floats) -> tuple[Floats, Floats]:
    """How much brighter than the belt each pixel is, and how far from the belt's hue."""
    along = np.array(cv2.mean(belt)[:3]) + 10
    axes = np.linalg.svd(along[None])[2]
    axes[0] *= np.sign(axes[0].sum())
    axes *= np.array([[1], [_HUE_GAIN], [_HUE_GAIN]]) / np.sqrt(3)
    turned = cv2.transform(small.astype(np.float32) - belt, axes)
    brighter, first, second = cv2.split(turned)
    return np.asarray(brighter, np.float32), np.asarray(cv2.magnitude(first, second), np.float32)


def _core(difference: NDArray[Any], view: Mask) -> NDArray[np.bool_]:
    """The pixels that clearly are not belt."""
    levels = cv2.convertScaleAbs(difference, alpha=0.5)
    clear = cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    core = cv2.morphologyEx(clear, cv2.MORPH_OPEN, disc(1)) > 0
    if not _LEAST_AREA_SHARE < np.count_nonzero(core) / np.count_nonzero(view) < 0.6:
        raise InputError(reasons.NO_SHRIMP())
    return np.asarray(core)


def _only_object(found: Mask, core: NDArray[np.bool_], view: Mask) -> Mask:
    # Opening drops feelers and the belt's scratches. Closing joins a tail to its body.
    opened = cv2.morphologyEx(found, cv2.MORPH_OPEN, disc(1))
    joined = cv2.morphologyEx(opened, cv2.MORPH_CLOSE, disc(2))
    count, labels = cv2.connectedComponents(joined)
    areas = np.bincount(labels[core], minlength=count)
    areas[0] = 0
    rim = cv2.erode(view, disc(1), borderValue=(0,)) == 0
    thick = cv2.morphologyEx(opened, cv2.MORPH_OPEN, disc(2)) > 0  # A feeler may leave the view.
    at_rim = np.bincount(labels[rim & thick], minlength=count) > 0
    objects = [int(i) for i in np.argsort(-areas) if areas[i] > _SECOND_OBJECT_SHARE * areas.max()]
    inside = [label for label in objects if not at_rim[label]]
    if not inside:
        raise InputError(reasons.CUT_OFF() if objects else reasons.NO_SHRIMP())
    if len(objects) > 1:
        raise InputError(reasons.SEVERAL(count=len(objects)))
    return np.asarray(labels == inside[0], np.uint8)


def _holes_filled(mask: Mask) -> Mask:
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    largest_hole = _HOLE_SHARE * np.count_nonzero(mask)
    for index, contour in enumerate(contours):
        if nesting[0, index, 3] >= 0 and cv2.contourArea(contour) < largest_hole:
            cv2.drawContours(mask, [contour], 0, (1,), cv2.FILLED)
    return mask
