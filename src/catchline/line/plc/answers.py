"""What the PLC is told of an `ok` verdict, as plain numbers that any transport can carry."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from catchline.core.declaration.plc_mapping import MAX_CODE, PlcMapping
from catchline.core.errors import InputError
from catchline.line.plc import reasons

if TYPE_CHECKING:
    from catchline.line.plc.transport import Transport

MAX_CUT_POINTS = 16
# Between the names of a combination, and between its words: "sex/grade", "male/first".
SEPARATOR = "/"
ANY_WORD = "*"
_SMALL_NUMBERS = {str(number): number for number in range(100)}


@dataclass(frozen=True)
class Cut:
    """In the knife's frame. The points are (x, y), by rising y."""

    position_mm: float
    slant_deg: float
    points_mm: tuple[tuple[float, float], ...]

    @classmethod
    def through(cls, points_mm: ArrayLike) -> Self:
        """Its position is x at the middle point, and its slant is its chord's against y."""
        points = np.asarray(points_mm, float)
        if not 2 <= len(points) <= MAX_CUT_POINTS:
            raise InputError(reasons.CUT_POINT_COUNT(count=len(points), most=MAX_CUT_POINTS))
        if points[0, 1] > points[-1, 1]:
            points = points[::-1]
        middle_mm = np.interp((len(points) - 1) / 2, range(len(points)), points[:, 0])
        slant_deg = math.degrees(math.atan2(*(points[-1] - points[0])))
        return cls(float(middle_mm), slant_deg, tuple((x, y) for x, y in points.tolist()))


@dataclass(frozen=True)
class Answer:
    """`values` has those of the mapping's `registers` that the verdict has. A word is its code."""

    code: int
    values: Mapping[str, float] = field(default_factory=dict)
    cut: Cut | None = None
    # The PLC is told its position and slant.
    tail_cut: Cut | None = None


def sortable(mapping: PlcMapping) -> list[str]:
    """The values that are words, and those that the PLC is told as whole numbers."""
    whole = (name for name, multiplier in mapping.registers.items() if multiplier == 1)
    return list(dict.fromkeys((*mapping.codes, *whole)))


class AnswerCoder:
    """A lane's rules for turning a verdict's values into an answer. Code 0 means recheck.

    With no `codes`, a combination's code is its words' own codes side by side: 1 and 2 give 12.
    """

    def __init__(
        self,
        mapping: PlcMapping,
        transport: Transport,
        sort_by: str | None = None,
        codes: Mapping[str, int] | None = None,
    ) -> None:
        self._mapping, self._transport = mapping, transport
        self.sort_by = sort_by.split(SEPARATOR) if sort_by else list(mapping.codes)[:1]
        self._codes: dict[str, int] | None = None
        if codes is not None:
            self._codes = {word.casefold(): code for word, code in codes.items()}

    def uncoded(self, answers: Mapping[str, Iterable[str]]) -> list[str]:
        """The words, of all that a model may answer, that would pick no gate."""
        if not self.sort_by:
            return []
        combinations = product(*(map(_word, answers.get(name, ())) for name in self.sort_by))
        return [SEPARATOR.join(words) for words in combinations if self._look_up(words) is None]

    def answer(
        self, values: Mapping[str, Any], cut: Cut | None = None, tail_cut: Cut | None = None
    ) -> Answer:
        """Raises InputError if the PLC cannot be told all of it. Nothing is ever clipped."""
        answer = Answer(self._code(values), self._numbers(values), cut, tail_cut)
        self._transport.check_answer(self._mapping, answer)
        return answer

    def _code(self, values: Mapping[str, Any]) -> int:
        if not self.sort_by:
            return 1
        for name in self.sort_by:
            if values.get(name) is None:
                raise InputError(reasons.NOTHING_TO_SORT_BY(name=name))
        words = [_word(values[name]) for name in self.sort_by]
        if code := self._look_up(words):
            return code
        reason = reasons.NO_CODE if code is None else reasons.CODED_FOR_RECHECK
        raise InputError(reason(name=SEPARATOR.join(self.sort_by), word=SEPARATOR.join(words)))

    def _look_up(self, words: Sequence[str]) -> int | None:
        """An exact word comes before `ANY_WORD`, and the first value before the second."""
        words = [word.casefold() for word in words]
        if self._codes is not None:
            keys = map(SEPARATOR.join, product(*((word, ANY_WORD) for word in words)))
            return next((self._codes[key] for key in keys if key in self._codes), None)
        digits = ""
        for name, word in zip(self.sort_by, words, strict=True):
            codes = self._mapping.codes.get(name, _SMALL_NUMBERS)
            if word not in codes:
                return None
            digits += str(codes[word]).zfill(len(str(max(codes.values()))))
        return int(digits) if 0 < int(digits) <= MAX_CODE else None

    def _numbers(self, values: Mapping[str, Any]) -> dict[str, float]:
        numbers: dict[str, float] = {}
        for name in self._mapping.registers:
            if (value := values.get(name)) is None:
                continue
            if name in self._mapping.codes:
                if code := self._mapping.codes[name].get(str(value).casefold()):
                    numbers[name] = code
            elif isinstance(value, Real | np.bool_) and math.isfinite(value):
                numbers[name] = float(value)
            else:
                raise InputError(reasons.NOT_A_NUMBER(name=name, value=str(value)))
        return numbers


def _word(value: object) -> str:
    """A whole number is its digits, whatever its type."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
