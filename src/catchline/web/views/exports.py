"""A lot as a table, or its labelled pieces as a training sheet with their files."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from catchline.core.declaration.station import Station
from catchline.line.record.export import export_table, export_training_sheet, stations_of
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
    write = partial(_write, record.path, site.stations, query)
    stem = "-".join(words)[:70]
    return {"url": site.downloads.prepare(write, stem, f".{query.format}", query.ticket)}


def cancel(site: Site, _: Record, query: Ticket) -> Json:
    site.downloads.cancel(query.ticket)
    return {}


def _write(record_path: Path, stations: Mapping[str, Station], query: Export, path: Path) -> None:
    selection = Selection(lane=query.lane, lot_id=query.lot)
    with Record(record_path) as record:
        if query.format != "zip":
            export_table(record, path, selection)
            return
        folder = path.with_name("sheet")
        names = stations_of(record, selection.ids(record, intact=True, labelled=True))
        if len(names) < 2:
            export_training_sheet(record, stations, folder, selection)
        else:  # A sheet holds one station, so each gets a folder.
            for name in names:
                own = replace(selection, station=name)
                export_training_sheet(record, stations, folder / name, own)
    shutil.make_archive(str(path.with_suffix("")), "zip", folder)
    shutil.rmtree(folder)
