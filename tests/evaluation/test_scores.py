import math

import numpy as np
import pytest

from catchline import Status, Verdict
from catchline.core.method import Example
from catchline.evaluation.scores import score
from catchline.stations import STATIONS
from tests.toy import TOY


def scores_of(label, rows, groups=None, station=TOY):
    """Rows are (label, answer, status)."""
    examples = [
        Example(str(n), lambda: None, {label: row[0]}, groups[n] if groups else None)
        for n, row in enumerate(rows)
    ]
    verdicts = [Verdict(Status(status), values={label: answer}) for _, answer, status in rows]
    return score(station, examples, verdicts)


def values(scores, label):
    return {name: m["value"] for name, m in scores["labels"][label]["measures"].items()}


def test_the_shrimp_papers_measures_by_hand():
    rows = [(True, True, "ok")] * 2 + [(True, False, "ok"), (True, None, "invalid")]
    rows += [(False, False, "ok")] * 4 + [(False, False, "unsure"), (False, True, "unsure")]
    scores = scores_of("shell", rows, station=STATIONS["shrimp"])
    assert values(scores, "shell") == pytest.approx(
        {"AT": 0.7, "AS": 0.5, "AP": 5 / 6, "balanced_accuracy": 2 / 3, "error_among_ok": 1 / 7}
    )
    assert scores["labels"]["shell"]["confusion"]["True"] == {"True": 2, "False": 1, "no answer": 1}
    assert [m["value"] for m in scores["status"].values()] == pytest.approx([0.7, 0.2, 0.1])


def test_regression_measures_by_hand():
    scores = scores_of(
        "meat_g", [(10, 11, "ok"), (20, 20, "ok"), (30, 28, "unsure"), (99, None, "invalid")]
    )
    assert values(scores, "meat_g") == pytest.approx(
        {
            "RMSE": math.sqrt(5 / 3),
            "MAE": 1,
            "R2": 1 - 5 / 200,
            "RPD": 10 / math.sqrt(5 / 3),
            "median_relative_error": 2 / 30,
            "mean_relative_error": (1 / 10 + 2 / 30) / 3,
            "MAE_among_ok": 0.5,
            "interval_coverage": None,
        }
    )
    assert scores["labels"]["meat_g"]["unanswered"] == 1


def test_a_perfect_score_on_few_animals_is_no_certainty():
    scores = scores_of("plump", [(True, True, "ok"), (False, False, "ok")] * 5)
    measures = scores["labels"]["plump"]["measures"]
    assert measures["accuracy"]["low"] == pytest.approx(0.722, abs=0.001)
    assert measures["balanced_accuracy"]["low"] < 0.75


def test_intervals_cover_the_truth_when_mistakes_come_in_groups():
    rng, groups, covered = np.random.default_rng(0), [f"g{n // 10}" for n in range(120)], []
    for _ in range(60):
        right = rng.random(120) < np.repeat(rng.beta(1.4, 0.6, 12), 10)  # 70% in the long run.
        scores = scores_of("plump", [(True, bool(each), "ok") for each in right], groups)
        accuracy = scores["labels"]["plump"]["measures"]["accuracy"]
        covered.append(accuracy["low"] <= 0.7 <= accuracy["high"])
    assert np.mean(covered) >= 0.88
