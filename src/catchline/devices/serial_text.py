"""Lines of numbers from a user's own sketch: `512,488`, `512 488` or `left:512 right:488`."""

import math
import re
from collections import deque
from collections.abc import Mapping
from typing import Any

from catchline.devices.config import SerialTextConfig
from catchline.devices.serial_link import Lines
from catchline.devices.serial_stream import Sample, SerialStream

_FIELD = re.compile(r"(?:([^\W\d]\w*)[:=])?([-+]?\d{1,12}(?:\.\d*)?)", re.ASCII)
_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_SPACE_AFTER_LABEL = re.compile(r"(?<=[:=]) +")
_NOT_CHANNELS = ("trigger", "sequence", "sum", "skip")
# Arduino's `int` has 16 bits, and wider numbers agree with it in their low bits.
_INT_CYCLE = 1 << 16


def _parse(line: bytes) -> tuple[tuple[str, ...], list[float]] | None:
    """Each number's label, empty where it has none, and the numbers."""
    text = _SPACE_AFTER_LABEL.sub("", line.decode("ascii", "replace").strip().rstrip(",;"))
    fields = [_FIELD.fullmatch(field) for field in _SEPARATOR.split(text)]
    found = [field for field in fields if field]
    if len(found) < len(fields):
        return None
    return tuple(field[1] or "" for field in found), [float(field[2]) for field in found]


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

    def feed(self, data: bytes) -> list[Sample]:
        samples = []
        for line in self._lines.feed(data):
            parsed = _parse(line)
            if parsed and self._layout is None:
                self._learn(parsed[0])
            if parsed and parsed[0] == self._layout and self._adds_up(parsed[1]):
                samples.append(self._sample(parsed[1]))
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
        channel_names = [names[at] for at in channels]
        full_scale = self._config.full_scale
        self.facts = {
            "channel_names": channel_names if all(channel_names) else [],
            **({"full_scale": list(full_scale)} if full_scale else {}),
        }

    def _adds_up(self, numbers: list[float]) -> bool:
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
        expected = f"line of numbers {', '.join(config.columns)}".strip()
        super().__init__(config, lambda: TextDecoder(config), expected)
