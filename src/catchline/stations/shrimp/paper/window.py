"""What the paper's five methods share: a fixed window, the checks and a validation set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from catchline.core.marks import Panel
from catchline.core.method import Example, Inspector, State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Verdict
from catchline.learn.arrays import Floats
from catchline.learn.folds import Fold, held_out_folds
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.checks import StrokeChecks, noise_doubts
from catchline.stations.shrimp.measure.touch.conditioning import resample
from catchline.stations.shrimp.measure.touch.statistics import StrokeStatistics
from catchline.stations.shrimp.measure.touch.stroke import Sensor, known_rate_hz
from catchline.stations.shrimp.measure.touch.training_set import TrainingSet
from catchline.stations.shrimp.panels import stroke_panel

# Twice the paper's. Every sample or window is an input, so longer strokes are thinned to this.
_MAX_SAMPLES = 5000
# The paper validates on 15 of every 85 strokes that it does not test on.
_VALIDATION_FOLDS = 6


@dataclass(frozen=True)
class Window:
    """The training strokes' usual duration, from the start of the recording."""

    sensor: Sensor
    rate_hz: float
    sample_count: int

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> "Window":
        found = StrokeStatistics.of(examples)
        count = min(max(found.sample_count, limits.MIN_SAMPLES), _MAX_SAMPLES)
        rate_hz = found.sensor.rate_hz * min(1, count / found.sample_count)
        return cls(found.sensor, rate_hz, count)

    @classmethod
    def from_state(cls, state: State) -> "Window":
        window = state["window"]
        return cls(Sensor.from_state(window["sensor"]), window["rate_hz"], window["sample_count"])

    def cut(self, piece: Piece) -> tuple[Floats, list[Reason]]:
        """The window's samples, with the last repeated if the stroke is short, and any doubts."""
        rate_hz, doubts = self.sensor.rate_of(piece)
        signal = resample(self.sensor.signal(piece), self.rate_hz / rate_hz)
        count = signal.shape[1]
        if not 0.8 <= count / self.sample_count <= 1.1:
            duration_s, window_s = count / self.rate_hz, self.sample_count / self.rate_hz
            doubts.append(text.WRONG_DURATION(duration_s=duration_s, window_s=window_s))
        columns = np.minimum(np.arange(self.sample_count), count - 1)
        return signal[:, columns].astype(float), doubts

    def training_cut(self, piece: Piece) -> Floats:
        known_rate_hz(piece)
        return self.cut(piece)[0]

    def to_state(self, answers: NDArray[np.bool_], truth: NDArray[np.bool_]) -> State:
        return {
            "window": {
                "sensor": self.sensor.to_state(),
                "rate_hz": self.rate_hz,
                "sample_count": self.sample_count,
            },
            "confidences": answer_confidences(answers, truth),
        }


def answer_confidences(answers: NDArray[np.bool_], truth: NDArray[np.bool_]) -> list[float]:
    """How often peeled, and then shell, was the right answer in validation, by Laplace's rule."""
    given = [truth[answers == answer] == answer for answer in (False, True)]
    return [float((right.sum() + 1) / (len(right) + 2)) for right in given]


def learn_checks(examples: Sequence[Example], seed: int) -> State:
    return {"checks": TrainingSet.measure(examples, seed).checks_state()}


def window_inspector(
    state: State, classify: Callable[[Floats], tuple[bool, Sequence[Panel]]]
) -> Inspector:
    """`classify` says whether a window's samples show shell, and may draw how it decided."""
    window = Window.from_state(state)
    # Models of formats 1 and 2 learned no checks.
    checks = StrokeChecks(state["checks"]) if "checks" in state else None

    def inspect(piece: Piece) -> Verdict:
        signal, doubts = window.cut(piece)
        shell, panels = classify(signal)
        if checks:
            doubts += checks.doubts(checks.measure(piece), shell)
        else:
            doubts += noise_doubts(signal.astype(np.float32), window.rate_hz)
        values = {"shell": shell, "confidence": state["confidences"][shell]}
        stroke = stroke_panel(signal, window.sensor, window.rate_hz)
        return Verdict.judged(values, list(dict.fromkeys(doubts)), (stroke, *panels))

    return inspect


def validation_fold(usable: Sequence[Example], shell: NDArray[np.bool_], seed: int) -> Fold:
    """Held-out groups with both classes among them if there are any, and otherwise rows."""
    count = min(_VALIDATION_FOLDS, int(np.bincount(shell).min()))
    return next(
        (training, validation)
        for groups in ([example.group for example in usable], [None] * len(usable))
        for training, validation in held_out_folds(shell.tolist(), groups, count, seed)
        if 0 < shell[validation].sum() < len(validation)
    )
