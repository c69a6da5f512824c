"""A grade, and the doubts that measuring error or a missing input cast on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from catchline.core.reasons import Reason
from catchline.stations.crab import text
from catchline.stations.crab.measure.traits import SEXES, Measured, Traits

_NEEDS = {"fatness": text.GRADE_NEEDS_LENGTH, "shell_grey": text.GRADE_NEEDS_BACK}
_BORDERLINE = (text.GRADE_NEAR_LIMIT.code, text.GRADE_UNCERTAIN.code)


@dataclass(frozen=True)
class Grading:
    """`values` holds `grade` and `grade_limit`, at least."""

    values: dict[str, Any]
    doubts: tuple[Reason, ...] = ()


class Grader(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Best first."""

    @property
    def measures(self) -> Sequence[str]:
        """Those that can change the grade."""

    def grade(self, sex: str, values: Mapping[str, float]) -> Grading: ...

    def reachable(self, sex: str, measures: Mapping[str, Measured]) -> set[str]:
        """Every grade within the measures' ranges. A missing measure may be anything."""


def decide(grader: Grader, traits: Traits, borderline_takes_lower: bool = False) -> Grading:
    """Where the sex is unknown, the best guess is the lower of its two grades.

    Only a crab that lies near a limit is borderline. One that lacks an input stays in doubt.
    """
    if "weight_g" not in traits.measures:
        return Grading({})
    values = {name: measured.value for name, measured in traits.measures.items()}
    by_sex = {sex: grader.grade(sex, values) for sex in ([traits.sex] if traits.sex else SEXES)}
    grades = {sex: grading.values["grade"] for sex, grading in by_sex.items()}
    chosen = by_sex[max(grades, key=lambda sex: grader.names.index(grades[sex]))]
    doubts = list(chosen.doubts)
    if len(set(grades.values())) > 1:
        doubts.append(text.GRADE_NEEDS_SEX(male=grades["male"], female=grades["female"]))
    else:
        doubts += _range_doubts(grader, list(by_sex), traits.measures)
    borderline = [doubt for doubt in doubts if doubt.code in _BORDERLINE]
    if not (borderline_takes_lower and borderline):
        return Grading(chosen.values, tuple(doubts))
    possible = set().union(*(grader.reachable(sex, traits.measures) for sex in by_sex))
    possible |= {doubt.values["other"] for doubt in borderline if "other" in doubt.values}
    lowest = max(possible | {chosen.values["grade"]}, key=grader.names.index)
    lowered = {"grade": lowest, "borderline": True}
    if lowest != chosen.values["grade"]:
        lowered["grade_limit"] = f"{lowest}: too near the limit of {chosen.values['grade']} to tell"
    # The confidence was that of the likeliest grade.
    kept = {name: value for name, value in chosen.values.items() if name != "grade_confidence"}
    return Grading(kept | lowered, tuple(doubt for doubt in doubts if doubt not in borderline))


def _range_doubts(
    grader: Grader, sexes: list[str], measures: Mapping[str, Measured]
) -> list[Reason]:
    def reachable(ranges: Mapping[str, Measured]) -> list[str]:
        found = set().union(*(grader.reachable(sex, ranges) for sex in sexes))
        return [name for name in grader.names if name in found]

    if len(grades := reachable(measures)) == 1:
        return []
    exact = {name: Measured.within(measured.value, 0) for name, measured in measures.items()}
    could_be = {"better": ", ".join(grades[:-1]), "worst": grades[-1]}
    if len(reachable(exact)) > 1:
        missing = [name for name in grader.measures if name not in measures]
        return [_NEEDS[missing[-1]](**could_be)]
    causes = [name for name in measures if len(reachable({**exact, name: measures[name]})) > 1]
    return [
        text.GRADE_NEAR_LIMIT(measure=name, low=measured.low, high=measured.high, **could_be)
        for name, measured in measures.items()
        if name in causes or not causes
    ]
