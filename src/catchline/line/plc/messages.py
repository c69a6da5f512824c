"""What the loop and the PLC's process tell each other. Times are `clock.now_s()`."""

from dataclasses import dataclass

from catchline.line.engine.entry import Outcome
from catchline.line.plc.answers import Answer


@dataclass(frozen=True)
class Trigger:
    """The PLC saw a piece at some time between the two. Without a PLC there is no number."""

    lane: int
    number: int | None
    earliest_s: float
    latest_s: float
    job: int = 0
    # The last value of Catchline's clock register that the PLC read before it saw the piece.
    stamp: int = 0
    encoder_count: int | None = None


@dataclass(frozen=True)
class PlcState:
    """What the PLC is doing, sent when it changes."""

    lane: int
    job: int = 0
    silent: bool = False
    overrun: bool = False


@dataclass(frozen=True)
class LotRequest:
    """The PLC's lot number has changed, or is heard for the first time. It is never 0."""

    lane: int
    number: int


@dataclass(frozen=True)
class PlcWeight:
    """The PLC's load cell has weighed the piece with this trigger number."""

    lane: int
    number: int
    weight_g: float
    time_s: float


@dataclass(frozen=True)
class EncoderCount:
    """The belt's count, modulo 2**32. A belt that stands still is reported too, less often."""

    lane: int
    count: int
    time_s: float


@dataclass(frozen=True)
class BoxAck:
    """The chute's full box has been changed for an empty one. Chutes count from 1."""

    lane: int
    chute: int


@dataclass(frozen=True)
class Delivery:
    """Sent once for each `ok` result: whether the PLC acknowledged it before its deadline."""

    lane: int
    number: int
    record_id: int
    taken: bool


@dataclass(frozen=True)
class Untaken:
    """The numbers of the pieces whose results the PLC had not taken when Catchline stopped."""

    lane: int
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Loss:
    """Something to count as lost, such as an `unseen` trigger or an `undelivered` result."""

    lane: int
    kind: str
    count: int = 1


@dataclass(frozen=True)
class Posted:
    """An inspected piece's result has reached the buffer, this long after it was complete."""

    lane: int
    latency_ms: float
    inspect_ms: float


@dataclass(frozen=True)
class Result:
    """What the PLC is told of one trigger. After `due_s`, an `ok` turns into `late`."""

    trigger: Trigger
    due_s: float
    outcome: Outcome
    # Only with the outcome `ok`.
    answer: Answer | None = None
    # The `number` of the verdict's first reason, or 0.
    reason_number: int = 0
    encoder_count: int = 0
    # 0 if the piece could not be recorded.
    record_id: int = 0
    # When the piece had all its readings.
    complete_s: float = 0.0
    inspect_ms: float = 0.0


@dataclass(frozen=True)
class Signals:
    """One lane's status for the PLC. `fault` is a `FaultCode`, or 0."""

    ready: bool = False
    fault: int = 0
    collect: bool = False
    job: int = 0
    model_id: int = 0
    # The PLC's number for the lot in force, or 0.
    lot: int = 0
    # The chutes whose box is full, from 1 to `MAX_CHUTES`.
    full_chutes: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Heartbeat:
    """Each lane's signals. The PLC sees a count of these, so it stops if the loop does."""

    lanes: tuple[Signals, ...]


ToPlc = Result | Heartbeat
FromPlc = (
    Trigger
    | PlcState
    | Untaken
    | Loss
    | Posted
    | LotRequest
    | PlcWeight
    | EncoderCount
    | BoxAck
    | Delivery
)
