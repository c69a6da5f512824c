"""A grade, and the doubts that measuring error or a missing input cast on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from catchline.stations.crab import text
from catchline.stations.crab.measure.traits import SEXES, Measured, Traits

_NEEDS = {"fatness": text.GRADE_NEEDS_LENGTH, "shell_grey": text.GRADE_NEEDS_BACK}


@dataclass(frozen=True)
class Grading:
    """`values` holds `grade` and `grade_limit`, at least."""

    values: dict[str, Any]
    doubts: tuple[str, ...] = ()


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


def decide(grader: Grader, traits: Traits) -> Grading:
    """Where the sex is unknown, the best guess is the lower of its two grades."""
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
    return Grading(chosen.values, tuple(doubts))


def _range_doubts(grader: Grader, sexes: list[str], measures: Mapping[str, Measured]) -> list[str]:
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
