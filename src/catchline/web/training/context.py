"""Training on the record's labelled pieces, and comparing models on those that neither saw."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from catchline.core.declaration.station import Station
from catchline.core.method import Example, keeping_small_pieces
from catchline.core.model import Model
from catchline.evaluation.examples import from_piece
from catchline.evaluation.scores import score
from catchline.evaluation.training import inspect_all, train
from catchline.line.record.database import Row
from catchline.line.record.queries import labels
from catchline.line.record.selection import groups_of
from catchline.line.record.store import Record, group_of
from catchline.web.reasons import translated
from catchline.web.training.holdout import choose_holdout

MAX_COMPARED = 2000


def examples_of(record: Record, station: Station, rows: Iterable[Row]) -> list[Example]:
    examples = [
        from_piece(
            station,
            str(row["id"]),
            partial(record.piece, row["id"]),
            json.loads(row["labels"]),
            [column.name for column in station.inputs],
            group=group_of(row),
            simulated=bool(row["simulated"]),
        )
        for row in rows
    ]
    return keeping_small_pieces(examples)


@dataclass(frozen=True)
class TrainingContext:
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
            read_s, examples = time.time(), self._labelled(record)
            seen_lots = groups_of(record, list(self._seen_by(record, self.current_id)))
            holdout = choose_holdout(self.station, examples, seen_lots)
            training = [example for example in examples if example not in holdout]
            source = f"the record of {', '.join(self.lanes)}"
            model = train(self.station, training, method, options, source=source)
            training_ids = [int(example.id) for example in training]
            comparison = self._compare(record, model, examples, set(training_ids))
            return model, training_ids, comparison | {"read_s": read_s}

    def compare(self, model_id: int) -> dict[str, Any]:
        with Record(self.record_path) as record:
            model, seen_ids = self._model(record, model_id), self._seen_by(record, model_id)
            read_s, examples = time.time(), self._labelled(record)
            return self._compare(record, model, examples, seen_ids) | {"read_s": read_s}

    def _compare(
        self, record: Record, model: Model, labelled: list[Example], seen_ids: Set[int]
    ) -> dict[str, Any]:
        """On the lots that neither model has seen or, with none, on the pieces."""
        models = {"candidate": model}
        if self.current_id is not None:
            models["current"] = self._model(record, self.current_id)
        seen_ids = seen_ids | self._seen_by(record, self.current_id)
        seen_lots = groups_of(record, list(seen_ids))
        unseen = [example for example in labelled if int(example.id) not in seen_ids]
        of_new_lots = [example for example in unseen if example.group not in seen_lots]
        examples = (of_new_lots or unseen)[-MAX_COMPARED:]
        return {
            "against": self.current_id,
            "count": len(examples),
            "ids": [int(example.id) for example in examples],
            "notes": translated(model.notes()),
            "new_lots": len({example.group for example in examples} - seen_lots),
            "simulated": any(example.simulated for example in examples),
            "scores": {
                role: score(self.station, examples, list(inspect_all(each, examples)))
                for role, each in models.items()
                if examples
            },
        }

    def _labelled(self, record: Record) -> list[Example]:
        return examples_of(record, self.station, labels.labelled(record, self.lanes, self.job))

    def _model(self, record: Record, model_id: int) -> Model:
        return record.model(model_id, {self.station.name: self.station})

    def _seen_by(self, record: Record, model_id: int | None) -> set[int]:
        if model_id is None:
            return set()
        origin = record.model_row(record.model_row(model_id)["origin_id"])
        trained_on = set(json.loads(origin["trained_on"]))
        if trained_on or not json.loads(origin["card"])["animal_count"]:
            return trained_on
        # Trained elsewhere, perhaps on an export: only pieces since it arrived are surely new.
        return labels.labelled_until(record, self.station.name, origin["created_s"])
