"""The four methods that the paper compares with its own. It gives none of their parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray
from pydantic import Field, field_validator
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from catchline.core.method import Example, Inspector, Method, Options, State
from catchline.core.piece import Piece
from catchline.learn.arrays import Floats
from catchline.learn.classifiers import NearestNeighbours, SupportVectorMachine
from catchline.learn.elm import ExtremeLearningMachine
from catchline.learn.storage import from_state, to_state
from catchline.stations.shrimp.measure.touch.statistics import measure_usable
from catchline.stations.shrimp.paper.ensv import without_mean
from catchline.stations.shrimp.paper.window import (
    Window,
    learn_checks,
    validation_fold,
    window_inspector,
)

# Twice the paper's. The time that PCA takes grows as the square of this.
_MAX_PCA_STROKES = 2000


class _Pca(Options):
    variance_share: float = Field(0.95, gt=0, lt=1, description="The variance that PCA keeps.")

    def features(self, signal: Floats) -> NDArray[Any]:
        return without_mean(signal).astype(np.float32).ravel()

    def transformer(self, features: Floats, seed: int) -> Any:
        drawn = np.random.default_rng(seed).permutation(len(features)) < _MAX_PCA_STROKES
        return PCA(self.variance_share, svd_solver="full", copy=False).fit(features[drawn])


class _Dwt(Options):
    wavelet: str = Field("db4", description="A discrete wavelet, as PyWavelets names it.")
    levels: int = Field(5, ge=1, description="Levels of the transform, as far as length allows.")

    @field_validator("wavelet")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError("should be a discrete wavelet, such as db4 or haar")
        return name

    def features(self, signal: Floats) -> Floats:
        """The mean magnitude, deviation and peak of each band of each channel."""
        levels = min(self.levels, pywt.dwt_max_level(signal.shape[1], self.wavelet))
        bands = pywt.wavedec(without_mean(signal), self.wavelet, level=levels)
        return np.ravel([(abs(b).mean(axis=1), b.std(axis=1), abs(b).max(axis=1)) for b in bands])

    def transformer(self, features: Floats, seed: int) -> Any:
        return StandardScaler().fit(features)


class _Knn(Options):
    neighbours: int = Field(5, ge=1, description="Neighbours that vote.")

    def classifier(self, row_count: int, seed: int) -> Any:
        return NearestNeighbours(min(self.neighbours, row_count))


class PcaKnnOptions(_Pca, _Knn):
    pass


class DwtKnnOptions(_Dwt, _Knn):
    pass


class PcaSvmOptions(_Pca):
    penalty: float = Field(1.0, gt=0, description="The SVM's C. Its kernel is Gaussian.")

    def classifier(self, row_count: int, seed: int) -> Any:
        return SupportVectorMachine(C=self.penalty)


class DwtElmOptions(_Dwt):
    hidden_units: int = Field(100, ge=1, le=5000, description="Random hidden units.")

    def classifier(self, row_count: int, seed: int) -> Any:
        return ExtremeLearningMachine(self.hidden_units, seed)


Comparator = PcaKnnOptions | PcaSvmOptions | DwtKnnOptions | DwtElmOptions


def _measure(piece: Piece, window: Window, options: Comparator) -> Floats:
    return options.features(window.training_cut(piece))


def fit(examples: Sequence[Example], options: Comparator, seed: int) -> State:
    checks, window = learn_checks(examples, seed), Window.learn(examples)
    usable, shell, measured = measure_usable(examples, _measure, window, options)
    features = np.array(measured)
    training, validation = validation_fold(usable, shell, seed)
    transformer = options.transformer(features[training], seed)
    classifier = options.classifier(len(training), seed)
    classifier.fit(transformer.transform(features[training]), shell[training])
    pipeline = make_pipeline(transformer, classifier)
    return {
        **checks,
        **window.to_state(pipeline.predict(features[validation]), shell[validation]),
        "pipeline": to_state(pipeline),
    }


def build(state: State, options: Comparator) -> Inspector:
    pipeline = from_state(state["pipeline"])
    return window_inspector(
        state, lambda signal: (bool(pipeline.predict(options.features(signal)[None])[0]), ())
    )


PCA_KNN = Method("Principal components, then nearest neighbours.", PcaKnnOptions, fit, build)
PCA_SVM = Method("Principal components, then a support vector machine.", PcaSvmOptions, fit, build)
DWT_KNN = Method("Wavelet bands, then nearest neighbours.", DwtKnnOptions, fit, build)
DWT_ELM = Method("Wavelet bands, then an extreme learning machine.", DwtElmOptions, fit, build)
