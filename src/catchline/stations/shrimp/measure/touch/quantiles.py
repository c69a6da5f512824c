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

from catchline.stations.shrimp.measure.touch.stroke import Signal

_ORDERS = 3
_FINE_OCTAVES = 3
_TAIL_SHARES = (0, 0.02, 0.1, 0.25)
_LOUDER_SHARES = (1, 0.9, 0.5, 0.1, 0)
# Each octave sums pairs of samples where it should average them.
_GAINS = 0.5 ** np.arange(32, dtype=np.float32)[:, None, None]


@dataclass(frozen=True, eq=False)
class Quantiles:
    """The first four are bands x channels x values."""

    # The signed square roots of each band's quantiles.
    roots: NDArray[np.float32]
    # Quantiles of the fine bands' log loudness, and the differences between them.
    levels: NDArray[np.float32]
    contrasts: NDArray[np.float32]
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


@dataclass(frozen=True, eq=False)
class _Plan:
    """Where each octave lies when all are laid end to end.

    NumPy's cost here is in its calls and not in their work, so the octaves share their calls.
    """

    # The two slices of each octave that add up to the next; None where it is too short to halve.
    halvings: list[tuple[slice, slice] | None]
    # The start, end and lag of each run of octaves that share a lag.
    runs: list[tuple[int, int, int]]
    # Each octave's differences, and where their quantiles lie once they are sorted.
    spans: list[slice]
    ranks: NDArray[np.intp]
    loudness_ranks: NDArray[np.intp]
    frame_count: int


@lru_cache(maxsize=1024)
def _plan(length: int, octaves: int, cut_out: bool) -> _Plan:
    stretch = (3 << octaves) / length if cut_out else 1.0
    frame_count = max(1, (length - 20) // frame_for(octaves))
    halvings: list[tuple[slice, slice] | None] = []
    runs: list[tuple[int, int, int]] = []
    spans, ranks, start = [], [], 0
    for octave in range(octaves):
        # Coarse octaves are decimated, so their lag stays at two of their own samples.
        lag = 2 if octave and length >= 12 else 1
        end, count = start + length, length - 3 * lag
        runs.append((runs.pop()[0] if runs and runs[-1][2] == lag else start, end, lag))
        first, last = start + 2 * lag, end - lag - 1
        spans.append(slice(first, last + 1))
        middle, reference = (count - 1) // 2, round(count * stretch)
        tail = [min(middle, round(share * reference)) for share in _TAIL_SHARES]
        ranks += [first + rank for rank in (*tail, middle)] + [last - rank for rank in tail[::-1]]
        stride = 2 if octave and length > 24 else 1
        halvings.append(np.s_[lag::stride, :-lag:stride] if length > 8 else None)
        start, length = end, len(range(lag, length, stride)) if length > 8 else length
    reference = round(frame_count * stretch)
    louder = [max(0, frame_count - 1 - round(share * reference)) for share in _LOUDER_SHARES]
    by_octave = np.array(ranks).reshape(octaves, -1)
    return _Plan(halvings[:-1], runs, spans, by_octave, np.array(louder), frame_count)


def band_quantiles(signal: Signal, octaves: int, cut_out: bool) -> Quantiles:
    """For a contact that was `cut_out` of idle signal, ranks are counted as for a contact of one
    fixed length. Then its duration tells, and a little idle signal at its ends does not.
    """
    plan, frame = _plan(signal.shape[1], octaves, cut_out), frame_for(octaves)
    bands = _differences(signal, plan)
    loudness = np.empty((_FINE_OCTAVES, len(bands) * plan.frame_count), np.float32)
    for octave, span in enumerate(plan.spans[:_FINE_OCTAVES]):
        width = min(frame // max(1, octave), (span.stop - span.start) // plan.frame_count) or 1
        framed = np.abs(bands[:, span.start : span.start + plan.frame_count * width])
        np.dot(framed.reshape(-1, width), _averager(width, octave), out=loudness[octave])
    loudness = loudness.reshape(-1, plan.frame_count)
    loudness = np.log(loudness + (1e-3 * loudness.max(axis=1, keepdims=True) + 1e-20))
    levels = np.sort(loudness).take(plan.loudness_ranks, axis=1)
    contrasts = levels[:, 3:, None] - levels[:, None, 1:3]

    for span in plan.spans:
        bands[:, span].sort()
    quantiles = np.multiply(bands.take(plan.ranks, 1).swapaxes(0, 1), _GAINS[:octaves], order="C")
    spreads = np.log(quantiles[..., -2] - quantiles[..., 1] + 1e-20)
    roots, levels, contrasts, spreads = (
        each.reshape(count * _ORDERS, len(signal), -1)
        for count, each in zip(
            (octaves, _FINE_OCTAVES, _FINE_OCTAVES, octaves),
            (signed_root(quantiles), levels, contrasts, spreads),
            strict=True,
        )
    )
    return Quantiles(roots, levels, contrasts, spreads, loudness, frame)


def signed_root(values: Signal) -> Signal:
    return np.asarray(np.copysign(np.sqrt(np.abs(values)), values))


@lru_cache(maxsize=64)
def _averager(width: int, octave: int) -> Signal:
    return np.full(width, 0.5**octave / width, np.float32)


def _differences(signal: Signal, plan: _Plan) -> Signal:
    """(Orders x channels) x the samples of every octave."""
    octaves = [signal]
    for halves in plan.halvings:
        signal = signal[:, halves[0]] + signal[:, halves[1]] if halves else signal
        octaves.append(signal)
    joined = np.concatenate(octaves, axis=1)
    first, second, third = bands = np.zeros((_ORDERS, *joined.shape), np.float32)
    for start, end, lag in plan.runs:
        early, late = np.s_[:, start : end - lag], np.s_[:, start + lag : end]
        np.subtract(joined[late], joined[early], out=first[late])
        np.subtract(first[late], first[early], out=second[late])
        np.subtract(second[late], second[early], out=third[early])
    return bands.reshape(-1, joined.shape[1])
