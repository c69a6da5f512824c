"""A lane's jobs, the models that could serve them, and the audit trail."""

import json
from typing import cast

from catchline.line.record.database import Row
from catchline.line.record.store import Record


def jobs_of(record: Record, lane: str) -> list[Row]:
    return record.db.execute("SELECT job, name FROM jobs WHERE lane = ?", (lane,)).fetchall()


def candidates(record: Record, station: str, job: Row, count: int) -> list[int]:
    """The job's shadow, then what was lately rolled back, then the newest.

    A model with changed options counts only as one of the first two.
    """
    rows = record.db.execute(
        "SELECT id FROM models WHERE station = :station AND id = origin_id "
        "AND id IS NOT (SELECT origin_id FROM models WHERE id = :current) "
        "ORDER BY id DESC LIMIT :count",
        {"station": station, "current": job["model_id"], "count": count},
    )
    ids = [job["shadow_id"], *rolled_back(record, job, count // 2), *(each for (each,) in rows)]
    return list(dict.fromkeys(filter(None, ids)))[:count]


def rolled_back(record: Record, job: Row, count: int) -> list[int]:
    """The models that were rolled back from, latest first, unless they have been restored."""
    rows = record.db.execute(
        "SELECT json_extract(detail, '$.before') FROM audit WHERE action = 'roll_back' "
        "AND lane = ? AND json_extract(detail, '$.job') = ? GROUP BY 1 ORDER BY max(id) DESC",
        (job["lane"], job["job"]),
    )
    in_use = {job["model_id"], *json.loads(job["earlier_ids"])}
    return [model_id for (model_id,) in rows if model_id not in in_use][:count]


def labels_read_s(record: Record, model: Row) -> float:
    """When a model's training read its labels."""
    row = record.db.execute(
        "SELECT max(json_extract(detail, '$.read_s')) FROM audit WHERE action = 'train' "
        "AND json_extract(detail, '$.model_id') = ?",
        (model["id"],),
    ).fetchone()
    return float(row[0] or model["created_s"])


def last_comparison(record: Record, model_id: int, job: Row) -> Row | None:
    """The audit entry that compared the model with the one that is now in charge of the job."""
    row = record.db.execute(
        "SELECT time_s, detail FROM audit WHERE action = 'compare' AND lane = ? "
        "AND json_extract(detail, '$.job') = ? AND json_extract(detail, '$.model_id') = ? "
        "AND json_extract(detail, '$.against') IS ? ORDER BY id DESC LIMIT 1",
        (job["lane"], job["job"], model_id, job["model_id"]),
    ).fetchone()
    return cast(Row | None, row)


def shadowed(record: Record, job: Row, count: int) -> list[Row]:
    """The shadow's newest verdicts, each with the line's `own_status` and `own_results`."""
    return record.db.execute(
        "SELECT shadows.*, pieces.status AS own_status, pieces.results AS own_results "
        "FROM shadows CROSS JOIN pieces ON pieces.id = piece_id "
        "WHERE shadows.model_id = ? AND lane = ? ORDER BY piece_id DESC LIMIT ?",
        (job["shadow_id"], job["lane"], count),
    ).fetchall()


def changes(record: Record, lane: str, before_id: int, count: int) -> list[Row]:
    """The lane's audit entries, newest first, without the scores of comparisons.

    Format 1 has an entry `undo_label` for each piece of an undone lot, which would bury the rest.
    """
    return record.db.execute(
        "SELECT id, time_s, who, action, "
        "json_remove(detail, '$.scores', '$.ids', '$.notes') AS detail FROM audit "
        "WHERE lane = ? AND id < ? AND action != 'undo_label' ORDER BY id DESC LIMIT ?",
        (lane, before_id, count),
    ).fetchall()
