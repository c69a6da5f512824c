"""A relief painting: parts are laid down with a colour and a height, and then lit."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from catchline.stations.crab.simulator.appearance import Appearance, Field, as_field, blurred, noise
from catchline.stations.crab.simulator.body import Segment
from catchline.stations.crab.simulator.carapace import Points

# OpenCV takes vertices in fixed point.
FRACTION_BITS = 4
Window = tuple[slice, slice]


def fixed_point(points_px: Points) -> NDArray[np.int32]:
    return np.asarray(np.rint(points_px * 2**FRACTION_BITS), dtype=np.int32)


class Canvas:
    """Covers `points`, with the crab's midline on its centre column."""

    def __init__(self, points: Points, length_px: float) -> None:
        self.length_px = length_px
        half_px = int((np.abs(points[:, 0]).max() + 0.2) * length_px) + 4
        top_px = int((0.2 - points[:, 1].min()) * length_px) + 4
        rows = top_px + int((points[:, 1].max() + 0.2) * length_px) + 4
        self.origin_px: Points = np.array([half_px, top_px], dtype=float)
        self.shape = (rows, 2 * half_px + 1)
        self.colour = np.zeros((*self.shape, 3), np.float32)
        self.cover = np.zeros(self.shape, np.float32)
        # `height` is each part's own swell, which catches the light. `level` stacks the parts.
        self.height = np.zeros(self.shape, np.float32)
        self.level = np.zeros(self.shape, np.float32)

    def to_px(self, points: Points) -> Points:
        return points * self.length_px + self.origin_px

    def stencil(self, outline: Points) -> tuple[Window, Field]:
        """A window that is symmetric about the midline, and how much of each pixel is inside."""
        outline_px = self.to_px(outline)
        left, top = np.floor(outline_px.min(axis=0)).astype(int) - 2
        rows, columns = int(outline_px[:, 1].max()) + 4 - top, self.shape[1] - 2 * left
        fine = np.zeros((4 * rows, 4 * columns), np.uint8)
        vertices = fixed_point(4 * (outline_px - (left, top)) + 1.5)
        cv2.fillPoly(fine, [vertices], 255, shift=FRACTION_BITS)
        inside = as_field(cv2.resize(fine, (columns, rows), interpolation=cv2.INTER_AREA))
        return (slice(top, top + rows), slice(left, left + columns)), as_field(inside / 255)

    def lay(
        self, window: Window, inside: Field, colour: Field, height: Field, level: float
    ) -> None:
        # Where nothing lies beneath, an edge pixel takes the new colour whole.
        cover = inside + self.cover[window] * (1 - inside)
        share = inside / np.maximum(cover, 1e-6)
        self.colour[window] += share[..., None] * (colour - self.colour[window])
        self.height[window] += inside * (height - self.height[window])
        self.level[window] += inside * (level - self.level[window])
        self.cover[window] = cover

    def lay_segments(
        self,
        rng: Generator,
        segments: list[Segment],
        appearance: Appearance,
        levels: tuple[float, float],
    ) -> None:
        """Later segments lie on earlier ones, at levels that rise through `levels`."""
        table = as_field(segments)
        owners = self._owners(table)
        pixels = np.flatnonzero(owners > 0)
        index = owners.ravel()[pixels].astype(np.intp) - 1
        x0, y0, x1, y1, *girth = table.T[:7].take(index, axis=1)
        rows, columns = np.divmod(pixels, self.shape[1])
        x = as_field((columns - self.origin_px[0]) / self.length_px) - x0
        y = as_field((rows - self.origin_px[1]) / self.length_px) - y0
        dx, dy = x1 - x0, y1 - y0
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
        radius = _radius(girth, along) + 0.5 / self.length_px
        edge = np.minimum(((x - along * dx) ** 2 + (y - along * dy) ** 2) / radius**2, 1)

        tints = as_field(rng.lognormal(0, 0.07, (len(table), 1)))
        first, last = (tints * appearance.palette[table[:, end].astype(int)] for end in (8, 9))
        colour = first.take(index, 0) + along[:, None] * (last - first).take(index, 0)
        joint = np.abs(2 * along - 1) ** 4 * rng.uniform(-0.4, 0.5)
        bands = np.sin(along * rng.uniform(5, 14)) * appearance.mottles * rng.uniform(0, 0.35)
        stripe = np.cos(edge * rng.uniform(4, 9)) * rng.uniform(-0.15, 0.15)
        colour *= ((1 + joint + bands + stripe) * (1 - 0.6 * appearance.seams * edge**3))[:, None]
        self.colour.reshape(-1, 3)[pixels] = colour
        self.height.ravel()[pixels] = rng.uniform(0.4, 1) * radius * np.sqrt(1 - edge)
        self.level.ravel()[pixels] = np.linspace(*levels, len(table))[index]
        self.cover.ravel()[pixels] = 1

    def _owners(self, table: Field) -> NDArray[np.uint8]:
        """For each pixel, 1 + the index of the topmost segment, or 0."""
        along = np.linspace(0, 1, 11)
        start, span = table[:, None, :2], table[:, None, 2:4] - table[:, None, :2]
        ahead = span / np.linalg.norm(span, axis=2, keepdims=True)
        across = ahead[..., ::-1] * (1, -1)
        radius = _radius(table[:, 4:7].T[..., None], along) + table[:, 7:8] * (
            np.arange(11) % 3 == 2
        )
        spine = start + along[:, None] * span
        turn = np.linspace(0, np.pi, 6)[1:-1, None]
        cap = np.cos(turn) * across + 0.8 * np.sin(turn) * ahead
        sides = [
            spine + radius[..., None] * across,
            spine[:, -1:] + radius[:, -1:, None] * cap,
            (spine - radius[..., None] * across)[:, ::-1],
            spine[:, :1] - radius[:, :1, None] * cap,
        ]
        owners = np.zeros(self.shape, np.uint8)
        for number, polygon in enumerate(fixed_point(self.to_px(np.hstack(sides))), start=1):
            cv2.fillPoly(owners, [polygon], number, shift=FRACTION_BITS)
        return owners

    def strokes(self, curves: list[Points], width: float, *, closed: bool = False) -> Field:
        """Soft lines, from 0 to 1."""
        lines = np.zeros(self.shape, np.uint8)
        vertices = [fixed_point(self.to_px(curve)) for curve in curves]
        width_px = max(round(width * self.length_px), 1)
        cv2.polylines(lines, vertices, closed, 255, width_px, cv2.LINE_AA, FRACTION_BITS)
        return as_field(as_field(lines) / 255)

    def lit(self, rng: Generator, appearance: Appearance) -> Field:
        """RGBA, with the colour premultiplied by the cover."""
        unit = self.length_px
        bumps = noise(rng, self.shape, unit * rng.uniform(0.02, 0.05)) * (0.005 * appearance.bumps)
        height = blurred(self.height, 0.7) + bumps + 0.0004 * noise(rng, self.shape, unit * 0.025)
        slope_x = as_field(cv2.Sobel(height, -1, 1, 0, scale=unit / 8))
        slope_y = as_field(cv2.Sobel(height, -1, 0, 1, scale=unit / 8))
        upright = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)

        def facing(tilt: float) -> Field:
            x, y = rng.normal(0, tilt, 2).tolist()
            return as_field((1 - x * slope_x - y * slope_y) * upright / (1 + x * x + y * y) ** 0.5)

        light = 1 + appearance.shading * (np.maximum(facing(0.4), 0) * 1.15 - 1)
        depth = self.level + 0.3 * self.height
        above = blurred(depth, unit * rng.uniform(0.015, 0.06))
        above = np.roll(above, tuple(np.rint(rng.normal(0, 0.012 * unit, 2)).astype(int)), (0, 1))
        light *= 1 - appearance.occlusion * np.clip(12 * (above - depth), 0, 0.8)
        light *= 1 + appearance.grain * 0.25 * noise(
            rng, self.shape, unit * rng.uniform(0.012, 0.035)
        )
        gloss = float(np.exp(rng.uniform(2.5, 6)))
        glare = np.exp(np.maximum(gloss * (facing(0.25) - 1), -20))
        glare *= appearance.glare * min(gloss / 120, 1.2)
        planes = [
            np.minimum(plane * light + glare, 1) * self.cover for plane in cv2.split(self.colour)
        ]
        return as_field(cv2.merge([*planes, self.cover]))


def _radius(shape: Iterable[Field], along: NDArray[np.floating]) -> Field:
    start, end, swell = shape
    return as_field(start + along * (end - start) + 4 * swell * along * (1 - along))
