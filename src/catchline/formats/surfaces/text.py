"""Profilers' text exports: matrices, Gocator's sections, X, Y and Z blocks, and x, y, z lines."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.units import UNITS, plain
from catchline.formats import limits
from catchline.formats.surfaces.cleaning import cloud, from_array, holds_points
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid
from catchline.formats.tables.bare_numbers import bare_numbers
from catchline.formats.tables.dialect import DIGIT, find_dialect, sample_of
from catchline.formats.tables.lines import Lines
from catchline.formats.tables.numbers import NumberTable, parse_table

_AXIS = re.compile(r"(?:points?)?([xyz])(?:position|range|coordinate|坐标)?(.*)")


def parse_text(lines: Lines, z_scale_mm: float | None) -> ProfileGrid | PointCloud:
    corners = lines.beginning_with(b"Y\\X")
    if len(corners) > 1:
        raise InputError("It holds several surfaces. Export one frame a file.")
    if corners:
        return _gocator(lines, corners[0])
    if blocks := _three_blocks(lines):
        return blocks
    table = _whole_table(lines)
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


def _whole_table(lines: Lines) -> NumberTable:
    """Unlike a serial log, a scan that ends in half a line has lost the rest."""
    table = parse_table(lines)
    if table.span.stop == len(lines) - 1 and table.values.shape[1] > 1:
        cells = table.dialect.split(lines[-1])
        if DIGIT.search(lines[-1]) and None not in map(table.dialect.number, cells):
            raise InputError(f"It is cut short in line {len(lines):,}. Export it again.")
    return table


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


def _gocator(lines: Lines, corner: int) -> ProfileGrid:
    """A grid with x along its top and y down its side, closed by End."""
    ends = lines.beginning_with(b"End")
    if ends and ends[-1] < corner:
        raise InputError("It is cut short: its surface has no End line. Export it again.")
    end = next((at for at in ends if at > corner), len(lines))
    # Blank lines above keep the line numbers that errors give.
    surface = ("\n" * corner + lines.text(range(corner, end)).replace("Y\\X", "0", 1)).encode()
    values = _whole_table(Lines(surface)).values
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
        raise InputError(f"Its {axis} positions are not evenly spaced. Export a uniform surface.")
    return float(f"{steps_mm.mean():.9g}")


def _three_blocks(lines: Lines) -> PointCloud | None:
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
        cells = dialect.split(line)
        if (bare := bare_numbers(line, dialect, len(cells))) is not None:
            return bare.ravel()
        found = [dialect.number(cell) for cell in cells]
        if None in found:
            raise InputError(f"{cells[found.index(None)][:40]!r} is not a number. Export it again.")
        return np.array(found)

    # Blank lines may also part an ordinary matrix, but y is the same all along a profile.
    if np.ptp(numbers(blocks[1][0])) != 0:
        return None
    x_rows, y_rows, z_rows = ([numbers(at) for at in block] for block in blocks)
    if not list(map(len, x_rows)) == list(map(len, y_rows)) == list(map(len, z_rows)):
        raise InputError(
            "Its X, Y and Z blocks differ in size, so it is cut short. Export it again."
        )
    return cloud(np.column_stack([np.concatenate(rows) for rows in (x_rows, y_rows, z_rows)]))
