"""Describes a belly by DINOv2's patch tokens, pooled over where the apron is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab.sex import locator
from catchline.stations.crab.sex.eye import Look, Study, two_crabs
from catchline.stations.crab.sex.probe import apply_probe, fit_classifier, fit_probe
from catchline.stations.crab.sex.window import (
    Window,
    bell,
    cell_centres,
    ellipse_around,
    levelled,
    sharpness,
)
from catchline.vision.backbone import PATCH_PX, Backbone, packed, unpacked
from catchline.vision.images import Image

_SIDE_PATCHES = 9
_CELLS = cell_centres(_SIDE_PATCHES, _SIDE_PATCHES)
_VIEW_COUNT = 6
# A quick search weaker than the first is not trusted, and a close view above the second is a crab.
_WEAK, _PLAIN = 0.3, 0.42
_FOCUS = 1.5
_MAX_POOLING_VIEWS = 150


def _late(tokens: NDArray[Any]) -> NDArray[Any]:
    """Without the first of the three stages, which tells more of texture than of shape."""
    return tokens[:, tokens.shape[1] // 3 :]


def _find_within(finder: State, window: Window, tokens: NDArray[Any]) -> locator.Found:
    grid = tokens.reshape(_SIDE_PATCHES, _SIDE_PATCHES, -1)
    return locator.find_in(finder, grid, window.to_photo(_CELLS), window.side_px / _SIDE_PATCHES)


def _pooled(pooling: State, tokens: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The patches' weighted mean, and their weights."""
    heat = np.exp(_FOCUS * apply_probe(pooling, tokens)) * bell(_CELLS, 0.35)
    heat /= heat.sum(axis=-1, keepdims=True)
    return (heat[..., None, :] @ tokens)[..., 0, :], heat


class BackboneEye:
    def __init__(self, backbone: State) -> None:
        self._backbone = Backbone(backbone)

    def _describe(
        self, grey: Image, window: Window, negative: bool = False
    ) -> tuple[NDArray[Any], float]:
        picture = window.cut(grey, _SIDE_PATCHES * PATCH_PX)
        even = ~levelled(picture) if negative else levelled(picture)
        return self._backbone.embed(even, _SIDE_PATCHES, _SIDE_PATCHES).patches, sharpness(picture)

    def study(self, grey: Image, rng: np.random.Generator) -> Study:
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
            views.append((_late(tokens), sharp))
        described, sharpnesses = zip(*views, strict=True)
        lesson = locator.make_lesson(self._backbone, grey, body, rng)
        return Study(packed(np.array(described)), min(sharpnesses), lesson)

    def fit_finder(self, studies: Sequence[Study]) -> State:
        return locator.fit_locator([study.lesson for study in studies])

    def fit_pooling(self, studies: Sequence[Study], signs: NDArray[Any]) -> State:
        """A probe for the patches that spoke for the true sex, under a first, even pooling."""
        middle = bell(_CELLS, 0.25)
        even = np.array([middle / middle.sum() @ unpacked(study.tokens) for study in studies])
        step = math.ceil(len(studies) / _MAX_POOLING_VIEWS)
        sample = unpacked(np.array([study.tokens[0] for study in studies[::step]]))
        evidence = apply_probe(fit_classifier(even, signs), sample)
        evidence *= signs[::step, None] * np.sqrt(middle)
        evidence -= evidence.mean(axis=1, keepdims=True)
        evidence /= evidence.std(axis=1, keepdims=True) + 1e-9
        return fit_probe(sample.reshape(evidence.size, -1), evidence.ravel(), 0.3)

    def pool(self, pooling: State, study: Study) -> NDArray[Any]:
        return _pooled(pooling, unpacked(study.tokens))[0]

    def looks(self, grey: Image, finder: State, pooling: State) -> Iterator[Look]:
        window, strength, rival = locator.find_quickly(self._backbone, finder, grey)
        if rival and all(
            _find_within(finder, each, self._describe(grey, each)[0]).strength > _PLAIN
            for each in (rival, window)
        ):
            raise two_crabs()
        if strength < _WEAK:
            window = locator.find_slowly(self._backbone, grey)
        for turn in count(1):
            tokens, sharp = self._describe(grey, window)
            features, heat = _pooled(pooling, _late(tokens))
            yield Look(window, features, window.to_photo(ellipse_around(_CELLS, heat**3)), sharp)
            # The close view places the body better, and a new angle gives a second opinion.
            closer = _find_within(finder, window, tokens).window
            window = replace(closer, angle_rad=0.75 * math.pi * turn, mirrored=turn % 2 == 1)
