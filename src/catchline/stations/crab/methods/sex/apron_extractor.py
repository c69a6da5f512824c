"""Describes a belly by how well apron outlines fit it. It needs no download, but a plain belt."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import State
from catchline.stations.crab.measure.apron import PLATE_PX, find_plate, fit_outlines
from catchline.stations.crab.measure.window import Window, sharpness
from catchline.stations.crab.methods.sex.extractor import Search, TrainingPhoto, View
from catchline.vision.images import Image

_VIEW_COUNT = 3


class ApronExtractor:
    def prepare(self, grey: Image, rng: np.random.Generator, has_many: bool) -> TrainingPhoto:
        plate = find_plate(grey)
        pictures = [plate.shaken(rng, 0.02, 0.05).cut(grey, PLATE_PX) for _ in range(_VIEW_COUNT)]
        features = [fit_outlines(picture)[0] for picture in pictures]
        return TrainingPhoto(np.array(features, np.float32), min(map(sharpness, pictures)))

    def fit_locator(self, photos: Sequence[TrainingPhoto]) -> State:
        return {}

    def fit_pooling(self, photos: Sequence[TrainingPhoto], signs: NDArray[Any]) -> State:
        return {}

    def pool(self, pooling: State, photo: TrainingPhoto) -> NDArray[Any]:
        return photo.tokens

    def views(self, grey: Image, probes: State, pooling: State, search: Search) -> Iterator[View]:
        plate = find_plate(grey)
        for window in (plate, Window(plate.centre_px, 1.08 * plate.side_px, 0.6)):
            picture = window.cut(grey, PLATE_PX)
            features, outline = fit_outlines(picture)
            yield View(window, features, window.to_photo(outline), sharpness(picture))
