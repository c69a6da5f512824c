"""Which pieces to label next, and their labels."""

import json
import time
from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from catchline.core.errors import InputError
from catchline.core.station import Station
from catchline.line.record.store import Record
from catchline.web.site import Change, Id, Json, Name, Query, Site, piece_json
from catchline.web.views.lots import id_range

BATCH_SIZE = 12
MAX_AT_ONCE = 2000
Labels = Annotated[dict[str, bool | int | float | Name], Field(min_length=1)]

_WAITING = """
    SELECT id FROM pieces INDEXED BY pieces_to_review
    WHERE raw_bytes > 0 AND labels IS NULL AND lane = :lane AND sampled = {sampled}
    AND status = '{status}' AND id BETWEEN :first AND :last AND (:lot IS NULL OR lot_id = :lot)
"""
# Shuffled the same way each time, so that stopping at any point leaves a fair sample.
_SHUFFLED = "ORDER BY id * 2654435761 % 4294967296"


class Queue(Query):
    lane: str
    lot: Id | None = None
    skip: Annotated[list[Id], BeforeValidator(json.loads)] = Field(default_factory=list)


def queue(site: Site, record: Record, query: Queue) -> Json:
    """Two doubtful pieces, then one of the random sample, and so on; the others come last.

    Accuracy counts the sample's `ok` pieces alone, so the doubtful may all jump the queue.
    """
    station = site.station_of(record, query.lane)
    given = _bounds(record, query.lane, query.lot)
    skipped = set(query.skip)

    def waiting(sampled: int, status: str, order: str = "ORDER BY id DESC") -> list[int]:
        sql = f"{_WAITING.format(sampled=sampled, status=status)} {order} LIMIT :limit"
        rows = record.db.execute(sql, given | {"limit": BATCH_SIZE + len(skipped)})
        return [piece_id for (piece_id,) in rows if piece_id not in skipped]

    doubtful = sorted(waiting(0, "unsure") + waiting(1, "unsure"), reverse=True)
    sample = waiting(1, "ok", _SHUFFLED)
    turns = zip_longest(doubtful[::2], doubtful[1::2], sample)
    ids = [piece_id for turn in turns for piece_id in turn if piece_id] + waiting(0, "ok")
    return {
        "pieces": [piece_json(record.row(piece_id)) for piece_id in ids[:BATCH_SIZE]],
        "suggestions": {
            label.name: _texts_in_use(record, query.lane, label.name)
            for label in station.labels
            if label.kind == "text"
        },
    }


def _bounds(record: Record, lane: str, lot_id: int | None) -> Json:
    first, last = id_range(record, lot_id)
    return {"lane": lane, "lot": lot_id, "first": first, "last": last}


def _texts_in_use(record: Record, lane: str, name: str) -> list[str]:
    """Such as the plant's grades: what people have typed lately, and what the model answers."""
    latest = "SELECT DISTINCT json_extract(cell, :path) FROM (SELECT {} AS cell FROM pieces " + (
        "WHERE lane = :lane {} ORDER BY id DESC LIMIT 500)"
    )
    query = (
        f"{latest.format('labels', 'AND labels IS NOT NULL')} UNION {latest.format('results', '')}"
    )
    rows = record.db.execute(query, {"lane": lane, "path": f"$.{name}"})
    return [str(text) for (text,) in rows if text is not None][:12]


class Labelling(Change):
    id: Id
    labels: Labels


def label(site: Site, record: Record, change: Labelling) -> Json:
    station = site.stations[record.row(change.id)["station"]]
    record.label(change.id, _parsed(station, change.labels), change.who)
    return {"ids": [change.id]}


class LotLabelling(Change):
    lane: str
    lot: Id
    labels: Labels


def label_lot(site: Site, record: Record, change: LotLabelling) -> Json:
    """For a batch that was sorted by hand before it ran."""
    labels = _parsed(site.station_of(record, change.lane), change.labels)
    query = " UNION ALL ".join(
        _WAITING.format(sampled=sampled, status=status)
        for sampled in (0, 1)
        for status in ("ok", "unsure")
    )
    given = _bounds(record, change.lane, change.lot)
    ids = [row["id"] for row in record.db.execute(f"{query} LIMIT {MAX_AT_ONCE + 1}", given)]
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
