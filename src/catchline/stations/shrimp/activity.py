"""A stream in frames of 20 ms, each with how far it stands above the empty belt's noise."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.stream import Block

FRAME_S = 0.02
_LEARNING_FRAMES = 75
_REMEMBERED_FRAMES = 1000
_FRAMES_PER_UPDATE = 25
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
    powers: NDArray[np.float64]
    loudness: float = 0.0


class ActivityMeter:
    """Frames are counted in rows received, so they never depend on how the rows were delivered.

    The first frames come out late, once 1.5 s have shown what an empty belt feels like.
    """

    def __init__(self, rate_hz: float) -> None:
        self.frame_rows = max(4, round(FRAME_S * rate_hz))
        self._lag = max(1, self.frame_rows // 26)
        self._rows: NDArray[Any] | None = None
        self._tags = np.empty((0, 3), np.int64)
        self._previous: Frame | None = None
        self._waiting: list[Frame] = []
        self._history: deque[NDArray[np.float64]] = deque(maxlen=_REMEMBERED_FRAMES)
        self._frame_count = 0
        self._adc_step = np.array(np.inf)
        self._floor: NDArray[np.float64] | None = None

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
                raise InputError(
                    f"The stream had {self._rows.shape[1]} channels and now has {rows.shape[1]}. "
                    "Check the sensor's connection."
                )
            rows = np.concatenate([self._rows, rows])
        size = self.frame_rows
        whole = len(rows) - len(rows) % size
        self._rows, self._tags = rows[whole:], tags[whole:]
        ready = []
        for start in range(0, whole, size):
            self._add(rows[start : start + size], tags[start : start + size])
            if self._frame_count >= _LEARNING_FRAMES:
                ready += self._release()
        return ready

    def finish(self) -> list[Frame]:
        """The frames held back. Rows that do not fill a frame are dropped."""
        return self._release() if self._waiting else []

    def _add(self, rows: NDArray[Any], tags: NDArray[np.int64]) -> None:
        before = self._previous
        both = np.concatenate([before.rows if before else rows, rows], dtype=float)
        lag, size = self._lag, len(rows)
        steps = both[lag:] - both[:-lag]
        # Three views without offset or drift: the sharp vibration, and the change over one cycle
        # of each mains frequency, which is deaf to that mains and its harmonics.
        views = [(steps[lag:] - steps[:-lag])[-size if before else 2 * lag - size :]]
        for cycle in (size, size * 50 / 60):
            whole, part = math.ceil(cycle), math.ceil(cycle) - cycle
            earlier = both[size - whole :]
            views.append(both[size:] - (1 - part) * earlier[:size] - part * earlier[1 : size + 1])
        powers = np.array([(view * view).sum(axis=0) / len(view) for view in views])
        if before is None:
            powers[1:] = np.inf
        self._adc_step = np.minimum(
            self._adc_step, np.abs(steps).min(axis=0, where=steps != 0, initial=np.inf)
        )
        expected = before.indices[-1] + 1 if before else tags[0, 0]
        lost = abs(int(tags[-1, 0] + 1 - size - expected))
        self._history.append(powers)
        self._previous = Frame(
            rows, tags[:, 0], tags[:, 1], tags[:, 2], lost, np.nan_to_num(powers, posinf=0)
        )
        self._waiting.append(self._previous)
        self._frame_count += 1

    def _release(self) -> list[Frame]:
        if self._floor is None or self._frame_count % _FRAMES_PER_UPDATE == 0:
            self._floor = _floor(np.array(self._history))
        # A quiet ADC can sit on one count, and then its flicker is no contact.
        floor = np.maximum(self._floor, self._adc_step**2 / 2)
        frames, self._waiting = self._waiting, []
        for frame in frames:
            frame.loudness = float((frame.powers / floor).max())
        return frames


def _floor(history: NDArray[np.float64]) -> NDArray[np.float64]:
    """The empty belt's power in each view and channel, from frames x views x channels."""
    padding = ~history[:, 0].any(axis=1)
    if padding.mean() < _PADDED_SHARE:
        history = history[~padding]
    rank = int(_EMPTY_SHARE * len(history))
    # A channel can be smoother in contact than at rest, so the frames quietest overall count too.
    overall = (history[:, 0] + history[:, 1:].min(axis=1)).sum(axis=1)
    quietest = history[np.argsort(overall, kind="stable")[: rank + 1]]
    return np.asarray(np.maximum(np.sort(history, 0)[rank], np.sort(quietest, 0)[rank // 4]))
