"""All of a contact's features as one vector, and what that vector would be at another gain."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catchline.core.piece import Piece
from catchline.core.units import unit_factor
from catchline.stations.shrimp.measure.touch.contact import ContactFinder, Vibration
from catchline.stations.shrimp.measure.touch.preprocessor import Preprocessor
from catchline.stations.shrimp.measure.touch.quantiles import (
    Quantiles,
    band_quantiles,
    frame_for,
    octaves_for,
    signed_root,
)
from catchline.stations.shrimp.measure.touch.spectral import convolutions, spectrum
from catchline.stations.shrimp.measure.touch.stroke import Sensor, Signal, known_rate_hz, samples_of

Vector = NDArray[np.float32]
Shapes = tuple[tuple[int, ...], ...]

# A usual stroke has under 8 << octaves samples. One far longer is read only this far.
_LONGEST = 1024
_AMPLITUDE_SHARES = np.array((0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1))
_NAMED_OCTAVES = 6


class Family(NamedTuple):
    name: str
    # Whether its values follow the sensor's gain as a square root, as a logarithm, or not at all.
    follows_gain: Literal["root", "log"] | None
    # Its weight in the linear and kernel models, however many features it holds.
    weight: float
    in_quantile_model: bool = False


# Stored models fix this order. A new family goes at the end.
FAMILIES = (
    Family("quantile", "root", 1.0, in_quantile_model=True),
    Family("loudness", "log", 0.15, in_quantile_model=True),
    Family("contrast", None, 0.15, in_quantile_model=True),
    Family("spectrum", None, 0.3),
    Family("autocorrelation", None, 0.2),
    Family("kernel_quantile", None, 1.0),
    Family("kernel_positive", None, 0.3),
    Family("spread", "log", 1.0),
    Family("kernel_magnitude", "log", 1.0),
    Family("amplitude", "root", 0.3),
)


@dataclass(frozen=True, eq=False)
class Features:
    values: Vector
    # Each family's bands x channels x values.
    shapes: Shapes

    @classmethod
    def of(cls, signal: Signal, octaves: int, quantiles: Quantiles) -> "Features":
        signal = signal[:, : _LONGEST << octaves]
        rms = (np.sqrt(np.vecdot(signal, signal) / signal.shape[1]) + 1e-20)[:, None]
        unit_power = signal / rms
        bands, autocorrelation = spectrum(unit_power, octaves)
        kernel_quantiles, positive, magnitudes = convolutions(unit_power, octaves)
        amplitudes = np.sort(signal[:, :: 1 + signal.shape[1] // 512])
        ranks = (_AMPLITUDE_SHARES * (amplitudes.shape[1] - 1)).astype(np.intp)
        families = (
            *(quantiles.roots, quantiles.levels, quantiles.contrasts),
            *(bands[None], autocorrelation[None], kernel_quantiles, positive, quantiles.spreads),
            *(magnitudes + np.log(rms), signed_root(amplitudes.take(ranks, 1))[None]),
        )
        return cls(np.concatenate(families, axis=None), tuple([each.shape for each in families]))

    def amplified(self, log_gains: Vector) -> Vector:
        """The values that the stroke would give with this gain on each channel."""
        roots, logs = _gain_indices(self.shapes)
        log_gains = np.concatenate([log_gains, [0]], dtype=np.float32)
        return np.asarray(self.values * np.exp(log_gains / 2).take(roots) + log_gains.take(logs))


@lru_cache(maxsize=16)
def _gain_indices(shapes: Shapes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For roots and for logarithms: each such feature's channel, and -1 for the other features."""
    channels = np.concatenate([np.indices(shape)[1] for shape in shapes], axis=None)
    follows = np.repeat([str(each.follows_gain) for each in FAMILIES], np.prod(shapes, axis=1))
    return np.where(follows == "root", channels, -1), np.where(follows == "log", channels, -1)


def named_features(piece: Piece) -> dict[str, float]:
    """From the piece alone: at its own rate, and with stated units taken to V, A, N or Pa."""
    samples = samples_of(piece)
    units = tuple(
        next((base for base in ("V", "A", "N", "Pa") if unit_factor(unit, base)), unit)
        for unit in piece.facts.get("channel_units", ())
    )
    names = tuple(piece.facts.get("channel_names", ()))
    sensor = Sensor(samples.shape[1], names, known_rate_hz(piece), units)
    frame = frame_for(octaves_for(len(samples)))
    vibration = Vibration.of(sensor.signal(piece), sensor.rate_hz, frame)
    finder = ContactFinder.learn([vibration.summary()])
    segment = Preprocessor(sensor, frame, finder, None, mends=False).segment(piece)
    quantiles = band_quantiles(segment.cleaned, _NAMED_OCTAVES, cut_out=False)
    features = Features.of(segment.cleaned, _NAMED_OCTAVES, quantiles)
    keys = [
        f"{family.name}_ch{channel + 1}_band{band + 1}_{index + 1}"
        for family, shape in zip(FAMILIES, features.shapes, strict=True)
        for band, channel, index in product(*map(range, shape))
    ]
    contact_s = segment.length / sensor.rate_hz
    return {"contact_s": contact_s, **dict(zip(keys, features.values.tolist(), strict=True))}
