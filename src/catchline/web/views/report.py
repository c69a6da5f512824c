"""The report of a shift. That of a lot is its summary."""

from catchline.core.errors import InputError
from catchline.line.record.queries import lots, shifts
from catchline.line.record.store import Record
from catchline.web.refusals import BAD_PERIOD
from catchline.web.site import Json, Query, Site
from catchline.web.views.figures import by_station

MAX_DAYS = 31


class Shift(Query):
    since_s: float
    until_s: float
    lane: str | None = None


def of_shift(site: Site, record: Record, query: Shift) -> Json:
    if not 0 < query.until_s - query.since_s <= MAX_DAYS * 86400:
        raise InputError(BAD_PERIOD(days=MAX_DAYS))
    period = shifts.Period(query.since_s, query.until_s)
    lanes = [record.lane_row(query.lane)] if query.lane else lots.all_lanes(record)
    names = [lane["name"] for lane in lanes]
    return {
        "lots": [dict(lot) for lot in shifts.lots_run(record, names, period)],
        "operators": shifts.operators(record, names, period),
        "stations": by_station(site.stations, record, lanes, None, period),
    }
