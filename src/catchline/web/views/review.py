"""Which pieces to label next, and their labels."""

import json
import time
from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.line.record.queries.labels import recent_answers, waiting
from catchline.line.record.store import Record
from catchline.web.site import Change, Id, Json, Name, Query, Site, piece_json

BATCH_SIZE = 12
MAX_AT_ONCE = 2000
MAX_SUGGESTIONS = 12
Labels = Annotated[dict[str, bool | int | float | Name], Field(min_length=1)]


class Queue(Query):
    lane: str
    lot: Id | None = None
    skip: Annotated[list[Id], BeforeValidator(json.loads)] = Field(default_factory=list)


def queue(site: Site, record: Record, query: Queue) -> Json:
    """Two doubtful pieces, then one of the random sample, and so on; the others come last.

    Accuracy counts the sample's `ok` pieces alone, so the doubtful may all jump the queue.
    """
    station = site.station_of(record, query.lane)
    skipped = set(query.skip)
    count = BATCH_SIZE + len(skipped)

    def next_of(status: str, sampled: bool) -> list[int]:
        shuffled = sampled and status == "ok"
        ids = waiting(
            record, query.lane, query.lot, status, sampled=sampled, count=count, shuffled=shuffled
        )
        return [piece_id for piece_id in ids if piece_id not in skipped]

    doubtful = next_of("unsure", sampled=False) + next_of("unsure", sampled=True)
    doubtful.sort(reverse=True)
    turns = zip_longest(doubtful[::2], doubtful[1::2], next_of("ok", sampled=True))
    ids = [piece_id for turn in turns for piece_id in turn if piece_id]
    ids += next_of("ok", sampled=False)
    return {
        "pieces": [piece_json(record.row(piece_id)) for piece_id in ids[:BATCH_SIZE]],
        "suggestions": {
            label.name: recent_answers(record, query.lane, label.name)[:MAX_SUGGESTIONS]
            for label in station.labels
            if label.kind == "text"
        },
    }


class Labelling(Change):
    id: Id
    labels: Labels


def label(site: Site, record: Record, change: Labelling) -> Json:
    station = site.station_of(record, record.row(change.id)["lane"])
    record.label(change.id, _parsed(station, change.labels), change.who)
    return {"ids": [change.id]}


class LotLabelling(Change):
    lane: str
    lot: Id
    labels: Labels


def label_lot(site: Site, record: Record, change: LotLabelling) -> Json:
    """For a batch that was sorted by hand before it ran."""
    labels = _parsed(site.station_of(record, change.lane), change.labels)
    ids = sorted(
        piece_id
        for sampled in (False, True)
        for status in ("ok", "unsure")
        for piece_id in waiting(
            record, change.lane, change.lot, status, sampled=sampled, count=MAX_AT_ONCE + 1
        )
    )
    if len(ids) > MAX_AT_ONCE:
        raise InputError(
            f"This lot has more than {MAX_AT_ONCE} pieces to label, the limit for one step. "
            "Run sorted batches as smaller lots."
        )

    def label_if_kept(piece_id: int) -> None:
        if record.row(piece_id)["raw_bytes"]:
            record.label(piece_id, labels, change.who)
            labelled.append(piece_id)

    labelled: list[int] = []
    _in_short_turns(record, ids, label_if_kept)
    record.audit(
        change.who, change.lane, "label_lot", lot_id=change.lot, count=len(labelled), labels=labels
    )
    return {"ids": labelled}


class Undoing(Change):
    ids: Annotated[list[Id], Field(min_length=1, max_length=MAX_AT_ONCE)]


def undo(_: Site, record: Record, change: Undoing) -> Json:
    _in_short_turns(record, change.ids, lambda piece_id: record.undo_label(piece_id, change.who))
    return {}


def _in_short_turns(record: Record, ids: list[int], write: Callable[[int], None]) -> None:
    """The line's next verdict waits for any transaction, so each is brief and leaves a gap."""
    for start in range(0, len(ids), 10):
        with record.transaction():
            for piece_id in ids[start : start + 10]:
                write(piece_id)
        time.sleep(0.02)


def _parsed(station: Station, labels: Mapping[str, Any]) -> Json:
    columns = {label.name: label for label in station.labels}
    if unknown := labels.keys() - columns.keys():
        raise InputError(
            f"{station.name} has no label {min(unknown)!r}. Use: {', '.join(columns)}."
        )
    return {name: columns[name].parse(cell) for name, cell in labels.items()}
