"""From a piece to its contact, on the model's own rate and belt speed."""

import math
from dataclasses import dataclass

import numpy as np

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.shrimp.conditioning import resample, without_hum_or_drift
from catchline.stations.shrimp.contact import Contact, ContactFinder, Vibration
from catchline.stations.shrimp.stroke import Sensor, Signal

_IDLE_SAMPLES = 40
_CHECK = "Check that a shrimp passed, the whisker's height, and the trigger's timing."


@dataclass(frozen=True, eq=False)
class Touch:
    """A stroke at the model's rate, with its contact cut out and cleaned."""

    stroke: Signal
    contact: Contact
    cleaned: Signal
    # The belt's speed as a multiple of the model's.
    speed: float
    # The detail recorded, in samples a millimetre, as a share of the model's.
    detail: float
    doubts: list[str]

    @property
    def level(self) -> float:
        """The first channel's root mean square in the contact."""
        return math.sqrt(self.cleaned[0] @ self.cleaned[0] / self.cleaned.shape[1])

    @property
    def noise_floor(self) -> float:
        """The first channel's white noise, from the samples that even a stream's piece has idle."""
        curvature = np.diff(self.stroke[0, :_IDLE_SAMPLES], 2)
        return math.sqrt(curvature @ curvature / (6 * len(curvature)))

    def at_scale(self, scale: float) -> Signal:
        """The contact with `scale` times the model's samples a millimetre."""
        return resample(self.cleaned, self.speed * scale)


@dataclass(frozen=True)
class Ruler:
    """All that training fixes about measuring."""

    sensor: Sensor
    frame: int
    finder: ContactFinder
    belt_mm_s: float | None

    def touch(self, piece: Piece) -> Touch:
        rate_hz, doubts = self.sensor.rate_of(piece)
        stroke, vibration = feel(piece, self.sensor, self.frame)
        if self.finder.is_noisy(vibration):  # The harmonics of a strong hum can mask a contact.
            quiet = without_hum_or_drift(stroke, self.sensor.rate_hz)
            vibration = Vibration.of(quiet, self.sensor.rate_hz, self.frame)
        contact = self.finder.find(vibration)
        cleaned = without_hum_or_drift(stroke[:, contact.start : contact.end], self.sensor.rate_hz)
        if contact.missing:
            if (np.ptp(cleaned, axis=1) < 6 * np.sqrt(vibration.floors)).all():
                raise InputError(f"No contact: the whisker felt only its own noise. {_CHECK}")
            doubts.append(f"The contact is too faint to find. {_CHECK}")
        belt_mm_s = piece.facts.get("belt_mm_s")
        speed = belt_mm_s / self.belt_mm_s if belt_mm_s and self.belt_mm_s else 1.0
        detail = min(1.0, rate_hz / self.sensor.rate_hz) / speed
        return Touch(stroke, contact, cleaned, speed, detail, doubts)


def feel(piece: Piece, sensor: Sensor, frame: int) -> tuple[Signal, Vibration]:
    stroke = resample(sensor.signal(piece), sensor.rate_hz / sensor.rate_of(piece)[0])
    return stroke, Vibration.of(stroke, sensor.rate_hz, frame)
