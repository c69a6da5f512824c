"""Which arc is the gill cover's edge, judged by the anatomy that bony fish share.

Ahead of the edge lies the smooth cover, and ahead of that the preopercle's rival arc. Behind it
the base of the pectoral fin may make a short arc, and then the flank is plain.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.fish import FLANK_SHARES, MeasuredFish
from catchline.stations.fish.measure.groove import Arcs, Edge
from catchline.stations.fish.measure.scan.height_map import Grid
from catchline.stations.fish.methods.shape import HeadPrior, general_prior, outline_of

# Zones, as multiples of the head's length.
_PREOPERCLE, _COVER, _PECTORAL, _TRUNK = (0.64, 0.78), (0.78, 0.9), (1.12, 1.36), (1.36, np.inf)
# For a head that ends at each column, the columns where the zones start and end.
_BOUNDS = np.searchsorted(
    FLANK_SHARES, np.outer(FLANK_SHARES, [_PREOPERCLE, _COVER, _PECTORAL, _TRUNK])
).ravel()
_IN_VIEW = _BOUNDS[::2] < _BOUNDS[1::2]
# Plain skin reaches a clarity of about 0.3 by chance.
_FAINT = 0.33
_LOG_ODDS = np.array([[0.25, 0.45, 0.9], [-3.2, 0.9, 3.3]])
# An edge claims the chances within this share of its own position.
_CLAIM = 0.1
# The middle of the eye lies at about a third of the head.
_LATEST_EYE = 0.38
_MAX_EDGES = 3
# The odds that a body of a familiar shape belongs to another species, with another head.
_OTHER_SPECIES_ODDS = 0.1


class EdgeCandidates(NamedTuple):
    """All that the default method needs of one fish."""

    outline: Floats
    length_mm: float
    # What the body alone suggests, knowing nothing of the species.
    prior: HeadPrior
    spacing_mm: float
    # How well each position explains the arcs that were seen.
    along_mm: Floats
    likelihood: Floats
    edges: tuple[Edge, ...]
    # Those of the edges that may be the preopercle's.
    possible_preopercles: tuple[Edge, ...]

    def chances(self, prior: HeadPrior) -> Floats:
        others = _OTHER_SPECIES_ODDS * self.prior.density(self.along_mm)
        weights = self.likelihood * (prior.density(self.along_mm) + others)
        return weights / float(weights.sum())

    def claim(self, edge: Edge) -> NDArray[np.bool_]:
        return np.abs(self.along_mm - edge.apex_mm) < _CLAIM * edge.apex_mm


def find_candidates(fish: MeasuredFish) -> EdgeCandidates:
    arcs = Arcs(fish.flank)
    clarity = arcs.clarity
    clearest = np.maximum.reduceat(np.concatenate([clarity, [0]]), _BOUNDS)[::2]
    preopercle, cover, pectoral, trunk = np.maximum(clearest * _IN_VIEW, 0).reshape(-1, 4).T
    likelihood = np.exp(
        np.interp(clarity, *_LOG_ODDS)
        + 4 * np.minimum(preopercle, 0.8)
        - 8 * np.maximum(cover - np.maximum(clarity, 0.4), 0)
        - 12 * np.maximum(pectoral - np.maximum(0.6 * clarity, 0.38), 0)
        - 14 * np.minimum(np.maximum(trunk - _FAINT, 0), 0.3)
    )

    prior, along_mm = general_prior(fish), fish.flank.along_mm
    unclaimed = likelihood * prior.density(along_mm) * (clarity > _FAINT)
    least = 0.02 * unclaimed.max()
    edges: list[Edge] = []
    while len(edges) < _MAX_EDGES and unclaimed.max() > least:
        column = int(unclaimed.argmax())
        edges.append(arcs.trace(column))
        unclaimed[np.abs(along_mm / along_mm[column] - 1) < 1.2 * _CLAIM] = 0
    return EdgeCandidates(
        outline_of(fish),
        fish.length_mm,
        prior,
        fish.scan.spacing_mm,
        along_mm,
        likelihood,
        tuple(edges),
        tuple(e for e in edges if _may_be_preopercle(arcs.concavity, along_mm / e.apex_mm)),
    )


def _may_be_preopercle(concavity: Grid, heads: Floats) -> bool:
    """If the true edge is unseen, its smooth cover follows this one, and the eye lies far back.

    `heads` is each column's position, as a multiple of this edge's.
    """
    # The filters ring in the last few columns.
    near_start, near_end, far_start, far_end = heads[:-4].searchsorted((1.1, 1.3, 1.34, 1.75))
    near, far = concavity[:, near_start:near_end], concavity[:, far_start:far_end]
    if np.vdot(near, near) * far.size >= np.vdot(far, far) * near.size:
        return False
    bulge = -cv2.blur(concavity, (5, 7)).min(axis=0) * ((heads > 0.2) & (heads < 0.6))
    return bool(heads[bulge.argmax()] > _LATEST_EYE)
