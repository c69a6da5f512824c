"""The checks that every method shares: one whole contact, felt by the sensor of training."""

import math
from dataclasses import dataclass

import numpy as np

from catchline.core.method import State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason, as_reasons
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.conditioning import without_hum_or_drift
from catchline.stations.shrimp.measure.touch.contact import Contact
from catchline.stations.shrimp.measure.touch.familiarity import Familiarity, is_reversed, skews
from catchline.stations.shrimp.measure.touch.features import Vector
from catchline.stations.shrimp.measure.touch.pairs import Profiles, profiles
from catchline.stations.shrimp.measure.touch.preprocessor import ContactSegment, Preprocessor
from catchline.stations.shrimp.measure.touch.quantiles import Quantiles, band_quantiles
from catchline.stations.shrimp.measure.touch.stroke import Signal

# Where the belt's speed is unknown, a contact is taken to be this long. No gap is sought in it.
_USUAL_LENGTH_MM = 100


@dataclass(frozen=True, eq=False)
class Measurement:
    """A stroke at the finest of the model's scales of detail that it supports."""

    piece: Piece
    segment: ContactSegment
    scale_index: int
    signal: Signal
    quantiles: Quantiles
    # Each channel's level over the usual one in training.
    log_gains: Vector


class StrokeChecks:
    """From `TrainingSet.checks_state`. "ruler" is the preprocessor, and "judges" the scales."""

    def __init__(self, state: State) -> None:
        self.preprocessor = Preprocessor.from_state(state["ruler"])
        frame, channel_count = self.preprocessor.frame, self.preprocessor.sensor.channel_count
        self.scales = [(each["scale"], each["octaves"]) for each in state["judges"]]
        self._familiarity = [Familiarity(each, channel_count) for each in state["judges"]]
        self._shortest = state["shortest_contact"] / limits.LENGTH_MARGIN - 2 * frame
        self._longest = state["longest_contact"] * limits.LENGTH_MARGIN + 2 * frame
        self._longest_pause = 2 * state["longest_pause"] + 4 * frame
        self._shortest_pair = 1.6 * state["shortest_contact"]
        # Models of formats 1 and 2 stored none of these. Their sensor may stand still at rest, and
        # only a belt's speed shows that their load is that of a shrimp.
        self._speeds_mm_s = state.get("belt_range_mm_s")
        self._usual_skews = state.get("usual_skews", np.zeros(channel_count))
        self._usual_signs = state.get("usual_signs", [text.CONTACT_FROZEN.code])
        usual_rise = limits.UNTRAINED_LOAD_RISE if self.preprocessor.belt_mm_s else math.inf
        self._most_load_rise = state.get("most_load_rise", usual_rise)

    def measure(self, piece: Piece) -> Measurement:
        segment = self.preprocessor.segment(piece)
        supported = [segment.detail >= limits.ENOUGH_DETAIL * scale for scale, _ in self.scales]
        index = supported.index(True) if any(supported) else len(self.scales) - 1
        scale, octaves = self.scales[index]
        signal = segment.at_scale(scale)
        quantiles = band_quantiles(signal, octaves, self.preprocessor.finder.idle_around)
        log_gains = self._familiarity[index].log_gains(quantiles.spreads)
        return Measurement(piece, segment, index, signal, quantiles, log_gains)

    def doubts(self, measured: Measurement, shell: bool) -> list[Reason]:
        """`shell` is the method's guess."""
        segment, familiarity = measured.segment, self._familiarity[measured.scale_index]
        doubts = [*segment.doubts, *self._belt_doubts(measured)]
        if (channel := familiarity.odd_channel(measured.log_gains)) is not None:
            # At such a level the contact's ends are not found, so they are not blamed.
            name, ratio = self.preprocessor.sensor.name(channel), measured.log_gains[channel]
            return [*doubts, text.LEVEL(channel=name, ratio=math.exp(ratio))]
        doubts += as_reasons(self._contact_doubt(segment, shell))
        miswired = is_reversed(skews(segment.cleaned), self._usual_skews).any()
        if miswired or not familiarity.is_familiar(measured.quantiles.spreads):
            doubts.append(text.UNFAMILIAR())
        return doubts

    def _belt_doubts(self, measured: Measurement) -> list[Reason]:
        if measured.segment.detail < limits.ENOUGH_DETAIL * self.scales[-1][0]:
            return [text.TOO_COARSE(share=measured.segment.detail)]
        # A whisker rings at the same pitch at any speed, so stretching a stroke goes only so far.
        if self._speeds_mm_s and (speed := measured.piece.facts.get("belt_mm_s")):
            low, high = self._speeds_mm_s
            if not low / limits.SPEED_MARGIN <= speed <= high * limits.SPEED_MARGIN:
                return [text.BELT_SPEED(belt_mm_s=speed, slowest_mm_s=low, fastest_mm_s=high)]
        return []

    def _contact_doubt(self, segment: ContactSegment, shell: bool) -> Reason | None:
        if segment.contact.missing:
            return text.FAINT_CONTACT()
        if segment.length > self._longest:
            return text.CONTACT_LONG()
        for sign in damage_signs(segment.contact):
            if sign.code not in self._usual_signs:
                return sign
        if segment.length < self._shortest:
            return text.CONTACT_SHORT()
        return self._pair_doubt(segment, shell) if self.preprocessor.finder.idle_around else None

    def _pair_doubt(self, segment: ContactSegment, shell: bool) -> Reason | None:
        if segment.contact.pause * segment.speed > self._longest_pause:
            return text.SEVERAL_CONTACTS()
        # Shell's edge also raises the load, and a shell-on answer goes back anyway.
        if shell:
            return None
        along = contact_profiles(segment, self.preprocessor)
        may_be_two = self.preprocessor.belt_mm_s and segment.length >= self._shortest_pair
        if may_be_two and along.has_gap():
            return text.SEVERAL_CONTACTS()
        return text.OVERLAP() if along.load_rise() > self._most_load_rise else None


def damage_signs(contact: Contact) -> list[Reason]:
    """Signs that part of the shrimp is missing from the recording."""
    signs = ((contact.cut, text.CONTACT_CUT), (contact.frozen, text.CONTACT_FROZEN))
    return [code() for shown, code in signs if shown]


def contact_profiles(segment: ContactSegment, preprocessor: Preprocessor) -> Profiles:
    contact, rate_hz = segment.contact, preprocessor.sensor.rate_hz
    rows_per_mm = (contact.end - contact.start) / _USUAL_LENGTH_MM
    if preprocessor.belt_mm_s:
        rows_per_mm = rate_hz / (preprocessor.belt_mm_s * segment.speed)
    # The films take about 0.1 s to settle, and a mains cycle then shows their level at rest.
    cycle = max(1, round(rate_hz / 50))
    first = max(0, contact.start - 2 * cycle)
    rows = segment.stroke.T[first : contact.end + 7 * cycle]
    return profiles(rows, contact.start - first, contact.end - first, cycle, rows_per_mm)


def noise_doubts(signal: Signal, rate_hz: float) -> list[Reason]:
    """For a model that learned no checks: white noise of steady power holds no contact."""
    quiet = without_hum_or_drift(signal, rate_hz)
    power = np.vecdot(quiet, quiet)
    is_white = np.abs(np.vecdot(quiet[:, 1:], quiet[:, :-1])) < 4 * power / quiet.shape[1] ** 0.5
    is_steady = np.abs(quiet).max(axis=1) < 6 * np.sqrt(power / quiet.shape[1])
    return [text.FAINT_CONTACT()] if (is_white & is_steady).all() else []
