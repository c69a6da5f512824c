"""What a microcontroller prints, as a terminal saves it: time stamps, labels and half lines."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from catchline.formats import limits, reasons
from catchline.formats.tables.dialect import sample_of
from catchline.formats.tables.layout import clock_s
from catchline.formats.tables.numbers import CLOCK_NAME

# What Arduino's Serial Monitor, and other terminals, put before each line.
_STAMP = re.compile(r"\d\d?:\d\d:\d\d[.,:]\d+ ?-?> ?|\[[-\d/ T]*\d:\d\d:\d\d[.,]\d+\] ?")
# What Python prints of a line's bytes, or of a tuple or list.
_WRAPPED = re.compile(r"b'(.*?)(?:\\r)?(?:\\n)?'|\((?=.*, )([^()]*)\)|\[([^][]*)\]")
# A label is all the text since the last number, so that no two sensors share one.
_LABELLED = re.compile(
    r"(?<!\w)([(\[]?[^\W\d](?:(?![,;\t] ?-?\d).){0,200}?)[ '\"]*(?:[:=：]|[-=]>)[ \t]*"
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:nan|inf|ovf)\b)"
    r"(?: ?([mµμuk]?(?:V|N|Pa|g|s)|counts)(?=$|[,;|\t]| +[^\W\d]))?"
)
_NEIGHBOURS = 20


def without_stamps(lines: list[str]) -> tuple[list[str], list[float | None]]:
    """What the device sent, and each line's time of day if a terminal added it."""
    stamps_s = []
    if _mostly([bool(_STAMP.match(line)) for line in sample_of(lines)]):
        limits.LABELLED_SAMPLES.check(len(lines))
        stamps_s = [clock_s(line) for line in lines]
        lines = [line[stamp.end() :] if (stamp := _STAMP.match(line)) else line for line in lines]
    if _mostly([bool(_WRAPPED.fullmatch(line)) for line in sample_of(lines)]):
        lines = list(map(_unwrapped, lines))
    return lines, stamps_s


def _mostly(truths: Sequence[bool]) -> bool:
    return 2 * sum(truths) > len(truths)


def _unwrapped(line: str) -> str:
    wrapped = _WRAPPED.fullmatch(line)
    return "".join(wrapped.groups("")).replace("\\t", "\t") if wrapped else line


def is_labelled(lines: Sequence[str]) -> bool:
    """Whether lines are like "A:12 B:34", with no bare number as in "12,34,note=5"."""

    def only_labelled(line: str) -> bool:
        rest, count = _LABELLED.subn("", line[:400])
        return bool(count) and not re.search(r"\d", rest[: -40 if len(line) > 400 else None])

    return _mostly(list(map(only_labelled, sample_of(lines))))


def parse_labelled(lines: Sequence[str]) -> tuple[NDArray[np.float64], list[str], range]:
    """Labels that come in a fixed order, on one line or several. A rare label is a remark."""
    found: list[tuple[str, str, int]] = []
    for at, line in enumerate(lines):
        for label, number, unit in _LABELLED.findall(line):
            found.append((f"{label} ({unit})" if unit else label, number, at))
        limits.LABELLED_SAMPLES.check(len(found))
    counts = Counter(label for label, _, _ in found)
    usual = {label for label, count in counts.items() if 5 * count > max(counts.values())}
    if len(usual) > limits.CHANNELS.most or len(counts) > max(_NEIGHBOURS, len(found) / 4):
        raise reasons.TABLE_MISSING.error(text=lines[found[-1][2]][:60])
    found = [each for each in found if each[0] in usual]
    found = found[[label for label, _, _ in found].index(_leading_label(found)) :]
    labels = list(dict.fromkeys(label for label, _, _ in found))
    for index, (label, _, at) in enumerate(found):
        if label != (due := labels[index % len(labels)]):
            raise reasons.LABEL_OUT_OF_TURN.error(line=at + 1, label=label, due=due)
    if len(labels) == 1 and 2 < len({at for _, _, at in found}) < 0.6 * len(found):
        raise reasons.LABEL_REPEATED.error(line=found[len(found) // 2][2] + 1, label=labels[0])
    del found[len(found) - len(found) % len(labels) :]
    values = np.array([number.replace("ovf", "nan") for _, number, _ in found], float)
    values = values.reshape(-1, len(labels))
    if len(values) > 1 and is_cut(values[::-1, -1], found[-1][1], found[-1 - len(labels)][1]):
        values = values[:-1]
    return values, _names(labels), range(found[0][2], found[-1][2] + 1)


def _leading_label(found: Sequence[tuple[str, str, int]]) -> str:
    """The first label of a whole sample. The log may begin in the middle of one."""
    starts = Counter({at: label for label, _, at in reversed(found)}.values())
    labels = dict.fromkeys(label for label, _, _ in found)
    leading = [label for label in labels if starts[label] >= max(max(starts.values()) - 1, 1)]
    # With one label a line, only a series such as A, B or ch1, ch2 shows where a sample begins.
    stems = {re.sub(r"\d+|(?<![a-z])[a-z](?![a-z])", "", label.lower()) for label in leading}
    return min(leading) if len(stems) == 1 else leading[0]


def _names(labels: Sequence[str]) -> list[str]:
    """Without a prefix such as "DATA:", unless that is what tells the labels apart."""
    parts = [re.split(r"\s*[\"'{}:=,;|>][\s\"'{}:=,;|>]*", label) for label in labels]
    short = [words[-1] for words in parts]
    return short if len(set(short)) == len(short) else [" ".join(words) for words in parts]


def is_cut(from_the_end: NDArray[np.float64], cell: str, neighbour: str) -> bool:
    """Whether a number at one end has no digits, or fewer than its neighbour and lies far off."""
    near = from_the_end[1 : _NEIGHBOURS + 1]
    if cell in ("", "-"):
        return bool(neighbour) and math.isnan(from_the_end[0]) and not math.isnan(near[0])
    if len(cell) >= len(neighbour) or len(near) < _NEIGHBOURS:
        return False
    return bool(3 * np.ptp(near) + 1 < abs(from_the_end[0] - near[0]) < math.inf)


def with_stamps(
    values: NDArray[np.float64], names: list[str], stamps_s: Sequence[float | None]
) -> tuple[NDArray[np.float64], list[str]]:
    """Adds the terminal's clock as the last column, so that a device's own time comes first."""
    known_s = np.unwrap([stamp for stamp in stamps_s if stamp is not None], period=86_400)
    if len(known_s) < 2:
        return values, names
    lines = np.linspace(0, len(known_s) - 1, len(values))
    times_s = np.interp(lines, np.arange(len(known_s)), known_s)
    # A terminal stamps lines as it gets round to them, so a pause there loses no samples.
    if np.abs(times_s - np.linspace(times_s[0], times_s[-1], len(values))).max() > 0.02 * np.ptp(
        times_s
    ):
        return values, names
    return np.column_stack([values, np.sort(times_s)]), [*names, CLOCK_NAME]
