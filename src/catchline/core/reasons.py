"""Why a verdict is not `ok`: a stable code with its values, and words in two languages."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any

_DECLARED: dict[str, ReasonCode] = {}


class Reason(str):
    """The English text of a reason, which also carries its `code`, PLC `number` and `values`."""

    code: str
    number: int
    values: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "text": str(self), "values": self.values}


@dataclass(frozen=True)
class ReasonCode:
    """One kind of reason. Call it with the values that its texts name, to get a `Reason`.

    Records and PLC programs hold `code` and `number`, so neither may change once released.
    `english` and `chinese` are `str.format` templates with the same fields. Values are what JSON
    can hold, and are never phrases, which would not be translated.

    Numbers: 1 to 99 core, 100s to 300s files, 400s devices, 500s the line, 600s the page,
    1000s shrimp, 2000s crab, 3000s fish, and 10000 to 32767 for plug-ins.
    """

    code: str
    number: int
    english: str
    chinese: str

    def __post_init__(self) -> None:
        if not 1 <= self.number <= 32767:
            raise ValueError(f"The reason {self.code} needs a number from 1 to 32767.")
        if _fields(self.english) != _fields(self.chinese):
            raise ValueError(f"The two texts of the reason {self.code} must name the same values.")
        for other in _DECLARED.values():
            if (other.code == self.code or other.number == self.number) and other != self:
                raise ValueError(
                    f"The reasons {other.code} ({other.number}) and {self.code} ({self.number}) "
                    "share a code or a number. Give each its own."
                )
        _DECLARED[self.code] = self

    def __call__(self, /, **values: Any) -> Reason:
        reason = Reason(self.english.format(**values))
        reason.code, reason.number = self.code, self.number
        reason.values = {name: _plain(value) for name, value in values.items()}
        return reason


def _fields(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def _plain(value: Any) -> Any:
    """NumPy's numbers become Python's. A path, or a number that JSON lacks, becomes text."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    finite = isinstance(value, float) and abs(value) < float("inf")
    return value if finite or value is None or isinstance(value, int) else str(value)


def declared_codes() -> Mapping[str, ReasonCode]:
    """Every code of the modules imported so far."""
    return _DECLARED


def in_chinese(code: str, values: Mapping[str, Any]) -> str | None:
    """None if the code is unknown, or its stored values no longer fit its text."""
    try:
        return _DECLARED[code].chinese.format(**values)
    except (KeyError, ValueError, TypeError):
        return None


OTHER = ReasonCode("other", 1, "{text}", "{text}")
INTERNAL_FAULT = ReasonCode(
    "internal_fault",
    2,
    "Internal fault ({error}). Recheck this piece, and report the fault with its recording.",
    "内部故障（{error}）。请复检此件，并连同其记录一起报告故障。",
)
TRAINING_FAILED = ReasonCode("training_failed", 3, "Training failed: {cause}", "训练失败：{cause}")
EMPTY_RECORDING = ReasonCode(
    "empty_recording",
    4,
    "No animal was found in the recording. Check the sensor.",
    "记录中未发现任何个体。请检查传感器。",
)
NOT_CONTINUOUS = ReasonCode(
    "not_continuous",
    5,
    "This is not a continuous recording. Inspect it without --split.",
    "这不是连续记录。检测时请不要使用 --split。",
)


def as_reason(text: str) -> Reason:
    """Plain text, as from a plug-in or an old record, gets the code `other`."""
    return text if isinstance(text, Reason) else OTHER(text=text)


def as_reasons(*texts: str | None) -> tuple[Reason, ...]:
    return tuple(as_reason(text) for text in texts if text)
