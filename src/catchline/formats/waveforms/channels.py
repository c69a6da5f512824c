"""Sorts a recording's columns into channels, time, and what is neither."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.units import UNITS, plain, split_brackets, split_unit
from catchline.formats import limits
from catchline.formats.waveforms.waveform import Waveform

_TIME_UNITS = UNITS["s"]
_TIME = re.compile(
    r"(?:(?:elapsed|relative|sample|date)?time(?:stamp)?|t|ts|elapsed|clock|xvalue|时间戳?|时刻)"
    rf"(?:in)?(?P<unit>{'|'.join(_TIME_UNITS)})?(?:plot\d+)?"
)
_COUNTER = re.compile(
    r"index|idx|i|n|k|no|nr|id|row|seq|sequence|frame|counter|count|x|unnamed0"
    r"|samples?(no|nr|number|index|id)?|序号|编号|采样点|点数"
)
_NOT_A_SIGNAL = re.compile(
    r"trig(ger)?(in|out|\d)?|sync|markers?|events?|comments?|notes?|remarks?|labels?|flags?|status|class"
    r"|encoder(count)?|checksum|crc|date|unnamed[1-9]\d*|触发|备注|标记|标签"
)
RATE_NAME = re.compile(r"(fs|sr|(sampl(e|ing))?rate|sampl(e|ing)freq(uency)?|采样率)(hz)?")
# Fewer samples than this can rise steadily by chance.
_RAMP_SAMPLES = 20
_RATE_ACCURACY = 0.01
# Times with no unit and a longer step than this may as well be milliseconds.
_LONGEST_BARE_STEP_S = 0.05


def by_sample(matrix: NDArray[Any]) -> NDArray[Any]:
    """(samples, channels), whichever way the matrix was saved."""
    if matrix.ndim > 2:
        matrix = matrix.squeeze()
    if matrix.ndim > 2:
        raise InputError(f"It has the shape {matrix.shape}. Save one stroke: samples by channels.")
    matrix = np.atleast_2d(matrix)
    rows, columns = matrix.shape
    return matrix.T if rows < columns and (rows == 1 or columns >= _RAMP_SAMPLES) else matrix


def from_columns(
    values: NDArray[Any], names: Sequence[str] = (), rate_hz: float | None = None
) -> Waveform:
    """The waveform in a (samples, columns) table. `rate_hz` is the one that the file states."""
    if not values.size:
        raise InputError("It holds no samples. Record it again.")
    limits.SAMPLES.check(values.size)
    limits.CHANNELS.check(values.shape[1])
    names = list(names) or [""] * values.shape[1]
    full_scale = None
    if values.dtype.kind in "iu" and values.dtype.itemsize <= 2:
        full_scale = (float(np.iinfo(values.dtype).min), float(np.iinfo(values.dtype).max))
    values = values.astype(np.float64, copy=False)
    kept, doubt = [], ""
    for at, name in enumerate(names):
        column = values[:, at]
        label = f"The column {name!r}" if name else f"Column {at + 1}"
        role = _role(column, name, label, alone=len(names) == 1)
        if role == "channel":
            kept.append(at)
        elif role == "time" and rate_hz is None:
            rate_hz, doubt = _rate(column, name, label)
        elif role == "rate":
            rate_hz, doubt = float(column[0]), ""
    if not kept:
        raise InputError("It holds no channel: its columns are time, counters or remarks.")
    samples = np.ascontiguousarray(values if len(kept) == len(names) else values[:, kept])
    channel_names = tuple(names[at] for at in kept)
    _check_complete(samples, channel_names)
    return Waveform(
        samples,
        channel_names if all(channel_names) else (),
        rate_hz,
        full_scale,
        doubt,
        tuple(split_unit(name)[1] for name in channel_names),
    )


def from_named(signals: Sequence[tuple[str, NDArray[Any]]], rate_hz: float | None) -> Waveform:
    """The waveform in a file of separate vectors and matrices, which may hold settings too."""
    limits.SAMPLES.check(sum(values.size for _, values in signals))
    tables = [(name, by_sample(values)) for name, values in signals if values.size > 1]
    if not tables:
        raise InputError("It holds no numeric vector or matrix. Save the samples as one.")
    longest = max(len(table) for _, table in tables)
    if longest < min(_RAMP_SAMPLES, len(tables)):
        raise InputError(
            f"It is not one stroke: it holds {len(tables)} arrays, the longest with {longest} "
            "samples. Save only the stroke's channels."
        )
    if longest >= 2 * _RAMP_SAMPLES:
        tables = [(name, table) for name, table in tables if len(table) >= _RAMP_SAMPLES]
    if any(len(table) != longest for _, table in tables):
        by_length = {len(table): name for name, table in reversed(tables)}
        listed = ", ".join(f"{by_length[n]} has {n}" for n in sorted(by_length)[::-1][:5])
        raise InputError(
            f"Its signals differ in length, so it is not one stroke: {listed} samples. "
            "Save only the stroke's channels."
        )
    limits.CHANNELS.check(sum(table.shape[1] for _, table in tables))
    lone_matrix = sum(not _TIME.fullmatch(plain(name)) for name, _ in tables) == 1
    names = [
        name if table.shape[1] == 1 else "" if lone_matrix else f"{name}_{number + 1}"
        for name, table in tables
        for number in range(table.shape[1])
    ]
    return from_columns(np.hstack([table for _, table in tables]), names, rate_hz)


def roundest_rate(step_s: float, error_s: float = 0.0) -> float | None:
    """The rate with the fewest digits that a rounded step allows: 0.000769 s is 1300 Hz."""
    if not 1e-12 < step_s < 1e12:
        return None
    rate_hz = 1 / step_s
    slack_hz = rate_hz * max(error_s / step_s, 1e-7)
    candidates = (float(f"{rate_hz:.{digits}g}") for digits in range(1, 10))
    return next(rounded for rounded in candidates if abs(rounded - rate_hz) <= slack_hz)


def _role(column: NDArray[np.float64], name: str, label: str, alone: bool) -> str:
    word = plain(name)
    if _NOT_A_SIGNAL.fullmatch(word):
        return "other"
    if RATE_NAME.fullmatch(word) and 0 < column.min() == column.max() < math.inf:
        return "rate"
    stem = split_brackets(name)[0]
    # A short name, such as T or S, is time only if it behaves so.
    sure = len(stem) > 2 or not stem.isascii()
    if (_TIME.fullmatch(word) or _TIME.fullmatch(stem) or word in _TIME_UNITS) and (
        sure or _rises(column)
    ):
        return "time"
    # A counter may wrap, and a channel may be called x.
    may_count = len(column) > 1 and (_COUNTER.fullmatch(word) or name.strip() == "#")
    if may_count and np.mean(np.diff(column) == 1) > 0.9:
        return "other"
    if alone or len(column) < _RAMP_SAMPLES:
        return "channel"
    if _rises(column) and _wander(column) < 0.02 + 1 / len(column):
        if not name or _COUNTER.fullmatch(word):
            return "time"
        raise InputError(
            f"{label} rises steadily, so it may be time and not a channel. "
            "Name it time_s, time_ms or index, or delete it."
        )
    if not name and np.mean(np.diff(column) == 1) > 0.9:
        return "other"
    if not name and _rises(column) and len(np.unique(column)) > len(column) / 2:
        raise InputError(
            f"{label} only ever rises, so it may be time and not a channel. "
            "Add a header line that names each column, with time_s or time_ms for time."
        )
    if not name and column[0] in (0, 1) and np.array_equal(np.unique(column), (0, 1)):
        raise InputError(
            f"{label} holds only 0 and 1, so it may be a trigger and not a channel. "
            "Add a header line that names each column, with trigger for a trigger."
        )
    return "channel"


def _rises(column: NDArray[np.float64]) -> bool:
    return bool(column[-1] > column[0] and (column[1:] >= column[:-1]).all())


def _wander(times: NDArray[np.float64]) -> float:
    """The farthest that the times stray from even steps, as a share of their span."""
    even = np.linspace(times[0], times[-1], len(times))
    return float(np.abs(times - even).max() / (times[-1] - times[0]))


def _rate(times: NDArray[np.float64], name: str, label: str) -> tuple[float | None, str]:
    """The rate that a time column gives, or why it gives none."""
    named = _TIME.fullmatch(plain(name))
    unit = (named["unit"] or "") if named else split_brackets(name)[1] or plain(name)
    if plain(name) == "clocks":
        times = np.asarray(np.unwrap(times, period=86_400), np.float64)
    if not np.isfinite(times).all() or (times == times[0]).all():
        return None, f"{label} has missing or equal times."
    steps = np.diff(times)
    if steps.min() < 0:
        raise InputError(
            f"{label} is time, but runs backwards at sample {steps.argmin() + 2}. "
            "Save one stroke a file, in order."
        )
    span = times[-1] - times[0]
    if steps.max() > max(0.05 * span, 5 * np.median(steps[steps > 0])):
        raise InputError(
            f"{label} is time, and jumps by {steps.max():g} at sample {steps.argmax() + 2}, "
            "so samples were lost. Record it again, one stroke a file."
        )
    step = span / len(steps)
    bare_seconds = (not unit or _COUNTER.fullmatch(unit)) and step < _LONGEST_BARE_STEP_S
    if unit not in _TIME_UNITS and not bare_seconds:
        return None, f"{label} may be time, but its unit is unknown: name it time_s or time_ms."
    error = 2 * _wander(times)
    if error > 2 * _RATE_ACCURACY:
        return None, f"{label} is time, but too coarse or uneven to give the rate."
    step_s = step * _TIME_UNITS.get(unit, 1.0)
    return roundest_rate(step_s, min(error, _RATE_ACCURACY / 4) * step_s), ""


def _check_complete(samples: NDArray[np.float64], names: Sequence[str]) -> None:
    finite = np.isfinite(samples)
    if not finite.all():
        row, at = divmod(int(finite.argmin()), len(names))
        raise InputError(
            f"Channel {names[at] or at + 1} has no number at sample {row + 1}, and "
            f"{(~finite).any(axis=1).sum()} of {len(samples)} samples are incomplete. "
            "Correct it, or record again."
        )
