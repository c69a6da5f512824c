"""One lane's PLC program: the Structured Text of docs/plc.md, in Python."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from catchline.line.engine.entry import Outcome
from catchline.line.plc.handshake import following
from catchline.line.plc.registers import WRITE_COUNT, At, words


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


class PlcProgram:
    def __init__(self, travel_s: float) -> None:
        self.outputs = [0] * WRITE_COUNT
        self.number = 0
        self._travel_s = travel_s
        self._belt: deque[Tracked] = deque()
        self._clocks: deque[tuple[float, int]] = deque(maxlen=256)

    def see(self, seen_s: float, encoder_count: int = 0) -> Tracked:
        """A piece broke the photo-eye's beam at `seen_s`, which may be a moment ago."""
        stamp = next((clock for read_s, clock in reversed(self._clocks) if read_s <= seen_s), -1)
        self.number = following(self.number)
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
