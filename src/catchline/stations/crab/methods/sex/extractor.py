"""What the two feature extractors for bellies have in common."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab.measure.window import Window
from catchline.vision.images import Image

# How to look for the body, or else about where it is known to be.
Search = Literal["quick", "thorough"] | Window


class View(NamedTuple):
    """One view of the body, with an outline on its apron."""

    window: Window
    features: NDArray[Any]
    apron_px: NDArray[Any]
    sharpness: float
    # Describes the whole body, where `features` describe what tells the sex.
    embedding: NDArray[Any] | None = None


class TrainingPhoto(NamedTuple):
    """What training keeps of one photo: a description of each view of the body."""

    tokens: NDArray[Any]
    sharpness: float
    locator_samples: Any = None
    clipped_share: float = 0.0
    embeddings: NDArray[Any] | None = None


class FeatureExtractor(Protocol):
    def prepare(self, grey: Image, rng: np.random.Generator, has_many: bool) -> TrainingPhoto:
        """`has_many` says that there are many photos of each sex."""

    def fit_locator(self, photos: Sequence[TrainingPhoto]) -> State:
        """Learns to find the body, with no labels."""

    def fit_pooling(self, photos: Sequence[TrainingPhoto], signs: NDArray[Any]) -> State:
        """Learns where on the body the sexes differ."""

    def pool(self, pooling: State, photo: TrainingPhoto) -> NDArray[Any]:
        """Each view's features."""

    def views(self, grey: Image, probes: State, pooling: State, search: Search) -> Iterator[View]:
        """The caller stops once it is sure, or has had enough."""


def own_rng(grey: Image, seed: int) -> np.random.Generator:
    """A photo gets the same views whichever fold it is in."""
    return np.random.default_rng([seed, zlib.crc32(grey[::8, ::8].tobytes())])
