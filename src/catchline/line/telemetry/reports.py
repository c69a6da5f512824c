"""Telling others what the line does: the log, MQTT and Prometheus."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

from catchline.line.config import LineConfig
from catchline.line.engine.entry import Entry
from catchline.line.record.raw.storage import WARNING_DAYS, Storage
from catchline.line.telemetry.metrics import Metrics
from catchline.line.telemetry.mqtt import MqttPublisher
from catchline.line.telemetry.status import LOSSES, LaneStatus, LineStatus, StatusBoard

START_S = 10.0
_log = logging.getLogger(__name__)


class Reports:
    def __init__(self, config: LineConfig, board: StatusBoard, cleanup: ExitStack) -> None:
        self.latest = LineStatus(0.0)
        self.quiet = False
        self._board = board
        self._notices: set[str] = set()
        self._logged_hours: dict[str, float] = {}
        self._started: set[str] = set()
        self._quiet_until_s = time.time() + START_S
        self._mqtt = self._metrics = None
        if config.mqtt:
            self._mqtt = MqttPublisher(config.mqtt)
            cleanup.callback(self._mqtt.close)
        if config.metrics:
            self._metrics = Metrics(config.metrics)
            cleanup.callback(self._metrics.close)
            self._watch(self._metrics)

    def piece(self, piece_id: int, entry: Entry) -> None:
        if self._metrics:
            codes = {reason.code for reason in entry.verdict.reasons}
            self._metrics.count(entry.lane, entry.outcome, entry.latency_ms / 1000, codes)
        if self._mqtt:
            self._mqtt.publish(entry.lane, _payload(piece_id, entry))

    def status(self, status: LineStatus) -> None:
        self.latest = status
        self._board.publish(status)
        # A lane's faults are no news while it starts.
        self._started |= {
            lane.name for lane in status.lanes if lane.ready or status.time_s > self._quiet_until_s
        }
        lanes = [lane for lane in status.lanes if lane.name in self._started]
        notices = [f"{lane.name}: {notice}" for lane in lanes for notice in _notices(lane)]
        notices += _storage_notices(status.storage)
        for notice in notices:
            if notice not in self._notices and not self.quiet:
                _log.info("%s", notice)
        self._notices = set(notices)
        for lane, hours in status.storage.raw_hours.items():
            logged = self._logged_hours.get(lane)
            if logged is None or not logged / 2 <= hours <= 2 * logged:
                self._logged_hours[lane] = hours
                span = f"{_rough(60 * hours)} minutes" if hours < 1 else f"{_rough(hours)} hours"
                _log.info("%s: The budget holds about %s of raw data.", lane, span)

    def _watch(self, metrics: Metrics) -> None:
        def by_lane(read: Callable[[LaneStatus], float]) -> Callable[[], _Samples]:
            return lambda: {(lane.name,): read(lane) for lane in self.latest.lanes}

        def by_key(read: Callable[[LaneStatus], dict[str, float]]) -> Callable[[], _Samples]:
            return lambda: {
                (lane.name, key): value
                for lane in self.latest.lanes
                for key, value in read(lane).items()
            }

        ready = by_lane(lambda lane: lane.ready)
        faults = by_key(lambda lane: {fault.code.name.lower(): 1 for fault in lane.faults})
        devices = by_key(lambda lane: {name: not fault for name, fault in lane.devices.items()})
        drift = by_key(lambda lane: dict.fromkeys(lane.drifted, 1))
        losses = by_key(lambda lane: {kind: lane.losses.get(kind, 0) for kind in LOSSES})
        metrics.watch("ready", "Whether the lane can inspect.", ("lane",), ready)
        metrics.watch("fault", "The lane's present faults.", ("lane", "code"), faults)
        metrics.watch("device_up", "Whether the device works.", ("lane", "input"), devices)
        metrics.watch("drift", "The values that have drifted.", ("lane", "value"), drift)
        metrics.watch("losses", "What was lost, by kind.", ("lane", "kind"), losses, counter=True)
        alarms = by_key(lambda lane: {name: not who for name, who in lane.sensor_alarms.items()})
        metrics.watch(
            "sensor_alarm", "1 if it withholds ok, and 0 once accepted.", ("lane", "value"), alarms
        )
        self._watch_storage(metrics)
        if mqtt := self._mqtt:
            metrics.watch(
                "mqtt_up", "Whether the broker answers.", (), lambda: {(): mqtt.connected}
            )
            metrics.watch(
                "mqtt_dropped", "Results not sent.", (), lambda: {(): mqtt.dropped}, counter=True
            )

    def _watch_storage(self, metrics: Metrics) -> None:
        def watch(name: str, help: str, read: Callable[[Storage], float | None]) -> None:
            def samples() -> _Samples:
                return {} if (value := read(self.latest.storage)) is None else {(): value}

            metrics.watch(name, help, (), samples)

        watch("raw_bytes", "Raw data held.", lambda now: now.raw_bytes)
        watch(
            "budget_full", "Whether labelled pieces fill the budget.", lambda now: now.budget_full
        )
        watch("row_bytes", "What the record's rows take.", lambda now: now.row_bytes)
        watch("disk_days_left", "Until the rows fill the disk.", lambda now: now.days_left)
        metrics.watch(
            "raw_hours",
            "The hours of running that the budget holds.",
            ("lane",),
            lambda: {(lane,): hours for lane, hours in self.latest.storage.raw_hours.items()},
        )


_Samples = dict[tuple[str, ...], float]


def _payload(piece_id: int, entry: Entry) -> dict[str, Any]:
    return {
        "id": piece_id or None,
        "time": datetime.fromtimestamp(entry.time_s, UTC).isoformat(),
        "lane": entry.lane,
        "station": entry.station.name,
        "number": entry.number,
        "lot": entry.lot,
        "job": entry.job,
        "encoder_count": entry.piece.encoder_count,
        "outcome": entry.outcome,
        "code": entry.code,
        "status": entry.verdict.status,
        "reason": entry.verdict.reason,
        "reasons": [reason.to_json() for reason in entry.verdict.reasons],
        "values": entry.verdict.values,
        "model_id": entry.model_id,
        "simulated": entry.simulated,
    }


def _rough(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.2g}"


def _storage_notices(storage: Storage) -> Iterator[str]:
    if storage.budget_full:
        yield (
            "Labelled pieces fill the disk budget, so new raw data is not kept. "
            "Raise record.budget_gb."
        )
    if storage.raw_missing:
        yield (
            "Raw files that the record lists are missing. Nothing has been deleted. If record-raw "
            "was moved, stop the line and move its files back."
        )
    if storage.disk_filling:
        # In steps, so that the log says it again as the day comes nearer.
        days = min(days for days in (1, 3, 7, 14, WARNING_DAYS) if (storage.days_left or 0) < days)
        yield (
            f"The record will fill its disk within {days} d, and then every piece goes to recheck. "
            "Move old lots with `catchline archive`, free space, or lower record.budget_gb."
        )


def _notices(lane: LaneStatus) -> list[str]:
    notices = [f"{fault.detail} {fault.advice}" for fault in lane.faults]
    notices += [f"{name} has drifted from the training data." for name in lane.drifted]
    notices += [
        f"{who} has accepted the sensor alarm on {name}."
        for name, who in lane.sensor_alarms.items()
        if who
    ]
    if lane.ready:
        mode = "collecting" if lane.collect else f"inspecting with model {lane.model_id}"
        notices.append(f"Ready, {mode}.")
    return notices
