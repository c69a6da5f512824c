"""What holds for every method by touch."""

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.scores import row_scores
from tests.stations.shrimp.strokes import (
    TOUCH_METHODS,
    changed,
    example,
    examples,
    specimens,
    trained,
)

every_method = pytest.mark.parametrize("method", TOUCH_METHODS)


def knocks(count, seed, length=200, channels=2, rate_hz=1300.0):
    """Shell rings louder and longer."""
    rng, time, made = np.random.default_rng(seed), np.linspace(0, 1, length)[:, None], []
    for shell in [False, True] * (count // 2):
        ring = (1 + shell) * np.exp(-time * (8 - 4 * shell)) * np.sin(time * 45)
        stroke = 50 * rng.uniform(0.9, 1.1) * ring + rng.normal(0, 1, (length, channels))
        made.append(example(Piece({"stroke": stroke}, {"rate_hz": rate_hz}), shell))
    return made


@every_method
@pytest.mark.parametrize(
    ("length", "channels", "rate_hz"), [(50, 1, 100.0), (200, 3, 1300.0), (9000, 1, 44100.0)]
)
def test_learns_knocks_of_any_shape(method, length, channels, rate_hz):
    model = fit(SHRIMP, knocks(40, 0, length, channels, rate_hz), method, {}, 0)
    tests = knocks(20, 1, length, channels, rate_hz)
    right = [model.inspect(e.load()).values["shell"] == e.labels["shell"] for e in tests]
    assert np.mean(right) >= (0.7 if method == "ensv-arbm" else 0.85)


@every_method
def test_the_same_seed_gives_the_same_model_even_from_six_strokes(method):
    first, second = (fit(SHRIMP, knocks(6, 0), method, {}, 3) for _ in range(2))
    assert first.to_bytes() == second.to_bytes()
    assert 0 < first.inspect(knocks(2, 1)[0].load()).values["confidence"] < 1


@every_method
def test_refuses_a_dead_channel_and_doubts_an_unknown_rate(method):
    model, piece = trained(method, 60), specimens(60, 0)[0].piece
    assert "hardness is dead" in model.inspect(changed(piece, lambda x: x * [1, 0])).reason
    verdict = model.inspect(changed(piece, np.copy, rate_hz=None))
    assert verdict.status is Status.UNSURE
    assert "rate_hz" in verdict.reason
    assert verdict.values == model.inspect(piece).values


@every_method
def test_needs_both_classes(method):
    peeled = [each for each in examples(60) if not each.labels["shell"]]
    with pytest.raises(InputError, match="at least 3 shell-on"):
        fit(SHRIMP, peeled, method, {}, 0)


def test_a_bad_training_stroke_is_reported_and_the_rest_are_used():
    dead = example(changed(specimens(60, 0)[0].piece, np.zeros_like), True)
    card = fit(SHRIMP, [dead, *examples(60)], "default", {}, 0).card
    assert card.animal_count == 60
    assert "dead" in card.refused[0][1]


def test_arbm_keeps_the_asked_share_of_peeled_inside_and_draws_its_features():
    training = knocks(200, 0)
    model = fit(SHRIMP, training, "ensv-arbm", {"quantile": 0.5}, 0)
    verdicts = [model.inspect(each.load()) for each in training[::2]]
    assert np.mean([not v.values["shell"] for v in verdicts]) == pytest.approx(0.5, abs=0.1)
    names = [panel.name for panel in verdicts[0].panels]
    assert names == ["stroke", "energy", "volatility", "ensv", "boundary"]


def test_a_paper_method_doubts_a_stroke_longer_than_its_window():
    piece = changed(specimens(60, 0)[0].piece, lambda x: np.tile(x, (2, 1)))
    assert "fixed 1.92 s" in trained("pca-knn", 60).inspect(piece).reason


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("ensv-arbm", {"lag_samples": 50}),
        ("ensv-arbm", {"window_samples": 201}),
        ("dwt-knn", {"wavelet": "morl"}),
        ("default", {"catch_share": 99}),
    ],
)
def test_a_bad_option_is_named(method, options):
    with pytest.raises(InputError, match=next(iter(options))):
        fit(SHRIMP, knocks(6, 0), method, options, 0)


def test_the_baseline_gives_the_commoner_answer():
    model = fit(SHRIMP, knocks(4, 0)[1:], "majority", {}, 0)
    assert model.inspect(Piece()).values == {"shell": True, "confidence": pytest.approx(2 / 3)}


def test_only_an_ok_peeled_answer_passes():
    peeled = {"shell": False}
    assert row_scores({"shell": True}, Verdict(Status.OK, (), peeled)) == {"shell_on_caught": 0}
    assert row_scores({"shell": True}, Verdict(Status.INVALID)) == {"shell_on_caught": 1}
    assert row_scores(peeled, Verdict(Status.UNSURE, (), peeled)) == {"good_sent_back": 1}
    assert row_scores(peeled, Verdict(Status.OK, (), peeled)) == {"good_sent_back": 0}
