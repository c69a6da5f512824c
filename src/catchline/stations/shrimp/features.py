"""Features of a contact that ignore where in it each thing happened.

At each octave of scale, the first, second and third differences of each channel are sorted, and
their quantiles kept. The extremes notice a single edge of shell, and the middle tells the texture
of the whole. At the finest octaves the loudness of each frame is sorted too, so that a rough patch
stands out against the same animal's flesh.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from catchline.stations.shrimp.stroke import Signal

_ORDERS = 3
_FINE_OCTAVES = 3
_TAIL_SHARES = (0, 0.02, 0.1, 0.25)
_LOUDER_SHARES = (1, 0.9, 0.5, 0.1, 0)


@dataclass(frozen=True, eq=False)
class Features:
    values: NDArray[np.float32]
    # The log spread in each band: the spectrum, by which an unfamiliar stroke is known.
    spreads: NDArray[np.float32]
    # The log loudness of the fine bands x frames, and the samples in a frame.
    loudness: NDArray[np.float32]
    frame: int


def octaves_for(sample_count: float) -> int:
    return max(_FINE_OCTAVES, int(np.log2(sample_count)) - 2)


def frame_for(octaves: int) -> int:
    """32 samples in the paper's stroke, and in proportion for much shorter or longer ones."""
    return max(4, min(32, 1 << (octaves - 3)), (1 << octaves) // 16)


@lru_cache(maxsize=4096)
def _ranks(count: int, reference: int) -> NDArray[np.intp]:
    """Ranks from both ends inward, at shares of the reference count, and the median's."""
    middle = (count - 1) // 2
    low = [min(middle, round(share * reference)) for share in _TAIL_SHARES]
    return np.array([*low, middle, *(count - 1 - rank for rank in reversed(low))])


@lru_cache(maxsize=1024)
def _loudness_ranks(count: int, reference: int) -> NDArray[np.intp]:
    return np.array([max(0, count - 1 - round(share * reference)) for share in _LOUDER_SHARES])


def extract(signal: Signal, octaves: int, cut_out: bool) -> Features:
    """For a contact that was `cut_out` of idle signal, ranks are counted as for a contact of one
    fixed length. Then its duration tells, and a little idle signal at its ends does not.
    """
    stretch = (3 << octaves) / signal.shape[1] if cut_out else 1.0
    channels = len(signal)
    frame = frame_for(octaves)
    frame_count = max(1, (signal.shape[1] - 20) // frame)
    quantiles = np.empty((octaves, _ORDERS, channels, 2 * len(_TAIL_SHARES) + 1), np.float32)
    loudness = np.empty((_FINE_OCTAVES, _ORDERS, channels, frame_count), np.float32)
    for octave in range(octaves):
        # Coarse octaves are decimated, so their lag stays at two of their own samples.
        lag = max(1, min(2 if octave else 1, signal.shape[1] // 6))
        bands = _differences(signal, lag)
        count = bands.shape[-1]
        if octave < _FINE_OCTAVES:
            width = min(frame // max(1, octave), count // frame_count) or 1
            framed = np.abs(bands[..., : frame_count * width]).reshape(-1, width)
            loudness[octave].flat = framed @ np.full(width, 1 / width, np.float32)
        bands.sort()
        ranks = _ranks(count, round(count * stretch))
        bands.take(ranks, axis=-1, out=quantiles[octave], mode="clip")
        if signal.shape[1] > 8:
            stride = 2 if octave and signal.shape[1] > 24 else 1
            signal = signal[:, lag::stride] + signal[:, :-lag:stride]
    # Each octave summed pairs of samples where it should have averaged them.
    gains = (0.5 ** np.arange(octaves, dtype=np.float32))[:, None, None, None]
    quantiles *= gains
    loudness *= gains[:_FINE_OCTAVES]

    loudness = loudness.reshape(-1, frame_count)
    loudness = np.log(loudness + (1e-3 * loudness.max(axis=1, keepdims=True) + 1e-20))
    levels = np.sort(loudness).take(
        _loudness_ranks(frame_count, round(frame_count * stretch)), axis=1
    )
    contrasts = levels[:, 3:, None] - levels[:, None, 1:3]
    roots = np.copysign(np.sqrt(np.abs(quantiles)), quantiles)
    spreads = np.log(quantiles[..., -2] - quantiles[..., 1] + 1e-20)
    values = np.concatenate([roots, levels, contrasts], axis=None)
    return Features(values, spreads.ravel(), loudness, frame)


def _differences(signal: Signal, lag: int) -> NDArray[np.float32]:
    """Orders x channels x samples."""
    first = signal[:, lag:] - signal[:, :-lag]
    second = first[:, lag:] - first[:, :-lag]
    count = second.shape[1] - lag
    bands = np.empty((_ORDERS, len(signal), count), np.float32)
    bands[0], bands[1] = first[:, lag:-lag], second[:, :count]
    np.subtract(second[:, lag:], second[:, :-lag], out=bands[2])
    return bands
