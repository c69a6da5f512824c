"""A small record, for the tests of export and replay."""

from dataclasses import replace

import numpy as np

from catchline.core.model import Card, Model
from catchline.core.reasons import as_reasons
from catchline.core.verdict import Status, Verdict
from catchline.line.control.changes import Control
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.record.overlays import overlays_of
from tests.toy import TOY

START_S = 1_772_323_200  # 2026-03-01, UTC.


def oyster_model(offset_g=0.0):
    return Model(TOY, state={"line": np.array([1.0, offset_g])}, card=Card(simulated=True))


def fill(record, station, model, count, lane="left", lot="A", labelled=True, fault=None):
    """Adds simulated pieces, a minute apart, and returns their ids."""
    rng, ids = np.random.default_rng(0), []
    model_id = record.store_model(model, "first") if model else None
    control = Control(record, "test")
    control.declare_lane(lane, station.name, {0: ("", model_id)}, allow_simulated_model=True)
    lot_id = control.start_lot(lot, [lane])
    with record.transaction():
        for number in range(count):
            specimen = station.simulator.get()(rng)
            piece = replace(specimen.piece, faults=as_reasons(fault))
            verdict = model.inspect(piece) if model else Verdict(Status.UNSURE)
            entry = Entry(
                *(lane, station, START_S + 60 * number, piece, verdict, Outcome(verdict.status)),
                **{"lot": lot, "lot_id": lot_id, "model_id": model_id, "simulated": True},
            )
            ids.append(record.add(entry, raw_bytes=1))
            record.write_raw(ids[-1], piece, overlays_of(verdict.panels, piece))
            if labelled:
                record.label(ids[-1], specimen.labels, "test")
    control.end_lot(lot_id)
    return ids
