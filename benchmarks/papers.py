"""The papers' experiments on simulated animals: each report's scores, and how long it takes."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import catchline
from benchmarks.harness import Figure
from catchline.core.declaration.exhibits import Spread, Table


def run(quick: bool) -> Iterator[Figure]:
    for station in ("shrimp", "crab", "fish"):
        start_s = time.perf_counter()
        with TemporaryDirectory() as folder:
            report, seeds = Path(folder, "report.html"), 1 if quick else None
            reproduction = catchline.reproduce(station, report=report, seeds=seeds)
        yield Figure(f"reproduce {station}", time.perf_counter() - start_s, "s", "simulated")
        for exhibit in reproduction.exhibits:
            if isinstance(exhibit, Table):
                yield from _scores(f"{station}, {exhibit.number or exhibit.title}", exhibit)


def _scores(title: str, table: Table) -> Iterator[Figure]:
    block = ""
    for first, *cells in table.rows:
        block = first or block
        row = (
            f"{block} {cells[0]}"
            if table.header[1][0] == "" and isinstance(cells[0], str)
            else block
        )
        for column, cell in zip(table.header[1:], cells, strict=True):
            if isinstance(cell, Spread) and np.isfinite(cell.values).any():
                span = f"{np.nanmin(cell.values):.3g} to {np.nanmax(cell.values):.3g}"
                name = f"{title}, {row}, {' '.join(column).strip()} ({span})"
                yield Figure(name, float(np.nanmean(cell.values)), "", "simulated")
