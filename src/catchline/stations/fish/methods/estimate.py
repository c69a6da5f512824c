"""The head's length from the edge and the body's shape, and what labelled fish teach of both."""

import math
from typing import NamedTuple

import numpy as np

from catchline.learn.arrays import Floats
from catchline.stations.fish import limits
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.groove import Edge
from catchline.stations.fish.methods.candidates import EdgeCandidates, find_candidates
from catchline.stations.fish.methods.cut import Estimate
from catchline.stations.fish.methods.shape import HeadPrior, ShapeModel


class EdgeOffset(NamedTuple):
    """The trailing edge lies (offset + gain * gape) of the head behind the groove's floor."""

    offset: float = 0.02
    gain: float = -0.045
    # The standard deviation of a clear edge's head length, as a share of it.
    spread: float = limits.USUAL_EDGE_SPREAD

    def head_mm(self, edge: Edge) -> float:
        return edge.apex_mm * (1 + self.offset + self.gain * edge.gape)


class EdgeChoice(NamedTuple):
    estimate: Estimate
    # The chance that the best edge is the gill cover's, and how much of its arc shows.
    chance: float = 0.0
    clarity: float = 0.0

    @property
    def is_clear(self) -> bool:
        return self.chance >= limits.SURE_EDGE and self.clarity >= limits.CLEAR_EDGE


def choose_edge(candidates: EdgeCandidates, prior: HeadPrior, offset: EdgeOffset) -> EdgeChoice:
    """Groove and shape, each by its certainty. The estimate's unit is its standard deviation."""
    to_head = 1 + offset.offset
    chances = candidates.chances(HeadPrior(prior.head_mm / to_head, prior.spread))
    heads_mm = candidates.along_mm * to_head
    scored = [(float(chances @ candidates.near(edge)), edge) for edge in candidates.edges]
    chance, edge = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    if edge is None or chance < 0.5:
        head_mm = float(chances @ heads_mm)
        sd_mm = math.sqrt(chances @ (heads_mm - head_mm) ** 2)
        estimate = Estimate(head_mm, max(sd_mm, 0.7 * prior.spread * head_mm))
        return EdgeChoice(estimate, chance, edge.clarity if edge else 0.0)

    seen_mm = offset.head_mm(edge)
    seen_variance = (offset.spread * edge.uncertainty_factor * seen_mm) ** 2
    seen_variance += (0.2 * candidates.spacing_mm) ** 2
    # A shape that is far from a sure edge is more likely an odd shape than a good guess.
    prior_variance = max((prior.spread * seen_mm) ** 2, (prior.head_mm - seen_mm) ** 2 / 4)
    pull = seen_variance / (seen_variance + prior_variance)
    head_mm = seen_mm + pull * (prior.head_mm - seen_mm)
    elsewhere = float((chances * ~candidates.near(edge)) @ (heads_mm - head_mm) ** 2)
    # The chances elsewhere widen the interval in full only once the edge is no longer sure.
    doubt = min((1 - chance) / (1 - limits.SURE_EDGE), 1) ** 4
    variance = (1 - pull) * seen_variance + doubt * elsewhere
    choice = EdgeChoice(Estimate(head_mm, math.sqrt(variance)), chance, edge.clarity)
    if choice.is_clear:
        return choice._replace(estimate=choice.estimate._replace(edge=edge))
    return choice


def clearest_side(sides: list[MeasuredFish]) -> tuple[MeasuredFish, EdgeCandidates]:
    """Of the sides that raise no doubt, or else of all."""
    sound = [fish for fish in sides if not fish.doubts] or sides
    seen = [(fish, find_candidates(fish)) for fish in sound]
    if len(seen) == 1:
        return seen[0]
    choices = [choose_edge(candidates, candidates.prior, EdgeOffset()) for _, candidates in seen]
    return seen[int(np.argmax([choice.chance * choice.clarity for choice in choices]))]


class Calibration(NamedTuple):
    """What labelled fish teach. It has nothing to do with the sensor's or the knife's."""

    shape: ShapeModel
    offset: EdgeOffset
    # For each fish, left out of the shape model: its head by shape alone, and with the edge.
    priors_mm: Floats
    estimates_mm: Floats
    # Label less estimate, in the estimate's standard deviations.
    errors: Floats


def calibrate(fishes: list[EdgeCandidates], heads_mm: Floats) -> Calibration:
    outlines = np.array([fish.outline for fish in fishes])
    shape, priors = ShapeModel.fit(
        outlines, np.array([fish.length_mm for fish in fishes]), heads_mm
    )
    offset = _fit_offset(fishes, heads_mm)
    estimates = [choose_edge(*pair, offset).estimate for pair in zip(fishes, priors, strict=True)]
    estimates_mm, units_mm = np.array([(one.head_mm, one.unit_mm) for one in estimates]).T
    priors_mm = np.array([prior.head_mm for prior in priors])
    return Calibration(shape, offset, priors_mm, estimates_mm, (heads_mm - estimates_mm) / units_mm)


def _fit_offset(fishes: list[EdgeCandidates], heads_mm: Floats) -> EdgeOffset:
    """Least squares on the edges that lie near their labels, drawn towards the usual offset."""
    usual = EdgeOffset()
    pairs = [
        (edge, head_mm)
        for candidates, head_mm in zip(fishes, heads_mm, strict=True)
        for edge in candidates.edges
        if edge.clarity >= limits.CLEAR_EDGE and abs(usual.head_mm(edge) / head_mm - 1) < 0.12
    ]
    weights = np.array([1 / edge.uncertainty_factor for edge, _ in pairs])
    design = np.array([weights, weights * [edge.gape for edge, _ in pairs]]).T
    misses = weights * [(head_mm - usual.head_mm(edge)) / edge.apex_mm for edge, head_mm in pairs]
    change = np.linalg.solve(design.T @ design + np.diag([1.0, 0.2]), design.T @ misses)
    errors = misses - design @ change
    spread = math.sqrt((errors @ errors + 2 * usual.spread**2) / max(len(errors), 2))
    return EdgeOffset(usual.offset + float(change[0]), usual.gain + float(change[1]), spread)
