"""What training takes from each stroke. Other processes run this, so it imports little."""

from typing import NamedTuple

import numpy as np

from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.touch.contact import ContactFinder, Vibration
from catchline.stations.shrimp.measure.touch.glitch import lone_jump
from catchline.stations.shrimp.measure.touch.preprocessor import Preprocessor, at_rate
from catchline.stations.shrimp.measure.touch.quantiles import extract
from catchline.stations.shrimp.measure.touch.spectral import timbre
from catchline.stations.shrimp.measure.touch.stroke import Sensor, Signal, known_rate_hz
from catchline.stations.shrimp.methods.touch.classifier import Vector


class StrokeFeatures(NamedTuple):
    """One stroke at one level of detail."""

    spreads: Vector
    # The highest loudness in each fine band.
    peaks: Vector
    # The plain features and then each family of timbre, and how many each holds.
    values: Vector
    sizes: tuple[int, ...]


def summarise(
    piece: Piece, sensor: Sensor, frame: int
) -> tuple[tuple[Signal, float, bool], int, bool]:
    """Its vibration's summary, its contact's samples, and whether it has a lone jump."""
    recorded = sensor.signal(piece)
    vibration = Vibration.of(at_rate(recorded, piece, sensor), sensor.rate_hz, frame)
    contact = ContactFinder(True, False, tuple(vibration.floors)).find(vibration)
    return vibration.summary(), contact.end - contact.start, lone_jump(recorded) is not None


def read(
    piece: Piece, ruler: Preprocessor, scales: tuple[tuple[float, int], ...]
) -> tuple[float, float, list[StrokeFeatures]]:
    """Its contact's length and longest pause, and a reading for each scale and its octaves."""
    known_rate_hz(piece)
    touch = ruler.touch(piece)
    readings = []
    for scale, octaves in scales:
        signal = touch.at_scale(scale)
        plain = extract(signal, octaves, ruler.finder.idle_around)
        families = [plain.values, *timbre(signal, octaves, plain)]
        peaks, sizes = plain.loudness.max(axis=1), tuple(map(len, families))
        readings.append(StrokeFeatures(plain.spreads, peaks, np.concatenate(families), sizes))
    return touch.length, touch.contact.pause * touch.speed, readings
