"""Joining each reading to the triggered piece that it belongs to, or to none."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from catchline.core.piece import Piece
from catchline.core.reasons import as_reasons
from catchline.line.config import InputConfig
from catchline.line.plc.messages import Trigger

# How long a reading waits, beyond the trigger's tolerance, before it counts as unmatched.
STRAY_MARGIN_S = 1.0


@dataclass(eq=False)
class Claim:
    """A trigger, and the parts found for it."""

    trigger: Trigger
    due_s: float
    parts: dict[str, Piece] = field(default_factory=dict)
    # No rival reading or trigger is expected after this.
    complete_s: float = -math.inf
    # Why the parts may be another animal's. It can be set after the piece is joined.
    doubt: str | None = None
    piece: Piece | None = None


@dataclass(eq=False)
class Arrival:
    """One input's part of a piece, and when it was taken."""

    lane: int
    name: str
    time_s: float
    part: Piece
    owner: Claim | None = None


class Tracker:
    """A piece is joined only if each window holds one reading, which fits no other trigger."""

    def __init__(
        self, inputs: Mapping[str, InputConfig], settings: Mapping[str, Any], tolerance_s: float
    ) -> None:
        self._inputs = inputs
        self._settings = settings
        self._tolerance_s = tolerance_s
        self._open: deque[Claim] = deque()
        self._joined: deque[Claim] = deque()
        self._recent: list[Arrival] = []

    def expect(self, claim: Claim, now_s: float) -> None:
        self._open.append(claim)
        for arrival in self._recent:
            self._match(claim, arrival, now_s)

    def offer(self, arrival: Arrival, now_s: float) -> None:
        self._recent.append(arrival)
        for claim in (*self._joined, *self._open):
            self._match(claim, arrival, now_s)

    @property
    def wake_s(self) -> float:
        """When the oldest open claim is decided, if nothing more arrives."""
        if not self._open:
            return math.inf
        claim = self._open[0]
        found = len(claim.parts) == len(self._inputs)
        return min(claim.complete_s, claim.due_s) if found else claim.due_s

    def advance(self, now_s: float) -> int:
        """Joins pieces in trigger order. Returns how many readings turned out to have no owner."""
        while now_s >= self.wake_s:
            claim = self._open.popleft()
            self._join(claim)
            self._joined.append(claim)
        while self._joined and now_s > self._joined[0].due_s + STRAY_MARGIN_S:
            self._joined.popleft()
        strays, recent, self._recent = 0, self._recent, []
        for arrival in recent:
            takes_first = self._inputs[arrival.name].takes_first
            if now_s < self._last_rival_s(arrival) + (0 if takes_first else STRAY_MARGIN_S):
                self._recent.append(arrival)
            elif not (arrival.owner or takes_first):
                strays += 1
        return strays

    def _last_rival_s(self, arrival: Arrival) -> float:
        """The latest that a trigger which fits this reading can still arrive."""
        return arrival.time_s - self._inputs[arrival.name].after_s[0] + self._tolerance_s

    def _match(self, claim: Claim, arrival: Arrival, now_s: float) -> None:
        name, trigger, given = arrival.name, claim.trigger, self._inputs[arrival.name]
        opens_s = (trigger.latest_s if given.takes_first else trigger.earliest_s) + given.after_s[0]
        closes_s = trigger.latest_s + given.after_s[1]
        if not opens_s <= arrival.time_s <= closes_s or (given.takes_first and name in claim.parts):
            return
        if name in claim.parts:
            claim.doubt = f"Two readings of {name} fit this piece. Space the animals further apart."
        if arrival.owner:
            claim.doubt = arrival.owner.doubt = (
                f"One reading of {name} fits two pieces. Space the animals further apart, or "
                "narrow after_s."
            )
        arrival.owner = claim
        claim.parts.setdefault(name, arrival.part)
        claim.complete_s = max(claim.complete_s, now_s)
        if not given.takes_first:
            claim.complete_s = max(claim.complete_s, closes_s, self._last_rival_s(arrival))

    def _join(self, claim: Claim) -> None:
        faults: list[str] = [fault for part in claim.parts.values() for fault in part.faults]
        if missing := [name for name in self._inputs if name not in claim.parts]:
            faults.append(
                f"No reading of {' or '.join(missing)} fits this piece. Check the device, and "
                "that after_s matches the belt."
            )
            self._doubt_followers(claim, missing)
        arrays: dict[str, Any] = {}
        facts, encoder_count = dict(self._settings), claim.trigger.encoder_count
        for part in claim.parts.values():
            arrays.update(part.arrays)
            facts.update(part.facts)
            if part.encoder_count is not None:
                encoder_count = int(part.encoder_count)
        reasons = as_reasons(*faults) or as_reasons(claim.doubt)
        claim.piece = Piece(arrays, facts, "", claim.trigger.latest_s, encoder_count, reasons)
        claim.complete_s = claim.due_s if missing else min(claim.complete_s, claim.due_s)

    def _doubt_followers(self, claim: Claim, missing: list[str]) -> None:
        """If the belt slipped or a device lagged, the missing reading is in a follower's window."""
        closes_s = claim.trigger.latest_s + max(self._inputs[name].after_s[1] for name in missing)
        for place, follower in enumerate(self._open):
            if place == 0 or follower.trigger.earliest_s < closes_s:
                follower.doubt = (
                    f"A piece just ahead had no {' or '.join(missing)}, so this one may have been "
                    "given that piece's."
                )
