"""Finer features that ignore how hard the touch was: its spectrum, its echo and its wave shapes.

They tell apart materials that training has met, even from a short knock, but they carry over to
unseen ones less well than the plain features do. So held-out strokes decide whether they are used.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from catchline.stations.shrimp.stroke import Signal

_LAGS = 24
# The top of the spectrum tells of the ADC's or a resampler's filter, and not of the touch.
_BAND_SHARE = 0.8
_TAPS = 9
# A quarter of MiniRocket's kernels (Dempster et al. 2021): three taps of 2 among six of -1.
_KERNELS = np.array(
    [[3 * (tap in high) - 1 for tap in range(_TAPS)] for high in combinations(range(_TAPS), 3)],
    np.float32,
)[1::4]
_SHARES = np.array([0.03, 0.2, 0.8, 0.97])
# The say that each family has in a judge, beside 1 for the plain features.
WEIGHTS = (0.5, 0.2, 0.7, 0.3)


def timbre(signal: Signal, octaves: int) -> list[NDArray[np.float32]]:
    """One array for each of `WEIGHTS`."""
    signal = signal / (np.sqrt((signal * signal).mean(axis=1, keepdims=True)) + 1e-20)
    return [family.ravel() for family in (*_spectrum(signal, octaves), *_shapes(signal, octaves))]


def _spectrum(signal: Signal, octaves: int) -> tuple[Signal, Signal]:
    """The log power in up to 40 bands, and the autocorrelation with the low pitches turned down."""
    count = signal.shape[1]
    size = max(1024, 1 << count.bit_length())
    spectrum = np.fft.rfft(signal * _taper(count), size)[:, : int(_BAND_SHARE * size / 2)]
    power = spectrum.real**2 + spectrum.imag**2
    edges, waves = _bands(size, min(40, 1 << octaves))
    bands = np.log(np.add.reduceat(power, edges, axis=1) + 1e-12)
    echo = np.array([waves @ row for row in power])
    return bands - bands.mean(axis=1, keepdims=True), echo[:, 1:] / (echo[:, :1] + 1e-12)


@lru_cache(maxsize=4)
def _taper(count: int) -> Signal:
    phases = np.pi / (count + 1) * np.arange(1, count + 1)
    return np.asarray(np.sqrt(np.sin(phases)), np.float32)


@lru_cache(maxsize=8)
def _bands(size: int, count: int) -> tuple[NDArray[np.intp], Signal]:
    """Each band's first bin, and the cosines that turn a spectrum into its autocorrelation."""
    pitches = np.arange(int(_BAND_SHARE * size / 2), dtype=np.float32) * (2 * np.pi / size)
    edges = np.linspace(0.13, 1, count, endpoint=False) ** 2 * len(pitches)
    lags = np.arange(_LAGS + 1, dtype=np.float32)
    return edges.astype(np.intp), pitches * np.cos(np.outer(lags, pitches))


def _shapes(signal: Signal, octaves: int) -> tuple[Signal, Signal]:
    """Quantiles of each kernel's response, and the share of it that is positive.

    A long stroke gives only its three coarsest octaves, which keeps it fast.
    """
    quantiles, positive = [], []
    for octave in range(octaves):
        count = signal.shape[1]
        if octaves <= 6 or octave >= octaves - 3:
            responses = _KERNELS @ signal.take(_taps(count, 2 if octave else 1), 1, mode="clip")
            positive.append((responses > 0) @ np.full(count, 1 / count, np.float32))
            responses.sort()
            quantiles.append(responses.take((_SHARES * count).astype(np.intp), axis=-1))
        if count > 8:
            stride = 2 if octave else 1
            signal = (signal[:, 1::stride] + signal[:, :-1:stride]) / 2
    return np.copysign(np.sqrt(np.abs(quantiles)), quantiles), np.array(positive)


@lru_cache(maxsize=32)
def _taps(count: int, dilation: int) -> NDArray[np.intp]:
    return np.asarray(np.arange(count) + dilation * (np.arange(_TAPS)[:, None] - _TAPS // 2))
