"""The default method: measure the gill cover's edge, and lean on the shape where it is faint."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from catchline.core.method import Example, Inspector, Method, State
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.stations.fish import text
from catchline.stations.fish.measure.fish import MeasuredFish, measure_sides
from catchline.stations.fish.measure.groove import Edge
from catchline.stations.fish.methods.candidates import EdgeCandidates, find_candidates
from catchline.stations.fish.methods.cut import CutOptions, Estimate, plan_cut
from catchline.stations.fish.methods.margins import Margins
from catchline.stations.fish.methods.shape import HeadPrior, ShapeModel
from catchline.stations.fish.methods.training import measure_labelled

# An edge is clear if this much of its arc shows, and it is this likely to be the gill cover's.
_CLEAR, _SURE = 0.4, 0.88
# The widest half interval that is still `ok`, as a share of the head.
_MAX_HALF_WIDTH = 0.11
# A groove is a few hundredths of the head wide, and can fall between points further apart.
# A blurred edge needs them closer still: its blur times their spacing has a limit too.
_MAX_SPACING, _MAX_BLURRED_SPACING = 0.04, 0.05
# Fewer errors than this are pooled with the usual ones, not trusted alone.
_MIN_TO_CALIBRATE = 19


@dataclass(frozen=True)
class EdgeOffset:
    """The trailing edge lies (offset + gain * gape) of the head behind the groove's floor."""

    offset: float = 0.02
    gain: float = -0.045
    # The standard deviation of a clear edge's head length, as a share of it.
    spread: float = 0.025

    def head_mm(self, edge: Edge) -> float:
        return edge.apex_mm * (1 + self.offset + self.gain * edge.gape)


class EdgeChoice(NamedTuple):
    estimate: Estimate
    # The chance that the best edge is the gill cover's, and how much of its arc shows.
    chance: float = 0.0
    clarity: float = 0.0

    @property
    def is_clear(self) -> bool:
        return self.chance >= _SURE and self.clarity >= _CLEAR


def choose_edge(candidates: EdgeCandidates, prior: HeadPrior, offset: EdgeOffset) -> EdgeChoice:
    """Groove and shape, each by its certainty. The estimate's unit is its standard deviation."""
    to_head = 1 + offset.offset
    chances = candidates.chances(HeadPrior(prior.head_mm / to_head, prior.spread))
    heads_mm = candidates.along_mm * to_head
    claims = [(float(chances @ candidates.claim(edge)), edge) for edge in candidates.edges]
    chance, edge = max(claims, key=lambda claim: claim[0], default=(0.0, None))
    if edge is None or chance < 0.5:
        head_mm = float(chances @ heads_mm)
        sd_mm = math.sqrt(chances @ (heads_mm - head_mm) ** 2)
        estimate = Estimate(head_mm, max(sd_mm, 0.7 * prior.spread * head_mm))
        return EdgeChoice(estimate, chance, edge.clarity if edge else 0.0)

    seen_mm = offset.head_mm(edge)
    seen_variance = (offset.spread * _blur(edge) * seen_mm) ** 2 + (
        0.2 * candidates.spacing_mm
    ) ** 2
    # A shape that is far from a sure edge is more likely an odd shape than a good guess.
    prior_variance = max((prior.spread * seen_mm) ** 2, (prior.head_mm - seen_mm) ** 2 / 4)
    pull = seen_variance / (seen_variance + prior_variance)
    head_mm = seen_mm + pull * (prior.head_mm - seen_mm)
    elsewhere = float((chances * ~candidates.claim(edge)) @ (heads_mm - head_mm) ** 2)
    variance = (1 - pull) * seen_variance + elsewhere * min((1 - chance) / (1 - _SURE), 1) ** 4
    choice = EdgeChoice(Estimate(head_mm, math.sqrt(variance)), chance, edge.clarity)
    if choice.is_clear:
        return choice._replace(estimate=choice.estimate._replace(edge=edge))
    return choice


def _blur(edge: Edge) -> float:
    """How many times less certain than a clear edge this one is."""
    return 1 + 2 * max(0.7 - edge.clarity, 0)


def _clearest_side(sides: list[MeasuredFish]) -> tuple[MeasuredFish, EdgeCandidates]:
    seen = [(fish, find_candidates(fish)) for fish in sides]
    if len(seen) == 1:
        return seen[0]
    choices = [choose_edge(candidates, candidates.prior, EdgeOffset()) for _, candidates in seen]
    return seen[int(np.argmax([choice.chance * choice.clarity for choice in choices]))]


