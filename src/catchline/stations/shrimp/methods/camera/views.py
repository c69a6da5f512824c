"""What training keeps of one photo: its body as it is, as it might have been, and blemished."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.camera import features
from catchline.stations.shrimp.measure.camera.body import COLUMNS, ROWS, Body, find_body
from catchline.stations.shrimp.measure.camera.quality import Quality, measure_quality
from catchline.vision.backbone import Backbone
from catchline.vision.images import Image, is_grey, shrunk, to_grey, to_rgb
from catchline.vision.weights import backbone_state

# A peeled body's first views are sound: as it is, taken again, turned over, and overexposed.
SOUND_VIEWS = 4
_BLEMISHED_VIEWS, _BLEMISHES = 3, 5
# A patch counts as blemished when this much of it is.
_BLEMISHED_SHARE = 0.12


@dataclass(frozen=True)
class Views:
    # By "colour" and "grey": (views, ROWS, COLUMNS, features). A grey photo has only the second.
    patches: dict[str, NDArray[np.float16]]
    # (blemished views, ROWS, COLUMNS)
    blemished: NDArray[np.bool_]
    shape: NDArray[Any]
    quality: Quality
    # None without mm_per_px.
    length_mm: float | None
    bulk: NDArray[Any] | None


def stored_backbone(source: str) -> dict[str, Any]:
    """The first four layers. Deeper ones take longer, and find small patches no better."""
    return backbone_state(source, colour=True, stage_count=1)


@lru_cache(maxsize=1)
def _backbone(source: str) -> Backbone:
    return Backbone(stored_backbone(source))


def views_of(piece: Piece, source: str | None, peeled: bool) -> Views:
    photo = piece.arrays["photo"]
    body = find_body(photo)
    surface = features.levelled(body)
    surfaces, marks = [surface], []
    if peeled:
        glaring = np.minimum(surface, features.LEVEL + 5)
        surfaces += [_taken_again(photo, body), surface[::-1].copy(), glaring]
        rng = np.random.default_rng(zlib.crc32(surface.tobytes()))
        for sound in surfaces[:_BLEMISHED_VIEWS]:
            blemished, mark = _blemish(sound, rng)
            surfaces.append(blemished)
            marks.append(mark)
    kinds = {"grey": [to_rgb(to_grey(each)) for each in surfaces]}
    if not is_grey(photo):
        kinds["colour"] = surfaces
    backbone = _backbone(source) if source else None
    mm_per_px = piece.facts.get("mm_per_px")
    return Views(
        {
            kind: np.array([features.patch_features(each, backbone) for each in own], np.float16)
            for kind, own in kinds.items()
        },
        np.array(marks, bool),
        features.shape_features(body),
        measure_quality(photo, body),
        body.length_px * mm_per_px if mm_per_px else None,
        features.bulk_features(body, mm_per_px) if mm_per_px else None,
    )


def _taken_again(photo: Image, body: Body) -> Image:
    """The surface from a smaller, compressed photo, whose outline falls a little differently."""
    smaller = shrunk(photo, round(max(photo.shape[:2]) * min(0.8, 400 / body.length_px)))[0]
    saved = cv2.imencode(".jpg", smaller[:, ::-1], (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    try:
        return features.levelled(find_body(np.asarray(cv2.imdecode(saved, cv2.IMREAD_UNCHANGED))))
    except InputError:
        return features.levelled(body)


def _blemish(surface: Image, rng: Generator) -> tuple[Image, NDArray[np.bool_]]:
    """Flakes of any tint and grain, which teach what a foreign patch is against this flesh."""
    size = surface.shape[1::-1]
    pixels, covered = surface.astype(np.float32), np.zeros(surface.shape[:2], np.float32)
    for _ in range(_BLEMISHES):
        angles = np.linspace(0, 2 * np.pi, rng.integers(4, 12), endpoint=False) + rng.uniform(0, 6)
        radii = np.exp(rng.uniform(1.1, 2.8) + rng.normal(0, 0.15, (len(angles), 1)))
        corners = np.c_[np.cos(angles), np.sin(angles)] * radii * rng.lognormal(0, 0.25, 2)
        corners += rng.uniform((0, 0), size)
        flake = cv2.fillPoly(np.zeros_like(covered), [corners.astype(np.int32)], (1,))
        flake = cv2.GaussianBlur(flake, (0, 0), rng.uniform(0.5, 1.3))
        noise = rng.standard_normal((rng.integers(4, 25), rng.integers(8, 80)), np.float32)
        grain = rng.uniform(0, 0.6) * cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)
        tint = rng.normal(0, 0.35, 3) + (0.6 if rng.random() < 0.15 else -1)
        strength = np.exp(rng.uniform(np.log(0.1), np.log(0.8)))
        on = flake > 0.01
        pixels[on] *= np.exp(strength * flake[on, None] * (tint + grain[on, None]))
        covered = np.maximum(covered, flake)
    shares = cv2.resize(covered, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.convertScaleAbs(pixels), np.uint8), shares > _BLEMISHED_SHARE
