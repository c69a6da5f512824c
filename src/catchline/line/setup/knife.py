"""Fitting the map from the scan's frame to the knife's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from catchline.core.columns import Column
from catchline.core.errors import InputError
from catchline.formats.sheets import read_sheet
from catchline.line.engine.knife import SCALE_RANGE, Knife
from catchline.line.setup import reasons

MIN_PAIRS = 4  # Three always fit exactly, and so would hide a mistake.
MIN_SPREAD_MM = 5.0
TOLERANCE_MM = 1.0
_ANY_MM = (-1e6, 1e6)
_COLUMNS = (
    Column("along_mm", "number", "along the belt; see docs/explanation/fish.md", bounds=_ANY_MM),
    Column("across_mm", "number", "from a profile's first point", bounds=_ANY_MM),
    Column("knife_x_mm", "number", "along the belt, in the knife's frame", bounds=_ANY_MM),
    Column("knife_y_mm", "number", "across the belt, in the knife's frame", bounds=_ANY_MM),
)


def read_pairs(sheet: Path) -> tuple[list[list[float]], list[str]]:
    """Each row's along, across, knife x and knife y, and the rows' ids."""
    rows = read_sheet(sheet, _COLUMNS)
    for row in rows:
        for column in _COLUMNS:
            if column.name not in row.cells:
                problem = row.faults.get(column.name, f"{column.name} is missing. Add it.")
                raise InputError(f"{sheet}, row {row.id}: {problem}")
    return [[row.cells[column.name] for column in _COLUMNS] for row in rows], [r.id for r in rows]


def fit_knife(
    pairs_mm: ArrayLike, names: Sequence[str], tolerance_mm: float = TOLERANCE_MM
) -> tuple[Knife, float]:
    """The least-squares map through rows of along, across, knife x and y, and its worst miss."""
    sensor, knife = np.hsplit(np.asarray(pairs_mm, dtype=float).reshape(-1, 4), 2)
    if len(sensor) < MIN_PAIRS:
        raise InputError(reasons.TOO_FEW_MARKS(needed=MIN_PAIRS, count=len(sensor)))
    if np.linalg.eigvalsh(np.cov(sensor.T))[0] < MIN_SPREAD_MM**2:
        raise InputError(reasons.MARKS_IN_LINE())
    matrix = np.linalg.lstsq(np.column_stack([sensor, np.ones(len(sensor))]), knife)[0].T
    matrix = matrix.round(6) + 0.0  # Never -0.
    most, least = np.linalg.svd(matrix[:, :2], compute_uv=False)
    if least < SCALE_RANGE[0] or most > SCALE_RANGE[1]:
        raise InputError(reasons.MARKS_DISAGREE(least=least, most=most))
    fitted = Knife(x=tuple(matrix[0]), y=tuple(matrix[1]))
    misses_mm = np.linalg.norm(fitted.to_knife_frame(sensor) - knife, axis=1)
    worst = int(misses_mm.argmax())
    if not misses_mm[worst] <= tolerance_mm:
        raise InputError(
            reasons.MARK_MISSED(
                name=names[worst], miss_mm=misses_mm[worst], tolerance_mm=tolerance_mm
            )
        )
    return fitted, float(misses_mm[worst])
