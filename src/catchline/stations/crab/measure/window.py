"""A square, turned window on a photo."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from catchline.formats.resizing import resized
from catchline.vision.images import Image

_TURNS_RAD = np.linspace(0, math.tau, 36, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURNS_RAD), np.sin(_TURNS_RAD)])


@dataclass(frozen=True)
class Window:
    """A point within it is (u, v), each from -0.5 to 0.5."""

    centre_px: NDArray[Any]
    side_px: float
    angle_rad: float = 0.0
    mirrored: bool = False

    @property
    def _axes_px(self) -> NDArray[Any]:
        cosine, sine = math.cos(self.angle_rad), math.sin(self.angle_rad)
        sign = -1 if self.mirrored else 1
        return np.asarray(self.side_px * np.array([[sign * cosine, sign * sine], [-sine, cosine]]))

    def to_photo(self, points: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self.centre_px + points @ self._axes_px)

    def from_photo(self, points_px: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((points_px - self.centre_px) @ self._axes_px.T / self.side_px**2)

    def shaken(self, rng: np.random.Generator, shift: float, log_zoom: float) -> Window:
        """Moved and zoomed at random, with these standard deviations."""
        centre_px = self.to_photo(rng.normal(0, shift, 2))
        side_px = self.side_px * math.exp(rng.normal(0, log_zoom))
        return replace(self, centre_px=centre_px, side_px=side_px)

    def cut(self, grey: Image, size_px: int) -> Image:
        """Sampled finely and then averaged down, so that thin sutures do not alias."""
        fine_px = size_px * (4 if self.side_px > 3 * size_px else 2)
        corner_px = self.to_photo(np.full(2, 0.5 / fine_px - 0.5))
        picture = cv2.warpAffine(
            grey,
            np.column_stack([self._axes_px.T / fine_px, corner_px]),
            (fine_px, fine_px),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=float(grey[::16, ::16].mean()),
        )
        return resized(np.asarray(picture), size_px, size_px)


def cell_centres(rows: int, columns: int) -> NDArray[Any]:
    """The (u, v) of a grid's cells, row by row."""
    v, u = np.mgrid[:rows, :columns] + 0.5
    return np.asarray(np.column_stack([u.ravel() / columns, v.ravel() / rows]) - 0.5)


def bell(offsets: NDArray[Any], width: float) -> NDArray[Any]:
    return np.asarray(np.exp(-(offsets**2).sum(axis=-1) / (2 * width**2)), np.float32)


def levelled(picture: Image) -> Image:
    """With broad shading evened out, so that shape tells the sex and colour does not."""
    detail = np.log(picture.astype(np.float32) + 8)
    detail -= 0.8 * cv2.GaussianBlur(detail, (0, 0), 8)
    detail -= detail.mean()
    contrast = np.sqrt(cv2.blur(detail**2, (61, 61)) + 0.3 * detail.var() + 1e-9)
    return np.asarray(np.clip(detail / contrast * 55 + 128, 0, 255), np.uint8)


def sharpness(picture: Image) -> float:
    """Fine detail over coarse detail."""
    sharp = picture.astype(np.float32)
    soft = cv2.GaussianBlur(sharp, (0, 0), 1)
    coarse = soft - cv2.GaussianBlur(sharp, (0, 0), 4)
    return float(np.abs(sharp - soft).mean() / (np.abs(coarse).mean() + 1e-6))


def moments(points: NDArray[Any], weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The weighted mean and covariance."""
    shares = weights / weights.sum()
    centre = shares @ points
    offsets = points - centre
    return centre, (offsets.T * shares) @ offsets


def ellipse_around(points: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """The outline of an even ellipse with the weighted points' centre and spread."""
    centre, spread = moments(points, weights)
    return np.asarray(centre + 2 * _CIRCLE @ np.linalg.cholesky(spread + 1e-3 * np.eye(2)).T)
