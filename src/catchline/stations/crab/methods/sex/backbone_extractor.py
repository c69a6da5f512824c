"""Describes a belly by DINOv2's patch tokens, pooled over where the apron is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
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
from catchline.stations.crab.methods.sex.extractor import Search, TrainingPhoto, View
from catchline.stations.crab.methods.sex.probe import apply_probe, fit_classifier, fit_probe
from catchline.vision.backbone import Backbone, packed, unpacked
from catchline.vision.images import Image

# How closely a model looks, which it stores. Time goes with the number of patches, so the search is
# coarse, a view is a small disc on the body's middle, and a belly in doubt gets more views.
SIGHT = {
    "search_patches": 35,
    "weak_strength": limits.WEAK_BODY_STRENGTH,
    "side_patches": 7,
    "view_patches": 37,
    # Each view's side in turn, as a share of the body's window.
    "view_sides": [0.75, 0.62, 0.88, 0.7],
}
# That of the models that store none.
FIRST_SIGHT = {"search_patches": 72, "weak_strength": 0.3, "side_patches": 9, "view_patches": 81}
# A view is levelled, and its sharpness read, at this size.
_PICTURE_PX = 126
# More views of each photo make up for few photos. With many photos, they only cost time.
_VIEWS_OF_FEW, _VIEWS_OF_MANY = 6, 3
_FOCUS = 1.5
_MAX_POOLING_VIEWS = 150


def _late(tokens: NDArray[Any]) -> NDArray[Any]:
    """Without the first of the three stages, which tells more of texture than of shape."""
    return tokens[:, tokens.shape[1] // 3 :]


class BackboneExtractor:
    def __init__(self, backbone: State, sight: State) -> None:
        self._backbone, self._sight = Backbone(backbone), sight
        self._side: int = sight["side_patches"]
        self._grid = cell_centres(self._side, self._side)
        by_distance = np.argsort(np.linalg.norm(self._grid, axis=1), kind="stable")
        self._kept = np.sort(by_distance[: sight["view_patches"]])
        self._cells = self._grid[self._kept]
        self._nearest_kept = np.linalg.norm(self._grid[:, None] - self._cells, axis=2).argmin(1)
        self._middle = bell(self._cells, 0.25)
        self._body_weights = self._middle / self._middle.sum()

    def _describe(
        self, grey: Image, window: Window, negative: bool = False
    ) -> tuple[NDArray[Any], float]:
        picture = window.cut(grey, _PICTURE_PX)
        even = ~levelled(picture) if negative else levelled(picture)
        tokens = self._backbone.embed_patches(even, self._side, self._side, self._kept)
        return tokens, sharpness(picture)

    def _find_within(self, probes: State, window: Window, tokens: NDArray[Any]) -> locator.Found:
        grid = tokens[self._nearest_kept].reshape(self._side, self._side, -1)
        points_px = window.to_photo(self._grid)
        return locator.find_in(probes, grid, points_px, window.side_px / self._side)

    def _pooled(self, pooling: State, tokens: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The patches' weighted mean, and their weights."""
        heat = np.exp(_FOCUS * apply_probe(pooling, tokens)) * bell(self._cells, 0.35)
        heat /= heat.sum(axis=-1, keepdims=True)
        return (heat[..., None, :] @ tokens)[..., 0, :], heat

    def prepare(self, grey: Image, rng: np.random.Generator, has_many: bool) -> TrainingPhoto:
        """Turned views, placed about as loosely as the quick search places them.

        Some are negatives, because sutures are dark on one crab and pale on another.
        """
        body = locator.find_slowly(self._backbone, grey)
        view_count = _VIEWS_OF_MANY if has_many else _VIEWS_OF_FEW
        angles_rad = (np.arange(view_count) + rng.random()) * math.tau / view_count
        middle, views = replace(body, side_px=self._sight["view_sides"][0] * body.side_px), []
        for view, angle_rad in enumerate(angles_rad):
            window = replace(
                middle.shaken(rng, 0.08, 0.15), angle_rad=angle_rad, mirrored=view % 2 == 1
            )
            tokens, sharp = self._describe(grey, window, negative=view % 3 == 2)
            views.append((_late(tokens), sharp, self._body_weights @ tokens))
        described, sharpnesses, embeddings = zip(*views, strict=True)
        locator_samples = locator.make_samples(
            self._backbone, grey, body, self._sight["search_patches"], rng
        )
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
        even = np.array([self._body_weights @ unpacked(photo.tokens) for photo in photos])
        step = math.ceil(len(photos) / _MAX_POOLING_VIEWS)
        sample = unpacked(np.array([photo.tokens[0] for photo in photos[::step]]))
        scores = apply_probe(fit_classifier(even, signs), sample)
        scores *= signs[::step, None] * np.sqrt(self._middle)
        scores -= scores.mean(axis=1, keepdims=True)
        scores /= scores.std(axis=1, keepdims=True) + 1e-9
        return fit_probe(sample.reshape(scores.size, -1), scores.ravel(), 0.3)

    def pool(self, pooling: State, photo: TrainingPhoto) -> NDArray[Any]:
        return self._pooled(pooling, unpacked(photo.tokens))[0]

    def views(self, grey: Image, probes: State, pooling: State, search: Search) -> Iterator[View]:
        body = search if isinstance(search, Window) else self._find(grey, probes, search)
        sides = self._sight.get("view_sides")
        for turn, side in enumerate(cycle(sides or [1])):
            window = Window(
                body.centre_px, side * body.side_px, 0.75 * math.pi * turn, turn % 2 == 1
            )
            tokens, sharp = self._describe(grey, window)
            features, heat = self._pooled(pooling, _late(tokens))
            yield View(
                replace(window, side_px=body.side_px),
                features,
                window.to_photo(ellipse_around(self._cells, heat**3)),
                sharp,
                self._body_weights @ tokens,
            )
            # The close view places the body better, but only a whole square shows its size.
            if not sides:
                body = self._find_within(probes, window, tokens).window
            elif turn == 0 and search != "thorough":
                body = Window(
                    self._find_within(probes, window, tokens).window.centre_px, body.side_px
                )

    def _find(self, grey: Image, probes: State, search: Search) -> Window:
        if search == "thorough":
            return locator.find_slowly(self._backbone, grey)
        window, strength, rival = locator.find_quickly(
            self._backbone, probes, grey, self._sight["search_patches"]
        )
        if rival and all(
            self._find_within(probes, each, self._describe(grey, each)[0]).strength
            > limits.PLAIN_BODY_STRENGTH
            for each in (rival, window)
        ):
            raise InputError(text.TWO_CRABS_IN_BELLY())
        weak = strength < self._sight["weak_strength"]
        return locator.find_slowly(self._backbone, grey) if weak else window
