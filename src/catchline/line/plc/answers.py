"""What the PLC is told of an `ok` verdict, as plain numbers that any transport can carry."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from catchline.core.errors import InputError
from catchline.core.plc_mapping import PlcMapping
from catchline.line.plc import reasons

if TYPE_CHECKING:
    from catchline.line.plc.transport import Transport

MAX_CUT_POINTS = 16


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


class AnswerCoder:
    """A lane's rules for turning a verdict's values into an answer. Code 0 means recheck."""

    def __init__(
        self,
        mapping: PlcMapping,
        transport: Transport,
        sort_by: str | None = None,
        codes: Mapping[str, int] | None = None,
    ) -> None:
        self._mapping, self._transport = mapping, transport
        self.sort_by = sort_by or next(iter(mapping.codes), None)
        self._codes = mapping.codes.get(self.sort_by or "", {})
        if codes is not None:
            self._codes = {word.casefold(): code for word, code in codes.items()}

    def uncoded(self, answers: Mapping[str, Iterable[str]]) -> list[str]:
        """The words, of all that a model may answer, that would pick no gate."""
        words = answers.get(self.sort_by or "", ())
        return [word for word in words if str(word).casefold() not in self._codes]

    def answer(
        self, values: Mapping[str, Any], cut: Cut | None = None, tail_cut: Cut | None = None
    ) -> Answer:
        """Raises InputError if the PLC cannot be told all of it. Nothing is ever clipped."""
        answer = Answer(self._code(values), self._numbers(values), cut, tail_cut)
        self._transport.check_answer(self._mapping, answer)
        return answer

    def _code(self, values: Mapping[str, Any]) -> int:
        if self.sort_by is None:
            return 1
        if self.sort_by not in values:
            raise InputError(reasons.NOTHING_TO_SORT_BY(name=self.sort_by))
        word = str(values[self.sort_by])
        if word.casefold() not in self._codes:
            raise InputError(reasons.NO_CODE(name=self.sort_by, word=word))
        if not self._codes[word.casefold()]:
            raise InputError(reasons.CODED_FOR_RECHECK(name=self.sort_by, word=word))
        return self._codes[word.casefold()]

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
