"""Pictures of a scan. None is computed until it is drawn."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Mark, Panel
from catchline.core.piece import Piece
from catchline.stations.fish.measure.fish import MeasuredFish
from catchline.stations.fish.measure.scan.gridding import cubes
from catchline.stations.fish.measure.scan.height_map import MISSING, Grid, as_grid, despiked
from catchline.stations.fish.measure.scan.profiles import with_nan

_CELLS_PER_LENGTH = 700
_BORDER = 0.04


def belt_panel(fish: MeasuredFish, cuts: Sequence[Mark]) -> Panel:
    """The whole scan as it lies, with the cuts. A cloud is shown in its table's plane."""
    scan, coarse = fish.scan, fish.scan.coarse
    shift_mm = scan.to_scan[:, -1] if scan.is_profiles else np.zeros(2)
    size_mm = coarse.cell_mm * (np.array(coarse.height_mm.shape) - 1)
    cell_mm = float(size_mm.max()) / _CELLS_PER_LENGTH
    columns, rows = (size_mm / cell_mm).astype(int).tolist()

    def image() -> Grid:
        fine = scan.fine(coarse.origin_mm, coarse.origin_mm + size_mm, cell_mm)
        height_mm = despiked(fine.height_mm)
        height_mm[height_mm == MISSING] = np.nan
        corner_mm = coarse.origin_mm + cell_mm * np.array([0.5, rows - 0.5])
        steps_mm = cell_mm * np.array([[0, -1], [1, 0]])
        return fine._replace(height_mm=height_mm).resampled(corner_mm, steps_mm, (rows, columns))

    def laid(cut: Mark) -> Mark:
        cut_mm = np.column_stack([cut.x, cut.y]) @ fish.axes + fish.snout_mm + shift_mm
        return Mark("curve", cut.label, *cut_mm.T)

    left_mm, bottom_mm = (coarse.origin_mm + shift_mm).tolist()
    extent = (left_mm, left_mm + columns * cell_mm, bottom_mm, bottom_mm + rows * cell_mm)
    marks = tuple(map(laid, cuts))
    return Panel("belt", "mm along the belt", "mm across", marks, image, extent)


def preview(piece: Piece) -> tuple[Panel, ...]:
    """The scan as it came, before any levelling."""
    if "points" in piece.arrays:
        return (Panel("profiles", "", "", image=partial(_from_above, piece.arrays["points"])),)
    profiles = piece.arrays["profiles"]
    if profiles.ndim != 2 or not profiles.size:
        return ()
    rows, columns = (max(count // _CELLS_PER_LENGTH, 1) for count in profiles.shape)

    def image() -> Grid:
        return with_nan(profiles[::rows, ::columns]).T[::-1]

    if not (piece.facts.get("step_mm") and piece.facts.get("pitch_mm")):
        return (Panel("profiles", "", "", image=image),)
    length_mm, width_mm = np.multiply(
        profiles.shape, (piece.facts["step_mm"], piece.facts["pitch_mm"])
    ).tolist()
    return (
        Panel("profiles", "mm along the belt", "mm across", (), image, (0, length_mm, 0, width_mm)),
    )


def _from_above(cloud: NDArray[Any]) -> Grid:
    """The cloud seen along its thinnest direction."""
    points = np.array(cloud[:: len(cloud) // 200_000 + 1], float)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 3:
        return np.full((1, 1), np.nan, np.float32)
    points -= np.median(points, axis=0)
    distances = np.linalg.norm(points, axis=1)
    points = points[distances <= 2 * np.quantile(distances, 0.95)]
    axes = np.linalg.eigh(points.T @ points)[1].T[[1, 2, 0]]
    local = as_grid(axes @ points.T)
    cell = 2 * float(np.ptp(local[1])) / np.sqrt(len(points)) or 1.0
    cells, shape = cubes(local[:2], cell)
    height = np.full(shape, np.nan, np.float32)
    np.fmax.at(height.ravel(), cells, local[2])
    return height


def fish_panel(fish: MeasuredFish, marks: tuple[Mark, ...]) -> Panel:
    """The fish alone, with its snout on the left."""
    sections = fish.sections
    cell_mm, border_mm = fish.length_mm / _CELLS_PER_LENGTH, _BORDER * fish.length_mm
    reach_mm = 0.6 * sections.max_width_mm + border_mm
    top_mm = float(sections.centre_mm.max()) + reach_mm
    rows = int((top_mm - sections.centre_mm.min() + reach_mm) / cell_mm)
    columns = int((1 + 2 * _BORDER) * _CELLS_PER_LENGTH)

    def image() -> Grid:
        corner_mm = fish.snout_mm + (cell_mm / 2 - border_mm, top_mm - cell_mm / 2) @ fish.axes
        grid = corner_mm, fish.axes[::-1] * [[-cell_mm], [cell_mm]], (rows, columns)
        coarse = fish.heights
        far_mm = coarse.origin_mm + coarse.cell_mm * coarse.height_mm.shape
        fine = fish.scan.fine(coarse.origin_mm, far_mm, cell_mm)
        detail = fine._replace(height_mm=despiked(fine.height_mm)).resampled(*grid)
        return np.where((coarse.resampled(*grid) > 0) & (detail > 0), detail, np.float32(np.nan))

    extent = (-border_mm, columns * cell_mm - border_mm, top_mm - rows * cell_mm, top_mm)
    return Panel("fish", "mm from the snout", "mm across", marks, image, extent)
