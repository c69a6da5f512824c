"""A fish as a row of cross-sections from snout to tail."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure.curves import fit_polynomial
from catchline.stations.fish.measure.scan.height_map import Grid, HeightMap, LevelledScan, as_grid

# The trunk stands above this share of the fish's thickness.
TRUNK_LEVEL = 0.2
_JUST_INSIDE = np.array([0.012, 0.988])


class Sections(NamedTuple):
    """One entry for each slice across the fish, in the head's frame."""

    along_mm: Floats
    # Where the midline lies, across.
    centre_mm: Floats
    # From back to belly, without fins.
    width_mm: Floats
    # The height of the slice's highest point.
    ridge_mm: Floats
    # Where the ridge lies, across.
    ridge_across_mm: Floats
    # The ridge's highest point: the fish's thickness.
    top_mm: float
    # Along the midline, to the end of what shows of the tail.
    length_mm: float
    # The same, to where the trunk thins into the tail fin.
    trunk_mm: float
    # The trunk's greatest width.
    max_width_mm: float
    # The levelled scan's x, y of the tail's end.
    tail_mm: Floats
    # A height that the body passes, and its fins do not.
    above_fins_mm: float
    # How much bulkier the front is than the rear, as a logarithm.
    taper: float
    # How far the sections' size dips between two peaks, as a share of the largest.
    constriction: float
    # The share of the sections that have two high peaks with a valley between.
    twin_ridge_share: float

    @property
    def area_mm2(self) -> Floats:
        """As ellipses. The stiff head stands clear of the belt, and the tail does if it is held."""
        thickest = int(self.ridge_mm.argmax())
        top_mm = self.ridge_mm[thickest]
        tail_mm = min(self.ridge_mm[int(0.97 * len(self.ridge_mm))], top_mm / 2)
        thickness_mm = (self.ridge_mm - tail_mm) * (top_mm / (top_mm - tail_mm))
        thickness_mm[:thickest] = 2 * self.ridge_mm[:thickest] - top_mm
        return np.asarray(np.pi / 4 * self.width_mm * np.maximum(thickness_mm, 0))

    def volumes_ml(self, *ends_mm: float) -> list[float]:
        """From the snout to each of these distances, and then that of the whole fish."""
        slices_ml = self.area_mm2 * (self.length_mm / len(self.along_mm) / 1000)
        summed_ml = slices_ml.cumsum()
        whole_ml = float(summed_ml[-1])
        parts_ml = np.interp(ends_mm, self.along_mm, summed_ml - slices_ml / 2, 0, whole_ml)
        return [*parts_ml.tolist(), whole_ml]

    def end_sizes(self, scan: LevelledScan) -> list[float]:
        """The sections just inside the ends, as shares of the largest, the smaller first."""
        # One side seen without a belt floats, so its thinnest part stands for the belt.
        floats = scan.border is None and scan.unstraighten is None
        sizes = self.width_mm * (self.ridge_mm - (0.9 * self.ridge_mm.min() if floats else 0))
        ends = np.interp(_JUST_INSIDE * self.along_mm[-1], self.along_mm, sizes) / sizes.max()
        return sorted(ends.tolist())

    def at(self, values: Floats, shares: Floats) -> Floats:
        """Values at shares of the length."""
        return np.interp(shares * self.length_mm, self.along_mm, values)

    def from_snout(self, shift_mm: float) -> "Sections":
        return self._replace(along_mm=self.along_mm - shift_mm, length_mm=self.length_mm - shift_mm)

    def head_outline(self, along_mm: Floats) -> tuple[Floats, Floats]:
        """The midline and half width as parabolas, which cannot wiggle like a groove."""
        near = slice(*self.along_mm.searchsorted((0.0416 * self.length_mm, along_mm[-1])).tolist())
        outline = np.array([self.centre_mm[near], self.width_mm[near] / 2]).T
        terms = fit_polynomial(self.along_mm[near] / self.length_mm, outline, 2)
        centre_mm, half_width_mm = (np.vander(along_mm / self.length_mm, 3) @ terms).T
        return centre_mm, np.maximum(half_width_mm, 1.0)


