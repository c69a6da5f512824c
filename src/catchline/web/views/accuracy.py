"""What the record says of a model: its accuracy on the random sample, and its shadow's answers."""

import json
from statistics import fmean

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.scores import score
from catchline.line.record.database import Row
from catchline.line.record.queries import labels, lots, models
from catchline.line.record.store import Record, verdict_of
from catchline.web.site import Job, Json, Site
from catchline.web.training.context import examples_of

MAX_SAMPLE = 500
MAX_SHADOWED = 1000


def on_the_line(site: Site, record: Record, query: Job) -> Json:
    """Of the `ok` answers that the job's model gave on the line to pieces of the random sample."""
    station = site.station_of(record, query.lane)
    rows = labels.labelled_sample(record, query.lane, query.row(record)["model_id"], MAX_SAMPLE)
    verdicts = [verdict_of(row) for row in rows]
    return {
        "labelled_count": labels.labelled_count(record, query.lane),
        "scores": score(station, examples_of(record, station, rows), verdicts) if rows else None,
    }


def label_counts(record: Record, station: Station, job: int) -> list[Json]:
    """For each of the station's lanes: its labelled pieces, and how many have each answer."""
    answers = [(label.name, value) for label in station.labels for value in label_choices(label)]
    found = []
    for lane in (row["name"] for row in lots.all_lanes(record) if row["station"] == station.name):
        count, counts = labels.answer_counts(record, lane, job, answers)
        each = [
            {"name": name, "value": value, "count": answered}
            for (name, value), answered in zip(answers, counts, strict=True)
        ]
        found.append({"lane": lane, "count": count, "answers": each})
    return found


def label_choices(label: Column) -> list[bool] | list[str]:
    return [True, False] if label.kind == "flag" else list(label.spellings)


def shadow_agreement(record: Record, station: Station, job: Row) -> Json | None:
    if job["shadow_id"] is None:
        return None
    rows = models.shadowed(record, job, MAX_SHADOWED)
    summary: Json = {"model_id": job["shadow_id"], "count": len(rows)}
    if not rows:
        return summary
    shadows = [verdict_of(row) for row in rows]
    own = [Verdict(Status(row["own_status"]), (), json.loads(row["own_results"])) for row in rows]
    return summary | {
        "recheck_share": fmean(verdict.status != Status.OK for verdict in shadows),
        "current_recheck_share": fmean(verdict.status != Status.OK for verdict in own),
        "labels": [found for label in station.labels if (found := _agreement(label, own, shadows))],
    }


def _agreement(label: Column, own: list[Verdict], shadows: list[Verdict]) -> Json | None:
    pairs = [
        (first.values[label.name], second.values[label.name])
        for first, second in zip(own, shadows, strict=True)
        if label.name in first.values and label.name in second.values
    ]
    if not pairs:
        return None
    if label.kind == "number":
        return {"name": label.name, "difference": fmean(abs(a - b) for a, b in pairs)}
    return {"name": label.name, "agreement": fmean(a == b for a, b in pairs)}
