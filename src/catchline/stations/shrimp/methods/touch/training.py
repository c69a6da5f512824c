"""Trains `default`: first how to measure, then a judge for each level of detail."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from catchline.core.method import Example, State
from catchline.stations.shrimp.measure.touch.contact import ContactFinder
from catchline.stations.shrimp.measure.touch.preprocessor import Preprocessor
from catchline.stations.shrimp.measure.touch.quantiles import frame_for, octaves_for
from catchline.stations.shrimp.measure.touch.statistics import StrokeStatistics, measure_usable
from catchline.stations.shrimp.methods.touch import features
from catchline.stations.shrimp.methods.touch.fitting import HoldoutSplit, fit_classifier

# Resampling cannot restore what a slower ADC or a faster belt never recorded, and a stroke without
# its finest detail feels peeled. So there are judges that have only ever seen coarser strokes.
_SCALES = (1.0, 0.4, 0.2)
_MIN_CONTACT_SAMPLES = 20


def train(examples: Sequence[Example], seed: int) -> State:
    found = StrokeStatistics.of(examples)
    frame = frame_for(octaves_for(found.sample_count))
    _, _, summaries = measure_usable(found.examples, features.summarise, found.sensor, frame)
    vibrations, contact_lengths, jumps = zip(*summaries, strict=True)
    finder = ContactFinder.learn(vibrations)
    belt_mm_s = _reference_speed(found.speeds_mm_s) if found.speeds_mm_s else None
    # Where lone jumps are common they are what the sensor feels, and no fault.
    ruler = Preprocessor(found.sensor, frame, finder, belt_mm_s, mends=bool(np.mean(jumps) < 0.04))

    contact_samples = float(np.median(contact_lengths))
    if not finder.idle_around:
        contact_samples = found.sample_count
    scales = tuple(
        (scale, octaves_for(scale * contact_samples))
        for scale in _SCALES
        if scale == 1 or scale * contact_samples >= _MIN_CONTACT_SAMPLES
    )
    usable, shell, measured = measure_usable(examples, features.read, ruler, scales)
    split = HoldoutSplit.plan(shell, [example.group for example in usable], seed)
    lengths, pauses, by_scale = zip(*measured, strict=True)
    judges = [
        fit_classifier(split, scale, octaves, rows)
        for (scale, octaves), rows in zip(scales, zip(*by_scale, strict=True), strict=True)
    ]
    return {
        "ruler": asdict(ruler),
        "judges": [vars(judge) for judge in judges],
        "shell_share": float(shell.mean()),
        "shortest_contact": min(lengths),
        "longest_contact": max(lengths),
        "longest_pause": float(np.quantile(pauses, 0.99, method="higher")),
    }


def _reference_speed(speeds_mm_s: Sequence[float]) -> float:
    """Near the fastest belt, so that other strokes lose detail rather than lack it."""
    fast = np.quantile(speeds_mm_s, 0.9, method="lower")
    if np.isclose(speeds_mm_s, fast, rtol=0.02).mean() < 0.15:
        # No speed is usual. A round one lets similar training sets share their measurements.
        fast = 2 ** (np.round(4 * np.log2(fast)) / 4)
    return float(f"{fast:.3g}")
