"""The line now, and each lane's last pieces."""

import time
from collections import Counter
from dataclasses import asdict

from catchline.core.errors import InputError
from catchline.line.control.changes import Control
from catchline.line.record import boxes
from catchline.line.record.store import Record
from catchline.line.setup.state import check_is_due
from catchline.line.telemetry.status import STALE_AFTER_S, LaneStatus, LineStatus
from catchline.web.reasons import translated
from catchline.web.refusals import BOX_CHANGED
from catchline.web.site import Change, Json, Query, Site

STRIP_COUNT = 40


def now(site: Site, record: Record, _: Query) -> Json:
    status = site.board.read() or LineStatus(0.0)
    storage = status.storage
    return {
        "time_s": status.time_s,
        "running": abs(time.time() - status.time_s) < STALE_AFTER_S,
        "lanes": [_lane(site, record, lane) for lane in status.lanes],
        "storage": {
            "raw_bytes": storage.raw_bytes,
            "budget_bytes": storage.budget_bytes,
            "budget_full": storage.budget_full,
            "raw_hours": storage.raw_hours,
            "raw_missing": storage.raw_missing,
            "disk_filling": storage.disk_filling,
            "days_left": storage.days_left,
        },
    }


def _lane(site: Site, record: Record, lane: LaneStatus) -> Json:
    recent = site.recent.of(record, lane.name, site.stations.get(lane.station))
    return asdict(lane) | {
        "faults": [
            {
                "code": fault.code.name,
                "reasons": translated(fault.reasons),
                "advice": translated([fault.advice]),
            }
            for fault in lane.faults
        ],
        "devices": {name: fault is None for name, fault in lane.devices.items()},
        "check_is_due": check_is_due(record, lane.name),
        "model": _model(record, lane.model_id),
        "shadow": _model(record, lane.shadow_id),
        "recent": recent.outcomes,
        "fates": Counter(recent.fates),
        "strip": recent.fates[:STRIP_COUNT],
        "last": site.piece_json(recent.rows[0]) if recent.rows else None,
        "last_recheck": recent.last_recheck and site.piece_json(recent.last_recheck),
    }


def _model(record: Record, model_id: int | None) -> Json | None:
    if model_id is None:
        return None
    row = record.model_row(model_id)
    return {name: row[name] for name in ("id", "name", "simulated")}


class Collecting(Change):
    lane: str
    collect: bool


def set_collect(_: Site, record: Record, change: Collecting) -> Json:
    Control(record, change.who).set_collect(change.lane, change.collect)
    return {}


class Emptying(Change):
    lane: str
    chute: int
    # The box that the page showed. By now the chute may be filling the next.
    box: int


def empty_box(_: Site, record: Record, change: Emptying) -> Json:
    with record.transaction():
        standing = {(box.chute, box.number) for box in boxes.at_chutes(record, change.lane)}
        if (change.chute, change.box) not in standing:
            raise InputError(BOX_CHANGED(chute=change.chute))
        boxes.empty_box(record, change.lane, change.chute, change.who)
    return {}
