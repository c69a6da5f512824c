import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.stations.crab import CRAB
from catchline.stations.crab.methods.grade.ordinal_fit import probit_cost
from tests.stations.crab.crabs import examples

NAMES = ("top", "fair", "poor")


def calliper_crabs(count, seed):
    """The share follows fatness within each sex, and the grades cut it at 0.42 and 0.38."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        male, plump, length_mm = rng.random() < 0.5, rng.normal(), rng.normal(70, 3)
        weight_g = (76 if male else 63) * (1 + 0.05 * plump) * length_mm**3 / 1e5
        share = 0.4 + 0.04 * plump + rng.normal(0, 0.002)
        sex = "male" if male else "female"
        piece = Piece(facts={"sex": sex, "weight_g": weight_g, "carapace_length_mm": length_mm})
        yield piece, {"edible_share": share, "grade": NAMES[(share < 0.42) + (share < 0.38)]}


def trained(*labels, method="default", **options):
    pairs = [(p, {name: row[name] for name in labels}) for p, row in calliper_crabs(80, 0)]
    return fit(CRAB, examples(pairs), method, options, 0)


def accuracy(model, names=NAMES):
    return np.mean(
        [
            model.inspect(piece).values["grade"] == names[NAMES.index(labels["grade"])]
            for piece, labels in calliper_crabs(200, 1)
        ]
    )


@pytest.mark.parametrize("labels", [("grade",), ("grade", "edible_share")])
def test_named_grades_are_ordered_and_learned(labels):
    model = trained(*labels)
    assert model.state["grade"]["names"] == list(NAMES)
    assert accuracy(model) > 0.9


def test_shares_are_cut_at_given_limits_or_into_thirds():
    assert accuracy(trained("edible_share", edible_limits=[0.38, 0.42]), "123") > 0.9
    assert accuracy(trained("edible_share"), "123") > 0.75


@pytest.mark.parametrize("method", ["ga-bp", "pso-bp", "bp"])
def test_the_networks_beat_weight_alone(method):
    assert accuracy(trained("grade", method=method)) > 0.8
    assert accuracy(trained("grade", method="weight-only")) < 0.6


def test_grades_that_do_not_follow_the_share_are_learned_from_the_grade():
    def by_weight(piece):
        return "A" if piece.facts["weight_g"] > 240 else "B"

    pairs = [(p, {**row, "grade": by_weight(p)}) for p, row in calliper_crabs(200, 0)]
    learned, cut = (fit(CRAB, examples(pairs[:100]), m, {}, 0) for m in ("default", "weight-only"))
    for model in (learned, cut):
        assert sum(model.inspect(p).values["grade"] == by_weight(p) for p, _ in pairs[100:]) > 92


def test_a_learned_grade_doubts_what_it_cannot_know():
    model = trained("grade", "edible_share")
    crab = {"sex": "male", "weight_g": 290.0, "carapace_length_mm": 70.0}
    sound = model.inspect(Piece(facts=crab))
    assert (sound.status, sound.values["grade"]) == ("ok", "top")
    assert "edible_share" in sound.values["grade_limit"]
    assert "want of fatness" in model.inspect(Piece(facts={"sex": "male", "weight_g": 260})).reason
    tiny = {"sex": "male", "weight_g": 22.0, "carapace_length_mm": 30.0}
    assert "far from" in model.inspect(Piece(facts=tiny)).reason
    assert (
        model.with_options(grading="recipe").inspect(Piece(facts=crab)).values["grade"] == "special"
    )


def test_an_impossible_weight_is_left_out_of_training():
    pairs = list(calliper_crabs(30, 0))
    pairs[3] = (Piece(facts={**pairs[3][0].facts, "weight_g": 2500.0}), pairs[3][1])
    ((row, reason),) = fit(CRAB, examples(pairs), "default", {}, 0).card.refused
    assert row == "3"
    assert "impossible" in reason


def test_one_grade_cannot_be_learned():
    pairs = [(piece, {"grade": "A"}) for piece, _ in calliper_crabs(10, 0)]
    with pytest.raises(InputError, match="same grade"):
        fit(CRAB, examples(pairs), "default", {}, 0)


def test_the_probit_cost():
    # One crab at score 0.5, between limits of 1 and 0: -log(Phi(0.5) - Phi(-0.5)), plus the prior.
    cost = probit_cost(np.array([0.5, 1.0, 1.0]), np.ones((1, 1)), np.array([1]))
    assert cost == pytest.approx(-np.log(0.382925) + 0.0025, abs=1e-5)
