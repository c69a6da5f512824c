"""`ga-bp`, `pso-bp` and `bp`: a 4-h-1 network from sex, weight, fatness and grey to the grade."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from catchline.core.errors import InputError
from catchline.core.marks import Mark
from catchline.core.method import Example, Inspector, Method, State, measure_all
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.learn.network import Network
from catchline.learn.storage import from_state, to_state
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.checks import check_inputs
from catchline.stations.crab.measure.options import INPUT_OPTIONS
from catchline.stations.crab.measure.panels import mark, photo_panels
from catchline.stations.crab.measure.size import fatness_doubts, measure_size, sound_size
from catchline.stations.crab.measure.traits import (
    MEASURES,
    SEXES,
    Measured,
    fatness,
    mm_per_px,
    require_some_row,
    require_values,
)
from catchline.stations.crab.methods.grade import labels as grade_labels
from catchline.stations.crab.paper import measuring
from catchline.stations.crab.paper.options import Measuring, PaperOptions
from catchline.stations.crab.paper.template import Template, choose_template
from catchline.vision.images import Image

_INPUTS = ("sex", *MEASURES)
_NETWORK_OPTIONS = PaperOptions.model_fields.keys() - {"measuring", "edible_limits", *INPUT_OPTIONS}
_TEMPLATE_PHOTOS = 5
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def _size(piece: Piece, options: Measuring) -> tuple[dict[str, Any], list[Mark]]:
    """Every value that needs no template."""
    given = ("sex", "weight_g", "carapace_length_mm")
    values, marks = {name: piece.facts[name] for name in given if name in piece.facts}, []
    if "back" in piece.arrays:
        scale = mm_per_px(piece)
        circle, values["shell_grey"] = measuring.measure_back(piece.arrays["back"], options)
        values["carapace_length_mm"] = values["carapace_width_mm"] = 2 * circle.radius_px * scale
        rim = complex(*circle[:2]) + circle.radius_px * np.exp(2j * np.pi * np.arange(72) / 72)
        marks.append(Mark("outline", "shell", rim.real, rim.imag))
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


def _belly(piece: Piece, options: Measuring) -> Image | None:
    photo = piece.arrays.get("belly")
    return None if photo is None else measuring.small_belly(photo, options)[0]


def _candidate(piece: Piece, options: Measuring) -> tuple[Image, Sequence[float]] | None:
    belly = _belly(piece, options)
    region = None if belly is None else measuring.apron_region(piece.arrays["belly"])
    return None if belly is None or region is None else (belly, region)


def _sex(score: float, options: Measuring) -> str:
    return "male" if score >= options.match_threshold else "female"


def _row(values: Mapping[str, Any], names: Sequence[str]) -> NDArray[Any]:
    """The network's inputs, with NaN for a missing one."""
    coded = {**values, "sex": {"male": 1, "female": 0}.get(values.get("sex", ""))}
    return np.array([coded.get(name) for name in names], dtype=float)


def _fit_template(examples: Sequence[Example], options: Measuring) -> State:
    def first(sex: str, function: Any) -> list[Any]:
        found = (e.measure(function, options) for e in examples if e.labels.get("sex") == sex)
        return list(islice((each for each in found if each is not None), _TEMPLATE_PHOTOS))

    if not (males := first("male", _candidate)):
        return {}
    belly, region = choose_template(males, first("female", _belly), options)
    return {"belly": belly, "region": list(region)}


def _template(state: State, options: Measuring) -> Template | None:
    return Template(state["belly"], state["region"], options) if state else None


