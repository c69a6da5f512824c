import io

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from catchline.core import model_file
from catchline.learn.boundary import AdaptiveBoundary
from catchline.learn.classifiers import NearestNeighbours, SupportVectorMachine
from catchline.learn.elm import ExtremeLearningMachine
from catchline.learn.lssvm import LSSVM, TunedLSSVM
from catchline.learn.lstm import LSTM
from catchline.learn.network import Network
from catchline.learn.search import SearchSettings
from catchline.learn.storage import from_state, to_state

SHORT = SearchSettings(population=6, iterations=4)
REGRESSORS = [
    Network(4, epochs=20),
    Network((2, 3), search="ga", search_settings=SHORT, weight_bound=0.5, epochs=30),
    Network(4, "gradient-descent", "pso", SHORT, 0.5, epochs=150, learning_rate=0.09),
    LSSVM(),
    TunedLSSVM(search_settings=SHORT),
    LSTM(8, epochs=25, learning_rate=0.02),
]
CLASSIFIERS = [
    AdaptiveBoundary(steps=100),
    ExtremeLearningMachine(20),
    NearestNeighbours(3),
    SupportVectorMachine(),
]
LIBRARY = [
    make_pipeline(StandardScaler(), PCA(0.95), NearestNeighbours(3)),
    make_pipeline(MinMaxScaler(), PCA(2, whiten=True), SupportVectorMachine()),
    SupportVectorMachine(linear=True),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", REGRESSORS + CLASSIFIERS, ids=lambda e: type(e).__name__)
def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    "estimator", REGRESSORS + CLASSIFIERS + LIBRARY, ids=lambda e: type(e).__name__
)
def test_predicts_the_same_after_storage(estimator):
    inputs, fresh = np.random.default_rng(0).normal(size=(2, 60, 3))
    fitted = clone(estimator).fit(inputs, inputs[:, 0] + inputs[:, 1] ** 2 > 0.5)
    stored = model_file.unpack(io.BytesIO(model_file.pack(to_state(fitted))), "test")
    assert len(set(fitted.predict(fresh))) > 1
    np.testing.assert_array_equal(from_state(stored).predict(fresh), fitted.predict(fresh))


@pytest.mark.parametrize(
    "estimator",
    [Network((1, 6)), Network(6, search="ga"), TunedLSSVM(search_settings=SHORT), LSTM()],
    ids=lambda e: type(e).__name__,
)
def test_learns_a_curve_that_no_line_fits(estimator):
    inputs, fresh = np.random.default_rng(1).uniform(-2, 2, (2, 150, 1))
    estimator.fit(inputs, 50 + inputs[:, 0] ** 2)
    assert estimator.score(fresh, 50 + fresh[:, 0] ** 2) > 0.9
