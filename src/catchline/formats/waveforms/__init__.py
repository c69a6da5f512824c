"""Strokes: delimited text and serial logs, .lvm, .tdms, .mat, .npy and .wav."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.files import replacing
from catchline.formats import limits
from catchline.formats.reading import check_file, read_npy, reading
from catchline.formats.tables.bare_numbers import bare_numbers
from catchline.formats.tables.dialect import Dialect
from catchline.formats.tables.lines import read_lines
from catchline.formats.waveforms.channels import by_sample, from_columns
from catchline.formats.waveforms.labview import read_lvm, read_tdms
from catchline.formats.waveforms.text import parse_text
from catchline.formats.waveforms.waveform import Waveform

__all__ = ["Waveform", "read_waveform", "write_waveform"]

_PLAIN_BYTES = 2**20
_PLAIN_HEADER = re.compile(rb"((?!nan|inf)[A-Za-z]\w*(?:,[A-Za-z]\w*)*)\r?\n(?=-?\d)")
_PCM_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}


def read_waveform(path: Path) -> Waveform:
    """The file's channels. A file with an unknown suffix is read as text."""
    with reading(path, "a recording"), np.errstate(all="ignore"):
        match path.suffix.lower():
            case ".lvm":
                return read_lvm(path)
            case ".tdms":
                return read_tdms(path)
            case ".mat":
                from catchline.formats.waveforms.matlab import read_mat

                return read_mat(path)
            case ".npy":
                return _read_npy(path)
            case ".wav":
                return _read_wav(path)
        return _read_plain_csv(path) or parse_text(read_lines(path))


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


def _read_plain_csv(path: Path) -> Waveform | None:
    """The usual stroke, in half the time: a small, whole file of bare names above bare numbers."""
    data = path.read_bytes() if check_file(path, limits.TEXT_BYTES) < _PLAIN_BYTES else b""
    header = _PLAIN_HEADER.match(data)
    if not header or not data.endswith(b"\n") or not data.isascii():
        return None
    names = header[1].decode().split(",")
    values = bare_numbers(data[header.end() :].rstrip().decode(), Dialect(","), len(names))
    # A last cell that is empty may be half a line.
    return None if values is None or np.isnan(values[-1, -1]) else from_columns(values, names)


def _read_npy(path: Path) -> Waveform:
    array = read_npy(path, limits.SAMPLES)
    if names := array.dtype.names:
        return from_columns(np.column_stack([array[name].ravel() for name in names]), names)
    return from_columns(by_sample(array))


def _read_wav(path: Path) -> Waveform:
    """Samples run from -1 to 1, whatever the bit depth."""
    import soundfile

    check_file(path)
    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        # libsndfile only notes a short file. A recorder that streams leaves the length at its most.
        short = re.search(r"data : (\d+) \(should be", sound.extra_info)
        if short and int(short[1]) < 0x7FFF0000:
            raise InputError("It is cut short. Wait until it is written, or copy it again.")
        limits.SAMPLES.check(sound.frames * sound.channels)
        waveform = from_columns(sound.read(always_2d=True), (), float(sound.samplerate))
        bits = _PCM_BITS.get(sound.subtype)
    return replace(waveform, full_scale=(-1.0, 1 - 2.0 ** (1 - bits))) if bits else waveform
