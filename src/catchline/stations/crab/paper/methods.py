"""`ga-bp`, `pso-bp` and `bp`: the paper's template, Hough circle and network, as one method."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from catchline.core.marks import Mark
from catchline.core.method import Example, Inspector, Method, State, measure_all
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.checks import check_inputs, sound_size
from catchline.stations.crab.measure.options import INPUT_OPTIONS
from catchline.stations.crab.measure.panels import mark, photo_panels
from catchline.stations.crab.measure.size import fatness_doubts, measure_size
from catchline.stations.crab.measure.traits import (
    SEXES,
    Measured,
    fatness,
    mm_per_px,
    require_some_row,
    require_values,
)
from catchline.stations.crab.methods.grade import labels as grade_labels
from catchline.stations.crab.methods.notes import input_notes
from catchline.stations.crab.paper import measuring
from catchline.stations.crab.paper.grade import INPUTS, NetworkGrader, Values, fit_network
from catchline.stations.crab.paper.options import Measuring, PaperOptions
from catchline.stations.crab.paper.sex import SexByTemplate, fit_sex, scores_of

# The search for each method's first weights.
SEARCHES = {"ga-bp": "ga", "pso-bp": "pso", "bp": None}


def _size(piece: Piece, options: Measuring) -> tuple[dict[str, Any], list[Mark]]:
    """Every value that needs no template."""
    given = ("sex", "weight_g", "carapace_length_mm")
    values, marks = {name: piece.facts[name] for name in given if name in piece.facts}, []
    if "back" in piece.arrays:
        scale = mm_per_px(piece)
        circle, values["shell_grey"] = measuring.measure_back(piece.arrays["back"], options)
        values["carapace_length_mm"] = values["carapace_width_mm"] = 2 * circle.radius_px * scale
        marks.append(Mark("outline", "shell", *circle.rim()))
    if "weight_g" in values and "carapace_length_mm" in values:
        values["fatness"] = fatness(values["weight_g"], values["carapace_length_mm"])
    return values, marks


def _circle_doubts(values: Mapping[str, Any], length_mm: float, options: PaperOptions) -> list[str]:
    """The circle has to be the shell, and to give a fatness that a crab can have."""
    circle_mm = values["carapace_length_mm"]
    if abs(circle_mm / length_mm - 1) > limits.MAX_CIRCLE_MISFIT:
        return [text.CIRCLE_MISFITS(circle_mm=circle_mm, length_mm=length_mm)]
    if "fatness" not in values:
        return []
    return fatness_doubts(
        values, values["weight_g"], Measured.within(values["fatness"], 0), options
    )


def graded_crabs(
    examples: Sequence[Example], reader: SexByTemplate | None, options: PaperOptions
) -> list[tuple[Values, str]]:
    """What the network learns from: the values and grade of each sound crab that has both."""
    named = grade_labels.grades_of([example.labels for example in examples], options)
    grades = {example: grade for example, grade in zip(examples, named, strict=True) if grade}
    sound = measure_all(list(grades), sound_size, options)
    graded = [example for example, size in zip(grades, sound, strict=True) if size]
    sizes = measure_all(graded, _size, options.measuring)
    scores = (
        scores_of(graded, reader.template, options.measuring) if reader else [None] * len(graded)
    )
    crabs: list[tuple[Values, str]] = []
    for example, size, score in zip(graded, sizes, scores, strict=True):
        if not size:
            continue
        values = {"sex": example.labels.get("sex"), **size[0]}
        if reader and score is not None:
            values |= reader.values(score)
        if any(values.get(name) is not None for name in INPUTS):
            crabs.append((values, grades[example]))
    return crabs


def sex_reader(state: State, options: PaperOptions) -> SexByTemplate | None:
    return SexByTemplate(state["template"], options.measuring) if state["template"] else None


def shuffled(examples: Sequence[Example], seed: int) -> list[Example]:
    return [examples[row] for row in np.random.default_rng(seed).permutation(len(examples))]


def _fit(
    search: str | None, examples: Sequence[Example], options: PaperOptions, seed: int
) -> State:
    examples = shuffled(examples, seed)
    state: State = {"version": 1, "template": fit_sex(examples, options), "grade": {}}
    crabs = graded_crabs(examples, sex_reader(state, options), options)
    if len({grade for _, grade in crabs}) > 1:
        state["grade"], _ = fit_network(crabs, search, options, seed)
    elif not state["template"]:
        require_some_row(examples, measure_size, options)
    return state


def _build(state: State, options: PaperOptions) -> Inspector:
    reader = sex_reader(state, options)
    grader = NetworkGrader(state["grade"]) if state["grade"] else None

    def inspect(piece: Piece) -> Verdict:
        checked = check_inputs(piece, options)
        values, shell_marks = _size(piece, options.measuring)
        marks, doubts = {"back": shell_marks}, checked.doubts
        if "back" in piece.arrays and not doubts:
            doubts += _circle_doubts(values, checked.values["carapace_length_mm"], options)
        if reader and "belly" in piece.arrays:
            belly, step = measuring.small_belly(piece.arrays["belly"], options.measuring)
            score, corners = reader.template.match(belly)
            values |= reader.values(score)
            marks["belly"] = [mark("outline", "apron", step * corners)]
            if (confidence := values.get("sex_confidence", 1.0)) < options.min_sex_confidence:
                doubts.append(text.SEX_UNCERTAIN(confidence=confidence))
        require_values(values, piece)
        if grader and (grade := grader.grade(values)):
            values["grade"] = grade
            if missing := [name for name in grader.inputs if name not in values]:
                doubts.append(text.GRADE_GUESSED(missing=", ".join(missing)))
        return Verdict.judged(values, doubts, photo_panels(piece, marks))

    return inspect


def _answers(state: State, options: PaperOptions) -> dict[str, Sequence[str]]:
    return {"grade": state["grade"].get("names", ()), "sex": SEXES}


def _method(name: str, start: str) -> Method:
    return Method(
        f"The paper's template, Hough circle and network, from {start}.",
        PaperOptions,
        partial(_fit, SEARCHES[name]),
        _build,
        derive_labels=grade_labels.derive_labels,
        adjustable=INPUT_OPTIONS | {"min_sex_confidence"},
        answers=_answers,
        notes=lambda state, options: list(input_notes(options, knows_sex=bool(state["template"]))),
    )


GA_BP = _method("ga-bp", "weights found by a genetic algorithm")
PSO_BP = _method("pso-bp", "weights found by a particle swarm")
BP = _method("bp", "random weights")
