"""Which pieces to label next, and their labels."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from catchline.core.columns import Column, one_spelling
from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.line.record import labelling
from catchline.line.record.queries import labels as queries
from catchline.line.record.queries import lots, models
from catchline.line.record.store import Record
from catchline.web.refusals import ALREADY_UNDONE, LOT_TOO_LARGE, NO_SUCH_LABEL, ConfirmationError
from catchline.web.site import Change, Id, Json, Name, NameOrBlank, Query, Site

BATCH_SIZE = 12
MAX_AT_ONCE = 2000
MAX_SUGGESTIONS = 12
Labels = Annotated[dict[str, bool | int | float | Name], Field(min_length=1)]


class Reviewer(Query):
    # Made up by each open page, since two people may work under one name.
    reviewer: NameOrBlank = ""


class Queue(Reviewer):
    lane: str
    lot: Id | None = None
    skip: Annotated[list[Id], BeforeValidator(json.loads)] = Field(default_factory=list)


def queue(site: Site, record: Record, query: Queue) -> Json:
    """Two doubtful pieces, then one of the random sample, and so on; the others come last.

    Accuracy counts the sample's `ok` pieces alone, so the doubtful may all jump the queue.
    """
    station = site.station_of(record, query.lane)
    skipped = set(query.skip) | site.reservations.of_others(query.reviewer)
    count = BATCH_SIZE + len(skipped)

    def next_of(status: str, sampled: bool) -> list[int]:
        shuffled = sampled and status == "ok"
        ids = queries.waiting(
            record, query.lane, query.lot, status, sampled=sampled, count=count, shuffled=shuffled
        )
        return [piece_id for piece_id in ids if piece_id not in skipped]

    doubtful = next_of("unsure", sampled=False) + next_of("unsure", sampled=True)
    doubtful.sort(reverse=True)
    turns = zip_longest(doubtful[::2], doubtful[1::2], next_of("ok", sampled=True))
    ids = [piece_id for turn in turns for piece_id in turn if piece_id]
    ids += next_of("ok", sampled=False)
    return {
        "pieces": [site.piece_json(record.row(piece_id)) for piece_id in ids[:BATCH_SIZE]],
        "suggestions": {
            label.name: list(dict.fromkeys(_words(site, record, query.lane, label).values()))
            for label in station.labels
            if label.kind == "text"
        },
    }


def _words(site: Site, record: Record, lane: str, label: Column) -> dict[str, str]:
    """A label's words by each spelling: what the lane's models answer, then the plant's own."""
    station = site.station_of(record, lane)
    titles = station.translations.get().titles if station.translations else {}
    words: dict[str, str] = {}
    for job in models.jobs_of(record, lane):
        model_id = record.job_row(lane, job["job"])["model_id"]
        for word in site.declarations.of(record, station, model_id).answers.get(label.name, ()):
            for spelling in (word, *titles.get(f"{label.name}={word}", ())):
                words.setdefault(one_spelling(spelling), word)
    for word in queries.recent_answers(record, lane, label.name)[:MAX_SUGGESTIONS]:
        words.setdefault(one_spelling(word), word)
    return words


class Reservation(Reviewer):
    id: Id


def reserve(site: Site, record: Record, query: Reservation) -> Json:
    """Whether the piece is still this reviewer's to label."""
    row = record.row(query.id)
    is_waiting = row["labels"] is None and row["raw_bytes"] > 0
    return {"reserved": is_waiting and site.reservations.take(query.reviewer, query.id)}


class Labelling(Change):
    id: Id
    labels: Labels
    # The labels that the piece had when the page showed it.
    shown: dict[str, Any] | None = None


def label(site: Site, record: Record, change: Labelling) -> Json:
    labels = _checked(site, record, record.row(change.id)["lane"], change, change.labels)
    with record.transaction():
        row = record.row(change.id)
        if (present := json.loads(row["labels"] or "null")) not in (None, change.shown, labels):
            *_, last = (each for each in queries.history(record, change.id) if not each["undone_s"])
            change.confirm("labelled_meanwhile", lane=row["lane"], who=last["who"], labels=present)
        return {"label_ids": [record.label(change.id, labels, change.who)], "labels": labels}


