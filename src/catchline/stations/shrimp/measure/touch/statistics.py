"""What every method first learns of its training strokes."""

import statistics
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.core.method import Example, measure_all
from catchline.core.piece import Piece
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch.stroke import Sensor, known_rate_hz, samples_of

T = TypeVar("T")

_MIN_PER_CLASS = 3
_SAMPLED_PER_CLASS = 500


@dataclass(frozen=True)
class StrokeStatistics:
    """A training set's usual sensor and stroke length, and its known belt speeds."""

    # The strokes looked at: all of a small set, and a sample of a large one.
    examples: list[Example]
    sensor: Sensor
    sample_count: int
    speeds_mm_s: list[float]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "StrokeStatistics":
        usable, _, layouts = measure_usable(sample(examples, _SAMPLED_PER_CLASS), _layout)
        sensors, rates_hz, durations_s, speeds_mm_s = zip(*layouts, strict=True)
        sensor = Counter(sensors).most_common(1)[0][0]
        sensor = replace(sensor, rate_hz=statistics.median_low(rates_hz))
        sample_count = round(statistics.median_low(durations_s) * sensor.rate_hz)
        return cls(usable, sensor, sample_count, [speed for speed in speeds_mm_s if speed])


def sample(examples: Sequence[Example], per_class: int) -> list[Example]:
    """Drawn by id, so that the folds of one sheet draw much the same strokes."""
    rows = np.random.default_rng(0).permutation(len(examples)).tolist()
    rows.sort(key=lambda row: zlib.crc32(examples[row].id.encode(errors="replace")))
    classes = ([r for r in rows if examples[r].labels["shell"] == shell] for shell in (False, True))
    drawn = sorted(row for members in classes for row in members[:per_class])
    return [examples[row] for row in drawn]


def _layout(piece: Piece) -> tuple[Sensor, float, float, float | None]:
    samples, rate_hz = samples_of(piece), known_rate_hz(piece)
    names, units = (tuple(piece.facts.get(key, ())) for key in ("channel_names", "channel_units"))
    return (
        Sensor(samples.shape[1], names, 0.0, units),
        rate_hz,
        len(samples) / rate_hz,
        piece.facts.get("belt_mm_s"),
    )


def measure_usable(
    examples: Sequence[Example], function: Callable[..., T], *arguments: Hashable
) -> tuple[list[Example], NDArray[np.bool_], list[T]]:
    """The examples that can be measured, their labels and their measurements."""
    sound = [example for example in examples if not example.refusal]
    results = [each for each in measure_all(sound, function, *arguments) if each is not None]
    usable = [example for example in sound if not example.refusal]
    shell = np.array([example.labels["shell"] for example in usable], dtype=bool)
    if min(shell.sum(), (~shell).sum()) < _MIN_PER_CLASS:
        counts = {"shell_on": shell.sum(), "peeled": (~shell).sum()}
        raise InputError(text.TOO_FEW_STROKES(needed=_MIN_PER_CLASS, **counts))
    return usable, shell, results
