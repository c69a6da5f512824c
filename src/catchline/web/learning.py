"""Training on the record's labelled pieces, and comparing models on those that neither saw."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.station import Station
from catchline.evaluation.examples import from_piece
from catchline.evaluation.scores import score
from catchline.evaluation.training import judge, train
from catchline.line.record import Record

MAX_COMPARED = 2000


def is_held_back(piece_id: int) -> bool:
    """One piece in four, and always the same ones, so that any two models can be compared."""
    return hashlib.sha256(str(piece_id).encode()).digest()[0] % 4 == 0


def examples_of(record: Record, station: Station, rows: Iterable[sqlite3.Row]) -> list[Example]:
    return [
        from_piece(
            station,
            str(row["id"]),
            partial(record.piece, row["id"]),
            json.loads(row["labels"]),
            [column.name for column in station.inputs],
            simulated=bool(row["simulated"]),
        )
        for row in rows
    ]


@dataclass(frozen=True)
class Lesson:
    """A job's labelled pieces on some lanes, and the model that is in charge of it."""

    record_path: Path
    station: Station
    lanes: Sequence[str]
    job: int
    current_id: int | None

    def train(
        self, method: str, options: Mapping[str, Any]
    ) -> tuple[Model, list[int], dict[str, Any]]:
        """The new model, the pieces that it learned from, and how it compares."""
        with Record(self.record_path) as record:
            rows = self._labelled(record)
            taught = [row for row in rows if not is_held_back(row["id"])]
            examples = examples_of(record, self.station, taught)
            source = f"the record of {', '.join(self.lanes)}"
            model = train(self.station, examples, method, options, source=source)
            unseen = [row for row in rows if is_held_back(row["id"])]
            return model, [row["id"] for row in taught], self._compare(record, model, unseen)

    def compare(self, model_id: int) -> dict[str, Any]:
        with Record(self.record_path) as record:
            unseen = _unseen_by(record, model_id, self._labelled(record))
            return self._compare(record, self._model(record, model_id), unseen)

    def _compare(self, record: Record, model: Model, rows: list[sqlite3.Row]) -> dict[str, Any]:
        models = {"candidate": model}
        if self.current_id is not None:
            rows = _unseen_by(record, self.current_id, rows)
            models["current"] = self._model(record, self.current_id)
        examples = examples_of(record, self.station, rows[-MAX_COMPARED:])
        return {
            "against": self.current_id,
            "count": len(examples),
            "simulated": any(example.simulated for example in examples),
            "scores": {
                role: score(self.station, examples, [judge(each, e) for e in examples])
                for role, each in models.items()
                if examples
            },
        }

    def _labelled(self, record: Record) -> list[sqlite3.Row]:
        return record.db.execute(
            "SELECT id, time_s, simulated, labels FROM pieces INDEXED BY pieces_labelled "
            "WHERE labels IS NOT NULL AND lane IN (SELECT value FROM json_each(?)) AND job = ? "
            "ORDER BY id",
            (json.dumps(self.lanes), self.job),
        ).fetchall()

    def _model(self, record: Record, model_id: int) -> Model:
        return record.model(model_id, {self.station.name: self.station})


def _unseen_by(record: Record, model_id: int, rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
    origin = record.model_row(record.model_row(model_id)["origin_id"])
    trained_on, card = set(json.loads(origin["trained_on"])), json.loads(origin["card"])
    if card["animal_count"] and not trained_on:
        # Trained elsewhere, perhaps on an export: only pieces since it arrived are surely new.
        return [row for row in rows if row["time_s"] > origin["created_s"]]
    return [row for row in rows if row["id"] not in trained_on]
