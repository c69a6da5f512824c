"""Grades as the trade writes them: limits for each sex, best grade first."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import (
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from catchline.core.errors import InputError
from catchline.core.method import Options
from catchline.stations.crab import text
from catchline.stations.crab.measure.traits import MEASURES, SEXES, Measured
from catchline.stations.crab.methods.grade.decision import Grading

TRADE_FILE = Path(__file__).with_name("trade.toml")
_MAX_FILE_BYTES = 1 << 20
_ANYTHING = Measured(0.0, 0.0, math.inf)


class _Limit(NamedTuple):
    measure: str
    is_minimum: bool
    bound: float

    def admits(self, value: float) -> bool:
        return value >= self.bound if self.is_minimum else value <= self.bound

    def describe(self, value: float) -> str:
        words = ("below", "at least") if self.is_minimum else ("above", "at most")
        return f"{self.measure} {value:.5g} is {words[self.admits(value)]} {self.bound:g}"


class _Part(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_serializer(mode="wrap")
    def _without_blanks(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}


class Limits(_Part):
    min_weight_g: float | None = Field(default=None, ge=0)
    max_weight_g: float | None = Field(default=None, ge=0)
    min_fatness: float | None = Field(default=None, ge=0)
    max_fatness: float | None = Field(default=None, ge=0)
    min_shell_grey: float | None = Field(default=None, ge=0, le=255)
    max_shell_grey: float | None = Field(default=None, ge=0, le=255)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for measure in MEASURES:
            low, high = getattr(self, f"min_{measure}"), getattr(self, f"max_{measure}")
            if low is not None and high is not None and low > high:
                names = {"low_name": f"min_{measure}", "high_name": f"max_{measure}"}
                raise InputError(text.MIN_ABOVE_MAX(low=low, high=high, **names))
        return self

    def each(self) -> Iterator[_Limit]:
        for measure, side in product(MEASURES, ("min", "max")):
            if (bound := getattr(self, f"{side}_{measure}")) is not None:
                yield _Limit(measure, side == "min", bound)


class Grade(_Part):
    """A sex that is left out cannot get this grade."""

    name: str = Field(min_length=1)
    male: Limits | None = None
    female: Limits | None = None


class Recipe(_Part):
    """Validates from its content, from TOML text or from a TOML file's path."""

    grades: tuple[Grade, ...] = Field(min_length=1, max_length=30, description="Best first")
    otherwise: str = Field(
        default="ungraded", min_length=1, description="The grade of a crab that meets none"
    )

    @model_validator(mode="before")
    @classmethod
    def _from_toml(cls, given: object) -> object:
        if isinstance(given, str) and "=" in given and "\n" in given:
            return tomllib.loads(given)
        return _read(Path(given)) if isinstance(given, str | Path) else given

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(grade.name for grade in self.grades), self.otherwise]))

    @property
    def measures(self) -> list[str]:
        rungs = (rung for sex in SEXES for rung in self._ladder(sex))
        used = {limit.measure for _, limits in rungs for limit in limits}
        return [measure for measure in MEASURES if measure in used]

    def _ladder(self, sex: str) -> list[tuple[str, list[_Limit]]]:
        open_to_sex = (grade for grade in self.grades if getattr(grade, sex) is not None)
        rungs = [(grade.name, list(getattr(grade, sex).each())) for grade in open_to_sex]
        return [*rungs, (self.otherwise, [])]

    def grade(self, sex: str, values: Mapping[str, float]) -> Grading:
        """What decided is the next better grade's missed limit, or the best grade's met ones.

        Limits on a missing measure are passed over.
        """
        decided = ""
        for name, limits in self._ladder(sex):
            known = [limit for limit in limits if limit.measure in values]
            missed = [limit for limit in known if not limit.admits(values[limit.measure])]
            facts = " and ".join(limit.describe(values[limit.measure]) for limit in missed or known)
            account = f"{name}, {sex}: {facts or 'no limit applies'}"
            if not missed:
                break
            decided = account
        return Grading({"grade": name, "grade_limit": decided or account})

    def reachable(self, sex: str, measures: Mapping[str, Measured]) -> set[str]:
        ladder = self._ladder(sex)

        def trials(measure: str) -> set[float]:
            """The grade changes only at a limit, so these stand for the whole range."""
            _, low, high = measures.get(measure, _ANYTHING)
            edges = {
                math.nextafter(limit.bound, math.inf) if not limit.is_minimum else limit.bound
                for _, limits in ladder
                for limit in limits
                if limit.measure == measure
            }
            return {low, *(edge for edge in edges if low <= edge <= high)}

        return {
            next(
                name
                for name, limits in ladder
                if all(limit.admits(point[MEASURES.index(limit.measure)]) for limit in limits)
            )
            for point in product(*map(trials, MEASURES))
        }


def _read(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError("there is no such file, or it is over 1 MiB")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ValueError(
            f"cannot read the recipe {path}: {error}. Give a TOML file, saved as UTF-8"
        ) from None


@cache
def trade_recipe() -> Recipe:
    return Recipe.model_validate(TRADE_FILE)
