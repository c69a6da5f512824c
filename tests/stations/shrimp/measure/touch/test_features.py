import numpy as np
import pytest

from catchline.stations.shrimp.measure.touch.quantiles import extract
from catchline.stations.shrimp.measure.touch.spectral import timbre


def noise(count):
    return np.random.default_rng(count).normal(size=(3, count)).astype("f4")


@pytest.mark.parametrize("count", [8, 13, 50, 261, 2500])
def test_no_channel_reaches_into_anothers_features(count):
    signal, other = noise(count), noise(count) * np.float32([[1], [1], [-7]])
    own, others = (extract(each, 6, False).spreads.reshape(-1, 3) for each in (signal, other))
    assert np.array_equal(own[:, :2], others[:, :2])
    assert others[:, 2] - own[:, 2] == pytest.approx(np.log(7), abs=1e-2)


def test_each_octave_keeps_the_extremes_of_its_own_differences():
    signal = noise(400)
    roots = extract(signal, 4, False).values[: 4 * 81].reshape(4, 3, 3, 9)
    for quantiles, (lag, stride) in zip(roots, [(1, 1), (2, 2), (2, 2), (2, 2)], strict=True):
        third = signal
        for _ in range(3):
            third = third[:, lag:] - third[:, :-lag]
        assert quantiles[2, :, -1] ** 2 == pytest.approx(third.max(axis=1), rel=1e-4)
        assert -(quantiles[2, :, 0] ** 2) == pytest.approx(third.min(axis=1), rel=1e-4)
        signal = (signal[:, lag:] + signal[:, :-lag])[:, ::stride] / 2


def test_timbre_reads_only_the_start_of_a_stroke_far_longer_than_the_usual():
    signal = noise(30_000)
    plain = extract(signal, 3, False)
    whole, start = (np.concatenate(timbre(each, 3, plain)) for each in (signal, signal[:, :9000]))
    assert np.array_equal(whole, start)
