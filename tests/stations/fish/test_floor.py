"""What a plant floor sends. The held-out kinds stay in the benchmark, to guide nothing."""

import numpy as np
import pytest

import catchline
from benchmarks._fish_floor import DESIGNED, Travel, belt_fish, scanned
from benchmarks.floor_fish import clean, outcomes, uneven_outcomes
from catchline.core.model import Model
from catchline.stations.fish import FISH
from tests.stations.fish.scenes import RELEASED_MODEL


@pytest.fixture(scope="module", params=["no model", "a 0.2.0 model"])
def model(request):
    return Model(FISH) if request.param == "no model" else catchline.load(RELEASED_MODEL)


@pytest.fixture(scope="module")
def fishes(shared):
    return belt_fish(shared)


def fault(shared, name):
    file = shared.parent / "faults" / "fish" / f"{name}.npy"
    return catchline.read("fish", file=file, step_mm=0.5, pitch_mm=0.5)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("gloved_hand", "fish_no_head"),
        ("already_headed", "fish_no_head"),
        ("side_by_side", "fish_two_touching"),
    ],
)
def test_what_is_not_one_fish_is_invalid(shared, model, name, code):
    verdict = model.inspect(fault(shared, name))
    assert verdict.status == "invalid"
    assert [reason.code for reason in verdict.reasons] == [code]


@pytest.mark.parametrize(
    ("name", "head_mm"),
    [("ice_flakes", 52), ("water_drops", 61), ("net_mark", 90), ("wide_interval", 90)],
)
def test_a_fouled_head_is_measured_or_doubted(shared, model, name, head_mm):
    verdict = model.inspect(fault(shared, name))
    values = verdict.values
    assert verdict.status != "invalid"
    if verdict.status == "ok":
        assert values["head_mm"] == pytest.approx(head_mm, abs=2.5)
        assert values["head_low_mm"] < head_mm < values["head_high_mm"]
        assert values["head_high_mm"] - values["head_low_mm"] < 0.22 * head_mm


@pytest.mark.parametrize("scene", DESIGNED.not_one_fish)
def test_no_drawn_stray_is_cut(fishes, scene):
    assert not outcomes(scene, fishes, 15).any()


def test_fouled_fish_are_cut_well_or_not_at_all(fishes):
    ok, wrong = np.vstack([outcomes(scene, fishes, 20) for scene in DESIGNED.fouled]).mean(axis=0)
    assert wrong <= 0.02
    assert ok >= 0.5


@pytest.mark.parametrize("order", [1, -1])
def test_a_resent_buffer_does_not_lengthen_the_head(fishes, order):
    for fish in fishes:
        profiles = 200 - np.concatenate([fish.height_mm[:170], fish.height_mm[140:]])
        piece = catchline.read("fish", file=profiles[::order], step_mm=0.5, pitch_mm=0.5)
        verdict = Model(FISH).inspect(piece)
        assert verdict.status == "unsure"
        assert "fish_seam" in [reason.code for reason in verdict.reasons]


@pytest.mark.parametrize(
    "travel", [Travel(0, 15), Travel(0, -15), Travel(0, 15, turn_deg=(45, 90))]
)
def test_lost_or_repeated_profiles_are_seldom_cut(fishes, travel):
    assert uneven_outcomes(travel, fishes, 25)[:, 1].mean() <= 0.08


@pytest.mark.parametrize("order", [1, -1])
def test_a_stopped_belt_does_not_lengthen_the_head(fishes, order):
    for fish in fishes:
        profiles = 200 - np.insert(fish.height_mm, 24 * [165], fish.height_mm[165], axis=0)
        piece = catchline.read("fish", file=profiles[::order], step_mm=0.5, pitch_mm=0.5)
        verdict = Model(FISH).inspect(piece)
        assert verdict.status == "unsure"
        assert "fish_stalled" in [reason.code for reason in verdict.reasons]


@pytest.mark.parametrize(
    "travel", [Travel(12, 0), Travel(16, 4), Travel(6, -6), Travel(30, 0, heads=(1.2, 3.5))]
)
def test_a_fish_that_stopped_crept_or_ran_back_is_not_cut(fishes, travel):
    assert not uneven_outcomes(travel, fishes, 15).any()


def test_a_fish_may_lie_at_any_angle(fishes):
    ok, wrong = uneven_outcomes(Travel(0, 0, turn_deg=(30, 100)), fishes, 25).mean(axis=0)
    assert ok >= 0.9
    assert wrong == 0


def test_clean_fish_are_still_cut(fishes):
    ok, wrong = outcomes(clean, fishes, 25).mean(axis=0)
    assert ok >= 0.9
    assert wrong == 0


def test_a_cut_fish_has_a_picture_of_the_belt_with_the_cut_on_it(fishes):
    verdict = Model(FISH).inspect(scanned(fishes[1].height_mm, np.random.default_rng(0)))
    panel = verdict.panels[0]
    (cut,) = panel.marks
    assert np.column_stack([cut.x, cut.y]) == pytest.approx(
        np.array(verdict.values["cut_path_mm"]), abs=0.01
    )
    (left, right, bottom, top), image = panel.extent, panel.pixels()
    rows = ((top - cut.y) / (top - bottom) * image.shape[0]).astype(int)
    columns = ((cut.x - left) / (right - left) * image.shape[1]).astype(int)
    assert image[rows[2:-2], columns[2:-2]].min() > 20
    assert image[rows[[0, -1]], columns[[0, -1]]].max() < 15
