"""Profilers' text exports: matrices, Gocator's sections, X, Y and Z blocks, and x, y, z lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.units import UNITS, plain
from catchline.formats import limits
from catchline.formats.dialect import find_dialect, sample_of
from catchline.formats.number_tables import NumberTable, parse_table
from catchline.formats.surfaces.cleaning import cloud, from_array, holds_points
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid

_AXIS = re.compile(r"(?:points?)?([xyz])(?:position|range|coordinate|坐标)?(.*)")
_CORNER = re.compile(r'"?Y\\X')
_DIGIT = re.compile(r"\d")


def parse_text(lines: Sequence[str], z_scale_mm: float | None) -> ProfileGrid | PointCloud:
    corner = next((at for at, line in enumerate(lines[:500]) if _CORNER.match(line)), None)
    if corner is not None:
        return _gocator(lines, corner)
    if blocks := _three_blocks(lines):
        return blocks
    table = parse_table(lines)
    values = table.values
    # A delimiter at the end of each line leaves an empty last column.
    if values.shape[1] > 1 and np.isnan(values[:, -1]).all():
        values = values[:, :-1]
    if holds_points(values):
        return _points(values, table)
    # Numbers or positions may head the columns, and stand beside the rows.
    if min(values.shape) > 3 and _is_axis(values[0, 1:], values[1, 1:]):
        values = values[1:]
    if min(values.shape) > 3 and _is_axis(values[:, 0], values[:, 1]):
        values = values[:, 1:]
    return from_array(values, z_scale_mm)


def _is_axis(edge: NDArray[np.float64], inner: NDArray[np.float64]) -> bool:
    """Whether the edge runs in even steps, which the heights beside it do not follow."""
    steps = np.diff(edge)
    even = np.ptp(steps) < 0.1 * abs(steps.mean())
    return bool(even and not np.ptp(edge - inner) < 0.1 * np.ptp(edge))


def _points(values: NDArray[np.float64], table: NumberTable) -> PointCloud:
    axes: dict[str, tuple[int, str]] = {}
    for at, name in enumerate(table.names):
        axis = _AXIS.fullmatch(plain(name.rpartition(":")[2]))
        if axis and (not axis[2] or axis[2] in UNITS["mm"] or re.search(r"[(\[]", name)):
            axes.setdefault(axis[1], (at, axis[2]))
    if len(axes) < 3:
        start = int(values.shape[1] > 3 and bool((np.diff(values[:, 0]) == 1).all()))
        return cloud(values[:, start : start + 3])
    points = values[:, [axes[axis][0] for axis in "xyz"]]
    units = {unit for _, unit in axes.values()}
    if units == {""}:
        return cloud(points)
    if not units <= UNITS["mm"].keys():
        raise InputError(
            f"The units of {', '.join(table.names)[:80]} are unknown. Give each axis mm or m."
        )
    return cloud(points * [UNITS["mm"][axes[axis][1]] for axis in "xyz"], unit_mm=1.0)


def _gocator(lines: Sequence[str], corner: int) -> ProfileGrid:
    """A grid with x along its top and y down its side, closed by End."""
    if sum(bool(_CORNER.match(line)) for line in lines) > 1:
        raise InputError("It holds several surfaces. Export one frame a file.")
    ends = (at for at in range(corner, len(lines)) if lines[at].lstrip('"').startswith("End"))
    end = next(ends, None)
    if end is None and any(line.lstrip('"').startswith("End") for line in lines[:corner]):
        raise InputError("It is cut short: its surface has no End line. Export it again.")
    # Blank lines above keep the line numbers that errors give.
    top = lines[corner].replace("Y\\X", "nan", 1)
    values = parse_table([*[""] * corner, top, *lines[corner + 1 : end]]).values
    values = values[:, [0, *np.flatnonzero(np.isfinite(values[0]))]]
    along_mm, across_mm, z_mm = values[1:, 0], values[0, 1:], values[1:, 1:]
    limits.POINTS.check(z_mm.size)
    step_mm, pitch_mm = _spacing(along_mm, "Y"), _spacing(across_mm, "X")
    z_mm = z_mm[:: 1 if step_mm > 0 else -1, :: 1 if pitch_mm > 0 else -1]
    grid = ProfileGrid(np.where(np.abs(z_mm) < 1e6, z_mm, np.nan).astype(np.float32))
    origin_mm = (float(along_mm.min()), float(across_mm.min()))
    return replace(grid, step_mm=abs(step_mm), pitch_mm=abs(pitch_mm), origin_mm=origin_mm)


def _spacing(positions_mm: NDArray[np.float64], axis: str) -> float:
    steps_mm = np.diff(positions_mm)
    if not steps_mm.size or not np.ptp(steps_mm) < 0.5 * abs(steps_mm.mean()):
        raise InputError(f"Its {axis} positions are not evenly spaced. Export a uniform surface.")
    return float(f"{steps_mm.mean():.9g}")


def _three_blocks(lines: Sequence[str]) -> PointCloud | None:
    """All x, all y and all z, with one profile a line. Profiles differ in their count of points."""
    sample = sample_of(lines)
    if not sample or min(map(len, sample)) < 100:
        return None
    runs = groupby(lines, key=lambda line: bool(_DIGIT.search(line)))
    blocks = [list(run) for has_numbers, run in runs if has_numbers]
    blocks = [block for block in blocks if len(block) > 2 or len(block[0]) >= 100]
    if len(blocks) != 3:
        return None
    dialect = find_dialect(lines, sample)

    def numbers(line: str) -> NDArray[np.float64]:
        cells = dialect.split(line.rstrip(dialect.delimiter))
        found = [dialect.number(cell) for cell in cells]
        if None in found:
            raise InputError(f"{cells[found.index(None)][:40]!r} is not a number. Export it again.")
        return np.array(found)

    # Blank lines may also part an ordinary matrix, but y is the same all along a profile.
    if np.ptp(numbers(blocks[1][0])) != 0:
        return None
    x_rows, y_rows, z_rows = ([numbers(line) for line in block] for block in blocks)
    if not list(map(len, x_rows)) == list(map(len, y_rows)) == list(map(len, z_rows)):
        raise InputError(
            "Its X, Y and Z blocks differ in size, so it is cut short. Export it again."
        )
    return cloud(np.column_stack([np.concatenate(rows) for rows in (x_rows, y_rows, z_rows)]))
