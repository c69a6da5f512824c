"""A stroke is one or more channels, sampled at one rate. It needs no header.

- **Delimited text and Excel:** columns or long rows, with a decimal point or comma.
  Oscilloscope settings may stand above or beside the table, as Rigol, Siglent, Tektronix,
  Keysight and Pico lay them out. A long table has one channel for each value of a column such
  as `sensor`.
- **Serial logs:** `512,498`, `512 498` or `Left: 512 Right: 498`, on one line or several, also
  as JSON or as Python prints them. Banners, and a half first or last line, are left out. The
  rate comes from a time label, or from steady Serial Monitor stamps.
- **.lvm:** every channel with data, with segments joined. The rate comes from `Delta_X`, with
  its rounding undone. LabVIEW's default step of 1 s gives no rate.
- **.tdms:** the channels of its one group, at the rate of `wf_increment`.
- **.mat**, up to v7.3: every real vector and matrix of one length, also in structs, cells and
  tables. The rate comes from `Fs`, `rate`, `sample_rate`, `dt` or a time vector.
- **.npy:** a vector, a matrix either way round, or named fields. Nothing is unpickled.
- **.wav:** every channel, from -1 to 1.

A damaged line, a missing number, or a file that is cut short is refused, with its place. So is
a table whose rows seem to come from several sensors in turn, with no column that says which:
its times repeat and its signal is not smooth, or each row is much more like the next but one
than like the next.

A line such as `Sample rate: 1.3 kS/s` or `dt = 769 us` states the rate. It is not used if its
unit is unknown, or if it is under 10 Hz with no prefix. If it differs from the time column by
over 2%, the row needs `rate_hz`. A channel's unit is read from its name, as in `left (mV)`,
from a row of units, or from the file's settings.

These columns are not channels:

- **Time:** `time`, `Time (ms)`, `micros`, `时间`, times of day, or a column that rises steadily
  and has no name. It gives the rate. With no unit, steps under 0.05 are seconds, and longer
  ones need `rate_hz`. Time that restarts, runs backwards or jumps is refused. A constant column
  `rate_hz`, `Fs` or `dt` also gives the rate.
- **Counters, words,** and `trigger`, `marker`, `label`, `comment` or `encoder` are left out.
- **A column that may be time, a trigger or a sensor's name** is refused until you name it so.
  Such a column only rises, holds only 0 and 1, or has a few values that come in turn.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.system.files import replacing
from catchline.formats import limits, reasons
from catchline.formats.reading import Source, check_file, read_array, reading
from catchline.formats.tables.lines import read_lines
from catchline.formats.waveforms.channels import by_sample, from_columns
from catchline.formats.waveforms.labview import read_lvm, read_tdms
from catchline.formats.waveforms.long_format import from_rows
from catchline.formats.waveforms.text import parse_text
from catchline.formats.waveforms.waveform import Waveform

__all__ = ["Waveform", "read_waveform", "write_waveform"]

_PCM_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}


def read_waveform(source: Source) -> Waveform:
    """The source's channels. A file with an unknown suffix is read as text."""
    with reading(source), np.errstate(all="ignore"):
        if not isinstance(source, Path):
            return _from_array(source)
        match source.suffix.lower():
            case ".lvm":
                return read_lvm(source)
            case ".tdms":
                return read_tdms(source)
            case ".mat":
                from catchline.formats.waveforms.matlab import read_mat

                return read_mat(source)
            case ".npy":
                return _from_array(source)
            case ".wav":
                return _read_wav(source)
        return parse_text(read_lines(source))


def write_waveform(path: Path, samples: NDArray[Any], channel_names: Sequence[str]) -> None:
    """Writes .npy, or else CSV that reads back to the same numbers."""
    with replacing(path) as draft:
        if path.suffix == ".npy":
            np.save(draft, samples)
            return
        table = samples.reshape(len(samples), -1)
        if (table == np.rint(table)).all() and np.abs(table).max(initial=0) < 2**53:
            table = table.astype(np.int64)
        with draft.open("w", encoding="utf-8", newline="") as file:
            if channel_names:
                csv.writer(file, lineterminator="\n").writerow(channel_names)
            line = ",".join(["%r"] * table.shape[1]) + "\n"
            file.write(line * len(table) % tuple(table.ravel().tolist()))


def _from_array(source: Source) -> Waveform:
    array = read_array(source, limits.SAMPLES)
    if names := array.dtype.names:
        return from_rows(np.column_stack([array[name].ravel() for name in names]), names)
    return from_rows(by_sample(array))


def _read_wav(path: Path) -> Waveform:
    """Samples run from -1 to 1, whatever the bit depth."""
    import soundfile

    check_file(path)
    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        # libsndfile only notes a short file. A recorder that streams leaves the length at its most.
        short = re.search(r"data : (\d+) \(should be", sound.extra_info)
        if short and int(short[1]) < 0x7FFF0000:
            raise reasons.FILE_CUT_SHORT.error()
        limits.SAMPLES.check(sound.frames * sound.channels)
        waveform = from_columns(sound.read(always_2d=True), (), float(sound.samplerate))
        bits = _PCM_BITS.get(sound.subtype)
    return replace(waveform, full_scale=(-1.0, 1 - 2.0 ** (1 - bits))) if bits else waveform
