import numpy as np
import pytest
from sklearn.linear_model import Ridge

from catchline.stations.shrimp.methods.touch.ridge import SharedRidge


@pytest.mark.parametrize("feature_count", [10, 200])
@pytest.mark.parametrize("used_count", [45, 60])
def test_a_fit_is_scikit_learns_on_the_used_strokes_alone(feature_count, used_count):
    rng = np.random.default_rng(0)
    inputs, shell = rng.normal(size=(60, feature_count)).astype("f4"), rng.random(60) < 0.3
    inputs[used_count:] += 3
    weights, bias = SharedRidge(inputs, shell, 0.7).fit(np.arange(60) < used_count)
    inputs, shell = inputs[:used_count], shell[:used_count]
    targets = np.where(shell, 0.5 / shell.mean(), -0.5 / (~shell).mean())
    assert weights == pytest.approx(Ridge(0.7).fit(inputs, targets).coef_, abs=1e-4)
    outputs = inputs @ weights + bias
    assert outputs[shell].mean() == pytest.approx(-outputs[~shell].mean(), abs=1e-4)
