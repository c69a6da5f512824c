import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.stations.shrimp.measure.touch.conditioning import resample, without_hum_or_drift


def tone(frequency_hz, count, rate_hz=1300):
    return np.sin(2 * np.pi * frequency_hz / rate_hz * np.arange(count) + 1)[None].astype("f4")


@pytest.mark.parametrize("ratio", [0.25, 0.77, 2.0])
def test_resampling_keeps_a_slow_wave(ratio):
    result = resample(tone(3, 1000), ratio)
    assert result == pytest.approx(tone(3, round(1000 * ratio), 1300 * ratio), abs=0.05)


def test_resampling_does_not_alias():
    assert resample(tone(500, 2000), 0.5)[:, 20:-20].std() < 0.01


def test_an_absurd_ratio_is_refused():
    with pytest.raises(InputError, match="rate_hz"):
        resample(tone(3, 1000), 1e6)


@pytest.mark.parametrize("count", [400, 2500, 9000])
@pytest.mark.parametrize("mains_hz", [49.9, 60.05])
def test_hum_and_drift_go_and_vibration_stays(mains_hz, count):
    vibration = tone(217, count)
    rig = 5 * tone(mains_hz, count) + tone(3 * mains_hz, count) + np.linspace(20, 60, count)
    cleaned = without_hum_or_drift((vibration + rig).astype("f4"), 1300.0)
    assert (cleaned - vibration).std() < 0.25
