"""Mends one lone step or spike. A whisker rings after a real edge, so such a jump is electrical."""

import numpy as np

from catchline.stations.shrimp.measure.touch.stroke import Signal

# A jump is lone if it is this many times as abrupt as anything else in its channel.
_LONE = 2.5


def lone_jump(signal: Signal) -> int | None:
    """The sample after which the stroke jumps."""
    jolts = signal
    for _ in range(3):
        jolts = jolts[:, 1:] - jolts[:, :-1]
    np.abs(jolts, out=jolts)
    peaks = []
    for row, at in zip(jolts, jolts.argmax(axis=1).tolist(), strict=True):
        peaks.append((row[at], at + 1))
        row[max(0, at - 2) : at + 3] = 0
    rivals = zip(peaks, jolts.max(axis=1).tolist(), strict=True)
    lone = [(peak / rival, at) for (peak, at), rival in rivals if peak > _LONE * rival > 0]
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
