"""The grooves that could be the gill cover's edge, and how likely each position is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catchline.learn.arrays import Floats
from catchline.stations.fish import limits
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.groove import Arcs, Edge
from catchline.stations.fish.methods.shape import HeadPrior, general_prior, outline_of

_MAX_EDGES = 3
# No arc is sought where the network gives the groove less of a chance.
_LEAST_CHANCE = 1e-4
# A groove is traced where it shows best, within this many columns of the network's position.
_SEARCH_COLUMNS = 3


class EdgeCandidates(NamedTuple):
    """All that the default method needs of one fish."""

    outline: Floats
    length_mm: float
    # What the body alone suggests, knowing nothing of the species.
    prior: HeadPrior
    spacing_mm: float
    # How well the head's anatomy fits a groove at each position.
    along_mm: Floats
    likelihood: Floats
    edges: tuple[Edge, ...]
    # Those of the edges that may be the preopercle, and those with foreign matter close by.
    possible_preopercles: tuple[Edge, ...]
    fouled: tuple[Edge, ...]

    def chances(self, prior: HeadPrior) -> Floats:
        others = limits.OTHER_SPECIES_ODDS * self.prior.density(self.along_mm)
        weights = self.likelihood * (prior.density(self.along_mm) + others)
        return weights / float(weights.sum())

    def near(self, edge: Edge) -> NDArray[np.bool_]:
        return _within_reach(self.along_mm, edge.apex_mm)


def _within_reach(along_mm: Floats, place_mm: float) -> NDArray[np.bool_]:
    first, last = limits.EDGE_REACH
    return (along_mm > first * place_mm) & (along_mm < last * place_mm)


def find_candidates(fish: MeasuredFish) -> EdgeCandidates:
    prior, along_mm, chances = general_prior(fish), fish.flank.along_mm, fish.head.groove_chances
    first, last = np.flatnonzero(chances > _LEAST_CHANCE)[[0, -1]].tolist()
    arcs = Arcs(fish.flank, slice(max(first - _SEARCH_COLUMNS, 0), last + _SEARCH_COLUMNS + 1))
    support, density = np.interp(arcs.clarity, *limits.CLARITY_LOG_ODDS), prior.density(along_mm)
    likelihood = chances * np.exp(limits.CLARITY_WEIGHT * support)
    # Between arcs that are equally clear, the prior decides.
    remaining, traceable = likelihood * density, np.exp(support) * density**0.01
    least = 0.02 * remaining.max()
    edges = []
    for _ in range(_MAX_EDGES):
        peak = int(remaining.argmax())
        if remaining[peak] <= least:
            break
        first = max(peak - _SEARCH_COLUMNS, 0)
        column = first + int(traceable[first : peak + _SEARCH_COLUMNS + 1].argmax())
        if arcs.clarity[column] > limits.FAINT_EDGE:
            edges.append(arcs.trace(column))
        taken = _within_reach(along_mm, along_mm[column])
        remaining[taken] = remaining[peak] = traceable[taken] = 0
    return EdgeCandidates(
        outline_of(fish),
        fish.length_mm,
        prior,
        fish.scan.spacing_mm,
        along_mm,
        likelihood,
        tuple(edges),
        tuple(filter(arcs.may_be_preopercle, edges)),
        tuple(filter(arcs.is_fouled, edges)),
    )
