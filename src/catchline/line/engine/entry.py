"""What the line decided about one piece."""

from dataclasses import dataclass
from enum import StrEnum

from catchline.core.declaration.station import Station
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict


class Outcome(StrEnum):
    """What the PLC is told. Its register holds the position here, from 1. Only `ok` acts."""

    OK = "ok"
    UNSURE = "unsure"
    INVALID = "invalid"
    LATE = "late"
    COLLECT = "collect"
    FAULT = "fault"

    @property
    def register(self) -> int:
        return list(Outcome).index(self) + 1


@dataclass(frozen=True)
class Entry:
    """One row of the record. `number` is the PLC's, and None for a piece it did not trigger."""

    lane: str
    station: Station
    time_s: float
    piece: Piece
    verdict: Verdict
    outcome: Outcome
    number: int | None = None
    code: int = 0
    lot_id: int = 0
    lot: str = ""
    job: int = 0
    operator: str = ""
    model_id: int | None = None
    latency_ms: float = 0.0
    inspect_ms: float = 0.0
    simulated: bool = False
    sampled: bool = False
