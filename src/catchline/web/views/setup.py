"""The declarations that the page builds itself from."""

import math

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.declaration.translations import Translations
from catchline.line.record.queries import lots
from catchline.line.record.store import Record
from catchline.web.site import Json, Query, Site
from catchline.web.views.accuracy import label_choices


def describe(site: Site, record: Record, _: Query) -> Json:
    lanes = [{"name": lane["name"], "station": lane["station"]} for lane in lots.all_lanes(record)]
    names = {lane["station"] for lane in lanes}
    return {"stations": {name: _station(site.stations.get(name)) for name in names}, "lanes": lanes}


def _station(station: Station | None) -> Json:
    if station is None:  # A plug-in that has been removed. Its old lots still show.
        lists = ("labels", "shown", "lot_keys", "lot_measures")
        return {"titles": {}, "advice": {}, "rejects": {}} | {name: [] for name in lists}
    translations = station.translations.get() if station.translations else Translations()
    titles = {
        column.name: (column.name.replace("_", " "), chinese)
        for column in station.columns
        if (chinese := next((alias for alias in column.aliases if not alias.isascii()), None))
    }
    return {
        "advice": dict(translations.advice),
        "titles": titles | dict(translations.titles),
        "labels": [_label(label) for label in station.labels],
        "shown": station.shown,
        "rejects": dict(station.rejects),
        "lot_keys": station.lot_keys,
        "lot_measures": station.lot_measures,
    }


def _label(label: Column) -> Json:
    return {
        "name": label.name,
        "kind": label.kind,
        "choices": label_choices(label),
        "most": label.bounds[1] if math.isfinite(label.bounds[1]) else None,
        "drag_panel": label.drag_panel,
        "measure_names": label.measure_names,
    }
