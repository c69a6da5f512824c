"""What to know before relying on a model: what it has not learned, and slips in its options."""

from collections import Counter
from collections.abc import Iterator, Sequence

from catchline.core.columns import one_spelling
from catchline.core.reasons import Reason
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.options import InputOptions
from catchline.stations.crab.measure.traits import SEXES
from catchline.stations.crab.methods.grade.recipe import Recipe


def input_notes(options: InputOptions, knows_sex: bool) -> Iterator[Reason]:
    if not knows_sex:
        yield text.NO_SEX_IN_MODEL()
    if options.weight_error_g > limits.MAX_USUAL_WEIGHT_ERROR_G:
        yield text.SCALE_ERROR_LARGE(error_g=options.weight_error_g)


def recipe_notes(recipe: Recipe, sheet_grades: Sequence[str]) -> Iterator[Reason]:
    """None is refused: a repeated name can mean "either", and a grade can be closed for a day."""
    names = [*(grade.name for grade in recipe.grades), recipe.otherwise]
    counts = Counter(map(one_spelling, names))
    if sheet_grades and counts.keys().isdisjoint(map(one_spelling, sheet_grades)):
        yield text.GRADES_NAMED_OTHERWISE(recipe=", ".join(names), sheet=", ".join(sheet_grades))
    for spelling, name in {one_spelling(name): name for name in names}.items():
        if counts[spelling] > 1:
            yield text.GRADE_REPEATED(grade=name)
    reached = {sex: recipe.reachable(sex, {}) for sex in SEXES}
    for grade in recipe.grades:
        if not any(grade.name in reached[sex] for sex in SEXES):
            yield text.GRADE_UNREACHABLE(grade=grade.name)
            continue
        for sex in SEXES:
            if getattr(grade, sex) is not None and grade.name not in reached[sex]:
                yield text.GRADE_UNREACHABLE_FOR_SEX(sex=sex, grade=grade.name)