def cross_sections(heights: HeightMap) -> tuple[Sections, Floats, Floats]:
    """The sections, the snout's rough position, and the head's axes: along, then across."""
    cell_mm = heights.side_mm
    resampled, corner_mm, axes = _aligned(heights, cell_mm)
    rows, crest = np.arange(len(resampled)), resampled.argmax(axis=1)
    ridge = resampled[rows, crest]
    top_mm = float(ridge.max())
    core = as_grid(resampled > (0.6 * ridge)[:, None])
    width = np.vecdot(core, core)
    centre = core @ np.arange(core.shape[1], dtype=np.float32) / np.maximum(width, 1)

    trunk = (ridge > TRUNK_LEVEL * top_mm).nonzero()[0]
    if len(trunk) < 12:
        raise InputError(text.NO_FISH())
    first, last = int(trunk[0]), int(trunk[-1])
    near, far = int(0.1 * (last - first)), int(0.35 * (last - first))
    # A fish seen without a belt floats, so levels count from its thinnest part.
    base_mm = 0.8 * float(ridge[first + near : last - near].min())
    above_fins_mm = (base_mm + top_mm) / 2 + 0.05 * top_mm
    bulk = (width * np.maximum(ridge - base_mm, 0) ** 2)[first : last + 1]
    taper = math.log((bulk[near:far].sum() + 1) / (bulk[::-1][near:far].sum() + 1))
    sample = resampled[first:last:3].T
    filled_mm = water_level(sample)
    valleys = ((filled_mm - sample > 0.1 * top_mm) & (filled_mm > above_fins_mm)).any(axis=0)
    if taper < 0:
        rows, first, last = rows[::-1], len(ridge) - 1 - last, len(ridge) - 1 - first
    # The tail fin carries on from the trunk, though never for long.
    tail = ridge[rows[last : last + int(0.28 * (last - first))]].tolist()
    rows = rows[first : last + next((i for i, mm in enumerate(tail) if mm <= 0), len(tail))]
    ridge_mm = ridge[rows].astype(float)
    points_mm = np.array([rows, centre[rows], crest[rows], width[rows]]) * cell_mm
    points_mm, ridge_across_mm, width_mm = points_mm[:2], points_mm[2], points_mm[3]

    shares = np.arange(len(rows)) / len(rows)
    midline = fit_polynomial(shares, points_mm[1], 2, np.sqrt(width_mm) * ridge_mm)
    curve, slope, _ = midline / (len(rows) * cell_mm)
    stretch = np.hypot(1, slope + 2 * curve * shares)
    width_mm /= stretch

    head = points_mm[:, int(0.03 * len(rows)) : int(0.4 * len(rows)) + 2]
    middle_mm = head.sum(axis=1, keepdims=True) / head.shape[1]
    offsets = head - middle_mm
    x, y = (offsets @ offsets[0]).tolist()
    frame = np.array([[x, y], [-y, x]]) / math.copysign(math.hypot(x, y), rows[1] - rows[0])
    along_mm, centre_mm = frame @ (points_mm - middle_mm)
    tip_mm = middle_mm[:, 0] + along_mm[0] * frame[0]
    sections = Sections(
        along_mm=np.maximum.accumulate(along_mm - along_mm[0]),
        centre_mm=centre_mm,
        width_mm=width_mm,
        ridge_mm=ridge_mm,
        ridge_across_mm=centre_mm + (ridge_across_mm - points_mm[1]) * frame[0, 0],
        top_mm=top_mm,
        length_mm=float(stretch[1:].sum() * cell_mm),
        trunk_mm=float(stretch[: last - first].sum() * cell_mm),
        max_width_mm=float(width_mm[ridge_mm > 0.6 * top_mm].max()),
        tail_mm=corner_mm + points_mm[:, -1] @ axes,
        above_fins_mm=above_fins_mm,
        taper=abs(taper),
        constriction=float((water_level(bulk) - bulk).max() / bulk.max()),
        twin_ridge_share=np.count_nonzero(valleys) / valleys.size,
    )
    return sections, corner_mm + tip_mm @ axes, frame @ axes


def water_level(heights: Grid) -> Grid:
    """The level to which water would fill each valley, along the first axis."""
    from_end = np.maximum.accumulate(heights[::-1])[::-1]
    return np.asarray(np.minimum(np.maximum.accumulate(heights), from_end))


def _aligned(heights: HeightMap, cell_mm: float) -> tuple[Grid, Floats, Floats]:
    """The map with the fish's long axis down the rows, its corner, and its axes."""
    moments = cv2.moments(heights.height_mm * heights.height_mm)
    if not moments["m00"]:
        raise InputError(text.NO_FISH())
    step, pitch = heights.cell_mm.tolist()
    angle = 0.5 * math.atan2(
        2 * moments["mu11"] * step * pitch, moments["mu02"] * step**2 - moments["mu20"] * pitch**2
    )
    cosine, sine = math.cos(angle), math.sin(angle)
    axes = np.array([[cosine, sine], [-sine, cosine]])
    left, top, columns, rows = cv2.boundingRect((heights.height_mm > 0).view(np.uint8))
    middle = np.array([top + (rows - 1) / 2, left + (columns - 1) / 2])
    size_mm = np.abs(axes) @ (rows * step, columns * pitch)
    corner_mm = heights.origin_mm + middle * heights.cell_mm - (size_mm / 2 + cell_mm) @ axes
    rows, columns = (int(side_mm / cell_mm) + 4 for side_mm in size_mm.tolist())
    return heights.resampled(corner_mm, axes * cell_mm, (rows, columns)), corner_mm, axes
