"""One station's figures for a lot or a shift, from the record's running totals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from pydantic_core import from_json

from catchline.core.declaration.station import Station
from catchline.line.record import boxes, downtime
from catchline.line.record.database import Row
from catchline.line.record.queries import lots, pieces, shifts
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
            fates[fate_of(station, total.outcome, from_json(total.lot_keys))] += total.piece_count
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
            {"keys": from_json(keys), "count": count, "totals": class_totals[keys]}
            for keys, count in classes.most_common()
        ],
        "measures": {
            name: sure[name].statistics() | {"total_all": sums.total, "count_all": sums.count}
            for name, sums in every.items()
        },
    }


def by_station(
    stations: Mapping[str, Station],
    record: Record,
    lanes: Iterable[Row],
    lot_id: int | None,
    period: shifts.Period,
) -> list[Json]:
    """Each station's figures, causes of rechecks, time by state and boxes. Of a lot or a period."""
    own_lanes: dict[str, list[str]] = {}
    for lane in lanes:
        own_lanes.setdefault(lane["station"], []).append(lane["name"])
    if not own_lanes:
        return []
    causes = shifts.recheck_causes(record, lot_id, period)
    packed = boxes.packing(record, lot_id, *period)
    parts = []
    for name, own in own_lanes.items():
        totals = {
            lane: shifts.totals(record, [lane], period)
            if lot_id is None
            else lots.totals(record, lot_id, [lane])
            for lane in own
        }
        states = downtime.state_times(record, own, lot_id, *period)
        part = {
            "station": name,
            "lanes": own,
            "causes": _ranked([row for row in causes if row["lane"] in own]),
            "states": [
                {"lane": lane, "state": state, "count": count, "duration_s": duration_s}
                for lane, state, count, duration_s in states
            ],
            "boxes": [dict(row) for row in packed if row["lane"] in own],
        }
        part |= figures_of(stations.get(name), chain.from_iterable(totals.values()))
        parts.append(part | _own_figures(stations.get(name), record, totals, lot_id, period))
    return parts


def _ranked(causes: Sequence[Row]) -> list[Json]:
    counts, examples = Counter[str](), {}
    for row in causes:
        counts[row["cause"]] += row["count"]
        examples[row["cause"]] = row["example"]
    return [
        {
            "cause": cause,
            "count": counts[cause],
            "reasons": translated(reasons_from_json(examples[cause], None)),
        }
        for cause in sorted(counts, key=lambda cause: (-counts[cause], cause))
    ]


def _own_figures(
    station: Station | None,
    record: Record,
    totals: Mapping[str, Sequence[lots.Total]],
    lot_id: int | None,
    period: shifts.Period,
) -> Json:
    """A station's own figures need single pieces, so they come from each lane's latest."""
    if station is None or station.lot_figures is None:
        return {"figures": {}}
    results = [
        stored
        for lane, own in totals.items()
        if any(total.outcome == "ok" and total.measure in station.lot_measures for total in own)
        for stored in pieces.acted_on(record, lane, lot_id, *period, FIGURE_PIECES)
    ]
    names = (*station.lot_keys, *station.lot_measures, *station.lot_figure_values)
    values = ({name: each.get(name) for name in names} for each in map(from_json, results))
    return {"figures": dict(station.lot_figures.get()(values)), "figures_count": len(results)}
