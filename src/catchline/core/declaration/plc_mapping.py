"""How a station meets a line: what feeds its inputs, and what the PLC is told."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

Feed = Literal["stream", "photo", "weight"]
# Every transport carries this many values, and any code fits a PLC's signed 16-bit INT.
MAX_VALUES = 10
MAX_CODE = 32767
# Each has one bit of a 32-bit word for its box-full signal.
MAX_CHUTES = 32


@dataclass(frozen=True)
class Demo:
    """The station's lane in the demo. Times count from the PLC's trigger."""

    per_minute: float
    # When each input is taken; for a stream, when the animal reaches the sensor.
    delays_s: Mapping[str, float]
    deadline_s: float
    training_count: int
    options: Mapping[str, Any] = field(default_factory=dict)
    # The simulator's calibration, where no device reports it.
    settings: Mapping[str, float] = field(default_factory=dict)
    # A model that was trained beforehand. Without one, the demo trains at its first start.
    model: Path | None = None


@dataclass(frozen=True)
class PlcMapping:
    # What feeds each input. A `stream` also accepts exported files, one animal each.
    feeds: Mapping[str, Feed]
    # The verdict's values that the PLC reads, in order. Each has the multiplier that a transport
    # with only whole numbers, such as Modbus, applies to it.
    registers: Mapping[str, int]
    demo: Demo
    # The number for each word of a value that is not a number, in lower case. The first value
    # here gives the result code, unless the lane names another. With none, the code is 1.
    codes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # The value that holds a cut: points in mm, along the belt from the piece's first row, and
    # across the sensor. A splitter with no encoder counts gives the fact `edge_mm`: how far
    # along the animal begins.
    cut: str | None = None
    # Facts for the splitter that a lane may give, besides the station's settings.
    stream_settings: tuple[str, ...] = ()
    # The value that holds a second, straight cut, in the same frame as `cut`.
    tail_cut: str | None = None

    def mistakes(self, answers: Mapping[str, Iterable[str]] | None = None) -> list[str]:
        """What would fail on a line. `answers` lists the words that each value is known to take."""
        return [
            *self._feed_mistakes(),
            *self._register_mistakes(),
            *self._code_mistakes(answers or {}),
        ]

    def _feed_mistakes(self) -> Iterator[str]:
        if not self.feeds:
            yield "feeds is empty. Say what feeds each input."
        for name, feed in self.feeds.items():
            if feed not in get_args(Feed):
                yield f"The feed of {name} is {feed!r}. Use one of {', '.join(get_args(Feed))}."
        for name, delay_s in self.demo.delays_s.items():
            if name not in self.feeds:
                yield f"demo.delays_s names {name}, which is not in feeds."
            elif delay_s >= self.demo.deadline_s:
                yield f"The demo takes {name} after its deadline_s. Raise deadline_s."

    def _register_mistakes(self) -> Iterator[str]:
        if len(self.registers) > MAX_VALUES:
            yield f"registers has {len(self.registers)} values, and a PLC is told {MAX_VALUES}."
        for name, multiplier in self.registers.items():
            if not (isinstance(multiplier, int) and multiplier >= 1):
                yield f"The multiplier of {name} is {multiplier!r}. Give a whole number from 1."
        if self.cut in self.registers:
            yield f"{self.cut} is the cut, which has its own place. Take it out of registers."

    def _code_mistakes(self, answers: Mapping[str, Iterable[str]]) -> Iterator[str]:
        for name, codes in self.codes.items():
            if not codes:
                yield f"codes has no words for {name}. Give each of its words a code."
            for word, code in codes.items():
                if not (isinstance(word, str) and word == word.casefold()):
                    yield f"The word {word!r} of {name} must be text in lower case."
                if not (isinstance(code, int) and 1 <= code <= MAX_CODE):
                    yield f"The code of {name} {word!r} is {code!r}. Give 1 to {MAX_CODE}."
        for name, words in answers.items():
            if name in self.registers or name in self.codes:
                for word in words:
                    if str(word).casefold() not in self.codes.get(name, {}):
                        yield f"The {name} {word!r} has no code. Add it to codes."
