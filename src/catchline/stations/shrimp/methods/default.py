"""The `default` method: position-free features, a calibrated answer, and a rule for doubt."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from catchline.core.marks import Mark
from catchline.core.method import Example, Method, Options, State
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.stations.shrimp.measure.touch.contact import ContactFinder
from catchline.stations.shrimp.measure.touch.pairs import is_touching_pair
from catchline.stations.shrimp.measure.touch.preprocessor import ContactSegment, Preprocessor
from catchline.stations.shrimp.measure.touch.quantiles import extract
from catchline.stations.shrimp.measure.touch.spectral import timbre
from catchline.stations.shrimp.measure.touch.stroke import Sensor
from catchline.stations.shrimp.methods.touch.classifier import Classifier
from catchline.stations.shrimp.panels import stroke_panel

# The share of a judge's detail that a stroke must have.
_ENOUGH_DETAIL = 0.85
# A contact this many times as long as the longest in training may be two shrimp.
_TOO_LONG = 1.2


class DefaultOptions(Options):
    catch_share: float = Field(
        0.99,
        ge=0.5,
        le=0.9999,
        description="The share of shell-on shrimp that must be caught. "
        "A higher share sends more good shrimp back as unsure.",
    )


def fit(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    from catchline.stations.shrimp.methods.touch.training import (
        train,  # Only training needs scikit-learn.
    )

    return train(examples, seed)


class DefaultInspector:
    def __init__(self, state: State, options: DefaultOptions) -> None:
        ruler = state["ruler"]
        self._sensor = Sensor.stored(ruler["sensor"])
        finder = ContactFinder(**ruler["finder"])
        self._ruler = Preprocessor(
            self._sensor, ruler["frame"], finder, ruler["belt_mm_s"], ruler["mends"]
        )
        self._prior_odds = math.log(state["shell_share"] / (1 - state["shell_share"]))
        self._longest_contact = _TOO_LONG * state["longest_contact"] + 2 * ruler["frame"]
        self._shortest_pair = 1.6 * state["shortest_contact"]
        self._longest_pause = 2 * state["longest_pause"] + 4 * ruler["frame"]
        judges = [Classifier(**fields) for fields in state["judges"]]
        self._rules = [(judge, *_catch_rule(judge, options.catch_share)) for judge in judges]

    def __call__(self, piece: Piece) -> Verdict:
        touch = self._ruler.touch(piece)
        judge, pass_limit, too_close = next(
            (rule for rule in self._rules if touch.detail >= _ENOUGH_DETAIL * rule[0].scale),
            self._rules[-1],
        )
        signal = touch.at_scale(judge.scale)
        features = extract(signal, judge.octaves, self._ruler.finder.idle_around)
        finer = timbre(signal, judge.octaves, features) if judge.timbre else []
        evidence = judge.evidence(np.concatenate([features.values, *finer]))
        shell = evidence > 0
        probability = 0.5 + math.tanh((evidence + self._prior_odds) / 2) / 2

        doubts = touch.doubts + self._contact_doubts(touch, judge, shell)
        if not judge.is_familiar(features):
            doubts.append(
                "This stroke is unlike any in training. Check the whisker and its wiring, or "
                "train with strokes like it."
            )
        if not shell and evidence >= pass_limit:
            doubts.append(too_close)

        rate_hz, contact = self._sensor.rate_hz, touch.contact
        start_s, end_s = contact.start / rate_hz, contact.end / rate_hz
        spans_s = []
        if shell:
            frame_s = features.frame * touch.cleaned.shape[1] / signal.shape[1] / rate_hz
            felt_s = touch.first / rate_hz + frame_s * judge.shell_frames(features)
            spans_s = np.minimum(np.maximum(felt_s, start_s), end_s).tolist()
        values = {
            "shell": shell,
            "confidence": probability if shell else 1 - probability,
            "shell_probability": probability,
            "shell_spans_s": spans_s,
            "contact_s": end_s - start_s,
            "contact_level": touch.level,
            "noise_floor": touch.noise_floor,
        }
        marks = [Mark("rule", "contact", (start_s, end_s))]
        marks += [Mark("span", "shell", span_s) for span_s in spans_s]
        panel = stroke_panel(touch.stroke, self._sensor, rate_hz, marks)
        return Verdict.judged(values, doubts, (panel,))

    def _contact_doubts(self, touch: ContactSegment, judge: Classifier, shell: bool) -> list[str]:
        doubts = []
        if touch.detail < _ENOUGH_DETAIL * judge.scale:
            doubts.append(
                f"The stroke has {touch.detail:.0%} of the training strokes' samples a millimetre. "
                "Sample faster, slow the belt, or train at these settings."
            )
        paused = self._ruler.finder.idle_around and (
            touch.contact.pause * touch.speed > self._longest_pause
        )
        if touch.length > self._longest_contact:
            doubts.append(
                "The contact is longer than any in training, so there may be more than one "
                "contact in it. Feed one shrimp at a time, or train with shrimp this long."
            )
        # Looking for a waist is slow, and a shell-on answer goes back anyway.
        elif paused or (not shell and self._is_touching_pair(touch)):
            doubts.append(
                "The recording seems to hold more than one contact. Record one shrimp at a time, "
                "or split the recording."
            )
        return doubts

    def _is_touching_pair(self, touch: ContactSegment) -> bool:
        ruler, contact = self._ruler, touch.contact
        if not (ruler.finder.idle_around and ruler.belt_mm_s) or touch.length < self._shortest_pair:
            return False
        rows_per_mm = self._sensor.rate_hz / (ruler.belt_mm_s * touch.speed)
        # The films take about 0.1 s to settle, and a mains cycle then shows their level at rest.
        cycle = max(1, round(self._sensor.rate_hz / 50))
        first = max(0, contact.start - 2 * cycle)
        rows = touch.stroke.T[first : contact.end + 7 * cycle]
        return is_touching_pair(
            rows, contact.start - first, contact.end - first, cycle, rows_per_mm
        )


def _catch_rule(judge: Classifier, catch_share: float) -> tuple[float, str]:
    """The evidence below which a stroke may pass, and the reason given to one that may not."""
    limit = judge.pass_limit(catch_share)
    reason = (
        f"Probably peeled, but not clearly enough to catch {100 * catch_share:g}% of shell-on. "
        f"At that catch_share about {np.mean(judge.held_out_peeled >= limit):.0%} of good shrimp "
        "are sent back."
    )
    needed = math.ceil(catch_share / (1 - catch_share) - 1e-6)
    if len(judge.held_out_shell) < needed:
        reason += (
            f" The limit is an estimate from {len(judge.held_out_shell)} shell-on strokes; "
            f"train on {needed} or more to measure it."
        )
    return limit, reason


DEFAULT = Method(
    "Quantiles of vibration at every scale, wherever the contact falls; calibrated.",
    DefaultOptions,
    fit,
    DefaultInspector,
    adjustable=frozenset({"catch_share"}),
)
