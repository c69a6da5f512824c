import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.touch.stroke import Sensor

NOISE = np.random.default_rng(0).normal(500, 40, (1000, 2))
SLOW = 100 + 8 * np.sin(np.linspace(0, 9, 1000))
SENSOR = Sensor(2, ("a", "b"), 1300.0)


def signal(samples, **facts):
    return SENSOR.signal(Piece({"stroke": samples}, facts))


def beside_noise(channel):
    return np.column_stack([NOISE[: len(channel), 0], channel])


def clipped(values, share):
    return np.minimum(values, np.quantile(values, 1 - share))


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (NOISE[:49], "too short"),
        (NOISE[:0], "too short"),
        (beside_noise(np.full(1000, 512.0)), "b is dead"),
        (beside_noise(np.append(SLOW[1:], np.nan)), "NaN"),
        (beside_noise(np.append(SLOW[1:], np.inf)), "not finite"),
        (beside_noise(clipped(NOISE[:, 1], 0.06)), "b is clipped"),
        (beside_noise(-clipped(SLOW, 0.1)), "b is clipped"),
        (beside_noise(np.clip(NOISE[:, 1], 428, 572)), "b is clipped"),
        (beside_noise(1023.0 * (NOISE[:, 1] > 500)), "b is clipped"),
        (np.vstack([NOISE, np.full((100, 2), 1023.0)]), "a is clipped"),
        (beside_noise(clipped(NOISE[:100, 1], 0.15)), "b is clipped"),
        (NOISE[:, :1], "needs 2 channel"),
        (np.hstack([NOISE, NOISE]), "needs 2 channel"),
    ],
)
def test_refuses(samples, reason):
    with pytest.raises(InputError, match=reason):
        signal(samples)


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(NOISE[:50], id="a short knock"),
        pytest.param(beside_noise(clipped(NOISE[:, 1], 0.04)), id="peaks that touch full scale"),
        pytest.param(beside_noise(np.rint(SLOW)), id="slow and quantised"),
        pytest.param(beside_noise(np.rint(SLOW[:60] / 3)), id="a few levels"),
        pytest.param(
            beside_noise(np.interp(np.r_[:130], 13 * np.r_[:11], np.minimum(np.r_[:11], 9))[::-1]),
            id="a short stroke with a level top",
        ),
        pytest.param(beside_noise(np.pad(np.hanning(500), 250)), id="pressure at rest"),
        pytest.param(np.pad(np.sort(NOISE, axis=0), ((0, 300), (0, 0)), "edge"), id="padded"),
    ],
)
def test_accepts(samples):
    assert signal(samples) == pytest.approx((samples - samples[0]).T, abs=1e-3)


def test_a_known_full_scale_is_a_rail_however_gently_it_is_reached():
    with pytest.raises(InputError, match="clipped"):
        signal(beside_noise(np.rint(SLOW)), full_scale=[0, 108])


def test_channels_match_by_the_models_names_and_otherwise_by_position():
    plain = signal(NOISE)
    with_spare = np.column_stack([NOISE[:, 1], np.zeros(1000), NOISE[:, 0]])
    assert np.array_equal(signal(with_spare, channel_names=["B", "spare", "A"]), plain)
    assert np.array_equal(signal(NOISE, channel_names=["b", "other"]), plain)


@pytest.mark.parametrize("folder", ["slides", "pvdf", "holds"])
def test_no_real_stroke_is_refused(shared, folder):
    for path in (shared / "touch" / folder / "strokes").iterdir():
        samples = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
        sensor = Sensor(samples.shape[1], (), 1300.0)
        assert sensor.signal(Piece({"stroke": samples})).shape[1] == 2500
