"""A block's sizes and a plate's marks, in a profiler's scan."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from catchline.core.errors import InputError
from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.line.engine.knife import scan_shift_mm
from catchline.line.setup import reasons

# Anything lower is belt. A top is flat if nearly all of it lies this near its plane.
MIN_HEIGHT_MM, FLAT_MM, MIN_FLAT_SHARE = 2.0, 0.7, 0.8
# How far the top's area may be from that of a rectangle with the same spread. A disc is 4.7% off.
MAX_AREA_MISFIT = 0.02
# A squarer block does not show which of its sides is which.
MIN_BLOCK_RATIO = 1.3
MARK_DIAMETER_MM = (2.5, 25.0)
# Smaller corrections are within what a block can show.
MAX_SCALE_ERROR, MAX_HEIGHT_ERROR = 0.005, 0.02

Mask = NDArray[np.bool_]


class Sizes(NamedTuple):
    length_mm: float
    width_mm: float
    height_mm: float


class _Top(NamedTuple):
    """A flat object's upper face: all within its outline, and what of that is really flat."""

    whole: Mask
    flat: Mask
    height_mm: float
    # Of its points' positions in mm, along and across.
    covariance: NDArray[np.float64]


def heights_of(piece: Piece) -> NDArray[np.float32]:
    """Heights or distances, with NaN for each missing point. Some profilers write 0 for those."""
    z_mm = np.array(next(iter(piece.arrays.values())), np.float32)
    z_mm[(z_mm == 0) | np.isinf(z_mm)] = np.nan
    return z_mm


def scan_panel(piece: Piece, marks: tuple[Mark, ...] = ()) -> Panel:
    """From above, in the frame that the knife's calibration starts from."""
    z_mm = heights_of(piece)
    if np.isnan(z_mm).all():
        return Panel("scan", "", "", marks, z_mm.T)
    image = np.abs(z_mm - np.nanmedian(z_mm[[0, -1]] if np.isfinite(z_mm[0]).any() else z_mm))
    spacing = np.array([piece.facts.get("step_mm") or 1, piece.facts.get("pitch_mm") or 1])
    left, top = np.array(scan_shift_mm(piece.facts)) - spacing / 2
    right, bottom = (left, top) + spacing * z_mm.shape
    return Panel("scan", "along_mm", "across_mm", marks, image.T, (left, right, bottom, top))


def block_sizes(piece: Piece) -> Sizes:
    """As the scan's present scale gives them."""
    top = _top(piece)
    width_mm, length_mm = np.sqrt(12 * np.linalg.eigvalsh(top.covariance)).tolist()
    return Sizes(length_mm, width_mm, top.height_mm)


def block_settings(piece: Piece, true: Sizes) -> dict[str, float]:
    """The settings under which the block has its true sizes. It may lie a little askew."""
    if true.length_mm < MIN_BLOCK_RATIO * true.width_mm:
        raise InputError(reasons.BLOCK_TOO_SQUARE(ratio=MIN_BLOCK_RATIO))
    top, facts = _top(piece), piece.facts
    (along, both), (_, across) = top.covariance.tolist()
    # A rectangle's variances along its sides are their squares over 12. Turning it changes
    # neither their sum nor their product, and those two give the two scales.
    total = (true.length_mm**2 + true.width_mm**2) / 12
    product = (true.length_mm * true.width_mm / 12) ** 2 / (1 - both**2 / (along * across))
    gap = np.sqrt(max(total**2 - 4 * product, 0))
    if along <= across or gap < 0.7 * (true.length_mm**2 - true.width_mm**2) / 12:
        length_mm, width_mm = np.sqrt(12 * np.diag(top.covariance))
        raise InputError(reasons.BLOCK_CROSSWISE(length_mm=length_mm, width_mm=width_mm))
    by_encoder = piece.encoder_count is not None and facts.get("mm_per_count")
    factors = {
        "mm_per_count" if by_encoder else "step_mm": np.sqrt((total + gap) / 2 / along),
        "pitch_mm": np.sqrt((total - gap) / 2 / across),
    }
    height_factor, stated = true.height_mm / top.height_mm, facts.get("stated_by_file")
    if stated is not None and facts.get("z_scale_mm"):
        factors["z_scale_mm"] = height_factor
    elif abs(height_factor - 1) > MAX_HEIGHT_ERROR:
        raise InputError(
            reasons.HEIGHT_OFF(
                measured_mm=top.height_mm, true_mm=true.height_mm, factor=height_factor
            )
        )
    for name in factors.keys() & set(stated or ()):
        if abs((factor := factors.pop(name)) - 1) > MAX_SCALE_ERROR:
            raise InputError(reasons.STATED_BY_FILE(name=name, factor=factor))
    return {name: float(f"{facts[name] * factor:.5g}") for name, factor in factors.items()}


