from dataclasses import replace

import numpy as np
import pytest

from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.touch import statistics, training_set
from tests.stations.shrimp.strokes import changed, example, examples, specimens


def test_folds_measure_each_stroke_once(monkeypatch):
    calls, read = [], training_set.measure_stroke
    monkeypatch.setattr(
        training_set, "measure_stroke", lambda *given: calls.append(1) or read(*given)
    )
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
def test_a_stroke_with_no_rate_is_refused_though_the_sample_missed_it(monkeypatch, method):
    monkeypatch.setattr(statistics, "_SAMPLED_PER_CLASS", 10)
    lot = [
        example(replace(s.piece, facts={}) if row % 6 == 0 else s.piece, s.labels["shell"])
        for row, s in enumerate(specimens(60, 0))
    ]
    refused = fit(SHRIMP, lot, method, {}, 0).card.refused
    assert ["rate is unknown" in reason for _, reason in refused] == [True] * 10


def test_few_real_strokes_are_learned_and_an_offset_or_drift_changes_nothing(shared):
    slides = from_sheet(SHRIMP, shared / "touch" / "slides" / "hard.csv")
    materials = sorted({slide.group for slide in slides})[:8]
    met = [slide for slide in slides if slide.group in materials]
    lot = [example(slide.load(), slide.group in materials[:4]) for slide in met]
    model, tested = fit(SHRIMP, lot[::7], "default", {}, 0), lot[3::7]
    level, drifting = (
        [model.inspect(changed(each.load(), change)).values["shell"] for each in tested]
        for change in (np.copy, lambda x: x + np.linspace(30, 90, len(x))[:, None])
    )
    assert level == drifting
    assert np.mean(np.equal(level, [each.labels["shell"] for each in tested])) >= 0.9
