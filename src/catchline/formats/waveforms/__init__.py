"""Recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.formats.waveforms.waveform import Waveform

__all__ = ["Waveform", "read_waveform", "write_waveform"]


def read_waveform(path: Path) -> Waveform:
    try:
        if path.suffix == ".npy":
            samples = np.load(path).astype(float)
            return Waveform(samples.reshape(len(samples), -1))
        header, *lines = path.read_text().splitlines()
        return Waveform(np.loadtxt(lines, delimiter=",", ndmin=2), tuple(header.split(",")))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def write_waveform(path: Path, samples: NDArray[Any], channel_names: Sequence[str]) -> None:
    np.savetxt(path, samples, "%.9g", ",", header=",".join(channel_names), comments="")
