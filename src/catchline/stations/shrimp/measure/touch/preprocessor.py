"""From a piece to its contact, on the model's own rate and belt speed."""

import math
from dataclasses import dataclass

import numpy as np

from catchline.core.errors import InputError
from catchline.core.method import State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.touch import limits
from catchline.stations.shrimp.measure.touch.conditioning import (
    mended,
    resample,
    without_hum_or_drift,
)
from catchline.stations.shrimp.measure.touch.contact import Contact, ContactFinder, Vibration
from catchline.stations.shrimp.measure.touch.stroke import Sensor, Signal

_IDLE_SAMPLES = 40


@dataclass(frozen=True, eq=False)
class ContactSegment:
    """A stroke at the model's rate, with its contact cut out and cleaned."""

    stroke: Signal
    contact: Contact
    cleaned: Signal
    # Where in the stroke `cleaned` begins.
    first: int
    # The belt's speed as a multiple of the model's.
    speed: float
    # The detail recorded, in samples a millimetre, as a share of the model's.
    detail: float
    doubts: list[Reason]

    @property
    def length(self) -> float:
        """The contact's samples, had the belt run at the model's speed."""
        return (self.contact.end - self.contact.start) * self.speed

    @property
    def level(self) -> float:
        """The first channel's root mean square in the contact."""
        return math.sqrt(self.cleaned[0] @ self.cleaned[0] / self.cleaned.shape[1])

    @property
    def noise_floor(self) -> float:
        """The first channel's white noise, from the samples that even a stream's piece has idle."""
        idle = self.stroke[0, :_IDLE_SAMPLES]
        curvature = idle[2:] + idle[:-2] - 2 * idle[1:-1]
        return math.sqrt(curvature @ curvature / (6 * len(curvature)))

    def at_scale(self, scale: float) -> Signal:
        """The contact with `scale` times the model's samples a millimetre."""
        return resample(self.cleaned, self.speed * scale)


@dataclass(frozen=True)
class Preprocessor:
    """All that training fixes about measuring."""

    sensor: Sensor
    frame: int
    finder: ContactFinder
    belt_mm_s: float | None
    # Whether a lone jump in a stroke is taken for a glitch.
    mends: bool

    @classmethod
    def from_state(cls, state: State) -> "Preprocessor":
        sensor = Sensor.from_state(state["sensor"])
        finder = ContactFinder.from_state(state["finder"])
        return cls(sensor, state["frame"], finder, state["belt_mm_s"], state["mends"])

    def to_state(self) -> State:
        return {
            "sensor": self.sensor.to_state(),
            "frame": self.frame,
            "finder": self.finder.to_state(),
            "belt_mm_s": self.belt_mm_s,
            "mends": self.mends,
        }

    def segment(self, piece: Piece) -> ContactSegment:
        rate_hz, doubts = self.sensor.rate_of(piece)
        recorded = self.sensor.signal(piece)
        if self.mends:
            recorded = mended(recorded, may_wrap=not self.finder.idle_around)
        stroke = at_rate(recorded, piece, self.sensor)
        vibration = Vibration.of(stroke, self.sensor.rate_hz, self.frame)
        if self.finder.is_noisy(vibration):  # The harmonics of a strong hum can mask a contact.
            quiet = without_hum_or_drift(stroke, self.sensor.rate_hz)
            vibration = Vibration.of(quiet, self.sensor.rate_hz, self.frame)
        contact = self.finder.find(vibration)
        # Rounded up, so that contacts share a few lengths, for which the hum's fit is kept.
        count = max(math.ceil((contact.end - contact.start) / 32) * 32, limits.MIN_SEGMENT_SAMPLES)
        lead = (count - (contact.end - contact.start)) // 4
        first = max(0, min(contact.start - lead, stroke.shape[1] - count))
        cleaned = without_hum_or_drift(stroke[:, first : first + count], self.sensor.rate_hz)
        if contact.missing and (np.ptp(cleaned, axis=1) < 6 * np.sqrt(vibration.floors)).all():
            raise InputError(text.NO_CONTACT())
        belt_mm_s = piece.facts.get("belt_mm_s")
        speed = belt_mm_s / self.belt_mm_s if belt_mm_s and self.belt_mm_s else 1.0
        detail = min(1.0, rate_hz / self.sensor.rate_hz) / speed
        return ContactSegment(stroke, contact, cleaned, first, speed, detail, doubts)


def at_rate(signal: Signal, piece: Piece, sensor: Sensor) -> Signal:
    return resample(signal, sensor.rate_hz / sensor.rate_of(piece)[0])
