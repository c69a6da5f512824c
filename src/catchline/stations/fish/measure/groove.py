"""Arcs of groove on the head's side, of which the gill cover's rear edge is one.

Every scale here is a share of the fish's length, and every depth a multiple of the roughness of
the fish's own skin as this sensor sees it.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from catchline.learn.arrays import Floats, middle
from catchline.stations.fish import limits
from catchline.stations.fish.measure.curves import fit_polynomial
from catchline.stations.fish.measure.flank import (
    COLUMNS_PER_LENGTH,
    FLANK_SHARES,
    ROWS_ACROSS,
    SNOUT_COLUMNS,
    Flank,
)
from catchline.stations.fish.measure.scan.height_map import NEIGHBOURS, Grid, as_grid

# An arc bulges towards the tail. Rows run from -1 to 1, and an arc lies `sweep` times the length
# further forward at 1 from its apex.
_PLACES = np.linspace(-1, 1, ROWS_ACROSS)
_APEXES, _SWEEPS = (
    grid.ravel()
    for grid in np.meshgrid(np.linspace(-0.6, 0.6, 9), [0.008, 0.013, 0.019, 0.026, 0.035, 0.048])
)
_LEADS = np.rint(COLUMNS_PER_LENGTH * _SWEEPS[:, None] * (_PLACES - _APEXES[:, None]) ** 2).astype(
    np.intp
)
# The banks on either side of a groove's floor lie within this many columns. The cover ahead is
# smooth, but the pectoral fin's root lies close behind.
_AHEAD, _BEHIND = 8, 5
_MARGIN = int(_LEADS.max()) + _AHEAD
_ROWS = np.arange(ROWS_ACROSS)
# The cells of each arc with its apex at the first column, in the padded map.
_ARC_CELLS = _ROWS * (_MARGIN + len(FLANK_SHARES) + _BEHIND) + _MARGIN - _LEADS
_ROW_WEIGHTS = (1 - 0.5 * _PLACES**2).astype(np.float32)
_ROW_WEIGHTS /= _ROW_WEIGHTS.sum()
# In columns: the width of a groove, and of the body's own curves.
_GROOVE_WIDTH, _BODY_WIDTH = 1.35, 5.0
# A groove counts in full at about this many roughnesses, so that length outweighs depth.
_FULL_DEPTH = 2.5
# The least roughness, in columns. On a smoother surface, gentle swells would pass for grooves.
_SMOOTHEST = 0.0055
_NEAR = np.arange(-2, 3)
_BANKS = np.r_[-_AHEAD:-1, 2 : _BEHIND + 1]


def _curvature_filter() -> Grid:
    """A row times this is its curvature at a groove's width, less that at the body's."""
    curvature = np.zeros((len(FLANK_SHARES),) * 2, np.float32)
    curvature[:, 1:-1] = np.diff(np.eye(len(curvature)), 2)
    sharp = as_grid(cv2.GaussianBlur(curvature, (11, 1), _GROOVE_WIDTH))
    return sharp - as_grid(cv2.GaussianBlur(sharp, (25, 1), _BODY_WIDTH))


_CURVATURE = _curvature_filter()
_ROW_BLUR = as_grid(cv2.GaussianBlur(np.eye(ROWS_ACROSS), (1, 3), 0.7))


class Edge(NamedTuple):
    """A groove's floor: along = apex_mm - bend * (across - apex_across_mm) ** 2."""

    apex_mm: float
    apex_across_mm: float
    # In 1/mm.
    bend: float
    # How much of the arc shows as groove, up to 1.
    clarity: float
    # From 0 for a closed cover, to 1 where the groove is only the foot of a step down from it.
    gape: float

    @property
    def uncertainty_factor(self) -> float:
        """How many times less certain than a full edge this one is."""
        return 1 + 2 * max(limits.FULL_EDGE - self.clarity, 0)

    def lead_mm(self, across_mm: Floats) -> Floats:
        """How much nearer the snout the edge lies there than at its apex."""
        return self.bend * (across_mm - self.apex_across_mm) ** 2