def _fit(
    search: str | None, examples: Sequence[Example], options: PaperOptions, seed: int
) -> State:
    examples = [examples[row] for row in np.random.default_rng(seed).permutation(len(examples))]
    state: State = {
        "version": 1,
        "template": _fit_template(examples, options.measuring),
        "grade": {},
    }
    template = _template(state["template"], options.measuring)
    rows, grades = [], []
    named = grade_labels.grades_of([example.labels for example in examples], options)
    labelled = {example: grade for example, grade in zip(examples, named, strict=True) if grade}
    sound = measure_all(list(labelled), sound_size, options)
    graded = [example for example, size in zip(labelled, sound, strict=True) if size]
    sizes = measure_all(graded, _size, options.measuring)
    bellies = measure_all(graded, _belly, options.measuring) if template else [None] * len(graded)
    for example, size, belly in zip(graded, sizes, bellies, strict=True):
        if not size:
            continue
        values = {"sex": example.labels.get("sex"), **size[0]}
        if template and belly is not None:
            values["sex"] = _sex(template.match(belly).score, options.measuring)
        if not np.isnan(row := _row(values, _INPUTS)).all():
            rows.append(row)
            grades.append(labelled[example])
    if len(set(grades)) > 1:
        state["grade"] = _fit_network(np.array(rows), grades, search, options, seed)
    elif not template:
        require_some_row(examples, measure_size, options)
    return state


def _fit_network(
    rows: NDArray[Any], grades: list[str], search: str | None, options: PaperOptions, seed: int
) -> State:
    """Uses the inputs that most rows have. A row that lacks one gets the others' mean."""
    used = np.isfinite(rows).mean(axis=0) >= 0.5
    if not used.any():
        raise InputError("No input is given for most of the graded crabs. Add weight_g or photos.")
    means = np.nanmean(rows[:, used], axis=0)
    inputs = np.where(np.isnan(rows[:, used]), means, rows[:, used])
    names = grade_labels.ordered(grades, inputs, inputs.sum(axis=1))
    settings = {name: getattr(options, name) for name in _NETWORK_OPTIONS}
    network = make_pipeline(
        MinMaxScaler((-1, 1)), Network(search=search, random_state=seed, **settings)
    ).fit(inputs, [float(names.index(grade)) for grade in grades])
    return {
        "inputs": [name for name, is_used in zip(_INPUTS, used, strict=True) if is_used],
        "means": means,
        "names": names,
        "network": to_state(network),
    }


def _build(state: State, options: PaperOptions) -> Inspector:
    template, learned = _template(state["template"], options.measuring), state["grade"]
    network = from_state(learned["network"]) if learned else None

    def inspect(piece: Piece) -> Verdict:
        checked = check_inputs(piece, options)
        values, shell_marks = _size(piece, options.measuring)
        marks, doubts = {"back": shell_marks}, checked.doubts
        if "back" in piece.arrays and not doubts:
            doubts += _circle_doubts(values, checked.values["carapace_length_mm"], options)
        if template and "belly" in piece.arrays:
            belly, step = measuring.small_belly(piece.arrays["belly"], options.measuring)
            score, window = template.match(belly)
            values |= {"sex": _sex(score, options.measuring), "template_score": score}
            marks["belly"] = [mark("outline", "apron", step * window.to_photo(_SQUARE))]
        require_values(values, piece)
        if network and ("weight_g" in values or "weight_g" not in learned["inputs"]):
            row = _row(values, learned["inputs"])
            output = network.predict([np.where(np.isnan(row), learned["means"], row)])[0]
            values["grade"] = learned["names"][
                int(np.clip(round(output), 0, len(learned["names"]) - 1))
            ]
            if missing := [name for name in learned["inputs"] if name not in values]:
                doubts.append(text.GRADE_GUESSED(missing=", ".join(missing)))
        return Verdict.judged(values, doubts, photo_panels(piece, marks))

    return inspect


def _answers(state: State, options: PaperOptions) -> dict[str, Sequence[str]]:
    return {"grade": state["grade"].get("names", ()), "sex": SEXES}


def _method(search: str | None, start: str) -> Method:
    return Method(
        f"The paper's template, Hough circle and network, from {start}.",
        PaperOptions,
        partial(_fit, search),
        _build,
        derive_labels=grade_labels.derive_labels,
        adjustable=INPUT_OPTIONS,
        answers=_answers,
    )


GA_BP = _method("ga", "weights found by a genetic algorithm")
PSO_BP = _method("pso", "weights found by a particle swarm")
BP = _method(None, "random weights")
