"""Naive methods that any real one should beat."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import Example, Inspector, Method, State, measure_all
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.stations.crab import text
from catchline.stations.crab.measure.checks import check_inputs, sound_size
from catchline.stations.crab.measure.options import INPUT_OPTIONS, InputOptions
from catchline.stations.crab.methods.grade.labels import LabelOptions, derive_labels, grades_of


def _fit_majority(examples: Sequence[Example], options: InputOptions, seed: int) -> State:
    counts = Counter(example.labels["sex"] for example in examples if "sex" in example.labels)
    if not counts:
        raise InputError("The majority class needs a `sex` column.")
    return {"sex": counts.most_common(1)[0][0]}


def _build_majority(state: State, options: InputOptions) -> Inspector:
    return lambda piece: Verdict.judged({"sex": state["sex"]}, check_inputs(piece, options).doubts)


def _fit_weight(examples: Sequence[Example], options: LabelOptions, seed: int) -> State:
    """One band of weight for each grade, cut where it best parts them."""
    from sklearn.tree import DecisionTreeClassifier

    named = grades_of([example.labels for example in examples], options)
    graded = {example: grade for example, grade in zip(examples, named, strict=True) if grade}
    sizes = zip(measure_all(list(graded), sound_size, options), graded.values(), strict=True)
    crabs = [([s.values["weight_g"]], grade) for s, grade in sizes if s and "weight_g" in s.values]
    if not crabs:
        raise InputError("Grading by weight needs weight_g, and grade or edible_share.")
    weights_g, grades = zip(*crabs, strict=True)
    tree = DecisionTreeClassifier(max_leaf_nodes=max(2, len(set(grades))), random_state=seed)
    nodes = tree.fit(weights_g, grades).tree_
    limits_g = np.sort(nodes.threshold[nodes.feature == 0])
    inside_g = np.append(limits_g - 1e-3, max(weights_g))
    return {"limits_g": limits_g.tolist(), "grades": tree.predict(inside_g[:, None]).tolist()}


def _build_weight(state: State, options: LabelOptions) -> Inspector:
    def inspect(piece: Piece) -> Verdict:
        if "weight_g" not in piece.facts:
            raise InputError(text.NO_WEIGHT())
        band = bisect_left(state["limits_g"], float(piece.facts["weight_g"]))
        return Verdict.judged({"grade": state["grades"][band]}, check_inputs(piece, options).doubts)

    return inspect


MAJORITY = Method(
    "Always the commoner sex.",
    InputOptions,
    _fit_majority,
    _build_majority,
    adjustable=INPUT_OPTIONS,
    answers=lambda state, _: {"sex": [state["sex"]]},
)
WEIGHT_ONLY = Method(
    "Grades by weight alone.",
    LabelOptions,
    _fit_weight,
    _build_weight,
    derive_labels=derive_labels,
    adjustable=INPUT_OPTIONS,
    answers=lambda state, _: {"grade": sorted(set(state["grades"]))},
)
