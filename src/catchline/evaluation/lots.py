"""A lot's summary: counts by class, and statistics of what was measured."""

import math
from collections import Counter, defaultdict
from typing import Any

from catchline.core.declaration.station import Station
from catchline.core.verdict import Status, Verdict


class LotSummary:
    """Running totals. Only `ok` pieces join a class; the others are counted by status."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._counts: Counter[tuple[Any, ...]] = Counter()
        self._sums: dict[tuple[tuple[Any, ...], str], list[float]] = defaultdict(lambda: [0, 0, 0])
        self._passed: dict[str | None, list[dict[str, Any]]] = defaultdict(list)

    def add(self, verdict: Verdict, group: str | None = None) -> None:
        ok = verdict.status == Status.OK
        classes = (verdict.values.get(name) if ok else None for name in self._station.lot_keys)
        key = (group, verdict.status.value, *classes)
        self._counts[key] += 1
        for name in self._station.lot_measures:
            if (value := verdict.values.get(name)) is not None:
                sums = self._sums[key, name]
                sums[:] = sums[0] + 1, sums[1] + value, sums[2] + value * value
        if ok and self._station.lot_figures:
            station = self._station
            names = (*station.lot_keys, *station.lot_measures, *station.lot_figure_values)
            self._passed[group].append({name: verdict.values.get(name) for name in names})

    def figures(self) -> list[dict[str, Any]]:
        """The station's own figures for each group that has any."""
        if self._station.lot_figures is None:
            return []
        figures_of = self._station.lot_figures.get()
        lines = [(group, figures_of(pieces)) for group, pieces in self._passed.items()]
        return [{"group": group, **figures} for group, figures in lines if figures]

    def lines(self) -> list[dict[str, Any]]:
        statuses = list(Status)
        lines = []
        for key in sorted(self._counts, key=lambda k: (k[0] or "", statuses.index(k[1]), str(k))):
            line = dict(zip(("group", "status", *self._station.lot_keys), key, strict=True))
            line["count"] = self._counts[key]
            for name in self._station.lot_measures:
                count, total, squares = self._sums[key, name]
                spread = max(0, squares - total**2 / count) / (count - 1) if count > 1 else None
                line[f"{name}_mean"] = total / count if count else None
                line[f"{name}_sd"] = None if spread is None else math.sqrt(spread)
            lines.append(line)
        return lines
