"""Joining each reading to the triggered piece that it belongs to, or to none, in belt time."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.line import reasons
from catchline.line.config import InputConfig
from catchline.line.engine.belt import Encoder
from catchline.line.engine.parts import Part
from catchline.line.engine.step import StepCheck
from catchline.line.plc.messages import PlcWeight, Trigger

# How long a reading waits, beyond the trigger's tolerance, before it counts as unmatched.
STRAY_MARGIN_S = 1.0
# Free-running frames that wait for a trigger lie at least this far apart, in belt time.
FRAME_SPACING_S = 0.005


@dataclass(eq=False)
class TrackedPiece:
    """A trigger, and the parts that fell in its windows, by input."""

    trigger: Trigger
    due_s: float
    parts: dict[str, list[Part]] = field(default_factory=dict)
    # No rival reading or trigger is expected after this.
    complete_s: float = -math.inf
    # Why the parts may be another animal's. It can be set after the piece is joined.
    doubt: Reason | None = None
    # The parts merged into one piece, once no more are awaited.
    joined: Piece | None = None
    # How many pieces passed after this one with no usable trigger.
    unseen_after: int = 0


class Tracker:
    """A piece is sound if each window holds one reading, which fits no other trigger, from an input
    that is in step. The PLC's own weights carry their pieces' numbers, and need no window."""

    def __init__(
        self,
        inputs: Mapping[str, InputConfig],
        settings: Mapping[str, Any],
        tolerance_s: float,
        encoder: Encoder | None = None,
    ) -> None:
        self._inputs = inputs
        self._windows_s = {
            name: window_s
            for name, given in inputs.items()
            if (window_s := given.window_s(encoder))
        }
        self._settings = settings
        self._tolerance_s = tolerance_s
        self._open: deque[TrackedPiece] = deque()
        self._joined: deque[TrackedPiece] = deque()
        # Parts that a trigger may still fit, and those that have waited past that time.
        self._recent: list[Part] = []
        self._overdue: list[Part] = []
        # A free-running camera has no one reading for each piece, and so cannot fall out of step.
        self.step_checks = {
            name: StepCheck(name, window_s, tolerance_s)
            for name, window_s in self._windows_s.items()
            if not inputs[name].takes_first
        }

    def add_trigger(self, tracked: TrackedPiece, belt_s: float) -> None:
        self._open.append(tracked)
        for part in (*self._overdue, *self._recent):
            self._match(tracked, part, belt_s)

    def add_unseen(self, count: int, belt_s: float) -> None:
        if self._open:
            self._open[-1].unseen_after += count
        elif count:
            for check in self.step_checks.values():
                check.note_unseen(count, belt_s)

    def add_part(self, part: Part, belt_s: float) -> None:
        part.received_s = belt_s
        if check := self.step_checks.get(part.input):
            check.note_reading(part, belt_s)
        if check or not self._repeats_a_frame(part):
            self._recent.append(part)
        for tracked in (*self._joined, *self._open):
            self._match(tracked, part, belt_s)

    def add_weight(self, weight: PlcWeight, belt_s: float) -> bool:
        """Returns whether a piece was waiting for it."""
        name = next((name for name, given in self._inputs.items() if given.from_plc), None)
        newest_first = (*reversed(self._open), *reversed(self._joined))
        tracked = next((t for t in newest_first if t.trigger.number == weight.number), None)
        if not (name and tracked):
            return False
        if name in tracked.parts:
            tracked.doubt = reasons.PLC_WEIGHED_TWICE()
        content = Piece(facts={name: weight.weight_g})
        if not 0 < weight.weight_g < math.inf:
            content = Piece(faults=(reasons.PLC_WEIGHT_REFUSED(weight_g=weight.weight_g),))
        tracked.parts.setdefault(name, []).append(Part(weight.lane, name, belt_s, content))
        tracked.complete_s = max(tracked.complete_s, belt_s)
        return not tracked.joined

    @property
    def wake_s(self) -> float:
        """When the oldest open piece is joined, if nothing more arrives."""
        if not self._open:
            return math.inf
        tracked = self._open[0]
        found = len(tracked.parts) == len(self._inputs)
        return min(tracked.complete_s, tracked.due_s) if found else tracked.due_s

    def advance(self, belt_s: float) -> int:
        """Joins pieces in trigger order. Returns how many readings turned out to have no piece."""
        unmatched_count = self._age_parts(belt_s)
        while belt_s >= self.wake_s:
            tracked = self._open.popleft()
            self._join(tracked)
            self._joined.append(tracked)
            if tracked.unseen_after:
                for check in self.step_checks.values():
                    check.note_unseen(tracked.unseen_after, belt_s)
        while self._joined and belt_s > self._joined[0].due_s + STRAY_MARGIN_S:
            self._joined.popleft()
        if not self._open:
            for check in self.step_checks.values():
                check.note_idle(belt_s)
        return unmatched_count

    def _age_parts(self, belt_s: float) -> int:
        recent, self._recent = self._recent, []
        for part in recent:
            if belt_s < self._last_rival_s(part):
                self._recent.append(part)
            elif check := self.step_checks.get(part.input):
                self._overdue.append(part)
                if not part.window_count:
                    check.note_stray(part)
        overdue, limit_s = self._overdue, belt_s - STRAY_MARGIN_S
        self._overdue = [part for part in overdue if self._last_rival_s(part) > limit_s]
        return sum(not part.window_count for part in overdue if part not in self._overdue)

    def _repeats_a_frame(self, part: Part) -> bool:
        """Parts age as the belt moves, so on one that stands, a camera's would pile up."""
        return any(
            each.input == part.input and abs(each.time_s - part.time_s) < FRAME_SPACING_S
            for each in self._recent
        )

    def _last_rival_s(self, part: Part) -> float:
        """The latest that a trigger which fits this reading can still arrive."""
        return part.time_s - self._windows_s[part.input][0] + self._tolerance_s

    def _match(self, tracked: TrackedPiece, part: Part, belt_s: float) -> None:
        name, trigger, given = part.input, tracked.trigger, self._inputs[part.input]
        first_s, last_s = self._windows_s[name]
        opens_s = (trigger.latest_s if given.takes_first else trigger.earliest_s) + first_s
        closes_s = trigger.latest_s + last_s
        if not opens_s <= part.time_s <= closes_s or (given.takes_first and name in tracked.parts):
            return
        if name in tracked.parts:
            tracked.doubt = reasons.TWO_READINGS(input=name)
        if part.window_count:
            for rival in (*self._joined, *self._open):
                if rival is tracked or part in rival.parts.get(name, ()):
                    rival.doubt = reasons.READING_SHARED(input=name)
        part.window_count += 1
        tracked.parts.setdefault(name, []).append(part)
        tracked.complete_s = max(tracked.complete_s, belt_s)
        if not given.takes_first:
            tracked.complete_s = max(tracked.complete_s, closes_s, self._last_rival_s(part))

    def _join(self, tracked: TrackedPiece) -> None:
        trigger, contents = tracked.trigger, [parts[0].content for parts in tracked.parts.values()]
        faults = [fault for content in contents for fault in content.faults]
        missing = [name for name in self._inputs if name not in tracked.parts]
        faults += [
            reasons.PLC_WEIGHT_MISSING()
            if self._inputs[name].from_plc
            else reasons.READING_MISSING(input=name)
            for name in missing
        ]
        next_trigger_s = self._open[0].trigger.earliest_s if self._open else math.inf
        for name, check in self.step_checks.items():
            doubt = check.check_piece(trigger, tracked.parts.get(name, ()), next_trigger_s)
            tracked.doubt = tracked.doubt or doubt
        arrays: dict[str, Any] = {}
        facts, encoder_count = dict(self._settings), trigger.encoder_count
        for content in contents:
            arrays.update(content.arrays)
            facts.update(content.facts)
            if content.encoder_count is not None:
                encoder_count = int(content.encoder_count)
        if tracked.doubt and not faults:
            faults.append(tracked.doubt)
        tracked.joined = Piece(arrays, facts, "", trigger.latest_s, encoder_count, tuple(faults))
        tracked.complete_s = tracked.due_s if missing else min(tracked.complete_s, tracked.due_s)
