"""The paper's template match, which tells a male's apron."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from catchline.core.errors import InputError
from catchline.learn.arrays import Floats
from catchline.stations.crab import text
from catchline.stations.crab.measure.apron import find_plate
from catchline.stations.crab.measure.window import Window
from catchline.stations.crab.paper.options import Measuring
from catchline.vision.images import Image

# How many of the best coarse matches are refined, and how far each may move.
_REFINED_COUNT, _SLACK_PX = 4, 4
_FINEST_TURN_DEG = 0.9
# The first change of scale tried: half of the usual step between scales.
_FIRST_ZOOM = 0.07


class Match(NamedTuple):
    score: float
    # In the belly's pixels.
    corners: Floats


class _Pose(NamedTuple):
    score: float
    centre_px: Floats
    turn_rad: float
    zoom: float


class Template:
    """A region of a male's belly, at every rotation and scale.

    `region` is its centre, width and height. Models of formats 1 and 2 give a square's centre
    and side: they search the whole photo, and refine nothing.
    """

    def __init__(self, belly: Image, region: Sequence[float], options: Measuring) -> None:
        x_px, y_px, *sides_px = region
        self._key = (belly.tobytes(), tuple(region), options)
        self._side_px, self._turn_step_deg = max(sides_px), options.turn_step_deg
        self._size_px = np.rint([sides_px[0], sides_px[-1]]).astype(int)
        self.upright: Image | None = None
        if len(sides_px) == 2:
            self.upright = np.asarray(
                cv2.getRectSubPix(belly, self._size_px.tolist(), (x_px, y_px))
            )
        self._views = [
            (turn_rad, Window(np.array([x_px, y_px]), self._side_px, turn_rad).cut(belly, size_px))
            for size_px in (round(scale * self._side_px) for scale in options.scales)
            for turn_rad in np.radians(np.arange(0, 360, options.turn_step_deg))
        ]

    # Equal templates share the scores that training keeps for each crab.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def match(self, belly: Image) -> Match:
        """Eq. 4, with the means removed and normalised."""
        poses, (corner_px, area) = [], self._search_area(belly)
        for turn_rad, view in self._views:
            if len(view) <= min(area.shape):
                score, place_px = _best_place(area, view)
                centre_px = corner_px + place_px
                poses.append(_Pose(score, centre_px, -turn_rad, len(view) / self._side_px))
        if not poses:
            raise InputError(text.BELLY_NARROWER_THAN_TEMPLATE())
        poses = sorted(poses, key=lambda pose: -pose.score)[:_REFINED_COUNT]
        if self.upright is not None:
            poses = [self._refined(belly, self.upright, pose) for pose in poses]
        best = max(poses, key=lambda pose: pose.score)
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2 * self._size_px
        return Match(best.score, best.centre_px + corners @ _axes(best.turn_rad, best.zoom).T)

    def _search_area(self, belly: Image) -> tuple[Floats, Image]:
        """A corner, and the photo from there. A pair of legs looks much like a male's apron."""
        if self.upright is not None:
            with suppress(InputError):
                plate = find_plate(belly)
                side_px = max(
                    plate.side_px, *(len(view) + 2 * _SLACK_PX for _, view in self._views)
                )
                size_px = np.minimum(round(side_px), belly.shape[::-1])
                corner_px = np.clip(plate.centre_px - size_px / 2, 0, belly.shape[::-1] - size_px)
                (left, top), (width, height) = corner_px.astype(int), size_px
                return np.array([left, top], float), belly[top : top + height, left : left + width]
        return np.zeros(2), belly

    def _refined(self, belly: Image, upright: Image, pose: _Pose) -> _Pose:
        """Tries a turn and a zoom to each side, and halves both, down to about a degree."""
        pose = _scored(belly, upright, pose)
        turn_deg, zoom = self._turn_step_deg / 2, _FIRST_ZOOM
        while turn_deg >= _FINEST_TURN_DEG:
            trials = [
                *(
                    pose._replace(turn_rad=pose.turn_rad + math.radians(s * turn_deg))
                    for s in (1, -1)
                ),
                *(pose._replace(zoom=pose.zoom * (1 + s * zoom)) for s in (1, -1)),
            ]
            pose = max(pose, *(_scored(belly, upright, t) for t in trials), key=lambda p: p.score)
            turn_deg, zoom = turn_deg / 2, zoom / 2
        return pose


def _best_place(picture: Image, view: Image) -> tuple[float, Floats]:
    _, score, _, corner = cv2.minMaxLoc(cv2.matchTemplate(picture, view, cv2.TM_CCOEFF_NORMED))
    return score, np.add(corner, (np.array(view.shape[::-1]) - 1) / 2)


def _axes(turn_rad: float, zoom: float) -> Floats:
    cosine, sine = math.cos(turn_rad), math.sin(turn_rad)
    return np.asarray(zoom * np.array([[cosine, -sine], [sine, cosine]]))


def _scored(belly: Image, upright: Image, pose: _Pose) -> _Pose:
    """The photo is turned and not the template, so that no pixel outside the template counts."""
    size_px, axes = np.array(upright.shape[::-1]) + 2 * _SLACK_PX, _axes(pose.turn_rad, pose.zoom)
    corner_px = pose.centre_px - axes @ (size_px - 1) / 2
    picture = cv2.warpAffine(
        belly,
        np.column_stack([axes, corner_px]),
        size_px.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    score, place_px = _best_place(np.asarray(picture), upright)
    return pose._replace(score=score, centre_px=corner_px + axes @ place_px)
