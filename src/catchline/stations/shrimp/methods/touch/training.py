"""Trains the touch method: the station's checks, and two classifiers for each scale of detail.

One guesses. The other sees every stroke at one level, so that no change of gain moves it, and a
shrimp passes only if both clear it.
"""

from collections.abc import Sequence

import numpy as np

from catchline.core.method import Example, State, measure_all
from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.touch.conditioning import without_hum_or_drift
from catchline.stations.shrimp.measure.touch.familiarity import levels
from catchline.stations.shrimp.measure.touch.features import Vector
from catchline.stations.shrimp.measure.touch.preprocessor import Preprocessor
from catchline.stations.shrimp.measure.touch.statistics import sample
from catchline.stations.shrimp.measure.touch.training_set import ScaledStroke, Scales, TrainingSet
from catchline.stations.shrimp.methods.touch.fitting import HoldoutSplit, fit_classifier

_CROPPED_PER_CLASS = 50


def train(examples: Sequence[Example], seed: int) -> State:
    training = TrainingSet.measure(examples, seed)
    state, shell = training.checks_state(), training.shell
    split = HoldoutSplit.of(training)
    cropped = sample(training.examples, _CROPPED_PER_CLASS)
    crops = measure_all(cropped, _measure_crops, training.preprocessor, training.scales)
    rows = [training.examples.index(example) for example in cropped]
    for index, entry in enumerate(state["judges"]):
        strokes = training.at_scale(index)
        parts = [each[index] for each in crops if each]
        usual = levels(np.mean([stroke.spreads for stroke in strokes], axis=0))
        as_felt, at_usual_level = (
            fit_classifier(
                _matrix(strokes, level),
                np.array([_matrix(part, level) for part in parts]),
                rows,
                strokes[0].features.shapes,
                split,
            )
            for level in (None, usual)
        )
        peaks = np.array([stroke.peaks for stroke in strokes])
        gaps = peaks[shell].mean(axis=0) - peaks[~shell].mean(axis=0)
        weights = gaps / (peaks[~shell].var(axis=0) + 1e-6)
        entry |= as_felt | {
            "gain_free": at_usual_level,
            "loudness_weights": weights,
            "peeled_peak": float(np.median(peaks[~shell] @ weights)),
        }
    return {**state, "shell_share": float(shell.mean())}


def _matrix(strokes: Sequence[ScaledStroke], level: Vector | None) -> Vector:
    """Strokes x features, as they were felt or with each channel brought to the given level."""
    if level is None:
        return np.array([each.features.values for each in strokes])
    return np.array([each.features.amplified(level - levels(each.spreads)) for each in strokes])


def _measure_crops(
    piece: Piece, preprocessor: Preprocessor, scales: Scales
) -> list[list[ScaledStroke]]:
    """For each scale, the contact's first and last three quarters."""
    segment, cut_out = preprocessor.segment(piece), preprocessor.finder.idle_around
    crops = []
    for scale, octaves in scales:
        signal = segment.at_scale(scale)
        rate_hz = preprocessor.sensor.rate_hz * signal.shape[1] / segment.cleaned.shape[1]
        count = max(8, signal.shape[1] * 3 // 4)
        parts = (without_hum_or_drift(x, rate_hz) for x in (signal[:, :count], signal[:, -count:]))
        crops.append([ScaledStroke.of(part, octaves, cut_out) for part in parts])
    return crops
