"""Weight, size class, tail cut and yield."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks._fish_scans import real_scans
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.stations.fish import FISH
from catchline.stations.fish.methods.weight import fit_weight_law
from catchline.stations.fish.simulator import simulate
from catchline.stations.fish.yields import lot_figures
from tests.stations.fish.scenes import examples_of, trained


@pytest.fixture(scope="module")
def fish():
    rng = np.random.default_rng(5)
    return [simulate(rng) for _ in range(12)]


def test_simulated_fish_are_weighed_and_cut_at_the_tails_root(fish):
    model = Model(FISH, options={"size_limits_g": [150, 300]})
    for each in fish:
        values, labels = model.inspect(each.piece).values, each.labels
        assert values["weight_g"] == pytest.approx(labels["weight_g"], rel=0.15)
        assert values["size_class"] == 1 + (values["weight_g"] >= 150) + (values["weight_g"] >= 300)
        assert values["tail_mm"] / labels["length_mm"] == pytest.approx(0.83, abs=0.05)
        assert (
            0.5 * values["weight_g"] < values["trunk_g"] < values["headed_g"] < values["weight_g"]
        )
        first, middle, last = values["tail_path_mm"]
        assert first[1] < last[1]
        from_snout_mm = np.hypot(*np.subtract(middle, values["snout_mm"]))
        assert from_snout_mm == pytest.approx(values["tail_mm"], rel=0.03)


def test_real_tails_are_cut_at_their_roots(shared):
    """The ranges are model-labelled, from pictures of the scans."""
    roots_mm = [(350, 385), (210, 230), (190, 208), (243, 262), (158, 172), (430, 480)]
    for (piece, _), (low_mm, high_mm) in zip(real_scans(shared), roots_mm, strict=True):
        assert low_mm < Model(FISH).inspect(piece).values["tail_mm"] < high_mm


@pytest.mark.parametrize("kept", [("weight_g",), ("weight_g", "head_mm")])
def test_a_sheets_weights_are_fitted(fish, kept):
    def heavier(each):
        labels = each.labels | {"weight_g": 1.4 * each.labels["weight_g"]}
        return replace(each, labels={name: labels[name] for name in kept})

    model = trained("default", examples_of(map(heavier, fish[:8])))
    ratios = [model.inspect(f.piece).values["weight_g"] / f.labels["weight_g"] for f in fish[8:]]
    assert np.mean(ratios) == pytest.approx(1.4, rel=0.05)


def test_weights_in_kilograms_are_not_fitted_and_training_says_so(fish):
    wrong = [replace(each, labels=each.labels | {"weight_g": 0.3}) for each in fish[:4]]
    model = trained("default", examples_of(wrong))
    assert [note.code for note in model.notes()] == ["fish_weight_not_fitted"]


def test_the_law_follows_a_power_and_ignores_a_slip():
    volumes_ml = np.geomspace(100, 2000, 30)
    weights_g = 0.8 * volumes_ml**1.06
    weights_g[4] *= 3
    assert fit_weight_law(volumes_ml, weights_g).weight_g(1500) == pytest.approx(1861, rel=0.01)


def test_size_limits_must_rise():
    with pytest.raises(InputError, match="should rise"):
        Model(FISH, options={"size_limits_g": [300, 150]})


def test_a_lots_yield_and_saving():
    names = ("weight_g", "headed_g", "trunk_g", "head_mm", "cut_mm", "meat_g_per_mm")
    rows = [(400, 300, 280, 50, 51, 2), (600, 420, None, 60, 61, 3), (None,) * 6]
    assert lot_figures(dict(zip(names, row, strict=True)) for row in rows) == {
        "headed_yield_percent": 72,
        "trunk_yield_percent": 70,
        "fixed_knife_mm": 60,
        "meat_saved_g": (9 * 2 - 1 * 3) / 2,
        "meat_saved_percent": 1.5,
    }
