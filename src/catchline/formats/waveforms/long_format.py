"""Recordings with one sensor's sample a row, and a column that says which sensor."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.units import plain
from catchline.formats import limits, reasons
from catchline.formats.waveforms.channels import NOT_A_SIGNAL, from_columns
from catchline.formats.waveforms.waveform import Waveform

_SENSOR_COLUMN = re.compile(
    r"(ch|chan|channel|sensor|pin|signal|variable|series|source|axis|kanal|通道|传感器)"
    r"(id|name|no|nr|number|index|号|名称?)?|name|key"
)
# A column of more numbers than this that come in turn is a counter.
_MOST_NUMBERED_SENSORS = 8


def from_rows(
    values: NDArray[Any],
    names: Sequence[str] = (),
    rate_hz: float | None = None,
    words: Mapping[str | int, Sequence[str]] | None = None,
) -> Waveform:
    """As `from_columns`, with each sensor's rows set side by side if the table is a long one."""
    names = list(names) or [""] * values.shape[1]
    for name, cells in (words or {}).items():
        if _names_sensors(np.array(cells, "U60"), name):
            return _side_by_side(values, names, np.array(cells, "U60"), rate_hz)
    for at, name in enumerate(names if 1 < len(names) <= limits.CHANNELS.most else ()):
        few = len(set(values[:200, at].tolist())) <= _MOST_NUMBERED_SENSORS
        if few and _names_sensors(values[:, at], name or at + 1):
            sensors = np.strings.add(f"{name} ", np.strings.mod("%g", values[:, at]))
            others = names[:at] + names[at + 1 :]
            return _side_by_side(np.delete(values, at, axis=1), others, sensors, rate_hz)
    return from_columns(values, names, rate_hz)


def _names_sensors(cells: NDArray[Any], name: str | int) -> bool:
    counts = np.unique(cells, return_counts=True)[1]
    sensors, are_words = len(counts), cells.dtype.kind == "U"
    most = limits.CHANNELS.most if are_words else _MOST_NUMBERED_SENSORS
    if not 2 <= sensors <= min(most, len(cells) / 8):
        return False
    changes = np.mean(cells[1:] != cells[:-1])
    in_turn = changes > 0.9 and np.mean(cells[sensors:] == cells[:-sensors]) > 0.9
    balanced = np.ptp(counts) <= 1
    if _SENSOR_COLUMN.fullmatch(word := plain(str(name))):
        return bool(are_words or in_turn or balanced)
    if are_words and in_turn:
        return True
    stacked = balanced and round(changes * (len(cells) - 1)) == sensors - 1
    may = in_turn or (are_words and changes > 0.3) or stacked
    if may and not NOT_A_SIGNAL.fullmatch(word) and word not in ("state", "phase", "mode"):
        raise reasons.COLUMN_MAY_BE_MARKER.error(column=name)
    return False


def _side_by_side(
    values: NDArray[Any], names: Sequence[str], sensors: NDArray[np.str_], rate_hz: float | None
) -> Waveform:
    labels = list(dict.fromkeys(sensors.tolist()))
    tables = [values[sensors == label] for label in labels]
    lengths = list(map(len, tables))
    # A log may stop between two sensors' rows.
    if max(lengths) > min(lengths) + 1:
        raise reasons.RECORDING_LENGTHS.error(names=labels[:5], lengths=lengths[:5])
    parts = [from_columns(table[: min(lengths)], names, rate_hz) for table in tables]
    channel_names = tuple(
        f"{label.strip(':= ')} {name}" if part.samples.shape[1] > 1 else label.strip(":= ")
        for label, part in zip(labels, parts, strict=True)
        for name in part.channel_names or range(1, part.samples.shape[1] + 1)
    )
    limits.CHANNELS.check(len(channel_names))
    return replace(
        parts[0],
        samples=np.hstack([part.samples for part in parts]),
        channel_names=channel_names,
        channel_units=tuple(unit for part in parts for unit in part.channel_units),
    )
