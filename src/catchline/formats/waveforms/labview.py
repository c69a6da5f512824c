"""LabVIEW's .lvm and .tdms files."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from catchline.core.units import signal_unit
from catchline.formats import limits, reasons
from catchline.formats.reading import check_file
from catchline.formats.tables.lines import read_lines
from catchline.formats.waveforms.channels import from_columns, from_named
from catchline.formats.waveforms.text import parse_text
from catchline.formats.waveforms.timing import roundest_rate
from catchline.formats.waveforms.waveform import Waveform


def read_lvm(path: Path) -> Waveform:
    """Segments with the same channels follow one another, as LabVIEW's loop wrote them."""
    import lvmio

    lines = read_lines(path)
    if not any(line.startswith("LabVIEW Measurement") for line in lines[:1]):
        return parse_text(lines, from_labview=True)
    limits.SAMPLES.check(sum(line.count("\t") or line.count(",") for line in lines) // 2)
    segments = lvmio.parse_lvm("\n".join(lines)).segments
    if len(kinds := dict.fromkeys(", ".join(segment.names) for segment in segments)) > 1:
        raise reasons.RECORDING_PARTS.error(names=list(kinds)[:5])
    if not segments or not segments[0].channels:
        raise reasons.RECORDING_EMPTY.error()
    columns = [
        np.concatenate([segment.channels[at].data for segment in segments])
        for at in range(len(segments[0].channels))
    ]
    filled = [at for at, column in enumerate(columns) if np.isfinite(column).any()]
    channels = [segments[0].channels[at] for at in filled]
    # A channel that ends early is reported as having no number there.
    values = np.full((max(map(len, columns)), len(filled)), np.nan)
    for place, at in enumerate(filled):
        values[: len(columns[at]), place] = columns[at]
    step_s = _common_step([channel.delta_x for channel in channels])
    # LabVIEW writes a step with six decimals, or seven digits where it is shorter than this.
    error_s = 5e-7 if step_s >= 1e-4 else 5e-7 * step_s
    names = [channel.name for channel in channels]
    waveform = from_columns(values, names, roundest_rate(step_s, error_s))
    return _with_units(waveform, [(channel.name, channel.unit) for channel in channels])


def read_tdms(path: Path) -> Waveform:
    from nptdms import TdmsFile

    check_file(path)
    with _refusing_truncation(), TdmsFile.open(path) as file:
        if file.file_status.incomplete_final_segment or _ends_in_a_lead_in(path):
            raise reasons.FILE_CUT_SHORT.error()
        channels = [
            channel
            for group in file.groups()
            for channel in group.channels()
            if len(channel) > 1 and channel.dtype.kind in "fiuM"
        ]
        limits.SAMPLES.check(sum(map(len, channels)))
        longest = max(map(len, channels), default=0)
        long = [channel for channel in channels if 10 * len(channel) > longest]
        if len(groups := dict.fromkeys(channel.group_name for channel in long)) > 1:
            raise reasons.RECORDING_PARTS.error(names=list(groups)[:5])
        step_s = _common_step([channel.properties.get("wf_increment", 1.0) for channel in long])
        signals = []
        for channel in channels:
            values = channel[:]
            if values.dtype.kind == "M":
                signals.append(("time (s)", (values - values[0]) / np.timedelta64(1, "s")))
            else:
                signals.append((channel.name, values))
    units = [(channel.name, str(channel.properties.get("unit_string", ""))) for channel in long]
    return _with_units(from_named(signals, roundest_rate(step_s)), units)


def _with_units(waveform: Waveform, stated: Sequence[tuple[str, str]]) -> Waveform:
    """`stated` holds names and units. A unit in a name is the user's own, so it comes first."""
    units = [signal_unit(unit) for name, unit in stated if name in waveform.channel_names]
    if len(units) != len(waveform.channel_units):
        return waveform
    pairs = zip(waveform.channel_units, units, strict=True)
    return replace(waveform, channel_units=tuple(own or unit for own, unit in pairs))


def _common_step(steps_s: Sequence[float]) -> float:
    """The channels' step, or 0. LabVIEW writes 1 where it was given no timing."""
    timed_s = sorted({step_s for step_s in steps_s if step_s != 1})
    if timed_s and timed_s[-1] > 1.001 * timed_s[0]:
        raise reasons.RECORDING_RATES.error(shortest_s=timed_s[0], longest_s=timed_s[-1])
    return timed_s[0] if timed_s else 0.0


def _ends_in_a_lead_in(path: Path) -> bool:
    """npTDMS says nothing of a last segment that stops within its first 28 bytes."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 27))
        return b"TDSm" in file.read()


@contextmanager
def _refusing_truncation() -> Iterator[None]:
    """npTDMS only logs a warning where a file ends early, and returns the rest."""

    def refuse(record: logging.LogRecord) -> bool:
        if any(words in str(record.msg) for words in ("incomplete", "less data")):
            raise reasons.FILE_CUT_SHORT.error()
        return True

    logger = logging.getLogger("nptdms.reader")
    logger.addFilter(refuse)
    try:
        yield
    finally:
        logger.removeFilter(refuse)
