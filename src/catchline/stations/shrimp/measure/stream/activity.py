"""A stream in frames of 20 ms, each with how far it stands above the empty belt's noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.shrimp import text

FRAME_S = 0.02
_LEARNING_FRAMES = 75
_REMEMBERED_FRAMES = 1000
_FRAMES_PER_UPDATE = 25
_FRAMES_AT_ONCE = 200
# Even a full belt is empty for this share of the time.
_EMPTY_SHARE = 0.05
# Frames without any noise are padding, unless there are more than this share of them.
_PADDED_SHARE = 0.15


@dataclass(eq=False)
class Frame:
    rows: NDArray[Any]
    # Each row's stream index, trigger and encoder count.
    indices: NDArray[np.int64]
    trigger: NDArray[np.int64]
    encoder_counts: NDArray[np.int64]
    # The rows lost since the last frame ended.
    lost: int
    powers: Floats
    loudness: float = 0.0


class ActivityMeter:
    """Frames are counted in rows received, so they never depend on how the rows were delivered.

    The first frames come out late, once 1.5 s have shown what an empty belt feels like.
    """

    def __init__(self, rate_hz: float) -> None:
        self.frame_rows = max(4, round(FRAME_S * rate_hz))
        self._rows: NDArray[Any] | None = None
        self._tags = np.empty((0, 3), np.int64)
        # The last frame's samples, by channel, and the stream index that should follow it.
        self._previous: Floats | None = None
        self._next_index = 0
        self._waiting: list[Frame] = []
        # A ring of frames x views x channels.
        self._history = np.empty(0)
        self._frame_count = 0
        self._adc_step = np.array(np.inf)
        self._floor: Floats | None = None

    def push(self, block: Block) -> list[Frame]:
        if not len(block.rows):
            return []
        rows = block.rows.reshape(len(block.rows), -1)
        tags = np.zeros((len(rows), 3), np.int64)
        tags[:, 0] = block.first_index + np.arange(len(rows))
        if block.trigger is not None:
            tags[:, 1] = block.trigger
        if block.encoder_counts is not None:
            tags[:, 2] = block.encoder_counts
        sound = np.isfinite(rows).all(axis=1)
        rows, tags = rows[sound], np.concatenate([self._tags, tags[sound]])
        if self._rows is not None:
            if self._rows.shape[1] != rows.shape[1]:
                before, count = self._rows.shape[1], rows.shape[1]
                raise InputError(text.CHANNELS_CHANGED(before=before, count=count))
            rows = np.concatenate([self._rows, rows])
        size = self.frame_rows
        whole = len(rows) - len(rows) % size
        self._rows, self._tags = rows[whole:], tags[whole:]
        ready = []
        for start in range(0, whole, _FRAMES_AT_ONCE * size):
            part = slice(start, min(whole, start + _FRAMES_AT_ONCE * size))
            for frame, adc_step in self._frames(rows[part], tags[part]):
                self._waiting.append(frame)
                self._adc_step = np.minimum(self._adc_step, adc_step)
                self._history[self._frame_count % _REMEMBERED_FRAMES] = frame.powers
                self._frame_count += 1
                if self._frame_count >= _LEARNING_FRAMES:
                    ready += self._release()
        return ready

    def finish(self) -> list[Frame]:
        """The frames held back. Rows that do not fill a frame are dropped."""
        return self._release() if self._waiting else []

    def _frames(
        self, rows: NDArray[Any], tags: NDArray[np.int64]
    ) -> Iterator[tuple[Frame, Floats]]:
        """Each frame, and each channel's least step in it."""
        size, channels, first = self.frame_rows, rows.T, self._previous is None
        if self._previous is None:
            # Before the first frame stands its mirror image, which joins it smoothly.
            self._previous = 2.0 * channels[:, :1] - channels[:, np.r_[size - 1, size - 1 : 0 : -1]]
            self._history = np.empty((_REMEMBERED_FRAMES, 3, len(channels)))
            self._next_index = int(tags[0, 0])
        both = np.concatenate([self._previous, channels], axis=1, dtype=float)
        self._previous = both[:, -size:]
        powers, least_steps = _powers(both, size)
        if first:
            powers[0, 1:] = np.nan  # No cycle of the mains came before it.
        for start, power, step in zip(range(0, len(rows), size), powers, least_steps, strict=True):
            indices, trigger, counts = tags[start : start + size].T
            expected, self._next_index = self._next_index + size, int(indices[-1]) + 1
            lost = abs(self._next_index - expected)
            yield Frame(rows[start : start + size], indices, trigger, counts, lost, power), step

    def _release(self) -> list[Frame]:
        if self._floor is None or self._frame_count % _FRAMES_PER_UPDATE == 0:
            self._floor = _floor(self._history[: self._frame_count])
        # A quiet ADC can sit on one count, and then its flicker is no contact.
        floor = np.maximum(self._floor, self._adc_step**2 / 2)
        frames, self._waiting = self._waiting, []
        for frame in frames:
            frame.loudness = float(np.fmax.reduce(frame.powers / floor, axis=None))
        return frames


def _powers(both: Floats, size: int) -> tuple[Floats, Floats]:
    """For each frame but the first: views x channels of power, and each channel's least step.

    The three views are without offset or drift: the sharp vibration, and the change over one cycle
    of each mains frequency, which is deaf to that mains and its harmonics.
    """
    lag, count = max(1, size // 26), both.shape[1] - size
    steps = both[:, size - lag :] - both[:, size - 2 * lag : -lag]
    views = np.empty((3, len(both), count))
    views[0] = steps[:, lag:] - steps[:, :-lag]
    views[1] = both[:, size:] - both[:, :count]
    back, part = divmod(size - size * 50 / 60, 1)
    earlier = both[:, int(back) :]
    views[2] = both[:, size:] - (1 - part) * earlier[:, :count] - part * earlier[:, 1 : count + 1]
    powers = (views * views).reshape(3, len(both), -1, size).sum(axis=-1) / size
    moves = np.abs(steps[:, lag:]).reshape(len(both), -1, size)
    return powers.transpose(2, 0, 1), moves.min(axis=-1, where=moves != 0, initial=np.inf).T


def _floor(history: Floats) -> Floats:
    """The empty belt's power in each view and channel, from frames x views x channels."""
    history = np.where(np.isnan(history), np.inf, history)
    padding = ~history[:, 0].any(axis=1)
    if padding.mean() < _PADDED_SHARE:
        history = history[~padding]
    rank = int(_EMPTY_SHARE * len(history))
    # A channel can be smoother in contact than at rest, so the frames quietest overall count too.
    overall = (history[:, 0] + history[:, 1:].min(axis=1)).sum(axis=1)
    quietest = history[np.argsort(overall, kind="stable")[: rank + 1]]
    return np.asarray(np.maximum(np.sort(history, 0)[rank], np.sort(quietest, 0)[rank // 4]))
