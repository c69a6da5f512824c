"""A researcher's own estimator, arrays and DataFrames."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import catchline
from catchline.stations import STATIONS
from tests.toy import TOY


@pytest.fixture
def sheet(oysters):
    np.save(oysters.parent / "oyster-00003.npy", np.zeros(32))
    return oysters


def test_an_estimator_is_tested_on_the_splits_of_every_other_method(sheet):
    comparison = catchline.evaluate("oyster", sheet, methods=[LinearRegression(), "default"])
    own, default, _ = comparison.trials
    assert (own.name, default.name) == ("LinearRegression", "default")
    assert [each.id for each in own.examples] == [each.id for each in default.examples]
    (refused,) = [verdict for verdict in own.verdicts if verdict.status == "invalid"]
    assert refused.reason == "The knock is silent."

    features = catchline.features("oyster", sheet, label="meat_g")
    assert (features.X.shape, features.names) == ((59, 2), ["level", "spread"])
    assert features.left_out == [("oyster-00003", "The knock is silent.")]
    expected = cross_val_predict(LinearRegression(), features.X, features.y, cv=features.splits)
    verdicts = comparison.verdicts_frame().query("method == 'LinearRegression'").set_index("id")
    np.testing.assert_allclose(verdicts.loc[features.ids, "meat_g"], expected)
    groups = np.array(features.groups)
    assert not any(set(groups[a]) & set(groups[b]) for a, b in features.splits)


def test_classifiers_learn_a_class_and_keep_their_names_apart(sheet):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    comparison = catchline.evaluate("oyster", sheet, methods=[pipeline, LogisticRegression()])
    scores = comparison.to_frame().set_index(["method", "subject", "measure"])["value"]
    assert scores["LogisticRegression", "plump", "accuracy"] > 0.85
    assert scores["LogisticRegression #2", "plump", "accuracy"] > 0.85
    assert comparison.trials[0].verdicts[0].values["confidence"] >= 0.5
    assert not hasattr(pipeline[-1], "coef_")


@pytest.mark.parametrize(
    ("method", "label", "message"),
    [
        (KMeans(), None, "classifier or regressor"),
        (LogisticRegression, None, "an instance"),
        (LogisticRegression(), "meat_g", "no label meat_g for a classifier"),
    ],
)
def test_a_wrong_estimator_is_refused_with_the_cause(sheet, method, label, message):
    with pytest.raises(catchline.InputError, match=message):
        catchline.evaluate("oyster", sheet, methods=[method], label=label)


def test_an_estimator_that_cannot_train_is_reported_beside_the_others(sheet):
    comparison = catchline.evaluate("oyster", sheet, methods=["default", LogisticRegression(C=-1)])
    (warning,) = comparison.warnings
    assert "could not train in 5 of 5 folds" in warning
    assert "'C' parameter" in warning


def test_a_station_without_features_says_so(sheet, monkeypatch):
    monkeypatch.setitem(STATIONS, "oyster", replace(TOY, features=None))
    with pytest.raises(catchline.InputError, match="no features"):
        catchline.features("oyster", sheet)


def test_results_are_short_in_a_notebook_and_keep_text_as_text(sheet):
    pd.read_csv(sheet).assign(id=lambda rows: "<b>" + rows["id"]).to_csv(sheet, index=False)
    model = catchline.train("oyster", sheet)
    verdicts = catchline.inspect_sheet(model, sheet)
    first_id, verdict = next(verdicts)
    piece = catchline.read("oyster", file=sheet.parent / "oyster-00001.npy")
    comparison = catchline.evaluate("oyster", sheet)
    features = catchline.features("oyster", sheet)
    for result in (model, model.card, verdicts, verdict, piece, features, comparison.trials):
        assert len(repr(result)) < 400
    assert "RMSE" in repr(comparison)
    assert len(repr(comparison)) < 4000
    for result in (verdicts, verdict, comparison, features):
        assert "<table" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    assert "image/png" in model.inspect(piece)._repr_html_()

    frame = verdicts.to_frame()
    assert (len(frame), frame["id"][0], frame["status"][2]) == (60, first_id, "invalid")
    assert len(list(verdicts)) == 59
