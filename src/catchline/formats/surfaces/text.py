"""Profilers' text exports: matrices, Gocator's sections, X, Y and Z blocks, and x, y, z lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from catchline.core.units import UNITS, plain
from catchline.formats import limits, reasons
from catchline.formats.surfaces.cleaning import cloud, counts_rows, from_array, holds_points
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid
from catchline.formats.tables.dialect import DIGIT, find_dialect, sample_of
from catchline.formats.tables.numbers import NumberTable, parse_table

_AXIS_WORD = "(?:points?|position|pos|range|coordinate|coord|坐标)?"
_AXIS = re.compile(rf"{_AXIS_WORD}([xyz]){_AXIS_WORD}(.*)")
_GOCATOR_CORNER = "Y\\X"


def parse_text(lines: list[str], z_scale_mm: float | None) -> ProfileGrid | PointCloud:
    if any(line.lstrip('" ').startswith((_GOCATOR_CORNER, "CSV Version")) for line in lines[:200]):
        return _gocator(lines)
    if blocks := _three_blocks(lines):
        return blocks
    table = _whole_table(lines)
    values = table.values
    # A delimiter at the end of each line leaves an empty last column.
    if values.shape[1] > 1 and np.isnan(values[:, -1]).all():
        values = values[:, :-1]
    if named := _named_points(values, table.names):
        return named
    if holds_points(values):
        return cloud(values[:, int(counts_rows(values)) :][:, :3])
    # Numbers or positions may head the columns, and stand beside the rows.
    if min(values.shape) > 3 and _is_axis(values[0, 1:], values[1, 1:]):
        values = values[1:]
    if min(values.shape) > 3 and _is_axis(values[:, 0], values[:, 1]):
        values = values[:, 1:]
    return from_array(values, z_scale_mm)


def _whole_table(lines: list[str]) -> NumberTable:
    """Unlike a serial log, a scan that ends in half a line has lost the rest."""
    table = parse_table(lines)
    if table.span.stop == len(lines) - 1 and table.values.shape[1] > 1:
        cells = table.dialect.split(lines[-1])
        if DIGIT.search(lines[-1]) and None not in map(table.dialect.number, cells):
            raise reasons.FILE_CUT_SHORT.error()
    return table


def _is_axis(edge: NDArray[np.float64], inner: NDArray[np.float64]) -> bool:
    """Whether the edge runs in even steps, which the heights beside it do not follow."""
    steps = np.diff(edge)
    even = np.ptp(steps) < 0.1 * abs(steps.mean())
    return bool(even and not np.ptp(edge - inner) < 0.1 * np.ptp(edge))


def _named_points(values: NDArray[np.float64], names: Sequence[str]) -> PointCloud | None:
    axes: dict[str, tuple[int, str]] = {}
    for at, name in enumerate(names[: values.shape[1]]):
        axis = _AXIS.fullmatch(plain(name.rpartition(":")[2]))
        if axis and (not axis[2] or axis[2] in UNITS["mm"] or re.search(r"[(\[]", name)):
            axes.setdefault(axis[1], (at, axis[2]))
    if len(axes) < 3:
        return None
    points = values[:, [axes[axis][0] for axis in "xyz"]]
    units = {unit for _, unit in axes.values()}
    if units == {""}:
        return cloud(points)
    if not units <= UNITS["mm"].keys():
        raise reasons.SCAN_UNITS.error(names=[names[axes[axis][0]] for axis in "xyz"])
    return cloud(points * [UNITS["mm"][axes[axis][1]] for axis in "xyz"], unit_mm=1.0)


def _gocator(lines: list[str]) -> ProfileGrid:
    """A grid with x along its top and y down its side, closed by End."""
    starts = [line[:20].lstrip('" ')[:3] for line in lines]
    if starts.count(_GOCATOR_CORNER) != 1:
        raise reasons.SCAN_NOT_ONE_SURFACE.error(count=starts.count(_GOCATOR_CORNER))
    corner = starts.index(_GOCATOR_CORNER)
    if "End" in starts[:corner] and "End" not in starts[corner:]:
        raise reasons.FILE_CUT_SHORT.error()
    end = [*starts, "End"].index("End", corner)
    # Blank lines above keep the line numbers that errors give.
    top = [""] * corner + [lines[corner].replace(_GOCATOR_CORNER, "0", 1)]
    values = _whole_table(top + lines[corner + 1 : end]).values
    values = values[:, ~np.isnan(values).all(axis=0)]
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
        raise reasons.SCAN_UNEVEN.error(axis=axis)
    return float(f"{steps_mm.mean():.9g}")


def _three_blocks(lines: list[str]) -> PointCloud | None:
    """All x, all y and all z, with one profile a line. Profiles differ in their count of points."""
    sample = sample_of(lines)
    if not sample or min(map(len, sample)) < 100:
        return None
    runs = groupby(range(len(lines)), key=lambda at: bool(DIGIT.search(lines[at])))
    blocks = [list(run) for has_numbers, run in runs if has_numbers]
    blocks = [block for block in blocks if len(block) > 2 or len(lines[block[0]]) >= 100]
    if len(blocks) != 3:
        return None
    dialect = find_dialect(lines, sample)

    def numbers(at: int) -> NDArray[np.float64]:
        line = lines[at].rstrip(dialect.delimiter)
        if (bare := dialect.numbers([line])) is not None:
            return bare.ravel()
        cells = dialect.split(line)
        found = [dialect.number(cell) for cell in cells]
        if None in found:
            odd = found.index(None)
            raise reasons.TABLE_ODD_CELL.error(column=odd + 1, text=cells[odd][:40])
        return np.array(found)

    # Blank lines may also part an ordinary matrix, but y is the same all along a profile.
    if np.ptp(numbers(blocks[1][0])) != 0:
        return None
    x_rows, y_rows, z_rows = ([numbers(at) for at in block] for block in blocks)
    if not list(map(len, x_rows)) == list(map(len, y_rows)) == list(map(len, z_rows)):
        raise reasons.FILE_CUT_SHORT.error()
    return cloud(np.column_stack([np.concatenate(rows) for rows in (x_rows, y_rows, z_rows)]))
