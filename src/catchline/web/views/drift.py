"""What lies behind a drift alarm: the latest values beside those of the training data."""

import json
from collections.abc import Sequence

import numpy as np

from catchline.line.control.changes import Control
from catchline.line.record.queries import pieces
from catchline.line.record.store import Record
from catchline.line.telemetry.status import LaneStatus, LineStatus
from catchline.web.site import Change, Json, Query, Site

RECENT_COUNT = 100
# No alarm can rise on fewer pieces, so until then its absence says nothing.
FEWEST_JUDGED = 10
_BIN_COUNT = 16


def watch(site: Site, record: Record, _: Query) -> Json:
    lanes = (site.board.read() or LineStatus(0.0)).lanes
    return {"lanes": [_lane(record, lane) for lane in lanes]}


class Acceptance(Change):
    lane: str
    name: str


def accept_alarm(_: Site, record: Record, change: Acceptance) -> Json:
    Control(record, change.who).accept_alarm(change.lane, change.name)
    return {}


def _lane(record: Record, lane: LaneStatus) -> Json:
    card = {} if lane.model_id is None else json.loads(record.model_row(lane.model_id)["card"])
    rows = [
        row
        for row in pieces.latest(record, lane.name, RECENT_COUNT)
        if lane.model_id and row["model_id"] == lane.model_id and row["status"] != "invalid"
    ]
    results = [json.loads(row["results"]) for row in rows]
    return {
        "name": lane.name,
        "station": lane.station,
        "drifted": lane.drifted,
        "sensor_alarms": lane.sensor_alarms,
        "count": len(rows),
        "judging": len(rows) >= FEWEST_JUDGED,
        "unsure_share": sum(row["status"] == "unsure" for row in rows) / max(len(rows), 1),
        "trained_unsure_share": card.get("unsure_share"),
        "values": [
            {"name": name} | _histograms(trained, [r[name] for r in results if name in r])
            for name, trained in card.get("reference", {}).items()
            if trained
        ],
    }


def _histograms(trained: Sequence[float], recent: Sequence[float]) -> Json:
    samples = {"trained": trained, "recent": recent}
    ends = [np.percentile(sample, (1, 99)) for sample in samples.values() if sample]
    edges = np.histogram_bin_edges(ends, _BIN_COUNT)
    judging = min(len(trained), len(recent)) >= FEWEST_JUDGED
    return {"low": edges[0], "high": edges[-1], "judging": judging} | {
        name: {
            "median": float(np.median(sample)),
            "shares": (
                np.histogram(np.clip(sample, edges[0], edges[-1]), edges)[0] / len(sample)
            ).tolist(),
        }
        for name, sample in samples.items()
        if sample
    }
