"""Takes the rig out of a stroke: its rate, its drift, the mains and any glitch."""

from bisect import bisect_left
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.fft import irfft, rfft

from catchline.core.errors import InputError
from catchline.formats.limits import SAMPLES
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.stroke import Signal

_MAINS_HZ = (50.0, 60.0)
_HARMONICS = (1, 2, 3)
# The mains wanders, so it is fitted afresh in stretches of at most this many seconds.
_STEADY_S = 2.5
# The lengths that have only small prime factors, which the FFT does fastest.
_FAST_LENGTHS = sorted(
    (3**threes * 5**fives * 7**sevens) << twos
    for twos, threes, fives, sevens in product(range(27), range(5), range(4), range(2))
)
# Many fits are kept for strokes of up to this many samples, and few for longer ones.
_SHORT = 4096


def resample(signal: Signal, ratio: float) -> Signal:
    """`ratio` times as many samples (to within about 0.3%), without aliasing."""
    count = signal.shape[1]
    kept = round(count * ratio)
    if abs(ratio - 1) < 0.005:
        return signal
    if kept < 8 or kept * len(signal) > 2 * SAMPLES.most:
        raise InputError(text.RATE_IMPLAUSIBLE(count=count, resampled=kept))
    before, after = _fft_lengths(count, ratio)
    # The padding leads smoothly back to the first sample, or the seam would ring.
    padding = signal[:, -1:] + (signal[:, :1] - signal[:, -1:]) * _blend(before - count)
    spectrum = rfft(np.concatenate([signal, padding], axis=1), norm="forward")
    return irfft(spectrum, after, norm="forward")[:, :kept].astype(np.float32, copy=False)


@lru_cache(maxsize=64)
def _blend(count: int) -> Signal:
    ramp = np.arange(1, count + 1, dtype=np.float32) / (count + 1)
    return np.asarray(ramp**2 * (3 - 2 * ramp))


def _fft_lengths(count: int, ratio: float) -> tuple[int, int]:
    first = bisect_left(_FAST_LENGTHS, count + 16 / min(ratio, 1))
    for before in _FAST_LENGTHS[first : first + 16]:
        after = _FAST_LENGTHS[bisect_left(_FAST_LENGTHS, before * ratio * 0.997)]
        if after < before * ratio * 1.003:
            return before, after
    return _FAST_LENGTHS[first], round(_FAST_LENGTHS[first] * ratio)


def without_hum_or_drift(signal: Signal, rate_hz: float) -> Signal:
    """Less its best-fitting line, and 50 Hz and 60 Hz with their harmonics."""
    stretch_count = int(signal.shape[1] / max(_STEADY_S * rate_hz, 256)) + 1
    if stretch_count == 1:
        quiet = _without_hum(signal, rate_hz)
    else:
        stretches = np.array_split(signal, stretch_count, axis=1)
        quiet = np.concatenate([_without_hum(part, rate_hz) for part in stretches], axis=1)
    line = (_short_line if signal.shape[1] <= _SHORT else _long_line)(signal.shape[1])
    quiet -= np.vecmat(np.matvec(line, quiet), line)
    return quiet


def _line(count: int) -> Signal:
    """An orthonormal basis of straight lines."""
    basis = np.ones((2, count), np.float32)
    basis[1] = np.arange(count) - (count - 1) / 2
    return np.asarray(basis / np.linalg.norm(basis, axis=1, keepdims=True))


def _without_hum(signal: Signal, rate_hz: float) -> Signal:
    fit = _short_hum_fit if signal.shape[1] <= _SHORT else _long_hum_fit
    waves, slopes, inverse = fit(signal.shape[1], rate_hz)
    # These go a channel at a time, as BLAS is several times slower on so thin a matrix.
    amplitudes = np.matvec(inverse, np.matvec(slopes, signal[:, 1:] - signal[:, :-1]))
    return np.asarray(signal - np.vecmat(amplitudes, waves))


def _hum_fit(count: int, rate_hz: float) -> tuple[Signal, Signal, Signal]:
    """Least squares on the slopes, as slow, large movements would leak into a fit on the values.

    Each wave's amplitude and phase may change as a polynomial, to follow a mains a little off
    its frequency. A short stroke has too few samples to spare for that, or for harmonics.
    """
    duration_s = count / rate_hz
    harmonic_count = 0 if duration_s < 0.02 else 1 if duration_s < 0.1 else len(_HARMONICS)
    waves = _mains_waves(1 << count.bit_length(), rate_hz, harmonic_count)[:, :count]
    time = np.arange(count, dtype=np.float32) * (2 / count) - 1
    envelopes = [np.ones_like(time), time, time * time - np.float32(1 / 3)][
        : 1 + int(duration_s / 0.6)
    ]
    waves = np.concatenate([waves * envelope for envelope in envelopes])
    slopes = waves[:, 1:] - waves[:, :-1]
    slopes -= slopes.mean(axis=1, keepdims=True)
    gram = (slopes @ slopes.T).astype(float)
    gram.flat[:: len(gram) + 1] *= 1 + 1e-5
    return waves, slopes, np.linalg.inv(gram).astype(np.float32)


_short_hum_fit, _long_hum_fit = lru_cache(64)(_hum_fit), lru_cache(4)(_hum_fit)
_short_line, _long_line = lru_cache(64)(_line), lru_cache(4)(_line)


@lru_cache(maxsize=8)
def _mains_waves(count: int, rate_hz: float, harmonic_count: int) -> Signal:
    frequencies_hz = np.outer(_HARMONICS[:harmonic_count], _MAINS_HZ).ravel()
    frequencies_hz = frequencies_hz[frequencies_hz < 0.49 * rate_hz]
    phases = np.outer(2 * np.pi * frequencies_hz / rate_hz, np.arange(count))
    return np.concatenate([np.sin(phases), np.cos(phases)], dtype=np.float32)


def lone_jump(signal: Signal) -> int | None:
    """The sample before a lone step or spike. A whisker rings, so such a jump is electrical."""
    jolts = signal
    for _ in range(3):
        jolts = jolts[:, 1:] - jolts[:, :-1]
    np.abs(jolts, out=jolts)
    peaks = []
    for row, at in zip(jolts, jolts.argmax(axis=1).tolist(), strict=True):
        peaks.append((row[at], at + 1))
        row[max(0, at - 2) : at + 3] = 0
    rivals = zip(peaks, jolts.max(axis=1).tolist(), strict=True)
    lone = [
        (peak / rival, at) for (peak, at), rival in rivals if peak > limits.GLITCH_RATIO * rival > 0
    ]
    return max(lone)[1] if lone else None


def mended(signal: Signal, may_wrap: bool) -> Signal:
    """The stroke without its jump. One that wraps round, as a ring buffer does, is begun at it."""
    at = lone_jump(signal)
    if at is None:
        return signal
    slopes = signal[:, 1:] - signal[:, :-1]
    # A spike is two slopes, either of which may have been found.
    slopes[:, at - 1 : at + 2] = np.median(slopes[:, max(0, at - 2) : at + 3], 1, keepdims=True)
    if may_wrap and (np.abs(signal[:, 0] - signal[:, -1]) <= np.abs(slopes).max(axis=1)).all():
        turned = np.roll(signal, -at - 1, axis=1)
        return mended(turned - turned[:, :1], may_wrap=False)
    return np.cumsum(np.pad(slopes, ((0, 0), (1, 0))), axis=1)
