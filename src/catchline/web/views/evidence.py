"""What the record says of a model: its accuracy on the random sample, and its shadow's answers."""

import json
import sqlite3
from statistics import fmean

from catchline.core.columns import Column
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.scores import score
from catchline.line.record.store import Record, verdict_of
from catchline.web.learning import examples_of
from catchline.web.site import Job, Json, Site

MAX_SAMPLE = 500
MAX_SHADOWED = 1000


def accuracy(site: Site, record: Record, query: Job) -> Json:
    """Of the `ok` answers that the job's model gave on the line to pieces of the random sample."""
    station = site.station_of(record, query.lane)
    rows = record.db.execute(
        "SELECT * FROM pieces INDEXED BY pieces_labelled WHERE labels IS NOT NULL AND lane = ? "
        "AND sampled AND status = 'ok' AND model_id IN (SELECT id FROM models WHERE origin_id = "
        "(SELECT origin_id FROM models WHERE id = ?)) ORDER BY id DESC LIMIT ?",
        (query.lane, query.row(record)["model_id"], MAX_SAMPLE),
    ).fetchall()
    count = "SELECT count(*) FROM pieces WHERE labels IS NOT NULL AND lane = ?"
    verdicts = [verdict_of(row) for row in rows]
    return {
        "labelled_count": record.db.execute(count, (query.lane,)).fetchone()[0],
        "scores": score(station, examples_of(record, station, rows), verdicts) if rows else None,
    }


def label_counts(record: Record, station: Station, job: int) -> list[Json]:
    """For each of the station's lanes: its labelled pieces, and how many have each answer."""
    answers = [(label.name, value) for label in station.labels for value in label_choices(label)]
    tallies = "".join(", total(json_extract(labels, ?) = ?)" for _ in answers)
    query = (
        f"SELECT count(*){tallies} FROM pieces WHERE labels IS NOT NULL AND lane = ? AND job = ?"
    )
    given = [part for name, value in answers for part in (f"$.{name}", value)]
    lanes = record.db.execute("SELECT name FROM lanes WHERE station = ?", (station.name,))
    found = []
    for (lane,) in lanes.fetchall():
        count, *counts = record.db.execute(query, (*given, lane, job)).fetchone()
        each = [
            {"name": name, "value": value, "count": int(tally)}
            for (name, value), tally in zip(answers, counts, strict=True)
        ]
        found.append({"lane": lane, "count": count, "answers": each})
    return found


def label_choices(label: Column) -> list[bool] | list[str]:
    return [True, False] if label.kind == "flag" else list(label.spellings)


def shadow_agreement(record: Record, station: Station, job: sqlite3.Row) -> Json | None:
    if job["shadow_id"] is None:
        return None
    rows = record.db.execute(
        "SELECT shadows.*, pieces.status AS own_status, pieces.results AS own_results "
        "FROM shadows CROSS JOIN pieces ON pieces.id = piece_id "
        "WHERE shadows.model_id = ? AND lane = ? ORDER BY piece_id DESC LIMIT ?",
        (job["shadow_id"], job["lane"], MAX_SHADOWED),
    ).fetchall()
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
