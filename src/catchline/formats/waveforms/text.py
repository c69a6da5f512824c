"""Strokes in delimited text and serial logs."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.units import UNITS
from catchline.formats import limits
from catchline.formats.tables.dialect import sample_of
from catchline.formats.tables.layout import clock_s
from catchline.formats.tables.lines import Lines
from catchline.formats.tables.numbers import CLOCK_NAME, NumberTable, parse_table
from catchline.formats.waveforms.channels import by_sample, from_columns
from catchline.formats.waveforms.waveform import Waveform

# What Arduino's Serial Monitor, and other terminals, put before each line.
_STAMP = re.compile(r"\d\d?:\d\d:\d\d[.,:]\d+ ?-?> ?|\[[-\d/ T]*\d:\d\d:\d\d[.,]\d+\] ?")
# What Python prints of a line's bytes, or of a tuple or list.
_WRAPPED = re.compile(r"b'(.*?)(?:\\r)?(?:\\n)?'|\((?=.*, )([^()]*)\)|\[([^][]*)\]")
_LABELLED = re.compile(
    r"(?<!\w)([^\W\d]\w{0,30}(?: \w{1,20})??)[ '\"]?[:=][ \t]*"
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|inf|ovf)"
)
_STATED_RATE = re.compile(
    r"(?:sampl(?:e|ing)[ _]?(?:rate|frequency)|\brate(?:_hz)?|\bfs|采样频?率)"
    r"\W{0,3}(k?hz)?\W{1,4}([1-9]\d*(?:\.\d+)?)(?![.,]?\d) ?(k?hz)?",
    re.I,
)
_NEIGHBOURS = 20


def parse_text(lines: Lines, bare_time_name: str = "") -> Waveform:
    """`bare_time_name` names a first column that rises and has no name of its own."""
    sample = sample_of(lines)
    stamps_s = None
    if 2 * sum(bool(_STAMP.match(line)) for line in sample) > len(sample):
        limits.LABELLED_SAMPLES.check(len(lines))
        stamps_s = [clock_s(line) for line in lines]
        lines = Lines.of(
            line[stamp.end() :] if (stamp := _STAMP.match(line)) else line for line in lines
        )
        sample = sample_of(lines)
    if 2 * sum(bool(_WRAPPED.fullmatch(line)) for line in sample) > len(sample):
        lines = Lines.of(map(_unwrapped, lines))
        sample = sample_of(lines)
    if 2 * sum(map(_is_labelled, sample)) > len(sample):
        values, names, span = _labelled(lines)
    else:
        table = parse_table(lines, limits.SAMPLES)
        values, names, span = _plain(table, lines), list(table.names), table.span
        if by_sample(values).shape != values.shape and not any(names):
            values = values.T
            values, names = values[~np.isnan(values).all(axis=1)], [""] * len(values[0])
        # A delimiter at the start or end of every line leaves an empty column with no name.
        kept = [at for at, name in enumerate(names) if name or not np.isnan(values[:, at]).all()]
        if 0 < len(kept) < len(names):
            values, names = values[:, kept], [names[at] for at in kept]
    if bare_time_name and not names[0] and len(names) > 1 and (np.diff(values[:, 0]) > 0).all():
        names[0] = bare_time_name
    if stamps_s and len(values) > 1:
        values, names = _with_stamps(values, names, stamps_s[span.start : span.stop])
    return from_columns(values, names, _stated_rate(lines[: min(span.start, 50)]))


def _unwrapped(line: str) -> str:
    wrapped = _WRAPPED.fullmatch(line)
    return "".join(wrapped.groups("")).replace("\\t", "\t") if wrapped else line


def _is_labelled(line: str) -> bool:
    """Whether a line is like "A:12 B:34", with no bare number as in "12,34,note=5"."""
    rest, count = _LABELLED.subn("", line[:400])
    return bool(count) and not re.search(r"\d", rest[: -40 if len(line) > 400 else None])


def _labelled(lines: Sequence[str]) -> tuple[NDArray[np.float64], list[str], range]:
    """Labels that come in a fixed order, on one line or several. A rare label is a remark."""
    found: list[tuple[str, str, int]] = []
    for at, line in enumerate(lines):
        found += [(label, number, at) for label, number in _LABELLED.findall(line)]
        limits.LABELLED_SAMPLES.check(len(found))
    counts = Counter(label for label, _, _ in found)
    usual = {label for label, count in counts.items() if 5 * count > max(counts.values())}
    found = [each for each in found if each[0] in usual]
    # The log may begin in the middle of a line.
    leading = Counter({at: label for label, _, at in reversed(found)}.values())
    lead = min(leading, key=lambda label: (leading[label] < max(leading.values()) - 1, label))
    found = found[[label for label, _, _ in found].index(lead) :]
    names = list(dict.fromkeys(label for label, _, _ in found))
    for index, (label, _, at) in enumerate(found):
        if label != names[index % len(names)]:
            raise InputError(
                f"Line {at + 1} has {label} where {names[index % len(names)]} is due, so a sample "
                "was lost or the channels differ in rate. Record it again."
            )
    del found[len(found) - len(found) % len(names) :]
    values = np.array([number.replace("ovf", "nan") for _, number, _ in found], float)
    values = values.reshape(-1, len(names))
    if len(found) > len(names) and _is_cut(
        values[::-1, -1], found[-1][1], found[-1 - len(names)][1]
    ):
        values = values[:-1]
    return values, names, range(found[0][2], found[-1][2] + 1)


def _plain(table: NumberTable, lines: Sequence[str]) -> NDArray[np.float64]:
    """The table's values, without a first or last line that lost a cell or some digits."""
    values, span = table.values, table.span
    if len(values) <= 2:
        return values
    first, second, before_last, last = (
        [cell.strip() for cell in table.dialect.split(lines[at])] or [""]
        for at in (*span[:2], *span[-2:])
    )
    if _is_cut(values[::-1, -1], last[-1], before_last[-1]):
        values = values[:-1]
    if any(table.names):
        no_units = set(first) - {""} == {"-"}
        return values[1:] if no_units or (second[0] and not first[0]) else values
    # pandas heads unnamed columns 0, 1, 2.
    numbered = [cell for cell in first if cell] == [str(n) for n in range(sum(map(bool, first)))]
    if (numbered and len(first) > 1 + (second[0] == "1")) or _is_cut(
        values[:, 0], first[0], second[0]
    ):
        return values[1:]
    return values


def _is_cut(from_the_end: NDArray[np.float64], cell: str, neighbour: str) -> bool:
    """Whether a number at one end has no digits, or fewer than its neighbour and lies far off."""
    near = from_the_end[1 : _NEIGHBOURS + 1]
    if cell in ("", "-"):
        return bool(neighbour) and math.isnan(from_the_end[0]) and not math.isnan(near[0])
    if len(cell) >= len(neighbour) or len(near) < _NEIGHBOURS:
        return False
    return bool(3 * np.ptp(near) + 1 < abs(from_the_end[0] - near[0]) < math.inf)


def _with_stamps(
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


def _stated_rate(above: Sequence[str]) -> float | None:
    """The rate in a line such as "Sample rate: 1300 Hz". A bare "rate" may be the baud rate."""
    for line in above:
        if stated := _STATED_RATE.search(line[:200]):
            unit = (stated[1] or stated[3] or "").lower()
            if unit or not stated[0].lower().startswith("rate") or "_hz" in stated[0].lower():
                return float(stated[2]) * UNITS["hz"].get(unit, 1.0)
    return None
