"""The line's state now, shared with other processes through memory so that a full disk shows."""

import multiprocessing
import pickle
import struct
import time
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from typing import cast

from catchline.core.reasons import Reason, ReasonCode, as_reasons
from catchline.line.record.raw.storage import Storage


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
    SETUP = 11
    CHECK = 12


ADVICE = {
    FaultCode.RECORD: ReasonCode(
        "advice_record",
        551,
        "Free space on the record's disk. Every piece goes to recheck until then.",
        "请释放记录所在磁盘的空间。在此之前，每一件都会送去复检。",
    )(),
    FaultCode.WORKER: ReasonCode(
        "advice_worker",
        552,
        "Wait: a worker is starting. If this recurs, report it with the log.",
        "请稍候，工作进程正在启动。如果反复出现，请附上日志报告。",
    )(),
    FaultCode.MODEL: ReasonCode(
        "advice_model", 553, "Roll back, or promote another model.", "请回滚，或启用另一个模型。"
    )(),
    FaultCode.JOB: ReasonCode(
        "advice_job",
        554,
        "Set the PLC's job register to a job in the config.",
        "请把 PLC 的作业寄存器设为配置中已有的作业。",
    )(),
    FaultCode.DEVICE: ReasonCode(
        "advice_device",
        555,
        "Check the device's cable and power. It reconnects by itself.",
        "请检查设备的线缆和电源。设备会自动重连。",
    )(),
    FaultCode.PLC_SILENT: ReasonCode(
        "advice_plc_silent",
        556,
        "Check the PLC's network cable, and that its program is running.",
        "请检查 PLC 的网线，并确认其程序正在运行。",
    )(),
    FaultCode.OVERRUN: ReasonCode(
        "advice_overrun",
        557,
        "The PLC is not acknowledging results. Check its program.",
        "PLC 没有确认结果。请检查其程序。",
    )(),
    FaultCode.OUT_OF_STEP: ReasonCode(
        "advice_out_of_step",
        558,
        "Stop feeding while ready is 0. Pieces pass again once the belt has cleared.",
        "ready 为 0 时请暂停上料。输送带清空后即可恢复放行。",
    )(),
    FaultCode.LAG: ReasonCode(
        "advice_lag",
        559,
        "Find what delays the device, or correct after_s. Every piece goes to recheck.",
        "请查明设备延迟的原因，或修正 after_s。目前每一件都会送去复检。",
    )(),
    FaultCode.SENSOR: ReasonCode(
        "advice_sensor",
        560,
        "Clean or mend the sensor, or accept the alarm. No piece passes until then.",
        "请清洁或维修传感器，或确认接受此报警。在此之前不会放行任何一件。",
    )(),
    FaultCode.SETUP: ReasonCode(
        "advice_setup",
        747,
        "Finish it in Set-up. Every piece goes to recheck until then.",
        "请在“调试”页面结束。在此之前，每一件都会送去复检。",
    )(),
    FaultCode.CHECK: ReasonCode(
        "advice_daily_check",
        748,
        "Clean or adjust the sensor, and do the daily check again. No piece passes until then.",
        "请清洁或调整传感器后重新点检。在此之前不会放行任何一件。",
    )(),
}
# What is counted as lost, by kind.
LOSSES = {
    "unseen": ReasonCode(
        "loss_unseen",
        571,
        "The PLC numbered a piece while Catchline was down or cut off.",
        "PLC 为某件编号时，Catchline 已停机或连接中断。",
    )(),
    "unrecorded": ReasonCode(
        "loss_unrecorded",
        572,
        "The record could not be written, so the piece went to recheck with no row.",
        "记录无法写入，该件已送去复检，且没有留下记录。",
    )(),
    "undelivered": ReasonCode(
        "loss_undelivered",
        573,
        "The piece is recorded, but the PLC did not take its result in time.",
        "该件已记录，但 PLC 未及时取走结果。",
    )(),
    "unmatched": ReasonCode(
        "loss_unmatched",
        574,
        "A reading belonged to no triggered piece.",
        "某个读数不属于任何已触发的件。",
    )(),
    "raw": ReasonCode(
        "loss_raw",
        575,
        "The piece is recorded without its raw data.",
        "该件已记录，但没有保存原始数据。",
    )(),
    "shadow": ReasonCode(
        "loss_shadow",
        576,
        "The shadow model skipped a piece to keep up.",
        "影子模型为跟上进度跳过了一件。",
    )(),
}


@dataclass(frozen=True, init=False)
class Fault:
    code: FaultCode
    reasons: tuple[Reason, ...]

    def __init__(self, code: FaultCode, *reasons: str) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "reasons", as_reasons(*reasons))

    @property
    def detail(self) -> str:
        return " ".join(self.reasons)

    @property
    def advice(self) -> Reason:
        return ADVICE[self.code]


@dataclass(frozen=True)
class ChuteStatus:
    """The box at a chute, with the pieces that the PLC has taken. `box` is 0 for an empty one."""

    chute: int
    product: str
    box: int = 0
    count: int = 0
    weight_g: float = 0.0
    target_g: float | None = None
    target_count: int | None = None
    # Its last piece has arrived, so it may be changed.
    full: bool = False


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
    devices: dict[str, Reason | None] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()
    # The watched values that have drifted, and `unsure` if its share has.
    drifted: tuple[str, ...] = ()
    # Those of them that describe the sensor, each with who accepted its alarm, if anyone has.
    sensor_alarms: dict[str, str | None] = field(default_factory=dict)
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
    # Empty on a lane that does not pack.
    chutes: tuple[ChuteStatus, ...] = ()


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
