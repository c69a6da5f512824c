"""One lane's PLC program: what `catchline plc` writes in Structured Text, here in Python."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from catchline.line.engine.entry import Outcome
from catchline.line.plc.handshake import next_number
from catchline.line.plc.program import DEBOUNCE_MS
from catchline.line.plc.registers import NO_VALUE, PER_DEG, PER_MM, WRITE_COUNT, At, signed, words


@dataclass(frozen=True)
class KnifeSetting:
    """Where the cuts are now, in the knife's frame."""

    x_mm: float
    slant_deg: float
    tail_x_mm: float | None


@dataclass
class Tracked:
    """A piece between the photo-eye and the gate. `result` is indexed by `At`."""

    number: int
    stamp: int
    gate_s: float
    result: Sequence[int] | None = None

    @property
    def passes(self) -> bool:
        return self.result is not None and self.result[At.OUTCOME] == Outcome.OK.register

    def knife(self, encoder_count: int, mm_per_count: float) -> KnifeSetting | None:
        """Adds the belt's travel since the result's count. None means do not cut."""
        if not (self.result and self.passes):
            return None
        x, slant, tail_x = (
            signed(self.result[at], 16)
            for at in (At.CUT_POSITION, At.CUT_SLANT, At.TAIL_CUT_POSITION)
        )
        if x == NO_VALUE:
            return None
        then = self.result[At.RESULT_ENCODER_HIGH] << 16 | self.result[At.RESULT_ENCODER_LOW]
        travel_mm = signed(encoder_count - then) * mm_per_count
        tail_x_mm = None if tail_x == NO_VALUE else tail_x / PER_MM + travel_mm
        return KnifeSetting(x / PER_MM + travel_mm, slant / PER_DEG, tail_x_mm)


class PlcProgram:
    def __init__(self, travel_s: float, debounce_s: float = DEBOUNCE_MS / 1000) -> None:
        self.outputs = [0] * WRITE_COUNT
        self.number = 0
        self._travel_s, self._debounce_s = travel_s, debounce_s
        # None while the beam is blocked.
        self._clear_since_s: float | None = -math.inf
        self._belt: deque[Tracked] = deque()
        self._clocks: deque[tuple[float, int]] = deque(maxlen=256)

    def photo_eye(self, blocked: bool, now_s: float, encoder_count: int = 0) -> Tracked | None:
        """A new piece needs a beam that was clear for a while, so a leg and its body are one."""
        clear_since_s = self._clear_since_s
        if not blocked:
            self._clear_since_s = now_s if clear_since_s is None else clear_since_s
            return None
        self._clear_since_s = None
        if clear_since_s is None or now_s - clear_since_s < self._debounce_s:
            return None
        return self.see(now_s, encoder_count)

    def see(self, seen_s: float, encoder_count: int = 0) -> Tracked:
        """A piece broke the photo-eye's beam at `seen_s`, which may be a moment ago."""
        stamp = next((clock for read_s, clock in reversed(self._clocks) if read_s <= seen_s), -1)
        self.number = next_number(self.number)
        piece = Tracked(self.number, stamp, seen_s + self._travel_s)
        self._belt.append(piece)
        if stamp >= 0:
            self.outputs[At.ENCODER_HIGH : At.STAMP] = words(encoder_count)
            self.outputs[At.STAMP], self.outputs[At.TRIGGER] = piece.stamp, piece.number
        return piece

    def scan(self, inputs: Sequence[int], now_s: float) -> None:
        """`inputs` are the lane's registers, from its base address."""
        self._clocks.append((now_s, inputs[At.CLOCK]))
        if not inputs[At.RESULT_VALID]:
            return
        self.outputs[At.RESULT_ACK] = inputs[At.RESULT_NUMBER]
        for piece in self._belt:
            tag = inputs[At.RESULT_NUMBER], inputs[At.RESULT_STAMP]
            if tag == (piece.number, piece.stamp) and not piece.result and now_s < piece.gate_s:
                piece.result = inputs

    def gate(self, now_s: float) -> list[Tracked]:
        """The pieces that have reached the gate."""
        arrived = []
        while self._belt and now_s >= self._belt[0].gate_s:
            arrived.append(self._belt.popleft())
        return arrived
