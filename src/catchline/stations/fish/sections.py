"""A fish as a row of cross-sections from snout to tail."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.fish.heights import Grid, Raster, Scene

# The trunk stands above this share of the fish's thickness.
TRUNK_LEVEL = 0.2
_TINY = 1e-9 * np.eye(3)
NO_FISH = "No fish: nothing as large as one stands above the belt. Check the trigger and the scale."


@dataclass(frozen=True)
class Sections:
    """One entry for each slice across the fish, in the head's frame."""

    along_mm: Floats
    centre_mm: Floats
    # From back to belly, without fins.
    width_mm: Floats
    ridge_mm: Floats
    # Where the ridge lies, across.
    crest_mm: Floats
    # Along the midline, to the end of what shows of the tail.
    length_mm: float
    # The same, to where the trunk thins into the tail fin.
    trunk_mm: float
    # The trunk's greatest width.
    depth_mm: float
    # The scene's x, y of the tail's end.
    tail_mm: Floats
    # A height that the body passes, and its fins do not.
    upper_mm: float
    # How much bulkier the front is than the rear, as a logarithm.
    taper: float
    # How far the sections' size dips between two peaks, as a share of the largest.
    waist: float
    # The share of the sections that have two high peaks with a valley between.
    forked: float

    @property
    def area_mm2(self) -> Floats:
        """As ellipses. The stiff head stands clear of the belt, and the tail does if it is held."""
        thickest = int(self.ridge_mm.argmax())
        top_mm = self.ridge_mm[thickest]
        tail_mm = min(self.ridge_mm[int(0.97 * len(self.ridge_mm))], top_mm / 2)
        thickness_mm = (self.ridge_mm - tail_mm) * (top_mm / (top_mm - tail_mm))
        thickness_mm[:thickest] = 2 * self.ridge_mm[:thickest] - top_mm
        return np.asarray(np.pi / 4 * self.width_mm * np.maximum(thickness_mm, 0))

    def end_sizes(self, scene: Scene) -> Floats:
        """The sections just inside each end, as shares of the largest."""
        # One side seen without a belt floats, so its thinnest part stands for the belt.
        floats = scene.rim is None and scene.unlay is None
        sizes = self.width_mm * (self.ridge_mm - 0.9 * floats * self.ridge_mm.min())
        inside_mm = np.array([0.012, 0.988]) * self.along_mm[-1]
        return np.asarray(np.interp(inside_mm, self.along_mm, sizes) / sizes.max())

    def at(self, values: Floats, shares: Floats) -> Floats:
        """Values at shares of the length."""
        return np.interp(shares * self.length_mm, self.along_mm, values)

    def from_snout(self, shift_mm: float) -> "Sections":
        return replace(self, along_mm=self.along_mm - shift_mm, length_mm=self.length_mm - shift_mm)

    def head_outline(self, along_mm: Floats) -> tuple[Floats, Floats]:
        """The midline and half depth as parabolas, which cannot wiggle like a groove."""
        near = (self.along_mm >= 0.7 * along_mm[0]) & (self.along_mm <= along_mm[-1])
        outline = np.array([self.centre_mm[near], self.width_mm[near] / 2]).T
        terms = parabola(self.along_mm[near] / self.length_mm, outline)
        centre_mm, half_depth_mm = (powers(along_mm / self.length_mm) @ terms).T
        return centre_mm, np.maximum(half_depth_mm, 1.0)


def powers(x: Floats) -> Floats:
    return np.array([x**0, x, x * x]).T


def parabola(x: Floats, y: Floats, weights: Floats | None = None) -> Floats:
    """Least-squares terms for `powers`, at a fraction of `np.polyfit`'s overhead."""
    design = powers(x)
    weighted = design.T if weights is None else design.T * weights
    terms = cv2.solve(weighted @ design + _TINY, (weighted @ y).reshape(3, -1))[1]
    return np.asarray(terms, float).reshape(3, *y.shape[1:])


