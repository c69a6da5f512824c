"""Strokes in delimited text and serial logs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from catchline.formats import limits
from catchline.formats.tables.dialect import Dialect
from catchline.formats.tables.numbers import NumberTable, parse_table
from catchline.formats.waveforms import serial_logs
from catchline.formats.waveforms.channels import by_sample
from catchline.formats.waveforms.long_format import from_rows
from catchline.formats.waveforms.settings import split_side_header, stated_rate, stated_units
from catchline.formats.waveforms.timing import rises, without_restarts
from catchline.formats.waveforms.waveform import Waveform
from catchline.formats.waveforms.weaving import check_alternation


def parse_text(lines: list[str], from_labview: bool = False) -> Waveform:
    """LabVIEW's time comes first, is in seconds, and may restart with each turn of its loop."""
    lines, stamps_s = serial_logs.without_stamps(lines)
    settings: list[str] = []
    words, dialect = {}, Dialect(None)
    if serial_logs.is_labelled(lines):
        values, names, span = serial_logs.parse_labelled(lines)
    else:
        lines, settings = split_side_header(lines)
        table = parse_table(lines, limits.SAMPLES)
        rows, span, dialect = _whole_rows(table, lines), table.span, table.dialect
        words = {name: cells[rows] for name, cells in table.words.items()}
        values, names = _columns(table.values[rows], table.names)
        if len(values) != len(table.values[rows]):
            words = {}
    if from_labview and names[1:] and not names[0] and rises(without_restarts(values[:, 0])):
        values[:, 0], names[0] = without_restarts(values[:, 0]), "X_Value (s)"
    settings += lines[: span.start]
    rate_hz = stated_rate(settings, dialect)
    if stamps_s and len(values) > 1 and not rate_hz:
        values, names = serial_logs.with_stamps(values, names, stamps_s[span.start : span.stop])
    waveform = from_rows(values, names, rate_hz, words)
    check_alternation(waveform.samples)
    if not any(waveform.channel_units) and (
        units := stated_units(settings, waveform.samples.shape[1])
    ):
        return replace(waveform, channel_units=units)
    return waveform


def _columns(
    values: NDArray[np.float64], names: Sequence[str]
) -> tuple[NDArray[np.float64], list[str]]:
    """With one sample a row, and without what a delimiter at the end of each line leaves."""
    if by_sample(values).shape != values.shape and not any(names):
        values, names = values.T[~np.isnan(values).all(axis=0)], [""] * len(values)
    kept = [at for at, name in enumerate(names) if name or not np.isnan(values[:, at]).all()]
    if 0 < len(kept) < len(names):
        return values[:, kept], [names[at] for at in kept]
    return values, list(names)


def _whole_rows(table: NumberTable, lines: Sequence[str]) -> slice:
    """The table's rows, without a first or last line that lost a cell or some digits."""
    values, span = table.values, table.span
    if len(values) <= 2:
        return slice(None)
    first, second, before_last, last = (
        [cell.strip() for cell in table.dialect.split(lines[at])] or [""]
        for at in (*span[:2], *span[-2:])
    )
    stop = -1 if serial_logs.is_cut(values[::-1, -1], last[-1], before_last[-1]) else None
    if any(table.names):
        no_units = set(first) - {""} == {"-"}
        return slice(int(no_units), stop)
    # pandas heads unnamed columns 0, 1, 2.
    numbered = [cell for cell in first if cell] == [str(n) for n in range(sum(map(bool, first)))]
    has_gap = any(below and not cell for cell, below in zip(first[1:], second[1:], strict=False))
    numbered = numbered and not has_gap and len(first) > 1 + (second[0] == "1")
    return slice(int(numbered or serial_logs.is_cut(values[:stop, 0], first[0], second[0])), stop)
