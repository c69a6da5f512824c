from dataclasses import replace

import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import simulate
from catchline.stations.fish.simulator.anatomy import Fish
from tests.stations.fish.scenes import examples_of, trained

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


def test_without_a_groove_only_a_trained_model_answers(models, carp, monkeypatch):
    monkeypatch.setattr(Fish, "_relief_mm", lambda self, along, *_: 0 * along)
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
