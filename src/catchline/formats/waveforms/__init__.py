"""Strokes: delimited text and serial logs, .lvm, .tdms, .mat, .npy and .wav."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.files import replacing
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
