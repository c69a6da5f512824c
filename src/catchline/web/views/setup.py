"""The declarations that the page builds itself from."""

from dataclasses import asdict

from catchline.core.columns import Column
from catchline.core.station import Station
from catchline.core.translations import Translations
from catchline.line.record.store import Record
from catchline.web.site import Json, Query, Site
from catchline.web.views.evidence import label_choices


def describe(site: Site, record: Record, _: Query) -> Json:
    lanes = record.db.execute("SELECT name, station FROM lanes ORDER BY rowid")
    return {
        "stations": {name: _station(station) for name, station in site.stations.items()},
        "lanes": [dict(lane) for lane in lanes],
    }


def _station(station: Station) -> Json:
    translations = station.translations.get() if station.translations else Translations()
    titles = {
        column.name: (column.name.replace("_", " "), chinese)
        for column in station.columns
        if (chinese := next((alias for alias in column.aliases if not alias.isascii()), None))
    }
    return asdict(translations) | {
        "titles": titles | dict(translations.titles),
        "labels": [_label(label) for label in station.labels],
        "shown": station.shown,
        "lot_keys": station.lot_keys,
        "lot_measures": station.lot_measures,
    }


def _label(label: Column) -> Json:
    return {
        "name": label.name,
        "kind": label.kind,
        "choices": label_choices(label),
        "drag_panel": label.drag_panel,
        "measure_names": label.measure_names,
    }
