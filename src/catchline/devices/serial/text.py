"""Lines of numbers from a user's own sketch: `512,488`, `512 488` or `left:512 right:488`."""

import math
import re
from collections import deque
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from catchline.devices import reasons
from catchline.devices.serial.config import SerialTextConfig
from catchline.devices.serial.link import Lines
from catchline.devices.serial.stream import Sample, SerialStream

_FIELD = re.compile(r"(?:([^\W\d]\w*)[:=])?([-+]?\d{1,12}(?:\.\d*)?)", re.ASCII)
_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_SPACE_AFTER_LABEL = re.compile(r"(?<=[:=]) +")
_NOT_CHANNELS = ("trigger", "sequence", "sum", "skip")
# Arduino's `int` has 16 bits, and wider numbers agree with it in their low bits.
_INT_CYCLE = 1 << 16
# With no `sum`, a number is taken as damaged if it lies this many times further from both its
# neighbours than any step of the last lines, and is printed with another length than both.
_SPIKE_FACTOR = 3
_RECENT_LINES = 32


class _Line(NamedTuple):
    # Each number's label, or "".
    labels: tuple[str, ...]
    printed: list[str]
    numbers: list[float]


def _parse(line: bytes) -> _Line | None:
    text = _SPACE_AFTER_LABEL.sub("", line.decode("ascii", "replace").strip().rstrip(",;"))
    fields = [_FIELD.fullmatch(field) for field in _SEPARATOR.split(text)]
    found = [field for field in fields if field]
    if len(found) < len(fields):
        return None
    printed = [field[2] for field in found]
    return _Line(tuple(field[1] or "" for field in found), printed, list(map(float, printed)))


class _DamageFilter:
    """Finds lost digits where there is no checksum: 512, 52, 511. None stands for a corrupt line.

    A line that jumps waits for the next, which tells a true step from a spike.
    """

    def __init__(self, channels: list[int]) -> None:
        self._channels = channels
        self._recent: deque[_Line] = deque(maxlen=_RECENT_LINES)
        self._suspect: _Line | None = None

    def feed(self, line: _Line | None) -> list[_Line | None]:
        passed: list[_Line | None] = []
        suspect, self._suspect = self._suspect, None
        if suspect and line and not self._stands_out(suspect, self._recent[-1], line):
            self._recent.append(suspect)
            passed.append(suspect)
        elif suspect:
            passed.append(None)
        if line and len(self._recent) > 1 and self._stands_out(line, self._recent[-1]):
            self._suspect = line
            return passed
        if line:
            self._recent.append(line)
        return [*passed, line]

    def _stands_out(self, line: _Line, *neighbours: _Line) -> bool:
        for at in self._channels:
            if any(len(line.printed[at]) == len(other.printed[at]) for other in neighbours):
                continue
            history = [earlier.numbers[at] for earlier in self._recent]
            last_digit = 10.0 ** -len(neighbours[0].printed[at].partition(".")[2])
            step = max(2 * last_digit, *(abs(b - a) for a, b in pairwise(history)))
            sides = [other.numbers[at] for other in neighbours]
            distance = max(min(sides) - line.numbers[at], line.numbers[at] - max(sides))
            if distance > _SPIKE_FACTOR * max(step, max(sides) - min(sides)):
                return True
        return False


class TextDecoder:
    """Takes the layout from the first three lines in a row that agree. Any other is corrupt."""

    exact = False

    def __init__(self, config: SerialTextConfig) -> None:
        self.facts: Mapping[str, Any] = {}
        self._config = config
        self._lines = Lines()
        self._first_layouts: deque[tuple[str, ...]] = deque(maxlen=3)
        self._layout: tuple[str, ...] | None = None
        self._sequence: float | None = None
        self._after_gap = True
        self._damage: _DamageFilter | None = None

    def feed(self, data: bytes) -> list[Sample]:
        samples = []
        for line in map(_parse, self._lines.feed(data)):
            if line and self._layout is None:
                self._learn(line.labels)
            sound = line if line and self._is_sound(line) else None
            for passed in self._damage.feed(sound) if self._damage else [sound]:
                if passed:
                    samples.append(self._sample(passed.numbers))
                else:
                    self._after_gap = True
        return samples

    def _learn(self, labels: tuple[str, ...]) -> None:
        self._first_layouts.append(labels)
        names = self._config.columns or labels
        channels = [at for at, name in enumerate(names) if name not in _NOT_CHANNELS]
        if self._first_layouts.count(labels) < 3 or len(names) != len(labels) or not channels:
            return
        self._layout, self._channels = labels, channels
        self._extras = {name: at for at, name in enumerate(names) if name in _NOT_CHANNELS}
        self._damage = None if "sum" in self._extras else _DamageFilter(channels)
        channel_names = [names[at] for at in channels]
        full_scale = self._config.full_scale
        self.facts = {
            "channel_names": channel_names if all(channel_names) else [],
            **({"full_scale": list(full_scale)} if full_scale else {}),
        }

    def _is_sound(self, line: _Line) -> bool:
        if line.labels != self._layout:
            return False
        numbers = line.numbers
        if "sum" not in self._extras:
            return True
        stated = numbers[self._extras["sum"]]
        return abs(math.remainder(sum(numbers) - 2 * stated, _INT_CYCLE)) < 1e-3

    def _sample(self, numbers: list[float]) -> Sample:
        lost = None if self._after_gap else 0
        self._after_gap = False
        if "sequence" in self._extras:
            previous, self._sequence = self._sequence, numbers[self._extras["sequence"]]
            if previous is not None and (self._sequence - previous) % _INT_CYCLE != 1:
                skipped = int(self._sequence - previous) - 1
                lost = skipped if 0 < skipped < self._config.rate_hz else None
        trigger = bool(numbers[self._extras["trigger"]]) if "trigger" in self._extras else None
        return Sample(lost, [numbers[at] for at in self._channels], trigger)


class TextReader(SerialStream):
    def __init__(self, config: SerialTextConfig) -> None:
        super().__init__(config, lambda: TextDecoder(config), reasons.NO_TEXT_LINES)
