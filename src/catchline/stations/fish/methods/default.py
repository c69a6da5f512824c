"""The default method: measure the gill cover's edge, and lean on the shape where it is faint."""

import math
from collections.abc import Sequence

from catchline.core.method import Example, Inspector, Method, State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.stations.fish import limits, text
from catchline.stations.fish.measure.fish import MeasuredFish, measure_sides
from catchline.stations.fish.methods.candidates import EdgeCandidates
from catchline.stations.fish.methods.cut import CutOptions, plan_cut, size_classes
from catchline.stations.fish.methods.estimate import (
    EdgeChoice,
    EdgeOffset,
    calibrate,
    choose_edge,
    clearest_side,
)
from catchline.stations.fish.methods.margins import Margins
from catchline.stations.fish.methods.shape import ShapeModel
from catchline.stations.fish.methods.training import measure_labelled, measure_weighed
from catchline.stations.fish.methods.weight import WeightLaw, fit_weight_law


def _measure(fish: MeasuredFish, candidates: EdgeCandidates) -> tuple[EdgeCandidates, float]:
    return candidates, fish.sections.volumes_ml()[-1]


def fit(examples: Sequence[Example], options: CutOptions, seed: int) -> State:
    weighed, weights_g = measure_weighed(examples, _measure)
    law = fit_weight_law([volume_ml for _, volume_ml in weighed], weights_g)
    state: State = {"weight": law and law.to_state()} if weights_g else {}
    if law and not any("head_mm" in example.labels for example in examples):
        return state
    measured, heads_mm = measure_labelled(examples, _measure)
    fitted = calibrate([candidates for candidates, _ in measured], heads_mm)
    offset = fitted.offset
    return state | {
        "shape": fitted.shape.to_state(),
        # An `EdgeOffset`: how far the gill cover ends behind the groove's floor.
        "flap": {"offset": offset.offset, "gain": offset.gain, "spread": offset.spread},
        "errors": fitted.errors,
    }


def build(state: State, options: CutOptions) -> Inspector:
    shape = None
    offset = unfamiliar_offset = usual = EdgeOffset()
    margins = unfamiliar_margins = Margins.normal(options.risk)
    weight_law = WeightLaw.from_state(state.get("weight"))
    if "shape" in state:
        shape, flap = ShapeModel.from_state(state["shape"]), state["flap"]
        offset = EdgeOffset(flap["offset"], flap["gain"], flap["spread"])
        margins = Margins.from_standard_errors(state["errors"], options.risk)
        # What was learned of the offset may not hold for another species.
        changes = (offset.offset - usual.offset, (offset.gain - usual.gain) / 2)
        spread = math.hypot(max(offset.spread, usual.spread), *changes)
        unfamiliar_offset = offset._replace(spread=spread)

    def inspect(piece: Piece) -> Verdict:
        fish, candidates = clearest_side(measure_sides(piece))
        prior = shape.prior(candidates.outline, fish.length_mm) if shape else None
        if prior:
            choice, used_margins = choose_edge(candidates, prior, offset), margins
            doubts = []
        else:
            choice = choose_edge(candidates, candidates.prior, unfamiliar_offset)
            used_margins, doubts = unfamiliar_margins, _edge_doubts(choice, candidates.spacing_mm)
            if shape:
                doubts += _shape_doubts(shape, candidates.outline)
        # A familiar outline is no excuse: another species may share it, with a longer head.
        if choice.estimate.edge in candidates.possible_preopercles:
            doubts.append(text.PREOPERCLE())
        stands_out = choice.chance >= limits.SURE_FOULED_EDGE and choice.clarity >= limits.FULL_EDGE
        if choice.estimate.edge in candidates.fouled and not stands_out:
            doubts.append(text.FOREIGN_MATTER())
        half_width_mm = used_margins.half_width * choice.estimate.unit_mm
        if not doubts and half_width_mm > limits.MAX_HALF_WIDTH * choice.estimate.head_mm:
            doubts.append(text.WIDE_INTERVAL(half_width_mm=half_width_mm))
        clarity = {"groove_clarity": choice.clarity}
        return plan_cut(fish, choice.estimate, used_margins, options, doubts, clarity, weight_law)

    return inspect


def _shape_doubts(shape: ShapeModel, outline: Floats) -> list[Reason]:
    """An unfamiliar body may be a new species, or a familiar one that was scanned wrongly."""
    if shape.is_stack(outline):
        return [text.TOO_THICK()]
    factor = shape.step_error(outline)
    return [text.STEP_UNLIKE_MODEL(factor=factor)] if factor else []


def _edge_doubts(choice: EdgeChoice, spacing_mm: float) -> list[Reason]:
    """Where no model knows the body's shape, the edge alone must earn the cut."""
    edge, head_mm = choice.estimate.edge, choice.estimate.head_mm
    factor = edge.uncertainty_factor if edge else 1.0
    if spacing_mm > min(limits.MAX_SPACING, limits.MAX_BLURRED_SPACING / factor) * head_mm:
        return [text.COARSE_SCAN(spacing_mm=spacing_mm)]
    if choice.clarity < limits.CLEAR_EDGE:
        return [text.FAINT_EDGE()]
    return [] if choice.is_clear else [text.RIVAL_EDGE()]


def _notes(state: State, options: CutOptions) -> list[Reason]:
    return [text.WEIGHT_NOT_FITTED()] if "weight" in state and not state["weight"] else []


DEFAULT = Method(
    "Traces the gill cover's edge, and falls back on body shape where it is faint.",
    CutOptions,
    fit,
    build,
    works_untrained=True,
    adjustable=frozenset(CutOptions.model_fields),
    answers=size_classes,
    notes=_notes,
)
