"""Finds each shrimp's contact in a continuous stream, with or without a trigger."""

from collections import deque
from collections.abc import Mapping
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.reasons import as_reasons
from catchline.core.stream import Block
from catchline.stations.shrimp.measure.touch.activity import ActivityMeter, Frame
from catchline.stations.shrimp.measure.touch.pairs import is_touching_pair

# Powers, as multiples of the noise floor, that begin a contact and that keep it going.
_BEGINS, _CONTINUES = 12.0, 6.0
_QUIET_FRAMES = 4
_SHORTEST_FRAMES = 4
# A rustle is shorter than any shrimp, and has under this share of the usual peak power.
_RUSTLE_MM, _RUSTLE_POWER = 40, 0.02
_PAPER_BELT_MM_S = 100.0
# How long a trigger waits for its contact.
_TRIGGER_WAIT_S = 0.4
_MAX_DELAY_S = 60
_APART = "Feed the shrimp at least 0.25 s apart."


class ContactSplitter:
    """A contact runs while the whisker vibrates or the trigger is on.

    `facts` need `rate_hz`. They may give `belt_mm_s` (without it, the paper's 100 is assumed),
    `max_length_mm` and `trigger_delay_s`, the travel from the beam to the whisker (0).
    """

    def __init__(self, facts: Mapping[str, Any]) -> None:
        if not facts.get("rate_hz"):
            raise InputError("Splitting a recording needs its sampling rate. Give rate_hz.")
        self._facts = dict(facts)
        rate_hz = float(facts["rate_hz"])
        self._meter = ActivityMeter(rate_hz)
        self._rows_per_mm = rate_hz / (facts.get("belt_mm_s") or _PAPER_BELT_MM_S)
        # With no speed to go by, whatever fits the paper's window may be one shrimp.
        usual_limit_mm = 180 if facts.get("belt_mm_s") else 200
        self._max_length_mm = float(facts.get("max_length_mm") or usual_limit_mm)
        self._wait_rows = _TRIGGER_WAIT_S * rate_hz
        delay_s = facts.get("trigger_delay_s") or 0.0
        if not 0 <= delay_s <= _MAX_DELAY_S:
            raise InputError(
                f"trigger_delay_s is {delay_s:g}, and should be from 0 to {_MAX_DELAY_S} seconds. "
                "Mount the beam at the whisker or before it."
            )
        self._delayed_trigger = np.zeros(round(delay_s * rate_hz), np.int64)
        self._has_encoder = False
        self._margin: deque[Frame] = deque(maxlen=_QUIET_FRAMES // 2)
        self._open: list[Frame] = []
        self._felt_frames = self._quiet_frames = self._trigger_rows = 0
        self._recent_lengths_mm: deque[float] = deque(maxlen=40)
        self._recent_peaks: deque[float] = deque(maxlen=40)
        # Why the contact now under way has no clean beginning.
        self._cut: str | None = "The recording begins during this contact. Recheck the shrimp."

    def push(self, block: Block) -> list[Piece]:
        self._has_encoder |= block.encoder_counts is not None
        return [piece for frame in self._meter.push(block) if (piece := self._step(frame))]

    def finish(self) -> list[Piece]:
        pieces = [self._step(frame) for frame in self._meter.finish()]
        if self._open:
            ended = "The recording ends during this contact. Recheck the shrimp."
            pieces.append(self._close(None if self._quiet_frames else ended))
        return [piece for piece in pieces if piece]

    def _step(self, frame: Frame) -> Piece | None:
        size = len(frame.rows)
        if len(self._delayed_trigger):
            queued = np.concatenate([self._delayed_trigger, frame.trigger])
            frame.trigger, self._delayed_trigger = queued[:size], queued[size:]
        felt = frame.loudness > (_CONTINUES if self._felt_frames else _BEGINS)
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
            endless = f"The whisker did not come to rest. Clear any jam. {_APART}"
            piece = self._close(endless)
            self._cut = endless
            return piece
        awaited = self._felt_frames < _SHORTEST_FRAMES and 0 < self._trigger_rows < self._wait_rows
        return self._close(None) if self._quiet_frames >= _QUIET_FRAMES and not awaited else None

    def _could_hide_shrimp(self, lost_rows: int) -> bool:
        return lost_rows >= _SHORTEST_FRAMES * self._meter.frame_rows

    def _is_rustle(self, felt_frames: int, peak: float) -> bool:
        """Whether it is both far shorter and far fainter than the recent contacts."""
        if not self._recent_peaks:
            return False
        length_mm = felt_frames * self._meter.frame_rows / self._rows_per_mm
        is_short = length_mm < min(_RUSTLE_MM, median(self._recent_lengths_mm) / 2)
        return is_short and peak < _RUSTLE_POWER * median(self._recent_peaks)

    def _close(self, fault: str | None) -> Piece | None:
        frames, felt_frames, fault = self._open, self._felt_frames, fault or self._cut
        # The quiet that follows is shared: half ends this piece, and half may begin the next.
        spare = max(0, min(self._quiet_frames, _QUIET_FRAMES) - _QUIET_FRAMES // 2)
        lost = sum(frame.lost for frame in frames)
        self._margin.clear()
        self._margin.extend(frames[len(frames) - spare :])
        frames = frames[: len(frames) - spare]
        self._open, self._cut = [], None
        self._felt_frames = self._quiet_frames = self._trigger_rows = 0

        trigger = np.concatenate([frame.trigger for frame in frames])
        is_click = felt_frames < _SHORTEST_FRAMES
        peak = max(frame.loudness for frame in frames)
        is_noise = is_click or self._is_rustle(felt_frames, peak)
        if is_noise and not trigger.any() and not self._could_hide_shrimp(lost):
            return None
        if not (is_noise or lost or fault):
            self._recent_peaks.append(peak)
        rows = np.concatenate([frame.rows for frame in frames])
        if lost:
            fault = f"A gap in the data: {lost} samples were lost here. Check the sensor's link."
        elif is_click and not fault:
            fault = "The trigger fired, but the whisker felt nothing. Check its height and wiring."
        span = {
            "first_index": int(frames[0].indices[0]),
            "end_index": int(frames[-1].indices[-1]) + 1,
        }
        return Piece(
            {"stroke": rows},
            {**self._facts, **span},
            encoder_count=int(frames[0].encoder_counts[0]) if self._has_encoder else None,
            faults=as_reasons(fault or self._touching(frames, rows, trigger)),
        )

    def _touching(
        self, frames: list[Frame], rows: NDArray[Any], trigger: NDArray[Any]
    ) -> str | None:
        felt = np.flatnonzero([frame.loudness > _CONTINUES for frame in frames])
        start, end = felt[0] * self._meter.frame_rows, (felt[-1] + 1) * self._meter.frame_rows
        length_mm = (end - start) / self._rows_per_mm
        usual_mm = sorted(self._recent_lengths_mm)
        self._recent_lengths_mm.append(length_mm)
        # Edges closer than a body's length are one beam flickering on legs and feelers.
        edges = np.flatnonzero(np.diff(trigger, prepend=0) > 0)
        if len(edges) and np.ptp(edges) > 30 * self._rows_per_mm:
            return f"Touching shrimp: the trigger fired more than once in one contact. {_APART}"
        # The whisker rings on for about 0.1 s after the body has gone.
        if length_mm - 5 * self._meter.frame_rows / self._rows_per_mm > self._max_length_mm:
            return (
                f"Touching shrimp: the contact is {length_mm:.0f} mm long, and max_length_mm is "
                f"{self._max_length_mm:g}. {_APART} Check belt_mm_s too."
            )
        if len(usual_mm) >= 8 and length_mm > 1.5 * usual_mm[-1 - len(usual_mm) // 8]:
            return f"Touching shrimp: the contact is far longer than the recent ones. {_APART}"
        if is_touching_pair(rows, start, end, self._meter.frame_rows, self._rows_per_mm):
            return f"Touching shrimp: the whisker came off one body and onto another. {_APART}"
        return None
