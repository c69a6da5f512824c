"""Sorts a recording's columns into channels, time, and what is neither."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.reasons import Reason
from catchline.core.units import UNITS, plain, signal_unit, split_brackets, split_unit
from catchline.formats import limits, reasons
from catchline.formats.tables.dialect import Dialect
from catchline.formats.tables.numbers import CLOCK_NAME
from catchline.formats.waveforms.settings import stated_rate
from catchline.formats.waveforms.timing import (
    RATE_ACCURACY,
    rate_from,
    rises,
    wander,
    without_restarts,
)
from catchline.formats.waveforms.waveform import Waveform
from catchline.formats.waveforms.weaving import check_repeated_times

_TIME_UNITS = UNITS["s"]
_TIME = re.compile(
    r"(?:(?:elapsed|relative|sample|date)?time(?:stamp)?|t|ts|elapsed|clock|xvalue|xaxis|"
    r"zeit|temps|tiempo|时间戳?|时刻)"
    rf"(?:in)?(?P<unit>{'|'.join(_TIME_UNITS)})?(?:plot\d+)?"
)
_COUNTER = re.compile(
    r"index|idx|i|n|k|no|nr|id|row|seq|sequence|frame|counter|count|x|unnamed0"
    r"|samples?(no|nr|number|index|id)?|序号|编号|采样点|点数"
)
NOT_A_SIGNAL = re.compile(
    r"trig(ger)?(in|out|\d)?|sync|markers?|events?|comments?|notes?|remarks?|labels?|flags?|status|class"
    r"|encoder(count)?|checksum|crc|date|unnamed[1-9]\d*|触发|备注|标记|标签"
)
RATE_NAME = re.compile(r"(fs|sr|(sampl(e|ing))?rate|sampl(e|ing)freq(uency)?|采样率)(hz)?")
# Fewer samples than this can rise steadily by chance.
_RAMP_SAMPLES = 20


def by_sample(matrix: NDArray[Any]) -> NDArray[Any]:
    """(samples, channels), whichever way the matrix was saved."""
    if matrix.ndim > 2:
        matrix = matrix.squeeze()
    if matrix.ndim > 2:
        raise reasons.RECORDING_SHAPE.error(shape=matrix.shape)
    matrix = np.atleast_2d(matrix)
    rows, columns = matrix.shape
    return matrix.T if rows < columns and (rows == 1 or columns >= _RAMP_SAMPLES) else matrix


def from_columns(
    values: NDArray[Any], names: Sequence[str] = (), rate_hz: float | None = None
) -> Waveform:
    """The waveform in a (samples, columns) table. `rate_hz` is the one that the file states."""
    if not values.size:
        raise reasons.RECORDING_EMPTY.error()
    limits.SAMPLES.check(values.size)
    limits.CHANNELS.check(values.shape[1])
    names = list(names) or [""] * values.shape[1]
    full_scale = None
    if values.dtype.kind in "iu" and values.dtype.itemsize <= 2:
        full_scale = (float(np.iinfo(values.dtype).min), float(np.iinfo(values.dtype).max))
    values = values.astype(np.float64, copy=False)
    columns: list[str | int] = [name or at + 1 for at, name in enumerate(names)]
    roles = [_role(values[:, at], columns[at], len(names) == 1) for at in range(len(names))]
    kept = [at for at, role in enumerate(roles) if role == "channel"]
    if not kept:
        raise reasons.RECORDING_EMPTY.error()
    if "rate" in roles:
        rate_hz = _rate_setting(names[roles.index("rate")], values[0, roles.index("rate")])
    clocks = [(_timed(values[:, at]), columns[at]) for at, r in enumerate(roles) if r == "time"]
    timed = [_rate(times, column) for times, column in clocks]
    is_stated = rate_hz is not None
    rate_hz, doubt = _settled_rate(rate_hz, timed)
    samples = np.ascontiguousarray(values if len(kept) == len(names) else values[:, kept])
    # Keysight's oscilloscopes leave the first or last few times without a value.
    if names[0] in ("second", "x-axis (second)"):
        filled = np.flatnonzero(~np.isnan(samples).all(axis=1))
        if len(filled) > 0.99 * len(values):
            samples = samples[filled[0] : filled[-1] + 1]
    _check_complete(samples, [columns[at] for at in kept])
    # A stated rate that agrees with the times says that each row is a sample.
    if clocks and not (is_stated and rate_hz):
        times, column = clocks[0]
        check_repeated_times(times, samples, column)
    names = [names[at] for at in kept]
    # A channel may be called A or V, but one called Volt has only its unit for a name.
    units = [split_unit(name)[1] or (signal_unit(name) if name[2:] else "") for name in names]
    named = tuple(names) if all(names) else ()
    return Waveform(samples, named, rate_hz, full_scale, doubt, tuple(units))


def _settled_rate(
    stated_hz: float | None, timed: Sequence[float | Reason]
) -> tuple[float | None, Reason | None]:
    """The rate on which a file's settings and times agree, or why it gives none."""
    timed_hz = next((rate for rate in timed if not isinstance(rate, Reason)), None)
    if stated_hz and timed_hz and not math.isclose(stated_hz, timed_hz, rel_tol=2 * RATE_ACCURACY):
        return None, reasons.RATES_DISAGREE(stated_hz=stated_hz, timed_hz=timed_hz)
    if stated_hz or timed_hz:
        return stated_hz or timed_hz, None
    return None, next((doubt for doubt in timed if isinstance(doubt, Reason)), None)


