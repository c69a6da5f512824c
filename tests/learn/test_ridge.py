import numpy as np
import pytest
from sklearn.linear_model import Ridge

from catchline.learn.ridge import ridge_solver


@pytest.mark.parametrize("shape", [(200, 30), (30, 200), (40, 36)])
@pytest.mark.parametrize("share", [0.8, 1.0])
def test_a_subsets_weights_are_scikit_learns(shape, share):
    rng = np.random.default_rng(0)
    inputs = rng.normal(0.5, 1, shape).astype(np.float32)
    rows = rng.permutation(shape[0])[: int(share * shape[0])]
    targets = rng.normal(3, 1, len(rows))
    expected = Ridge(2.0).fit(inputs[rows].astype(float), targets).coef_
    assert ridge_solver(inputs, 2.0)(rows, targets) == pytest.approx(expected, abs=1e-4)
