"""Spectral and convolution features of a contact whose channels have unit power."""

from functools import lru_cache
from itertools import accumulate, combinations, pairwise

import numpy as np
from numpy.fft import rfft
from numpy.typing import NDArray

from catchline.stations.shrimp.measure.touch.quantiles import signed_root
from catchline.stations.shrimp.measure.touch.stroke import Signal

_LAGS = 24
# The top of the spectrum tells of the ADC's or a resampler's filter, and not of the touch.
_BAND_SHARE = 0.8
_TAPS = 9
# A quarter of MiniRocket's kernels (Dempster et al. 2021): three taps of 2 among six of -1.
_KERNELS = np.array(
    [[3 * (tap in high) - 1 for tap in range(_TAPS)] for high in combinations(range(_TAPS), 3)],
    np.float32,
)[1::4]
_SHARES = (0.03, 0.2, 0.8, 0.97)


def spectrum(signal: Signal, octaves: int) -> tuple[Signal, Signal]:
    """The log power in up to 40 bands, and the autocorrelation with the low pitches turned down."""
    count = signal.shape[1]
    size = max(1024, 1 << count.bit_length())
    edges, waves = _bands(size, min(40, 1 << octaves))
    # Without a `norm`, NumPy works in double precision.
    bins = rfft(signal * _taper(count), size, norm="forward")[:, : waves.shape[1]]
    power, least = bins.real**2 + bins.imag**2, 1e-12 / size**2
    bands = np.log(np.add.reduceat(power, edges, axis=1) + least)
    correlation = np.matvec(waves, power)
    bands -= bands.sum(axis=1, keepdims=True) / len(edges)
    return bands, correlation[:, 1:] / (correlation[:, :1] + least)


@lru_cache(maxsize=4)
def _taper(count: int) -> Signal:
    phases = np.pi / (count + 1) * np.arange(1, count + 1, dtype=np.float32)
    return np.asarray(np.sqrt(np.sin(phases).clip(0)))


@lru_cache(maxsize=8)
def _bands(size: int, count: int) -> tuple[NDArray[np.intp], Signal]:
    """Each band's first bin, and the cosines that turn a spectrum into its autocorrelation."""
    pitches = np.arange(int(_BAND_SHARE * size / 2), dtype=np.float32) * (2 * np.pi / size)
    edges = np.linspace(0.13, 1, count, endpoint=False) ** 2 * len(pitches)
    lags = np.arange(_LAGS + 1, dtype=np.float32)
    return edges.astype(np.intp), pitches * np.cos(np.outer(lags, pitches))


def convolutions(signal: Signal, octaves: int) -> tuple[Signal, Signal, Signal]:
    """Quantiles of each kernel's response, the share that is positive, and its log magnitude.

    Each is octaves x channels x values. For speed, a long stroke gives only its coarsest octaves.
    """
    kept, gains, gain = [], [], 1.0
    for octave in range(octaves):
        if octave and signal.shape[1] > 8:
            stride = 2 if octave > 1 else 1
            signal, gain = signal[:, 1::stride] + signal[:, :-1:stride], gain / 2
        if octaves <= 6 or octave >= octaves - 3:
            kept.append(signal)
            gains.append(gain)
    counts = tuple([each.shape[1] for each in kept])
    taps, spans, ranks = _layout(counts, from_finest=octaves <= 6)
    joined = np.concatenate(kept, axis=1)
    responses = (_KERNELS @ joined.take(taps, 1, mode="clip")).reshape(-1, joined.shape[1])
    starts, scales = [span.start for span in spans], np.array(gains, np.float32)
    positive = np.add.reduceat(responses > 0, starts, 1, np.int32) / counts
    magnitudes = np.log(np.add.reduceat(np.abs(responses), starts, 1) * (scales / counts) + 1e-9)
    for span in spans:
        responses[:, span].sort()
    quantiles = responses.take(ranks, 1).swapaxes(0, 1) * scales[:, None, None]
    shape = len(spans), len(signal), -1
    return (
        signed_root(quantiles).reshape(shape),
        positive.T.astype(np.float32).reshape(shape),
        magnitudes.T.astype(np.float32).reshape(shape),
    )


@lru_cache(maxsize=512)
def _layout(
    counts: tuple[int, ...], from_finest: bool
) -> tuple[NDArray[np.intp], list[slice], NDArray[np.intp]]:
    """For octaves laid end to end: the kernels' taps, and each octave's span and ranks."""
    spans = [slice(*ends) for ends in pairwise(accumulate(counts, initial=0))]
    offsets = np.arange(_TAPS)[:, None] - _TAPS // 2
    taps = np.arange(sum(counts)) + 2 * offsets
    if from_finest:
        taps[:, spans[0]] -= offsets
    for span in spans:
        taps[:, span] = np.minimum(np.maximum(taps[:, span], span.start), span.stop - 1)
    ranks = [[s.start + int(share * (s.stop - s.start)) for share in _SHARES] for s in spans]
    return taps, spans, np.array(ranks)
