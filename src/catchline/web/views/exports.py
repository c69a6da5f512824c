"""A lot as a table, or its labelled pieces as a training sheet with their files."""

import re
from functools import partial
from typing import Literal

from catchline.line.record.export import write_download
from catchline.line.record.queries import lots
from catchline.line.record.selection import Selection
from catchline.line.record.store import Record
from catchline.web.site import Id, Json, NameOrBlank, Query, Site


class Ticket(Query):
    ticket: NameOrBlank = ""


class Export(Ticket):
    format: Literal["csv", "xlsx", "zip"]
    lot: Id | None = None
    lane: str | None = None


def export(site: Site, record: Record, query: Export) -> Json:
    lot = lots.by_id(record, query.lot)
    # Letters and digits of any script, and nothing that a file system or a header would act on.
    words = re.findall(r"\w+", f"catchline {lot['name'] if lot else ''} {query.lane or ''}")
    selection = Selection(lane=query.lane, lot_id=query.lot)
    write = partial(write_download, record.path, site.stations, selection)
    stem = "-".join(words)[:70]
    return {"url": site.downloads.prepare(write, stem, f".{query.format}", query.ticket)}


def cancel(site: Site, _: Record, query: Ticket) -> Json:
    site.downloads.cancel(query.ticket)
    return {}