def slice_up(heights: Raster) -> tuple[Sections, Floats, Floats]:
    """The sections, the snout's rough position, and the head's axes: along, then across."""
    cell_mm = float(np.sqrt(heights.cell_mm.prod()))
    turned, corner_mm, axes = _upright(heights, cell_mm)
    ridge = turned.max(axis=1)
    top_mm = float(ridge.max())
    core = turned > 0.6 * ridge[:, None]
    across = np.arange(turned.shape[1], dtype=np.float32)
    width = core @ np.ones_like(across)
    centre = core @ across / np.maximum(width, 1)

    trunk = np.flatnonzero(ridge > TRUNK_LEVEL * top_mm)
    if len(trunk) < 12:
        raise InputError(NO_FISH)
    first, last = int(trunk[0]), int(trunk[-1])
    near, far = (int(share * (last - first)) for share in (0.1, 0.35))
    # A fish seen without a belt floats, so levels count from its thinnest part.
    base_mm = 0.8 * float(ridge[first + near : last - near].min())
    upper_mm = (base_mm + top_mm) / 2 + 0.05 * top_mm
    bulk = (width * np.maximum(ridge - base_mm, 0) ** 2)[first : last + 1]
    taper = float(np.log((bulk[near:far].sum() + 1) / (bulk[::-1][near:far].sum() + 1)))
    sample = turned[first:last:3].T
    brim = _brim(sample)
    valleys = ((brim - sample > 0.1 * top_mm) & (brim > upper_mm)).any(axis=0)
    order = np.arange(len(ridge))
    if taper < 0:
        order, first, last = order[::-1], len(ridge) - 1 - last, len(ridge) - 1 - first
    # The tail fin carries on from the trunk, though never for long.
    tail = ridge[order[last : last + int(0.28 * (last - first))]] > 0
    end = last + (len(tail) if tail.all() else int(tail.argmin()))
    order = order[first:end]
    ridge_mm, width_mm = ridge[order].astype(float), width[order] * np.float64(cell_mm)
    points_mm = np.array([order, centre[order]]).T * cell_mm

    shares = np.arange(len(order)) / len(order)
    terms = parabola(shares, points_mm[:, 1], width_mm * ridge_mm**2)
    slopes = (terms[1] + 2 * terms[2] * shares) / (len(order) * cell_mm)
    stretch = np.sqrt(1 + slopes**2)

    head = points_mm[int(0.03 * len(order)) : int(0.4 * len(order)) + 2]
    offsets = head - head.sum(axis=0) / len(head)
    along = offsets[:, 0] @ offsets
    along *= np.sign(points_mm[-1, 0] - points_mm[0, 0]) / np.hypot(*along)
    frame = np.array([along, [-along[1], along[0]]])
    local_mm = (points_mm - (head[0] - offsets[0])) @ frame.T
    tip_mm = head[0] - offsets[0] + local_mm[0, 0] * along
    sections = Sections(
        along_mm=np.maximum.accumulate(local_mm[:, 0] - local_mm[0, 0]),
        centre_mm=local_mm[:, 1],
        width_mm=width_mm / stretch,
        ridge_mm=ridge_mm,
        crest_mm=local_mm[:, 1] + (turned.argmax(axis=1) - centre)[order] * cell_mm * along[0],
        length_mm=float(stretch[1:].sum() * cell_mm),
        trunk_mm=float(stretch[: last - first].sum() * cell_mm),
        depth_mm=float((width_mm / stretch)[ridge_mm > 0.6 * top_mm].max()),
        tail_mm=corner_mm + points_mm[-1] @ axes,
        upper_mm=upper_mm,
        taper=abs(taper),
        waist=float((_brim(bulk) - bulk).max() / bulk.max()),
        forked=np.count_nonzero(valleys) / valleys.size,
    )
    return sections, corner_mm + tip_mm @ axes, frame @ axes


def _brim(heights: Grid) -> Grid:
    """The level to which water would fill each valley, along the first axis."""
    from_end = np.maximum.accumulate(heights[::-1])[::-1]
    return np.asarray(np.minimum(np.maximum.accumulate(heights), from_end))


def _upright(heights: Raster, cell_mm: float) -> tuple[Grid, Floats, Floats]:
    """The map with the fish's long axis down the rows, its corner, and its axes."""
    moments = cv2.moments(heights.height_mm * heights.height_mm)
    if not moments["m00"]:
        raise InputError(NO_FISH)
    step, pitch = heights.cell_mm
    xx, yy, xy = (
        moments["mu02"] * step**2,
        moments["mu20"] * pitch**2,
        moments["mu11"] * step * pitch,
    )
    angle = 0.5 * np.arctan2(2 * xy, xx - yy)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    left, top, width, height = cv2.boundingRect((heights.height_mm > 0).view(np.uint8))
    box = np.array(
        [[row, column] for row in (top, top + height) for column in (left, left + width)]
    )
    reach = (heights.origin_mm + (box - 0.5) * heights.cell_mm) @ axes.T
    low = reach.min(axis=0) - cell_mm
    rows, columns = ((reach.max(axis=0) - low) / cell_mm + 3).astype(int).tolist()
    return heights.turned(low @ axes, axes * cell_mm, (rows, columns)), low @ axes, axes
