import numpy as np
import pytest

from catchline.core.piece import Piece
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.touch.features import Features
from catchline.stations.shrimp.measure.touch.quantiles import band_quantiles


def noise(count):
    return np.random.default_rng(count).normal(size=(3, count)).astype("f4")


@pytest.mark.parametrize("count", [8, 13, 50, 261, 2500])
def test_no_channel_reaches_into_anothers_features(count):
    signal, other = noise(count), noise(count) * np.float32([[1], [1], [-7]])
    own, others = (
        band_quantiles(each, 6, False).spreads.reshape(-1, 3) for each in (signal, other)
    )
    assert np.array_equal(own[:, :2], others[:, :2])
    assert others[:, 2] - own[:, 2] == pytest.approx(np.log(7), abs=1e-2)


def test_each_octave_keeps_the_extremes_of_its_own_differences():
    signal = noise(400)
    roots = band_quantiles(signal, 4, False).roots.reshape(4, 3, 3, 9)
    for quantiles, (lag, stride) in zip(roots, [(1, 1), (2, 2), (2, 2), (2, 2)], strict=True):
        third = signal
        for _ in range(3):
            third = third[:, lag:] - third[:, :-lag]
        assert quantiles[2, :, -1] ** 2 == pytest.approx(third.max(axis=1), rel=1e-4)
        assert -(quantiles[2, :, 0] ** 2) == pytest.approx(third.min(axis=1), rel=1e-4)
        signal = (signal[:, lag:] + signal[:, :-lag])[:, ::stride] / 2


def features(signal, octaves=6):
    return Features.of(signal, octaves, band_quantiles(signal, octaves, False))


def test_only_the_start_of_a_stroke_far_longer_than_the_usual_gives_finer_features():
    signal = noise(30_000)
    quantiles = band_quantiles(signal, 3, False)
    whole, start = (Features.of(each, 3, quantiles).values for each in (signal, signal[:, :9000]))
    assert np.array_equal(whole, start)


@pytest.mark.parametrize(("count", "octaves"), [(260, 6), (2500, 9)])
def test_amplified_features_are_those_of_the_amplified_stroke(count, octaves):
    gains = np.float32([0.25, 1, 8])
    expected = features(noise(count) * gains[:, None], octaves).values
    amplified = features(noise(count), octaves).amplified(np.log(gains))
    assert amplified == pytest.approx(expected, abs=1e-3)


def test_named_features_have_the_same_names_at_any_length_and_convert_units():
    def named(samples, unit):
        facts = {"rate_hz": 1300, "channel_units": [unit] * 3}
        return SHRIMP.features.get()(Piece({"stroke": samples.T}, facts))

    volts = named(noise(2500), "V")
    assert list(named(noise(50), "V")) == list(volts)
    assert np.isfinite(list(named(noise(50), "V").values())).all()
    millivolts = named(1000 * noise(2500).astype(float), "mV")
    assert millivolts == pytest.approx(volts, abs=1e-2)
