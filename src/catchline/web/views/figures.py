"""One station's figures for a lot or a shift, from the record's running totals."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from catchline.core.declaration.station import Station
from catchline.line.record import boxes, downtime
from catchline.line.record.database import Row
from catchline.line.record.queries import lots, shifts
from catchline.line.record.queries.pieces import PieceFilter, find
from catchline.line.record.store import Record, reasons_from_json
from catchline.line.record.totals import EVERY_PIECE
from catchline.web.reasons import translated
from catchline.web.recent import fate_of
from catchline.web.site import Json

FIGURE_PIECES = 2000


class _Sums:
    def __init__(self) -> None:
        self.count, self.total, self.squares = 0, 0.0, 0.0

    def add(self, total: lots.Total) -> None:
        self.count += total.piece_count
        self.total += total.sum
        self.squares += total.squares

    def statistics(self) -> Json:
        if not self.count:
            return {"total": 0, "mean": None, "deviation": None}
        variance = max(self.squares - self.total**2 / self.count, 0) / max(self.count - 1, 1)
        return {
            "total": self.total,
            "mean": self.total / self.count,
            "deviation": math.sqrt(variance),
        }


def figures_of(station: Station | None, totals: Iterable[lots.Total]) -> Json:
    """Classes and statistics are of `ok` pieces. `total_all` has every piece that was measured."""
    outcomes, fates, classes = Counter[str](), Counter[str](), Counter[str]()
    class_totals: defaultdict[str, defaultdict[str, float]] = defaultdict(
        lambda: defaultdict(float)
    )
    sure: defaultdict[str, _Sums] = defaultdict(_Sums)
    every: defaultdict[str, _Sums] = defaultdict(_Sums)
    for total in totals:
        if total.measure == EVERY_PIECE:
            outcomes[total.outcome] += total.piece_count
            fates[fate_of(station, total.outcome, json.loads(total.lot_keys))] += total.piece_count
            if total.lot_keys != "{}":
                classes[total.lot_keys] += total.piece_count
            continue
        every[total.measure].add(total)
        if total.outcome == "ok":
            sure[total.measure].add(total)
            class_totals[total.lot_keys][total.measure] += total.sum
    return {
        "outcomes": outcomes,
        "fates": fates,
        "classes": [
            {"keys": json.loads(keys), "count": count, "totals": class_totals[keys]}
            for keys, count in classes.most_common()
        ],
        "measures": {
            name: sure[name].statistics() | {"total_all": sums.total, "count_all": sums.count}
            for name, sums in every.items()
        },
    }


def lanes_by_station(lanes: Iterable[Row]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for lane in lanes:
        found.setdefault(lane["station"], []).append(lane["name"])
    return found


def details_of(
    station: Station | None,
    record: Record,
    lanes: Sequence[str],
    lot_id: int | None,
    period: shifts.Period,
) -> Json:
    """The causes of rechecks, each lane's time by state, boxes, and the station's own figures."""
    causes = [
        {
            "cause": row["cause"],
            "count": row["count"],
            "reasons": translated(reasons_from_json(row["example"], None)),
        }
        for row in shifts.recheck_causes(record, lanes, lot_id, period)
    ]
    states = [
        {"lane": lane, "state": state, "count": count, "duration_s": duration_s}
        for lane, state, count, duration_s in downtime.state_times(record, lanes, lot_id, *period)
    ]
    own = _own_figures(station, record, lanes, lot_id, period)
    packed = [dict(row) for row in boxes.packing(record, lot_id, *period) if row["lane"] in lanes]
    return {"lanes": lanes, "causes": causes, "states": states, "boxes": packed} | own


def _own_figures(
    station: Station | None,
    record: Record,
    lanes: Sequence[str],
    lot_id: int | None,
    period: shifts.Period,
) -> Json:
    """A station's own figures need single pieces, so they come from each lane's latest."""
    if station is None or station.lot_figures is None:
        return {"figures": {}}
    names, results = (*station.lot_keys, *station.lot_measures), []
    wanted = PieceFilter(lot_id=lot_id, outcome="ok", until_s=period.until_s)
    for lane in lanes:
        if lot_id is None:
            totals = shifts.totals(record, [lane], period)
        else:
            totals = lots.totals(record, lot_id, [lane])
        if any(total.measure in names for total in totals):
            rows = find(record, replace(wanted, lane=lane), FIGURE_PIECES)
            results += [json.loads(r["results"]) for r in rows if r["time_s"] >= period.since_s]
    names += station.lot_figure_values
    pieces = ({name: each.get(name) for name in names} for each in results)
    return {"figures": dict(station.lot_figures.get()(pieces)), "figures_count": len(results)}
