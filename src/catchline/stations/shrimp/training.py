"""Trains `default`: first how to measure, then a judge for each level of detail."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from catchline.core.method import Example, State
from catchline.core.piece import Piece
from catchline.stations.shrimp.contact import ContactFinder, Vibration
from catchline.stations.shrimp.features import extract, frame_for, octaves_for
from catchline.stations.shrimp.glitch import lone_jump
from catchline.stations.shrimp.judge import Vector
from catchline.stations.shrimp.learning import Lesson, learn_judge
from catchline.stations.shrimp.measuring import Ruler, at_rate
from catchline.stations.shrimp.stroke import Sensor, Signal, measure_all, survey
from catchline.stations.shrimp.timbre import timbre

# Resampling cannot restore what a slower ADC or a faster belt never recorded, and a stroke without
# its finest detail feels peeled. So there are judges that have only ever seen coarser strokes.
_SCALES = (1.0, 0.4, 0.2)
_MIN_CONTACT_SAMPLES = 20


def train(examples: Sequence[Example], seed: int) -> State:
    found = survey(examples)
    frame = frame_for(octaves_for(found.sample_count))
    _, _, summaries = measure_all(examples, _summary, found.sensor, frame)
    vibrations, contact_lengths, jumps = zip(*summaries, strict=True)
    finder = ContactFinder.learn(vibrations)
    # Near the fastest belt, so that other strokes lose detail rather than lack it.
    speeds = found.speeds_mm_s
    belt_mm_s = float(f"{np.quantile(speeds, 0.9, method='lower'):.3g}") if speeds else None
    # Where lone jumps are common they are what the sensor feels, and no fault.
    ruler = Ruler(found.sensor, frame, finder, belt_mm_s, mends=bool(np.mean(jumps) < 0.04))

    contact_samples = float(np.median(contact_lengths))
    if not finder.idle_around:
        contact_samples = found.sample_count
    scales = tuple(
        (scale, octaves_for(scale * contact_samples))
        for scale in _SCALES
        if scale == 1 or scale * contact_samples >= _MIN_CONTACT_SAMPLES
    )
    usable, shell, measured = measure_all(examples, _measure, ruler, scales)
    lesson = Lesson.plan(shell, [example.group for example in usable], seed)
    lengths, pauses, by_scale = zip(*measured, strict=True)
    judges = [
        learn_judge(lesson, scale, octaves, *map(np.array, zip(*rows, strict=True)))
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


def _summary(
    piece: Piece, sensor: Sensor, frame: int
) -> tuple[tuple[Signal, float, bool], int, bool]:
    recorded = sensor.signal(piece)
    vibration = Vibration.of(at_rate(recorded, piece, sensor), sensor.rate_hz, frame)
    contact = ContactFinder(True, False, tuple(vibration.floors)).find(vibration)
    return vibration.summary(), contact.end - contact.start, lone_jump(recorded) is not None


def _measure(
    piece: Piece, ruler: Ruler, scales: tuple[tuple[float, int], ...]
) -> tuple[float, float, list[list[Vector]]]:
    touch = ruler.touch(piece)
    by_scale = []
    for scale, octaves in scales:
        signal = touch.at_scale(scale)
        plain = extract(signal, octaves, ruler.finder.idle_around)
        peaks = plain.loudness.max(axis=1)
        by_scale.append([plain.spreads, peaks, plain.values, *timbre(signal, octaves)])
    return touch.length, touch.contact.pause * touch.speed, by_scale
