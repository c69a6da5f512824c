"""Finds each shrimp's contact in a continuous stream, with or without a trigger."""

from collections import deque
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.declaration.stream import Block
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.stream.activity import ActivityMeter, Frame
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.pairs import profiles

_PAPER_BELT_MM_S = 100.0
_MAX_DELAY_S = 60


class ContactSplitter:
    """A contact runs while the whisker vibrates or the trigger is on.

    `facts` need `rate_hz`. They may give `belt_mm_s` (without it, the paper's 100 is assumed),
    `max_length_mm` and `trigger_delay_s`, the travel from the beam to the whisker (0).
    """

    def __init__(self, facts: Mapping[str, Any]) -> None:
        if not facts.get("rate_hz"):
            raise InputError(text.SPLIT_NEEDS_RATE())
        self._facts = dict(facts)
        rate_hz = float(facts["rate_hz"])
        self._meter = ActivityMeter(rate_hz)
        self._rows_per_mm = rate_hz / (facts.get("belt_mm_s") or _PAPER_BELT_MM_S)
        # With no speed to go by, whatever fits the paper's window may be one shrimp.
        usual_limit_mm = 180 if facts.get("belt_mm_s") else 200
        self._max_length_mm = float(facts.get("max_length_mm") or usual_limit_mm)
        self._wait_rows = limits.TRIGGER_WAIT_S * rate_hz
        delay_s = facts.get("trigger_delay_s") or 0.0
        if not 0 <= delay_s <= _MAX_DELAY_S:
            raise InputError(text.BAD_TRIGGER_DELAY(delay_s=delay_s, max_s=_MAX_DELAY_S))
        self._delayed_trigger = np.zeros(round(delay_s * rate_hz), np.int64)
        self._has_encoder = False
        self._margin: deque[Frame] = deque(maxlen=limits.QUIET_FRAMES // 2)
        self._open: list[Frame] = []
        self._felt_frames = self._quiet_frames = self._trigger_rows = 0
        self._recent_lengths_mm: deque[float] = deque(maxlen=40)
        self._recent_peaks: deque[float] = deque(maxlen=40)
        # Why the contact now under way has no clean beginning.
        self._cut: Reason | None = text.CONTACT_CUT()

    def push(self, block: Block) -> list[Piece]:
        self._has_encoder |= block.encoder_counts is not None
        return [piece for frame in self._meter.push(block) if (piece := self._step(frame))]

    def finish(self) -> list[Piece]:
        pieces = [self._step(frame) for frame in self._meter.finish()]
        if self._open:
            pieces.append(self._close(None if self._quiet_frames else text.CONTACT_CUT()))
        return [piece for piece in pieces if piece]

    def _step(self, frame: Frame) -> Piece | None:
        size = len(frame.rows)
        if len(self._delayed_trigger):
            queued = np.concatenate([self._delayed_trigger, frame.trigger])
            frame.trigger, self._delayed_trigger = queued[:size], queued[size:]
        felt = frame.loudness > (
            limits.STREAM_CONTINUES_POWER if self._felt_frames else limits.STREAM_BEGINS_POWER
        )
        triggered = bool(np.count_nonzero(frame.trigger))
        busy = felt or triggered or self._could_hide_shrimp(frame.lost)
        if not self._open:
            if not busy:
                self._margin.append(frame)
                self._cut = None
                return None
            self._open = list(self._margin)
        self._open.append(frame)
        self._felt_frames += felt
        self._trigger_rows += size * bool(triggered or self._trigger_rows)
        self._quiet_frames = 0 if busy else self._quiet_frames + 1
        if len(self._open) * size > 3 * self._max_length_mm * self._rows_per_mm:
            piece = self._close(text.NEVER_RESTS())
            self._cut = text.NEVER_RESTS()
            return piece
        awaited = (
            self._felt_frames < limits.SHORTEST_FRAMES and 0 < self._trigger_rows < self._wait_rows
        )
        return (
            self._close(None) if self._quiet_frames >= limits.QUIET_FRAMES and not awaited else None
        )

    def _could_hide_shrimp(self, lost_rows: int) -> bool:
        return lost_rows >= limits.SHORTEST_FRAMES * self._meter.frame_rows

    def _is_rustle(self, felt_frames: int, peak: float) -> bool:
        """Whether it is both far shorter and far fainter than the recent contacts."""
        if not self._recent_peaks:
            return False
        length_mm = felt_frames * self._meter.frame_rows / self._rows_per_mm
        is_short = length_mm < min(limits.RUSTLE_MM, median(self._recent_lengths_mm) / 2)
        return is_short and peak < limits.RUSTLE_POWER_SHARE * median(self._recent_peaks)

    def _close(self, fault: Reason | None) -> Piece | None:
        frames, felt_frames, fault = self._open, self._felt_frames, fault or self._cut
        # The quiet that follows is shared: half ends this piece, and half may begin the next.
        spare = max(0, min(self._quiet_frames, limits.QUIET_FRAMES) - limits.QUIET_FRAMES // 2)
        lost = sum(frame.lost for frame in frames)
        self._margin.clear()
        self._margin.extend(frames[len(frames) - spare :])
        frames = frames[: len(frames) - spare]
        self._open, self._cut = [], None
        self._felt_frames = self._quiet_frames = self._trigger_rows = 0

        trigger = np.concatenate([frame.trigger for frame in frames])
        is_click = felt_frames < limits.SHORTEST_FRAMES
        peak = max(frame.loudness for frame in frames)
        is_noise = is_click or self._is_rustle(felt_frames, peak)
        if is_noise and not trigger.any() and not self._could_hide_shrimp(lost):
            return None
        if not (is_noise or lost or fault):
            self._recent_peaks.append(peak)
        rows = np.concatenate([frame.rows for frame in frames])
        if lost:
            fault = text.STREAM_GAP(lost=lost)
        elif is_click and not fault:
            fault = text.FELT_NOTHING()
        fault = fault or self._touching(frames, rows, trigger)
        span = {
            "first_index": int(frames[0].indices[0]),
            "end_index": int(frames[-1].indices[-1]) + 1,
        }
        return Piece(
            {"stroke": rows},
            {**self._facts, **span},
            encoder_count=int(frames[0].encoder_counts[0]) if self._has_encoder else None,
            faults=(fault,) if fault else (),
        )

    def _touching(
        self, frames: list[Frame], rows: NDArray[Any], trigger: NDArray[Any]
    ) -> Reason | None:
        felt = np.flatnonzero([frame.loudness > limits.STREAM_CONTINUES_POWER for frame in frames])
        start, end = felt[0] * self._meter.frame_rows, (felt[-1] + 1) * self._meter.frame_rows
        length_mm = (end - start) / self._rows_per_mm
        usual_mm = list(self._recent_lengths_mm)
        self._recent_lengths_mm.append(length_mm)
        edges = np.flatnonzero(np.diff(trigger, prepend=0) > 0)
        if len(edges) and np.ptp(edges) > limits.TRIGGER_FLICKER_MM * self._rows_per_mm:
            return text.PAIR_TWO_TRIGGERS()
        # The whisker rings on for about 0.1 s after the body has gone.
        if length_mm - 5 * self._meter.frame_rows / self._rows_per_mm > self._max_length_mm:
            return text.PAIR_OVER_LIMIT(length_mm=length_mm, max_length_mm=self._max_length_mm)
        if len(usual_mm) >= 8 and length_mm > _longest_single_mm(usual_mm):
            return text.PAIR_OVER_RECENT()
        if profiles(rows, start, end, self._meter.frame_rows, self._rows_per_mm).has_gap():
            return text.PAIR_WITH_GAP()
        return None


def _longest_single_mm(recent_mm: Sequence[float]) -> float:
    """Tukey's far fence, which is tight in a graded lot, within fixed ratios of a long contact."""
    low, high, long = np.quantile(recent_mm, (0.25, 0.75, 0.875), method="higher")
    return float(np.clip(high + 3 * (high - low), *long * np.array(limits.PAIR_LENGTH_RATIOS)))