def from_named(signals: Sequence[tuple[str, NDArray[Any]]], rate_hz: float | None) -> Waveform:
    """The waveform in a file of separate vectors and matrices, which may hold settings too."""
    limits.SAMPLES.check(sum(values.size for _, values in signals))
    tables = [(name, by_sample(values)) for name, values in signals if values.size > 1]
    if not tables:
        raise reasons.RECORDING_EMPTY.error()
    longest = max(len(table) for _, table in tables)
    only_settings = longest < min(_RAMP_SAMPLES, len(tables))
    if longest >= 2 * _RAMP_SAMPLES:
        tables = [(name, table) for name, table in tables if len(table) >= _RAMP_SAMPLES]
    if only_settings or any(len(table) != longest for _, table in tables):
        by_length = {len(table): name for name, table in reversed(tables)}
        lengths = sorted(by_length, reverse=True)[:5]
        raise reasons.RECORDING_LENGTHS.error(
            names=[by_length[n] for n in lengths], lengths=lengths
        )
    limits.CHANNELS.check(sum(table.shape[1] for _, table in tables))
    lone_matrix = sum(not _TIME.fullmatch(plain(name)) for name, _ in tables) == 1
    names = [
        name if table.shape[1] == 1 else "" if lone_matrix else f"{name}_{number + 1}"
        for name, table in tables
        for number in range(table.shape[1])
    ]
    return from_columns(np.hstack([table for _, table in tables]), names, rate_hz)


def _role(values: NDArray[np.float64], column: str | int, alone: bool) -> str:
    """`column` is its name, or else its number. The role is channel, time, rate or other."""
    name = column if isinstance(column, str) else ""
    word, stem = plain(name), split_brackets(name)[0]
    if NOT_A_SIGNAL.fullmatch(word):
        return "other"
    if 0 < values.min() == values.max() < math.inf and _rate_setting(name, values[0]):
        return "rate"
    unbroken = without_restarts(values)
    # A short name such as T, or a unit alone, means time only if the column behaves so.
    named_time = _TIME.fullmatch(word) or _TIME.fullmatch(stem) or word in _TIME_UNITS
    if named_time and (len(stem) > 2 or not stem.isascii()):
        return "time"
    if (named_time or _time_unit(name) in _TIME_UNITS) and rises(unbroken):
        return "time"
    # A counter may wrap, and a channel may be called x.
    counts = len(values) > 1 and np.mean(np.diff(unbroken) == 1) > 0.9
    may_count = _COUNTER.fullmatch(word) or _COUNTER.fullmatch(stem) or name.strip() == "#"
    if may_count and counts:
        return "other"
    if alone or len(values) < _RAMP_SAMPLES:
        return "channel"
    if not name and counts and unbroken is not values:
        return "other"
    if rises(unbroken) and wander(unbroken) < 0.02 + 1 / len(values):
        if not name or may_count:
            return "time"
        raise reasons.COLUMN_MAY_BE_TIME.error(column=column)
    if not name and counts:
        return "other"
    if not name and rises(unbroken) and len(np.unique(unbroken)) > len(values) / 2:
        raise reasons.COLUMN_MAY_BE_TIME.error(column=column)
    if not name and values[0] in (0, 1) and np.array_equal(np.unique(values), (0, 1)):
        raise reasons.COLUMN_MAY_BE_MARKER.error(column=column)
    return "channel"


def _rate_setting(name: str, value: float) -> float | None:
    """The rate in a constant column such as "Fs", "rate (kHz)" or "dt"."""
    if RATE_NAME.fullmatch(plain(name)):
        return float(value)
    return stated_rate([f"{name}: {value}"], Dialect(None))


def _time_unit(name: str) -> str:
    """What stands where a unit would: "Zeit (ms)", "dur_ms" and "in s" all have one."""
    if named := _TIME.fullmatch(plain(name)):
        return named["unit"] or ""
    unit = split_brackets(name)[1] or plain(re.split(r"[ _]", name.strip())[-1])
    return "" if _COUNTER.fullmatch(unit) else unit


def _timed(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """A first row that lacks its time, as a half line does, is still a sample."""
    return times[1:] if len(times) > 2 and np.isnan(times[0]) else times


def _rate(times: NDArray[np.float64], column: str | int) -> float | Reason:
    if column == CLOCK_NAME:
        times = np.asarray(np.unwrap(times, period=86_400), np.float64)
    return rate_from(times, _time_unit(column) if isinstance(column, str) else "", column)


def _check_complete(samples: NDArray[np.float64], columns: Sequence[str | int]) -> None:
    finite = np.isfinite(samples)
    if not finite.all():
        row, at = divmod(int(finite.argmin()), len(columns))
        missing = (~finite).any(axis=1).sum()
        raise reasons.RECORDING_GAP.error(
            column=columns[at], sample=row + 1, missing=missing, count=len(samples)
        )
