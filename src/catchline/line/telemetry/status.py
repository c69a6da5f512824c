"""The line's state now, shared with other processes through memory so that a full disk shows."""

import multiprocessing
import pickle
import struct
import time
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from typing import cast

from catchline.line.record.raw.forecast import Storage


class FaultCode(IntEnum):
    """The PLC's fault register holds the lowest of a lane's codes."""

    RECORD = 1
    WORKER = 2
    MODEL = 3
    JOB = 4
    DEVICE = 5
    PLC_SILENT = 6
    OVERRUN = 7
    OUT_OF_STEP = 8
    LAG = 9
    SENSOR = 10


ADVICE = {
    FaultCode.RECORD: "Free space on the record's disk. Every piece goes to recheck until then.",
    FaultCode.WORKER: "Wait: a worker is starting. If this recurs, report it with the log.",
    FaultCode.MODEL: "Roll back, or promote another model.",
    FaultCode.JOB: "Set the PLC's job register to a job in the config.",
    FaultCode.DEVICE: "Check the device's cable and power. It reconnects by itself.",
    FaultCode.PLC_SILENT: "Check the PLC's network cable, and that its program is running.",
    FaultCode.OVERRUN: "The PLC is not acknowledging results. Check its program.",
}
# What is counted as lost, by kind.
LOSSES = {
    "unseen": "The PLC numbered a piece while Catchline was down or cut off.",
    "unrecorded": "The record could not be written, so the piece went to recheck with no row.",
    "undelivered": "The piece is recorded, but the PLC did not take its result in time.",
    "unmatched": "A reading belonged to no triggered piece.",
    "raw": "The piece is recorded without its raw data.",
    "shadow": "The shadow model skipped a piece to keep up.",
}


@dataclass(frozen=True)
class Fault:
    code: FaultCode
    detail: str

    @property
    def advice(self) -> str:
        return ADVICE[self.code]


@dataclass(frozen=True)
class LaneStatus:
    name: str
    station: str
    ready: bool = False
    simulated: bool = False
    job: int = 0
    # What is in force, which lags the record while a new model is warmed.
    model_id: int | None = None
    shadow_id: int | None = None
    collect: bool = False
    lot_id: int = 0
    lot: str = ""
    operator: str = ""
    # Each device's fault, or None while it works.
    devices: dict[str, str | None] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()
    # The watched values that have drifted, and `unsure` if its share has.
    drifted: tuple[str, ...] = ()
    # Pieces by outcome since this start, and losses by kind over the record's life.
    outcomes: dict[str, int] = field(default_factory=dict)
    losses: dict[str, int] = field(default_factory=dict)
    # How many of the `fault` outcomes were merely on their way when the line was stopped.
    abandoned: int = 0
    # Over the last minute.
    per_minute: float = 0.0
    latency_p50_ms: float | None = None
    latency_p99_ms: float | None = None
    # The latency less the inspection's own time.
    overhead_p99_ms: float | None = None


@dataclass(frozen=True)
class LineStatus:
    """Published several times a second. One older than `STALE_AFTER_S` is not live."""

    time_s: float
    lanes: tuple[LaneStatus, ...] = ()
    storage: Storage = field(default_factory=Storage)


STALE_AFTER_S = 3.0
_HEADER = struct.Struct("II")


class StatusBoard:
    """One writer and any readers, with no lock for a killed process to hold.

    Hand it to a child as an argument of its `multiprocessing` Process.
    """

    def __init__(self) -> None:
        self._memory = multiprocessing.RawArray("B", 1 << 20)

    def publish(self, status: LineStatus) -> None:
        body = pickle.dumps(status)
        message = _HEADER.pack(len(body), zlib.crc32(body)) + body
        memoryview(self._memory).cast("B")[: len(message)] = message

    def read(self) -> LineStatus | None:
        """None before the first status."""
        view = memoryview(self._memory).cast("B")
        for _ in range(100):
            length, checksum = _HEADER.unpack_from(view)
            if not length:
                break
            body = bytes(view[_HEADER.size : _HEADER.size + length])
            if zlib.crc32(body) == checksum:
                return cast(LineStatus, pickle.loads(body))
            time.sleep(0.001)  # The writer is part-way through.
        return None
