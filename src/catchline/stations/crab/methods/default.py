"""The default method: the real shell, a learned sex, and a grade by recipe or by learning."""

from collections.abc import Sequence
from dataclasses import replace

from catchline.core.errors import InputError
from catchline.core.method import Example, Inspector, Method, State, measure_all
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Verdict
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.checks import same_photo_doubts, sound_size
from catchline.stations.crab.measure.panels import mark, photo_panels
from catchline.stations.crab.measure.size import measure_size
from catchline.stations.crab.measure.traits import SEXES, Traits, require_some_row, require_values
from catchline.stations.crab.methods.grade.decision import Grader, decide
from catchline.stations.crab.methods.grade.labels import derive_labels
from catchline.stations.crab.methods.grade.ordinal import OrdinalGrader
from catchline.stations.crab.methods.grade.recipe import Recipe, trade_recipe
from catchline.stations.crab.methods.notes import input_notes, recipe_notes
from catchline.stations.crab.methods.options import ADJUSTABLE, DefaultOptions
from catchline.stations.crab.methods.sex.reader import SexReader


def fit(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    from catchline.stations.crab.methods.grade.ordinal_fit import fit_ordinal
    from catchline.stations.crab.methods.sex.training import fit_sex, has_belly

    sex = fit_sex(examples, options, seed)
    labelled = [e for e in examples if e.labels.keys() & {"grade", "edible_share"}]
    reader = SexReader(sex) if sex and any("sex" not in e.labels for e in labelled) else None
    crabs = []
    for example, traits in zip(
        labelled, measure_all(labelled, _sound_traits, options), strict=True
    ):
        if traits and "weight_g" in traits.measures:
            known_sex = example.labels.get("sex") or traits.sex or _read_sex(reader, example)
            crabs.append((replace(traits, sex=known_sex), example.labels))
    grade = fit_ordinal(crabs, options)
    if not (sex or grade):
        require_some_row(examples, measure_size, options)
        if crabs:
            raise InputError(text.ONE_GRADE_ONLY())
        if any("sex" in example.labels and example.measure(has_belly) for example in examples):
            raise InputError(text.TOO_FEW_OF_A_SEX())
    return {"version": 1, "sex": sex, "grade": grade}


def _sound_traits(piece: Piece, options: DefaultOptions) -> Traits:
    size = sound_size(piece, options)
    return Traits(piece.facts.get("sex"), size.measures, size.values.get("background_grey"))


def _read_sex(reader: SexReader | None, example: Example) -> str | None:
    try:
        belly = example.load().arrays.get("belly") if reader else None
        return reader.read(belly, 0.5).sex if reader and belly is not None else None
    except InputError:
        return None


def _grader(state: State, options: DefaultOptions) -> Grader:
    learned = state.get("grade")
    if options.grading == "learned" and not learned:
        raise InputError(text.NO_GRADES_LEARNED())
    own_recipe = options.grading == "auto" and options.recipe != trade_recipe()
    if not learned or own_recipe or options.grading == "recipe":
        return options.recipe
    return OrdinalGrader(learned, options.min_grade_confidence)


def answers(state: State, options: DefaultOptions) -> dict[str, Sequence[str]]:
    return {"grade": _grader(state, options).names, "sex": SEXES}


def notes(state: State, options: DefaultOptions) -> list[Reason]:
    found = list(input_notes(options, knows_sex=bool(state.get("sex"))))
    if not isinstance(_grader(state, options), OrdinalGrader):
        learned_names = state["grade"]["names"] if state.get("grade") else ()
        return [*found, *recipe_notes(options.recipe, learned_names)]
    return found if len(state["grade"]["sexes"]) > 1 else [*found, text.GRADES_OF_ONE_SEX()]


def build(state: State, options: DefaultOptions) -> Inspector:
    reader = SexReader(state["sex"]) if state.get("sex") else None
    grader = _grader(state, options)
    learned = isinstance(grader, OrdinalGrader)
    length_sigmas = limits.LEARNED_LENGTH_SD if learned else limits.RECIPE_LENGTH_SD

    def inspect(piece: Piece) -> Verdict:
        size = measure_size(piece, options, length_sigmas)
        values, doubts, marks = size.values, size.doubts, {"back": size.marks}
        if reader and "belly" in piece.arrays:
            reading = reader.read(
                piece.arrays["belly"], options.min_sex_confidence, counted="back" in piece.arrays
            )
            values |= {"sex": reading.sex, "sex_confidence": reading.confidence}
            doubts += reading.doubts
            marks["belly"] = (mark("outline", "apron", reading.apron),)
        elif "sex" in piece.facts:
            values["sex"] = piece.facts["sex"]
        require_values(values, piece)
        doubts += same_photo_doubts(piece)
        if isinstance(grader, OrdinalGrader) and values.keys() >= {"weight_g", "background_grey"}:
            doubts += grader.light_doubts(values["background_grey"])
        grading = decide(
            grader, Traits(values.get("sex"), size.measures), options.borderline == "lower"
        )
        values |= grading.values
        if isinstance(grader, Recipe) and values.get("grade") == grader.otherwise:
            values["meets_no_grade"] = True
        return Verdict.judged(values, [*doubts, *grading.doubts], photo_panels(piece, marks))

    return inspect


DEFAULT = Method(
    "Measures the real shell, learns sex from the belly, and grades by a recipe or by learning.",
    DefaultOptions,
    fit,
    build,
    works_untrained=True,
    adjustable=ADJUSTABLE,
    derive_labels=derive_labels,
    answers=answers,
    notes=notes,
)
