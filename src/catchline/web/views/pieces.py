"""Finding any piece, and all that is known of it."""

from starlette.responses import Response

from catchline.line.engine.entry import Outcome
from catchline.line.record import boxes
from catchline.line.record.queries import labels, pieces
from catchline.line.record.store import Record
from catchline.web.pictures.gallery import LARGE_PX, SMALL_PX
from catchline.web.site import Id, Json, Query, Site, decoded

PAGE_SIZE = 25


class Search(Query):
    id: Id | None = None
    number: Id | None = None
    lane: str | None = None
    lot: Id | None = None
    outcome: Outcome | None = None
    labelled: bool = False
    until_s: float | None = None
    # The last id of the page before.
    before: Id = pieces.NO_LIMIT


def find(site: Site, record: Record, search: Search) -> Json:
    wanted = pieces.PieceFilter(
        id=search.id,
        number=search.number,
        lane=search.lane,
        lot_id=search.lot,
        outcome=search.outcome,
        labelled=search.labelled,
        until_s=search.until_s,
        before_id=search.before,
    )
    rows = pieces.find(record, wanted, PAGE_SIZE + 1)
    return {
        "pieces": [site.piece_json(row) for row in rows[:PAGE_SIZE]],
        "more": len(rows) > PAGE_SIZE,
    }


class One(Query):
    id: Id


def detail(site: Site, record: Record, query: One) -> Json:
    row = record.row(query.id)
    box = boxes.box_of(record, query.id)
    model = None if row["model_id"] is None else record.model_row(row["model_id"])
    return site.piece_json(row) | {
        "model": model and {name: model[name] for name in ("id", "name", "simulated")},
        "box": box and {name: box[name] for name in ("number", "chute")},
        "history": [decoded(label, "labels") for label in labels.history(record, query.id)],
    }


class Picture(One):
    large: bool = False


def picture(site: Site, _: Record, query: Picture) -> Response:
    drawn = site.gallery.picture(query.id, LARGE_PX if query.large else SMALL_PX)
    return Response(drawn, media_type="application/json")
