from dataclasses import replace

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import simulate
from catchline.stations.fish.simulator.anatomy import SPECIES, Fish
from tests.stations.fish.scenes import examples_of, heights, piece_of, scanned, trained

QUICK = {
    "default": {},
    "lssvm": {"iterations": 10},
    "pso-bp": {"iterations": 10, "epochs": 200},
    "lstm": {"epochs": 60},
    "length-ratio": {},
    "fixed-knife": {},
}


@pytest.fixture(scope="module")
def carp():
    rng = np.random.default_rng(0)
    return [simulate(rng, species="carp") for _ in range(110)]


@pytest.fixture(scope="module")
def examples(carp):
    return examples_of(carp[:70])


@pytest.fixture(scope="module")
def models(examples):
    return {name: trained(name, examples, **options) for name, options in QUICK.items()}


def rmse(model, specimens):
    errors = [model.inspect(s.piece).values["head_mm"] - s.labels["head_mm"] for s in specimens]
    return np.sqrt(np.mean(np.square(errors)))


def test_the_groove_halves_every_other_methods_error(models, carp):
    errors = {name: rmse(model, carp[70:]) for name, model in models.items()}
    assert errors["default"] < rmse(Model(FISH), carp[70:])
    assert errors.pop("default") < min(errors.values()) / 2
    assert errors.pop("fixed-knife") > max(errors.values())


@pytest.mark.parametrize("name", QUICK)
def test_every_method_plans_a_cut_at_an_adjustable_risk(name, models, carp):
    values = models[name].inspect(carp[-1].piece).values
    bolder = models[name].with_options(risk=0.3).inspect(carp[-1].piece).values
    assert values["head_low_mm"] < values["head_mm"] < values["head_high_mm"]
    assert bolder["cut_mm"] < values["cut_mm"]
    assert {*FISH.shown, *FISH.lot_measures, "cut_path_mm"} <= values.keys()


@pytest.mark.parametrize("name", QUICK)
def test_the_same_seed_gives_the_same_model(name, models, examples):
    assert trained(name, examples, **QUICK[name]).to_bytes() == models[name].to_bytes()


@pytest.mark.parametrize("name", QUICK)
def test_three_fish_train_and_two_do_not(name, examples, carp):
    values = trained(name, examples[:3], **QUICK[name]).inspect(carp[-1].piece).values
    assert values["head_high_mm"] - values["head_low_mm"] > 2
    with pytest.raises(InputError, match="at least 3 fish"):
        trained(name, examples[:2])


def test_a_label_in_centimetres_is_set_aside(carp):
    examples = examples_of([*carp[:4], replace(carp[4], labels={"head_mm": 5.4})])
    trained("default", examples)
    assert [example.id for example in examples if example.refusal] == ["4"]


@pytest.mark.parametrize("name", ["default", "length-ratio", "lssvm"])
@pytest.mark.parametrize(("count", "slip_mm"), [(30, 20), (30, -9), (70, 20)])
def test_a_mistyped_label_is_named_and_changes_nothing(name, count, slip_mm, carp, examples):
    typed = replace(examples[7], labels={"head_mm": carp[7].labels["head_mm"] + slip_mm})
    others = [*examples[:7], *examples[8:count]]
    model = trained(name, [typed, *others], **QUICK[name])
    assert [example.id for example in (typed, *others) if example.refusal] == ["7"]
    assert "Measure this fish again" in typed.refusal
    assert model.to_bytes() == trained(name, others, **QUICK[name]).to_bytes()


@pytest.mark.parametrize("factor", [0.5, 2.0])
def test_a_model_doubts_a_wrong_step(factor, models, carp):
    for specimen in carp[70:90]:
        piece = replace(specimen.piece, facts={"step_mm": 0.6 * factor, "pitch_mm": 0.6})
        verdict = models["default"].inspect(piece)
        assert verdict.status != "ok"
        assert verdict.status == "invalid" or "step_mm" in verdict.reason


def test_a_model_doubts_a_stack_whose_outlines_match():
    rng = np.random.default_rng(0)
    model = trained("default", examples_of([simulate(rng, species="bream") for _ in range(20)]))
    one = heights(fish=Fish(SPECIES["bream"], rng))
    assert model.inspect(piece_of(scanned(one))).status == "ok"
    assert "may lie on another" in model.inspect(piece_of(scanned(2 * one))).reason


@pytest.mark.parametrize("name", QUICK)
def test_no_method_cuts_a_fish_whose_head_is_off(name, models, carp):
    height_mm = heights(fish=Fish(SPECIES["carp"], np.random.default_rng(0)))
    first = height_mm.any(axis=1).argmax()
    rows, columns = np.indices(height_mm.shape)
    height_mm *= np.clip((rows - first - 110 - np.abs(columns - 250)) / 15, 0, 1)
    assert models[name].inspect(piece_of(scanned(height_mm))).status == "invalid"


def test_without_a_groove_only_a_trained_model_answers(models, carp, monkeypatch):
    draw = Fish.__init__

    def without_groove(fish, *arguments):
        draw(fish, *arguments)
        fish._groove_mm = fish._shoulder_mm = 0.0

    monkeypatch.setattr(Fish, "__init__", without_groove)
    smooth = simulate(np.random.default_rng(5), species="carp")
    assert Model(FISH).inspect(smooth.piece).status == "unsure"
    faint, clear = (models["default"].inspect(fish.piece).values for fish in (smooth, carp[-1]))
    assert faint["head_low_mm"] < smooth.labels["head_mm"] < faint["head_high_mm"]
    widths = [values["head_high_mm"] - values["head_low_mm"] for values in (faint, clear)]
    assert widths[0] > 2 * widths[1]


def test_a_new_species_is_measured_by_default_and_doubted_by_the_paper(models):
    rng = np.random.default_rng(1)
    trout = [simulate(rng, species="trout") for _ in range(20)]
    assert rmse(models["default"], trout) < rmse(models["length-ratio"], trout) / 2
    assert models["lssvm"].inspect(trout[0].piece).status == "unsure"
