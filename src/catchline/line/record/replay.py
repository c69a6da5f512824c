"""Recorded pieces through a model again, to see what would change."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from catchline.core.declaration.station import Station
from catchline.core.model import Model
from catchline.core.system.workers import ordered_map
from catchline.core.verdict import Verdict
from catchline.line.record.selection import Selection, SharedRecord
from catchline.line.record.store import Record, verdict_of

TOLERANCE = 0.01


@dataclass(frozen=True)
class Replayed:
    id: int
    lane: str
    time_s: float
    before: Verdict
    after: Verdict
    changes: Mapping[str, tuple[Any, Any]]


@dataclass(frozen=True)
class _Replayer:
    source: SharedRecord
    stations: Mapping[str, Station]
    model: Model | None
    tolerance: float
    recorded_models: dict[int, Model] = field(default_factory=dict)

    def __call__(self, piece_id: int) -> Replayed | None:
        row, piece = self.source.record.row(piece_id), self.source.record.piece(piece_id)
        if piece.fault:
            return None
        model = self.model or self._recorded_model(row["model_id"])
        before, after = verdict_of(row), replace(model.inspect(piece), panels=())
        before = replace(before, simulated_model=self._was_simulated(row["model_id"]))
        changes = changes_between(before, after, model.station, self.tolerance)
        if not self.model:  # The same model may give more values than in the recording's release.
            changes = {name: pair for name, pair in changes.items() if pair[0] is not None}
        return Replayed(piece_id, row["lane"], row["time_s"], before, after, changes)

    def _recorded_model(self, model_id: int) -> Model:
        if model_id not in self.recorded_models:
            self.recorded_models[model_id] = self.source.record.model(model_id, self.stations)
        return self.recorded_models[model_id]

    def _was_simulated(self, model_id: int | None) -> bool:
        return bool(model_id and self.source.record.model_row(model_id)["simulated"])


def changes_between(
    before: Verdict, after: Verdict, station: Station, tolerance: float = TOLERANCE
) -> dict[str, tuple[Any, Any]]:
    """The old and the new, by name, of the status and the answers that differ."""

    def differ(old: object, new: object) -> bool:
        if isinstance(old, float) and isinstance(new, float):
            return not math.isclose(old, new, rel_tol=tolerance)
        return old != new

    answers = (*(label.name for label in station.labels), *station.lot_keys)
    pairs = {"status": (before.status.value, after.status.value)} | {
        name: (before.values.get(name), after.values.get(name)) for name in answers
    }
    return {name: pair for name, pair in pairs.items() if differ(*pair)}


def replayable(record: Record, selection: Selection, model: Model | None) -> Sequence[int]:
    if model is None:
        return selection.ids(record, intact=True, judged=True)
    if selection.station not in (None, model.station.name):
        return []
    return replace(selection, station=model.station.name).ids(record, intact=True)


def replay(
    record: Record,
    stations: Mapping[str, Station],
    ids: Sequence[int],
    model: Model | None = None,
    tolerance: float = TOLERANCE,
) -> Iterator[Replayed]:
    """With no model, each piece meets the one that judged it. The record is not changed.

    Numbers within `tolerance`, as a share, count as the same. A piece whose raw data has gone
    meanwhile is left out.
    """
    return filter(
        None, ordered_map(_Replayer(SharedRecord(record), stations, model, tolerance), ids)
    )
