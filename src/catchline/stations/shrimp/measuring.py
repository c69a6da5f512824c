"""From a piece to its contact, on the model's own rate and belt speed."""

from dataclasses import dataclass

import numpy as np

from catchline.core.piece import Piece
from catchline.stations.shrimp.conditioning import resample, without_hum_or_drift
from catchline.stations.shrimp.contact import Contact, ContactFinder, Vibration
from catchline.stations.shrimp.stroke import Sensor, Signal


@dataclass(frozen=True, eq=False)
class Touch:
    """A stroke at the model's rate, with its contact cut out and cleaned."""

    stroke: Signal
    contact: Contact
    cleaned: Signal
    noise_floor: float
    # The belt's speed as a multiple of the model's.
    speed: float
    # The detail recorded, in samples a millimetre, as a share of the model's.
    detail: float
    doubts: list[str]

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
        contact = self.finder.find(vibration)
        cleaned = without_hum_or_drift(stroke[:, contact.start : contact.end], self.sensor.rate_hz)
        belt_mm_s = piece.facts.get("belt_mm_s")
        speed = belt_mm_s / self.belt_mm_s if belt_mm_s and self.belt_mm_s else 1.0
        detail = min(1.0, rate_hz / self.sensor.rate_hz) / speed
        noise_floor = float(np.sqrt(vibration.floors[0]))
        return Touch(stroke, contact, cleaned, noise_floor, speed, detail, doubts)


def feel(piece: Piece, sensor: Sensor, frame: int) -> tuple[Signal, Vibration]:
    stroke = resample(sensor.signal(piece), sensor.rate_hz / sensor.rate_of(piece)[0])
    return stroke, Vibration.of(stroke, sensor.rate_hz, frame)
