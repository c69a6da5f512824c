from dataclasses import replace

import pytest

from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP, readings, survey
from tests.stations.shrimp.strokes import example, examples, specimens


def test_folds_measure_each_stroke_once(monkeypatch):
    calls, read = [], readings.read
    monkeypatch.setattr(readings, "read", lambda *given: calls.append(1) or read(*given))
    lot = examples(120)
    for fold in range(3):
        fit(SHRIMP, [each for row, each in enumerate(lot) if row % 3 != fold], "default", {}, 0)
    assert len(calls) == 120


def test_a_belt_of_one_speed_is_the_models_speed():
    lot = [
        example(replace(s.piece, facts={**s.piece.facts, "belt_mm_s": 193}), s.labels["shell"])
        for s in specimens(60, 0)
    ]
    assert fit(SHRIMP, lot, "default", {}, 0).state["ruler"]["belt_mm_s"] == 193


@pytest.mark.parametrize("method", ["default", "dwt-knn"])
def test_a_stroke_with_no_rate_is_refused_though_the_survey_missed_it(monkeypatch, method):
    monkeypatch.setattr(survey, "_SURVEYED_PER_CLASS", 10)
    lot = [
        example(replace(s.piece, facts={}) if row % 6 == 0 else s.piece, s.labels["shell"])
        for row, s in enumerate(specimens(60, 0))
    ]
    refused = fit(SHRIMP, lot, method, {}, 0).card.refused
    assert ["rate is unknown" in reason for _, reason in refused] == [True] * 10
