"""Describes a belly by DINOv2's patch tokens, pooled over where the apron is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.stations.crab import limits, text
from catchline.stations.crab.measure.window import (
    Window,
    bell,
    cell_centres,
    ellipse_around,
    levelled,
    sharpness,
)
from catchline.stations.crab.methods.sex import locator
from catchline.stations.crab.methods.sex.extractor import TrainingPhoto, View
from catchline.stations.crab.methods.sex.probe import apply_probe, fit_classifier, fit_probe
from catchline.vision.backbone import PATCH_PX, Backbone, packed, unpacked
from catchline.vision.images import Image

_SIDE_PATCHES = 9
_CELLS = cell_centres(_SIDE_PATCHES, _SIDE_PATCHES)
_BODY_WEIGHTS = bell(_CELLS, 0.25) / bell(_CELLS, 0.25).sum()
_VIEW_COUNT = 6
_FOCUS = 1.5
_MAX_POOLING_VIEWS = 150


def _late(tokens: NDArray[Any]) -> NDArray[Any]:
    """Without the first of the three stages, which tells more of texture than of shape."""
    return tokens[:, tokens.shape[1] // 3 :]


def _find_within(probes: State, window: Window, tokens: NDArray[Any]) -> locator.Found:
    grid = tokens.reshape(_SIDE_PATCHES, _SIDE_PATCHES, -1)
    return locator.find_in(probes, grid, window.to_photo(_CELLS), window.side_px / _SIDE_PATCHES)


def _pooled(pooling: State, tokens: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The patches' weighted mean, and their weights."""
    heat = np.exp(_FOCUS * apply_probe(pooling, tokens)) * bell(_CELLS, 0.35)
    heat /= heat.sum(axis=-1, keepdims=True)
    return (heat[..., None, :] @ tokens)[..., 0, :], heat


class BackboneExtractor:
    def __init__(self, backbone: State) -> None:
        self._backbone = Backbone(backbone)

    def _describe(
        self, grey: Image, window: Window, negative: bool = False
    ) -> tuple[NDArray[Any], float]:
        picture = window.cut(grey, _SIDE_PATCHES * PATCH_PX)
        even = ~levelled(picture) if negative else levelled(picture)
        return self._backbone.embed(even, _SIDE_PATCHES, _SIDE_PATCHES).patches, sharpness(picture)

    def prepare(self, grey: Image, rng: np.random.Generator) -> TrainingPhoto:
        """Turned views, placed about as loosely as the quick search places them.

        Some are negatives, because sutures are dark on one crab and pale on another.
        """
        body = locator.find_slowly(self._backbone, grey)
        angles_rad = (np.arange(_VIEW_COUNT) + rng.random()) * math.tau / _VIEW_COUNT
        views = []
        for view, angle_rad in enumerate(angles_rad):
            window = replace(
                body.shaken(rng, 0.07, 0.13), angle_rad=angle_rad, mirrored=view % 2 == 1
            )
            tokens, sharp = self._describe(grey, window, negative=view % 3 == 2)
            views.append((_late(tokens), sharp, _BODY_WEIGHTS @ tokens))
        described, sharpnesses, embeddings = zip(*views, strict=True)
        locator_samples = locator.make_samples(self._backbone, grey, body, rng)
        return TrainingPhoto(
            packed(np.array(described)),
            min(sharpnesses),
            locator_samples,
            embeddings=np.array(embeddings),
        )

    def fit_locator(self, photos: Sequence[TrainingPhoto]) -> State:
        return locator.fit_locator([photo.locator_samples for photo in photos])

    def fit_pooling(self, photos: Sequence[TrainingPhoto], signs: NDArray[Any]) -> State:
        """A probe for the patches that spoke for the true sex, under a first, even pooling."""
        middle = bell(_CELLS, 0.25)
        even = np.array([middle / middle.sum() @ unpacked(photo.tokens) for photo in photos])
        step = math.ceil(len(photos) / _MAX_POOLING_VIEWS)
        sample = unpacked(np.array([photo.tokens[0] for photo in photos[::step]]))
        scores = apply_probe(fit_classifier(even, signs), sample)
        scores *= signs[::step, None] * np.sqrt(middle)
        scores -= scores.mean(axis=1, keepdims=True)
        scores /= scores.std(axis=1, keepdims=True) + 1e-9
        return fit_probe(sample.reshape(scores.size, -1), scores.ravel(), 0.3)

    def pool(self, pooling: State, photo: TrainingPhoto) -> NDArray[Any]:
        return _pooled(pooling, unpacked(photo.tokens))[0]

    def views(self, grey: Image, probes: State, pooling: State) -> Iterator[View]:
        window, strength, rival = locator.find_quickly(self._backbone, probes, grey)
        if rival and all(
            _find_within(probes, each, self._describe(grey, each)[0]).strength
            > limits.PLAIN_BODY_STRENGTH
            for each in (rival, window)
        ):
            raise InputError(text.TWO_CRABS_IN_BELLY())
        if strength < limits.WEAK_BODY_STRENGTH:
            window = locator.find_slowly(self._backbone, grey)
        for turn in count(1):
            tokens, sharp = self._describe(grey, window)
            features, heat = _pooled(pooling, _late(tokens))
            yield View(
                window,
                features,
                window.to_photo(ellipse_around(_CELLS, heat**3)),
                sharp,
                _BODY_WEIGHTS @ tokens,
            )
            # The close view places the body better, and a new angle gives a second opinion.
            closer = _find_within(probes, window, tokens).window
            window = replace(closer, angle_rad=0.75 * math.pi * turn, mirrored=turn % 2 == 1)