def plate_marks(piece: Piece) -> NDArray[np.float64]:
    """The centre of each hole or pin, as (along, across) in mm, in their order along the belt."""
    top, spacing_mm = _top(piece), _spacing_mm(piece)
    labels, count = ndimage.label(ndimage.binary_opening(top.whole & ~top.flat, np.ones((3, 3))))
    centres = []
    for label, box in enumerate(ndimage.find_objects(labels, count), 1):
        points = np.argwhere(labels[box] == label) + np.array([side.start for side in box])
        # A disc's diameter is four times its standard deviation.
        least_mm, most_mm = 4 * np.sqrt(np.linalg.eigvalsh(np.cov((points * spacing_mm).T)))
        if MARK_DIAMETER_MM[0] <= least_mm and most_mm <= min(MARK_DIAMETER_MM[1], 2 * least_mm):
            centres.append(points.mean(axis=0) * spacing_mm + scan_shift_mm(piece.facts))
    return np.array(sorted(map(tuple, centres))).reshape(-1, 2).round(2)


def _spacing_mm(piece: Piece) -> NDArray[np.float64]:
    if "points" in piece.arrays or not (piece.facts.get("step_mm") and piece.facts.get("pitch_mm")):
        raise InputError(reasons.NOT_PROFILES())
    return np.array([piece.facts["step_mm"], piece.facts["pitch_mm"]], float)


def _top(piece: Piece) -> _Top:
    spacing_mm, z_mm = _spacing_mm(piece), heights_of(piece)
    rim = np.ones(z_mm.shape, bool)
    rim[4:-4, 4:-4] = False
    if np.isnan(z_mm[rim]).mean() > 0.7:
        raise InputError(reasons.NO_BELT())
    height_mm = np.abs(z_mm - _plane(z_mm, rim))
    raised = height_mm > MIN_HEIGHT_MM
    if raised.sum() < 400:
        raise InputError(reasons.NO_BLOCK())
    # The median closes missing points along an edge, and leaves the edge where it is.
    upper = cv2.medianBlur((height_mm > np.median(height_mm[raised]) / 2).astype(np.uint8), 3)
    labels, _ = ndimage.label(upper)
    largest = np.bincount(labels.ravel(), upper.ravel()).argmax()
    whole = ndimage.binary_fill_holes(labels == largest)
    if not largest or (whole & rim).any():
        raise InputError(reasons.NO_BLOCK())
    flat = whole & (np.abs(height_mm - _plane(height_mm, whole)) < FLAT_MM)
    covariance = np.cov((np.argwhere(whole) * spacing_mm).T) + np.diag(spacing_mm**2 / 12)
    area_share = whole.sum() * spacing_mm.prod() / (12 * np.sqrt(np.linalg.det(covariance)))
    if flat.sum() < MIN_FLAT_SHARE * whole.sum() or abs(area_share - 1) > MAX_AREA_MISFIT:
        raise InputError(reasons.NO_BLOCK())
    return _Top(whole, flat, float(np.median(height_mm[flat])), covariance)


def _plane(z_mm: NDArray[Any], where: Mask) -> NDArray[Any]:
    """The plane through most of these points, over the whole scan."""
    points = np.argwhere(where & ~np.isnan(z_mm))
    points = points[:: len(points) // 5000 + 1]
    design, z = np.column_stack([points, np.ones(len(points))]), z_mm[tuple(points.T)]
    misses = np.abs(z - np.median(z))
    for _ in range(4):
        near = misses <= 3 * np.median(misses)
        plane = np.linalg.lstsq(design[near], z[near])[0]
        misses = np.abs(z - design @ plane)
    rows, columns = np.ogrid[: z_mm.shape[0], : z_mm.shape[1]]
    return np.asarray(plane[0] * rows + plane[1] * columns + plane[2])
