"""A reproduction as one self-contained HTML file."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from catchline.core.declaration.exhibits import Cell, Figure, Table
from catchline.evaluation.report.page import write_page
from catchline.evaluation.reproduction import Reproduction
from catchline.evaluation.reproduction.drawing import draw


def write_report(reproduction: Reproduction, path: Path) -> None:
    write_page(
        "reproduction/report.html",
        path,
        reproduction=reproduction,
        data=reproduction.data,
        exhibits=[
            (each, isinstance(each, Table), draw(each) if isinstance(each, Figure) else None)
            for each in reproduction.exhibits
        ],
        describe=describe,
        spans=_spans,
    )


def describe(cell: Cell) -> tuple[str, str]:
    """A cell's main text, and the small line below it."""
    if isinstance(cell, str):
        return cell, ""
    values = np.array(cell.values, dtype=float)
    known = values[np.isfinite(values)]
    if not len(known):
        return "no result", ""
    mean, low, high = (f"{x:z.{cell.digits}f}" for x in (known.mean(), known.min(), known.max()))
    remarks = [f"{low} to {high}"] * (len(known) > 1)
    remarks += [f"{len(known)} of {len(values)} runs"] * (len(known) < len(values))
    return mean, ", ".join(remarks)


def _spans(header: Sequence[tuple[str, str]]) -> list[tuple[str, int]]:
    return [(name, len(list(same))) for name, same in groupby(first for first, _ in header)]
