"""A long record, made quickly: one simulated hour, recorded as the line does, and its copies."""

import json
import time
from collections.abc import Mapping

import numpy as np

from catchline.core.model import Model
from catchline.core.reasons import INTERNAL_FAULT
from catchline.core.verdict import Status, Verdict
from catchline.line.control.changes import Control
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.record.overlays import overlays_of
from catchline.line.record.store import Record
from catchline.stations import STATIONS

LANES = {**{f"shrimp {number}": "shrimp" for number in range(1, 9)}, "crab": "crab", "fish": "fish"}
PIECES_AN_HOUR = 10_000
_VARIETY = 12


def long_record(
    record: Record, models: Mapping[str, Model], hours: int
) -> tuple[int, dict[str, list[int]]]:
    """Returns the count of pieces, and for each station some pieces whose raw files exist.

    The first half is one lot, and each later hour another. Every piece waits for review but the
    one in fifty that is labelled, and the shadow model has judged them all.
    """
    record.db.execute("PRAGMA synchronous = OFF")
    record.db.execute("PRAGMA cache_size = -400000")
    control = Control(record, "benchmark")
    drawable = _first_hour(record, control, models, start_s=(time.time() // 3600 - hours) * 3600)
    names = [row["name"] for row in record.db.execute("PRAGMA table_info(pieces)")]
    moved = {"id": "NULL", "time_s": "time_s + :shift", "lot_id": ":lot"}
    moved["lot"] = "(SELECT name FROM lots WHERE id = :lot)"
    record.db.execute("CREATE TEMP TABLE hour AS SELECT * FROM totals")
    record.db.execute("CREATE TEMP TABLE causes AS SELECT * FROM rechecks")
    for hour in range(1, hours):
        lot_id = 1 if 2 * hour < hours else control.start_lot(f"hour {hour}", list(LANES))
        given = {"shift": 3600 * hour, "lot": lot_id, "count": PIECES_AN_HOUR}
        with record.transaction() as db:
            cells = ", ".join(moved.get(name, name) for name in names)
            db.execute(f"INSERT INTO pieces SELECT {cells} FROM pieces WHERE id <= :count", given)
            db.execute(
                "INSERT INTO rechecks SELECT start_s + :shift, lane, :lot, cause, count, example "
                "FROM causes",
                given,
            )
            db.execute(
                "INSERT INTO totals SELECT span_s, :lot, lane, start_s + :shift * (span_s > 0), "
                "outcome, class, measure, count, sum, squares FROM hour WHERE 1 "
                "ON CONFLICT DO UPDATE SET count = count + excluded.count, "
                "sum = sum + excluded.sum, squares = squares + excluded.squares",
                given,
            )
    record.db.execute(
        "INSERT INTO shadows SELECT model_id, id, status, reason, results, reasons FROM pieces "
        "WHERE model_id IS NOT NULL"
    )
    return hours * PIECES_AN_HOUR, drawable


def _first_hour(
    record: Record, control: Control, models: Mapping[str, Model], start_s: float
) -> dict[str, list[int]]:
    rng, judged, model_ids = np.random.default_rng(0), {}, {}
    for name, station in STATIONS.items():
        model = models[name]
        model_ids[name] = record.store_model(model, name)
        specimens = [station.simulator.get()(rng) for _ in range(_VARIETY)]
        judged[name] = [(each, model.inspect(each.piece)) for each in specimens]
    for lane, name in LANES.items():
        control.declare_lane(lane, name, {0: ("", model_ids[name])}, allow_simulated_model=True)
        control.shadow(lane, 0, model_ids[name])
    lot_id = control.start_lot("the long lot", list(LANES))
    drawable: dict[str, list[int]] = {name: [] for name in STATIONS}
    with record.transaction():
        for index in range(PIECES_AN_HOUR):
            lane = list(LANES)[index % len(LANES)]
            name = LANES[lane]
            specimen, verdict = judged[name][rng.integers(_VARIETY)]
            if rng.random() < 0.01:
                verdict = Verdict(Status.INVALID, (INTERNAL_FAULT(error="simulated"),))
            entry = Entry(
                *(lane, STATIONS[name], start_s + 3600 * index / PIECES_AN_HOUR),
                *(specimen.piece, verdict, Outcome(verdict.status), index // len(LANES) + 1),
                lot_id=lot_id,
                model_id=model_ids[name],
                simulated=True,
                sampled=(draw := rng.random()) < 0.05,
            )
            piece_id = record.add(entry, raw_bytes=1)
            if draw < 0.01 or draw > 0.99:
                labels = json.dumps(dict(specimen.labels), default=lambda cell: cell.item())
                record.label(piece_id, json.loads(labels), "benchmark")
            if len(drawable[name]) < _VARIETY:
                record.write_raw(
                    piece_id, specimen.piece, overlays_of(verdict.panels, specimen.piece)
                )
                drawable[name].append(piece_id)
    return drawable
