"""MATLAB's .mat files of every version: vectors, matrices, structs, tables and timetables."""

import math
import os
import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import matio
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catchline.core.units import plain
from catchline.formats import limits
from catchline.formats.reading import check_file
from catchline.formats.waveforms.channels import RATE_NAME, from_named
from catchline.formats.waveforms.timing import roundest_rate
from catchline.formats.waveforms.waveform import Waveform

_HEADER_BYTES = 128
_COMPRESSED = 15
_CELL_OR_STRUCT = (1, 2)


def read_mat(path: Path) -> Waveform:
    check_file(path)
    limits.UNPACKED_BYTES.check(_unpacked_bytes(path))
    with warnings.catch_warnings():
        # It warns of display formats and of classes that it leaves opaque; neither is a sample.
        warnings.simplefilter("ignore")
        variables = matio.load_from_mat(path)
    arrays = [array for name, value in variables.items() for array in _arrays(name, value)]
    scalars = {plain(name): float(array.item()) for name, array in arrays if array.size == 1}
    steps_s = [1 / hz for name, hz in scalars.items() if RATE_NAME.fullmatch(name) and hz > 0]
    return from_named(arrays, roundest_rate(steps_s[0] if steps_s else scalars.get("dt", 0.0)))


def _arrays(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Every real array inside a variable, under its own field's name."""
    if isinstance(value, pd.DataFrame):
        yield from _arrays(name, value.index.to_numpy()) if value.index.dtype.kind in "mM" else ()
        for column, cells in value.items():
            yield from _arrays(str(column), cells.to_numpy())
    elif not isinstance(value, np.ndarray) or not value.size:
        return
    elif value.dtype.kind in "fiu":
        yield name, value
    elif value.dtype.kind in "mM":
        yield "time (s)", (value - value.flat[0]) / np.timedelta64(1, "s")
    elif value.dtype.names:
        for record in value.flat:
            for field in value.dtype.names:
                yield from _arrays(field, record[field])
    elif value.dtype.kind == "O":
        for number, cell in enumerate(value.flat, 1):
            yield from _arrays(f"{name}_{number}" if value.size > 1 else name, cell)


def _unpacked_bytes(path: Path) -> int:
    """What the variables take once decompressed, which their headers tell."""
    sizes: list[int] = []
    if h5py.is_hdf5(path):
        with h5py.File(path) as tree:
            tree.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        return sum(sizes)
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}.get(file.read(_HEADER_BYTES)[-2:])
        while order and len(head := file.read(1024)) > 8:
            kind, size = struct.unpack_from(f"{order}II", head)
            file.seek(8 + size - len(head), os.SEEK_CUR)
            if kind == _COMPRESSED:
                head = zlib.decompressobj().decompress(head[8:], 40)
            size, flags, *shape = struct.unpack_from(f"{order}4xI8xI12xII", head.ljust(40, b"\0"))
            # Cells and structs are allocated by their shape, before any is read.
            sizes.append(max(size, 8 * math.prod(shape) if flags & 0xFF in _CELL_OR_STRUCT else 0))
    return sum(sizes)
