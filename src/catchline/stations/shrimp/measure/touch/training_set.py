"""Measures the training strokes once, and learns from them what a good stroke is like."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catchline.core.method import Example, State
from catchline.core.piece import Piece
from catchline.learn.folds import Fold, held_out_folds
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.checks import contact_profiles, damage_signs
from catchline.stations.shrimp.measure.touch.conditioning import lone_jump
from catchline.stations.shrimp.measure.touch.contact import ContactFinder, Vibration
from catchline.stations.shrimp.measure.touch.familiarity import (
    is_reversed,
    learn_familiarity,
    skews,
)
from catchline.stations.shrimp.measure.touch.features import Features, Vector
from catchline.stations.shrimp.measure.touch.preprocessor import Preprocessor, at_rate
from catchline.stations.shrimp.measure.touch.quantiles import band_quantiles, frame_for, octaves_for
from catchline.stations.shrimp.measure.touch.statistics import StrokeStatistics, measure_usable
from catchline.stations.shrimp.measure.touch.stroke import Sensor, Signal, known_rate_hz

# Each scale of detail, with its octaves.
Scales = tuple[tuple[float, int], ...]


class ScaledStroke(NamedTuple):
    """One stroke at one scale of detail."""

    features: Features
    spreads: Vector
    # The highest loudness in each fine band.
    peaks: Vector

    @classmethod
    def of(cls, signal: Signal, octaves: int, cut_out: bool) -> "ScaledStroke":
        quantiles = band_quantiles(signal, octaves, cut_out)
        features = Features.of(signal, octaves, quantiles)
        return cls(features, quantiles.spreads, quantiles.loudness.max(axis=1))


class TrainingStroke(NamedTuple):
    # Its contact and the longest pause in it, in samples at the model's belt speed.
    length: float
    pause: float
    belt_mm_s: float | None
    sign_codes: list[str]
    load_rise: float
    skews: Vector
    by_scale: list[ScaledStroke]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    examples: list[Example]
    shell: NDArray[np.bool_]
    strokes: list[TrainingStroke]
    preprocessor: Preprocessor
    scales: Scales
    # Every limit is set on these folds' held-out strokes.
    folds: list[Fold]
    seed: int

    @classmethod
    def measure(cls, examples: Sequence[Example], seed: int) -> "TrainingSet":
        preprocessor, scales = _learn_preprocessor(StrokeStatistics.of(examples))
        usable, shell, strokes = measure_usable(examples, measure_stroke, preprocessor, scales)
        folds = held_out_folds(shell.tolist(), [each.group for each in usable], 5, seed)
        return cls(usable, shell, strokes, preprocessor, scales, folds, seed)

    def at_scale(self, index: int) -> list[ScaledStroke]:
        return [stroke.by_scale[index] for stroke in self.strokes]

    def checks_state(self) -> State:
        """What `StrokeChecks` reads."""
        lengths, pauses, speeds_mm_s, sign_codes, rises, all_skews, _ = zip(
            *self.strokes, strict=True
        )
        known_mm_s = [speed for speed in speeds_mm_s if speed]
        peeled = np.flatnonzero(~self.shell)
        signs = Counter(code for row in peeled for code in sign_codes[row])
        usual_rise = float(np.quantile(np.take(rises, peeled), limits.OVERLAP_SHARE))
        usual_skews = np.median(all_skews, axis=0)
        reversed_shares = is_reversed(np.array(all_skews), usual_skews).mean(axis=0)
        by_scale = []
        for index, (scale, octaves) in enumerate(self.scales):
            spreads = np.array([stroke.spreads for stroke in self.at_scale(index)])
            familiarity = learn_familiarity(spreads, self.folds, self.seed)
            by_scale.append({"scale": scale, "octaves": octaves, **familiarity})
        return {
            "ruler": self.preprocessor.to_state(),
            "judges": by_scale,
            # Quantiles, so that one spoiled training stroke does not switch a check off.
            "shortest_contact": float(np.quantile(lengths, 0.01, method="nearest")),
            "longest_contact": float(np.quantile(lengths, 0.995, method="nearest")),
            "longest_pause": float(np.quantile(pauses, 0.99, method="higher")),
            "belt_range_mm_s": [min(known_mm_s), max(known_mm_s)] if known_mm_s else None,
            "most_load_rise": max(limits.OVERLAP_LOAD_RISE, limits.OVERLAP_MARGIN * usual_rise),
            "usual_skews": usual_skews * (reversed_shares <= limits.REVERSED_SHARE),
            "usual_signs": sorted(
                code
                for code, count in signs.items()
                if count > max(2, limits.USUAL_SIGN_SHARE * len(peeled))
            ),
        }


def measure_stroke(piece: Piece, preprocessor: Preprocessor, scales: Scales) -> TrainingStroke:
    known_rate_hz(piece)
    segment, cut_out = preprocessor.segment(piece), preprocessor.finder.idle_around
    return TrainingStroke(
        segment.length,
        segment.contact.pause * segment.speed,
        piece.facts.get("belt_mm_s"),
        [sign.code for sign in damage_signs(segment.contact)],
        contact_profiles(segment, preprocessor).load_rise() if cut_out else 1.0,
        skews(segment.cleaned),
        [ScaledStroke.of(segment.at_scale(scale), octaves, cut_out) for scale, octaves in scales],
    )


def _learn_preprocessor(usual: StrokeStatistics) -> tuple[Preprocessor, Scales]:
    frame = frame_for(octaves_for(usual.sample_count))
    _, _, summaries = measure_usable(usual.examples, _summarise, usual.sensor, frame)
    vibrations, contact_lengths, jumps = zip(*summaries, strict=True)
    finder = ContactFinder.learn(vibrations)
    belt_mm_s = _reference_speed(usual.speeds_mm_s) if usual.speeds_mm_s else None
    mends = bool(np.mean(jumps) < limits.USUAL_GLITCH_SHARE)
    count = float(np.median(contact_lengths)) if finder.idle_around else usual.sample_count
    scales = tuple(
        (scale, octaves_for(scale * count))
        for scale in limits.DETAIL_SCALES
        if scale == 1 or scale * count >= limits.MIN_SCALED_SAMPLES
    )
    return Preprocessor(usual.sensor, frame, finder, belt_mm_s, mends), scales


def _summarise(
    piece: Piece, sensor: Sensor, frame: int
) -> tuple[tuple[Signal, float, bool], int, bool]:
    """Its vibration's summary, its contact's samples, and whether it has a lone jump."""
    recorded = sensor.signal(piece)
    vibration = Vibration.of(at_rate(recorded, piece, sensor), sensor.rate_hz, frame)
    contact = ContactFinder(True, False, tuple(vibration.floors)).find(vibration)
    return vibration.summary(), contact.end - contact.start, lone_jump(recorded) is not None


def _reference_speed(speeds_mm_s: Sequence[float]) -> float:
    """Near the fastest belt, so that other strokes lose detail rather than lack it."""
    fast = np.quantile(speeds_mm_s, 0.9, method="lower")
    if np.isclose(speeds_mm_s, fast, rtol=0.02).mean() < 0.15:
        # No speed is usual. A round one lets similar training sets share their measurements.
        fast = 2 ** (np.round(4 * np.log2(fast)) / 4)
    return float(f"{fast:.3g}")