def _candidates(sides: list[MeasuredFish]) -> EdgeCandidates:
    return _clearest_side(sides)[1]


def fit(examples: Sequence[Example], options: CutOptions, seed: int) -> State:
    all_candidates, heads_mm = measure_labelled(examples, _candidates)
    shape, priors = ShapeModel.fit(
        np.array([candidates.outline for candidates in all_candidates]),
        np.array([candidates.length_mm for candidates in all_candidates]),
        heads_mm,
    )
    offset = _fit_offset(all_candidates, heads_mm)
    estimates = [
        choose_edge(*pair, offset).estimate for pair in zip(all_candidates, priors, strict=True)
    ]
    errors = (heads_mm - [e.head_mm for e in estimates]) / [e.unit_mm for e in estimates]
    return {"shape": asdict(shape), "flap": asdict(offset), "errors": errors}


def _fit_offset(all_candidates: list[EdgeCandidates], heads_mm: Floats) -> EdgeOffset:
    """Least squares on the edges that lie near their labels, drawn towards the usual flap."""
    usual = EdgeOffset()
    pairs = [
        (edge, head_mm)
        for candidates, head_mm in zip(all_candidates, heads_mm, strict=True)
        for edge in candidates.edges
        if edge.clarity >= _CLEAR and abs(usual.head_mm(edge) / head_mm - 1) < 0.12
    ]
    weights = np.array([1 / _blur(edge) for edge, _ in pairs])
    design = np.array([weights, weights * [edge.gape for edge, _ in pairs]]).T
    misses = weights * [(head_mm - usual.head_mm(edge)) / edge.apex_mm for edge, head_mm in pairs]
    change = np.linalg.solve(design.T @ design + np.diag([1.0, 0.2]), design.T @ misses)
    errors = misses - design @ change
    spread = math.sqrt((errors @ errors + 2 * usual.spread**2) / max(len(errors), 2))
    return EdgeOffset(usual.offset + float(change[0]), usual.gain + float(change[1]), spread)


def build(state: State, options: CutOptions) -> Inspector:
    shape, offset, unfamiliar_offset = None, EdgeOffset(), EdgeOffset()
    margins = usual_margins = Margins.normal(options.risk)
    if state:
        shape, offset = ShapeModel(**state["shape"]), EdgeOffset(**state["flap"])
        # What was learned of the flap may not hold for another species.
        changes = (offset.offset - EdgeOffset.offset, (offset.gain - EdgeOffset.gain) / 2)
        unfamiliar_offset = replace(
            offset, spread=math.hypot(max(offset.spread, EdgeOffset.spread), *changes)
        )
        errors = state["errors"]
        if len(errors) < _MIN_TO_CALIBRATE:
            errors = np.append(errors, [-1.0, 1.0] * ((_MIN_TO_CALIBRATE - len(errors)) // 2))
        margins = Margins.from_errors(errors, options.risk)

    def inspect(piece: Piece) -> Verdict:
        fish, candidates = _clearest_side(measure_sides(piece))
        prior = shape.prior(candidates.outline, fish.length_mm) if shape else None
        choice = choose_edge(
            candidates, prior or candidates.prior, offset if prior else unfamiliar_offset
        )
        used, estimate = margins if prior else usual_margins, choice.estimate
        half_width_mm = used.half_width * estimate.unit_mm
        doubts = []
        blur = _blur(estimate.edge) if estimate.edge else 1.0
        widest_mm = min(_MAX_SPACING, _MAX_BLURRED_SPACING / blur) * estimate.head_mm
        if candidates.spacing_mm > widest_mm and not prior:
            doubts.append(text.COARSE_SCAN(spacing_mm=candidates.spacing_mm))
        elif not (choice.is_clear or prior):
            doubts.append(text.FAINT_EDGE() if choice.clarity < _CLEAR else text.RIVAL_EDGE())
        # A familiar outline is no excuse: another species may share it, with a longer head.
        elif estimate.edge in candidates.possible_preopercles:
            doubts.append(text.PREOPERCLE())
        elif not choice.is_clear and half_width_mm > _MAX_HALF_WIDTH * estimate.head_mm:
            doubts.append(text.WIDE_INTERVAL(half_width_mm=half_width_mm))
        return plan_cut(fish, estimate, used, options, doubts, {"groove_clarity": choice.clarity})

    return inspect


DEFAULT = Method(
    "Traces the gill cover's edge, and falls back on body shape where it is faint.",
    CutOptions,
    fit,
    build,
    works_untrained=True,
    adjustable=frozenset(CutOptions.model_fields),
)