class Arcs:
    """`clarity[i]`, up to 1, is how much of the best arc with its apex at column i is groove.

    It is 0 outside the columns that were searched.
    """

    def __init__(self, flank: Flank, columns: slice) -> None:
        self._flank = flank
        self._curvature = as_grid(_ROW_BLUR @ flank.height_mm @ _CURVATURE)
        # A hole's rim bends the line that fills it.
        self._curvature *= cv2.erode(flank.known.view(np.uint8), NEIGHBOURS[:1])
        self._concavity = concavity = _concavity(flank, self._curvature)
        self._depth = as_grid(
            cv2.copyMakeBorder(concavity, 0, 0, _MARGIN, _BEHIND, cv2.BORDER_CONSTANT)
        )
        self._softened = self._depth / np.sqrt(_FULL_DEPTH**2 + self._depth * self._depth)
        windows = sliding_window_view(self._softened.ravel(), concavity.shape[1])
        self._scores = np.zeros((len(_ARC_CELLS), concavity.shape[1]), np.float32)
        self._scores[:, columns] = _ROW_WEIGHTS @ windows[_ARC_CELLS, columns]
        self.clarity: Floats = self._scores.max(axis=0).astype(float)

    def trace(self, column: int) -> Edge:
        """The arc at that column, fitted afresh to the floor that each row shows."""
        arc = int(self._scores[:, column].argmax())
        columns = column - _LEADS[arc]
        cells = (column + _ARC_CELLS[arc])[:, None]
        near = np.maximum(self._softened.take(cells + _NEAR), 0) ** 2
        strength = near.sum(axis=1) + 0.05
        along_mm = self._flank.along_mm
        floors_mm = along_mm[0] + (columns + near @ _NEAR / strength) * self._flank.column_mm
        across_mm = self._flank.across_mm[_ROWS, np.maximum(columns, 0)]
        weights = strength * _ROW_WEIGHTS
        curve, slope, level = fit_polynomial(across_mm, floors_mm, 2, np.sqrt(weights)).tolist()
        bend = max(-curve, 1e-4)
        apex_across_mm = min(max(slope / (2 * bend), across_mm[4]), across_mm[-5])
        apex_mm = level + apex_across_mm * (slope + curve * apex_across_mm)
        # Each row finds its own crests, which a coarse scan moves further from the floor.
        banks = self._depth.take(cells + _BANKS)
        crests = np.maximum(-np.minimum.reduceat(banks, [0, _AHEAD - 1], axis=1), 0)
        ahead, behind = (weights @ crests).tolist()
        # A closed cover has banks of one height, and a gaping one has three times more ahead.
        gape = min(max(2.5 * (ahead - behind) / (ahead + behind + 0.3) - 0.25, 0), 1)
        return Edge(
            float(apex_mm), float(apex_across_mm), float(bend), float(self.clarity[column]), gape
        )

    def is_fouled(self, edge: Edge) -> bool:
        """Whether something stands more sharply than skin does, on the cover or at its edge."""
        zone = self._flank.along_mm.searchsorted(np.multiply(limits.RELIEF_ZONE, edge.apex_mm))
        bulges = -self._curvature[2:-2, slice(*zone)]
        return bool(bulges.max(initial=0) > limits.SHARP_RELIEF * self._flank.column_mm)

    def may_be_preopercle(self, edge: Edge) -> bool:
        """If the true edge is unseen, its smooth cover follows this one, and the eye is late."""
        # The snout's columns are unreliable, and the filters ring in the last few.
        concavity = self._concavity[:, SNOUT_COLUMNS:-4]
        heads = self._flank.along_mm[SNOUT_COLUMNS:-4] / edge.apex_mm
        near, far = (concavity[:, slice(*heads.searchsorted(zone))] for zone in limits.ZONES_BEHIND)
        if np.vdot(near, near) * far.size >= np.vdot(far, far) * near.size:
            return False
        bulge = -cv2.blur(concavity, (5, 7)).min(axis=0) * ((heads > 0.2) & (heads < 0.6))
        return bool(heads[bulge.argmax()] > limits.LATEST_EYE)


def _concavity(flank: Flank, sharp: Grid) -> Grid:
    """The curvature along the fish, in units of its usual size."""
    sizes = np.abs(sharp[:, SNOUT_COLUMNS:][flank.known[:, SNOUT_COLUMNS:]])
    roughness = 1.48 * float(middle(sizes)) if len(sizes) else 0.0
    return as_grid(sharp / max(roughness, _SMOOTHEST * flank.column_mm))
