"""The touch method's verdict: a calibrated guess, and the doubts that stop a pass."""

import math

import numpy as np
from scipy.special import expit, logit

from catchline.core.marks import Mark
from catchline.core.method import State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Verdict
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch.checks import Measurement, StrokeChecks
from catchline.stations.shrimp.measure.touch.features import Features, Vector
from catchline.stations.shrimp.methods.touch.classifier import Classifier
from catchline.stations.shrimp.panels import stroke_panel


class TouchInspector:
    """Decides with what `training.train` learned."""

    def __init__(self, state: State, catch_share: float) -> None:
        self._state = state
        self._checks = StrokeChecks(state)
        self._rules = [_PassRule(entry, catch_share) for entry in state["judges"]]

    def __call__(self, piece: Piece) -> Verdict:
        measured = self._checks.measure(piece)
        segment, rule = measured.segment, self._rules[measured.scale_index]
        _, octaves = self._checks.scales[measured.scale_index]
        features = Features.of(measured.signal, octaves, measured.quantiles)
        log_odds = rule.classifier.log_odds(features.values)
        shell = log_odds > 0
        probability = float(expit(log_odds + logit(self._state["shell_share"])))
        doubts = self._checks.doubts(measured, shell)
        if not (shell or doubts):
            doubts += rule.doubts(log_odds, features, measured.log_gains)

        sensor, contact = self._checks.preprocessor.sensor, segment.contact
        start_s, end_s = contact.start / sensor.rate_hz, contact.end / sensor.rate_hz
        spans_s = (self._shell_spans(measured) / sensor.rate_hz).tolist() if shell else []
        values = {
            "shell": shell,
            "confidence": probability if shell else 1 - probability,
            "shell_probability": probability,
            "shell_spans_s": spans_s,
            "contact_s": end_s - start_s,
            "contact_level": segment.level,
            "noise_floor": segment.noise_floor,
        }
        marks = [Mark("rule", "contact", (start_s, end_s))]
        marks += [Mark("span", "shell", span_s) for span_s in spans_s]
        panel = stroke_panel(segment.stroke, sensor, sensor.rate_hz, marks)
        return Verdict.judged(values, doubts, (panel,))

    def _shell_spans(self, measured: Measurement) -> Vector:
        """The first and end sample of each stretch louder than a peeled shrimp's usual peak.

        If there is none, it is the loudest stretch.
        """
        entry, segment = self._state["judges"][measured.scale_index], measured.segment
        scores = entry["loudness_weights"] @ measured.quantiles.loudness
        felt = np.zeros(len(scores) + 2, bool)
        felt[1:-1] = scores >= min(scores.max(), entry["peeled_peak"])
        felt[1:-1] |= felt[2:] & felt[:-2]
        frame = measured.quantiles.frame * segment.cleaned.shape[1] / measured.signal.shape[1]
        edges = segment.first + frame * np.flatnonzero(felt[1:] != felt[:-1]).reshape(-1, 2)
        return np.asarray(edges.clip(segment.contact.start, segment.contact.end))


class _PassRule:
    """At one scale of detail: a stroke must be clearly peeled, as felt and at the usual level."""

    def __init__(self, entry: State, catch_share: float) -> None:
        self.classifier = Classifier.from_state(entry)
        # In a model of format 1 or 2, the one classifier looks again at the amplified stroke.
        self._gain_free = Classifier.from_state(entry.get("gain_free", entry))
        self._limit = self.classifier.pass_limit(catch_share)
        self._gain_free_limit = self._gain_free.pass_limit(catch_share)
        sent_back = (self.classifier.held_out_peeled >= self._limit) | (
            self._gain_free.held_out_peeled >= self._gain_free_limit
        )
        percent = round(100 * catch_share, 6)
        self._too_close = [text.TOO_CLOSE(catch_percent=percent, sent_back=sent_back.mean())]
        count = len(self.classifier.held_out_shell)
        if count < (needed := math.ceil(catch_share / (1 - catch_share) - 1e-6)):
            self._too_close.append(text.FEW_STROKES(count=count, needed=needed))

    def doubts(self, log_odds: float, features: Features, log_gains: Vector) -> list[Reason]:
        if log_odds >= self._limit:
            return self._too_close
        if self._gain_free.log_odds(features.amplified(-log_gains)) >= self._gain_free_limit:
            return [text.WEAK_SENSOR()]
        return []