class LotLabelling(Change):
    lane: str
    lot: Id
    labels: Labels
    # What to do with pieces that are labelled otherwise. If there are any, it must be given.
    replace: bool | None = None


def label_lot(site: Site, record: Record, change: LotLabelling) -> Json:
    """For a batch that was sorted by hand before it ran."""
    labels = _checked(site, record, change.lane, change, change.labels)
    rows = queries.of_lot(record, change.lane, change.lot, MAX_AT_ONCE + 1)
    if len(rows) > MAX_AT_ONCE:
        raise InputError(LOT_TOO_LARGE(most=MAX_AT_ONCE))
    present = {row["id"]: json.loads(row["labels"] or "{}") for row in rows}
    same = {piece_id for piece_id, old in present.items() if old | labels == old}
    other = {piece_id for piece_id, old in present.items() if labels | old != old | labels}
    if other and change.replace is None:
        unlabelled_count = len(present) - len(same) - len(other)
        raise ConfirmationError("relabel", count=len(other), unlabelled_count=unlabelled_count)
    kept = set() if change.replace else other
    with record.transaction():
        piece_ids = sorted(present.keys() - same - kept)
        if label_ids := labelling.add_to_pieces(record, piece_ids, labels, change.who):
            lot = lots.by_id(record, change.lot)
            record.audit(
                *(change.who, change.lane, "label_lot"),
                lot_id=change.lot,
                name=lot and lot["name"],
                count=len(label_ids),
                labels=labels,
            )
    left_out = queries.left_out_of_lot(record, change.lane, change.lot)
    return {"label_ids": label_ids, "left_out": left_out | {"same": len(same), "kept": len(kept)}}


class Undoing(Change):
    label_ids: Annotated[list[Id], Field(min_length=1, max_length=MAX_AT_ONCE)]


def undo(_: Site, record: Record, change: Undoing) -> Json:
    """Takes back these very labels. One that was given to a piece since then stands."""
    with record.transaction():
        if not (rows := labelling.standing(record, change.label_ids)):
            raise InputError(ALREADY_UNDONE())
        if others := sorted({row["who"] for row in rows} - {change.who}):
            change.confirm("undo_of_others", names=others)
        labelling.undo(record, change.label_ids)
        for lane, count in Counter(row["lane"] for row in rows).items():
            piece_id = rows[0]["piece_id"] if len(rows) == 1 else None
            record.audit(change.who, lane, "undo_labels", count=count, piece_id=piece_id)
    return {"count": len(rows), "replaced_count": sum(row["replaced"] for row in rows)}


def _checked(
    site: Site, record: Record, lane: str, change: Change, given: Mapping[str, Any]
) -> Json:
    """The labels as the record keeps them. An unlikely number must be confirmed."""
    station = site.station_of(record, lane)
    columns = _columns(station, list(given))
    labels = {label.name: label.parse(given[label.name]) for label in columns}
    unlikely = []
    for label in columns:
        value = labels[label.name]
        if label.kind == "text":
            labels[label.name] = _words(site, record, lane, label).get(one_spelling(value), value)
        elif label.plausible and not label.plausible[0] <= value <= label.plausible[1]:
            unlikely.append({"name": label.name, "value": value, "range": label.plausible})
    if unlikely:
        change.confirm("unlikely", lane=lane, values=unlikely)
    return labels


def _columns(station: Station, names: Sequence[str]) -> list[Column]:
    columns = {label.name: label for label in station.labels}
    if unknown := set(names) - columns.keys():
        known = ", ".join(columns)
        raise InputError(NO_SUCH_LABEL(station=station.name, name=min(unknown), names=known))
    return [columns[name] for name in names]
