"""What a plant floor sends must not pass, under any method."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import catchline
from benchmarks._crab_floor import DESIGNED
from benchmarks.floor_crab import score
from catchline.core.errors import InputError
from catchline.core.method import measure_all
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit, inspect_all
from catchline.stations.crab import CRAB, io
from catchline.stations.crab.measure import size
from catchline.stations.crab.shell import measure_shell
from tests.stations.crab.crabs import only, training_examples, unseen

PAPER = {"measuring": {"turn_step_deg": 90, "scales": [1]}, "search_settings": {"iterations": 2}}
OPTIONS = {"default": {"sex_features": "apron"}, "bp": PAPER, "majority": {}, "weight-only": {}}


@pytest.fixture(scope="module", params=OPTIONS)
def model(request):
    return fit(CRAB, training_examples(12), request.param, OPTIONS[request.param], 0)


@pytest.fixture(scope="module")
def faults(shared):
    return shared.parent / "faults" / "crab"


def codes(verdict):
    return {reason.code for reason in verdict.reasons}


@pytest.mark.parametrize("name", ["one_on_another.jpg", "small_rider.jpg", "noise.png"])
def test_riders_and_noise_are_invalid_and_shown(model, faults, name):
    piece = catchline.read("crab", back=faults / name, mm_per_px=0.3, weight_g=261, sex="male")
    verdict = model.inspect(piece)
    assert verdict.status == "invalid"
    assert codes(verdict) == {"crab_not_in_back" if "noise" in name else "crab_two_in_back"}
    assert verdict.panels[0].pixels() is piece.arrays["back"]


@pytest.mark.parametrize(("name", "mm_per_px"), [("tag.jpg", 0.285), ("glare.jpg", 0.327)])
def test_a_hidden_rim_is_unsure(model, faults, name, mm_per_px):
    piece = catchline.read("crab", back=faults / name, mm_per_px=mm_per_px, weight_g=180)
    verdict = model.inspect(piece)
    assert verdict.status == "unsure"
    assert "crab_shell_end_hidden" in codes(verdict)


@pytest.mark.parametrize(
    ("facts", "code"),
    [
        ({"weight_g": 21200}, "crab_weight_impossible"),
        ({"weight_g": 4.2}, "crab_weight_impossible"),
        ({"weight_g": 51.5, "carapace_length_mm": 70}, "crab_fatness_impossible"),
    ],
)
def test_an_impossible_weight_is_unsure(model, facts, code):
    verdict = model.inspect(Piece(facts={"sex": "male", **facts}))
    assert verdict.status == "unsure"
    assert code in codes(verdict)


def test_a_heavy_species_passes_with_its_length_or_a_higher_limit():
    model, crab = catchline.untrained("crab"), {"sex": "male", "weight_g": 1100}
    assert model.inspect(Piece(facts=crab)).status == "unsure"
    assert model.inspect(Piece(facts=crab | {"carapace_length_mm": 110})).status == "ok"
    assert model.with_options(max_possible_weight_g=3000).inspect(Piece(facts=crab)).status == "ok"


def test_only_a_sound_belly_passes(model):
    def doubts(belly):
        verdict = model.inspect(Piece({"belly": belly}, {"weight_g": 250}))
        return {code for code in codes(verdict) if "belly" in code or "photo" in code}

    rng, photos = np.random.default_rng(0), unseen()[0].piece.arrays
    noise = rng.integers(0, 256, (120, 160), np.uint8)
    assert not doubts(photos["belly"])
    assert doubts(noise) == {"crab_photo_noise"}
    assert doubts(cv2.resize(noise[:12, :16], (800, 600), interpolation=cv2.INTER_CUBIC))
    assert doubts(cv2.circle(np.full((544, 800), 200, np.uint8), (400, 270), 90, 60, -1))
    assert doubts(photos["back"])
    assert doubts(cv2.GaussianBlur(photos["belly"], (0, 0), 4))
    assert doubts(np.hstack([photos["belly"]] * 2))


def test_grades_learned_from_colour_need_the_same_light():
    model = fit(CRAB, training_examples(), "default", OPTIONS["default"], 0)
    piece = only(unseen()[0].piece, "back", weight_g=unseen()[0].piece.facts["weight_g"])
    dim = replace(piece, arrays={"back": cv2.convertScaleAbs(piece.arrays["back"], alpha=0.75)})
    assert "crab_light_changed" not in codes(model.inspect(piece))
    assert "crab_light_changed" in codes(model.inspect(dim))
    assert "crab_light_changed" not in codes(model.with_options(grading="recipe").inspect(dim))


def test_features_are_those_of_a_sound_crab(faults):
    features, crab = CRAB.features.get(), unseen()[0]
    found = features(crab.piece)
    assert len(found) == 17
    assert found["carapace_length_mm"] == pytest.approx(crab.labels["carapace_length_mm"], rel=0.03)
    calliper = Piece(facts={"sex": "male", "weight_g": 162, "carapace_length_mm": 60})
    assert features(calliper) == pytest.approx(
        {"male": 1, "weight_g": 162, "carapace_length_mm": 60, "fatness": 75}
    )
    with pytest.raises(InputError, match="hidden"):
        features(catchline.read("crab", back=faults / "tag.jpg", mm_per_px=0.285))


@pytest.mark.usefixtures("shared")
def test_real_backs_with_faults_drawn_on():
    kinds = ("one on another", "tag", "glare", "ice", "hard shadow")
    scores = dict(score({kind: DESIGNED[kind] for kind in kinds}, 1, seed=7))
    assert scores.pop("clean")[:, 0].mean() >= 0.9
    assert np.vstack(list(scores.values()))[:, 1].mean() < 0.03


@pytest.mark.parametrize("end", [0, 1])
def test_a_shadow_across_an_end_moves_no_length_unnoticed(end):
    for crab in unseen()[:6]:
        photo = crab.piece.arrays["back"]
        clean = measure_shell(photo)
        near, far = clean.length_axis[end], clean.length_axis[1 - end]
        depth = (np.dstack(np.indices(photo.shape[:2])[::-1]) - near) @ (far - near)
        light = np.where(depth < 0.15 * clean.length_px**2, 0.3, 1)
        shaded = measure_shell((photo * light[..., None]).astype(np.uint8))
        assert shaded.doubts or shaded.length_px == pytest.approx(clean.length_px, rel=0.05)


def test_a_later_pass_decodes_only_the_photo_that_it_needs(tmp_path, monkeypatch):
    sheet = catchline.simulate("crab", tmp_path, count=2, options={"size_px": (800, 544)})
    examples, names = from_sheet(CRAB, sheet), []
    afresh = list(inspect_all(Model(CRAB), examples))
    read = io.read_image
    monkeypatch.setattr(io, "read_image", lambda path: names.append(path.name) or read(path))
    assert list(inspect_all(Model(CRAB), examples)) == afresh
    assert not names
    assert measure_all(examples, lambda piece: piece.arrays["belly"].shape) == [(544, 800, 3)] * 2
    assert [name.endswith("belly.jpg") for name in names] == [True, True]


def test_all_methods_and_folds_measure_a_crab_once(monkeypatch):
    examples, shells, loads = training_examples(6), [], []
    monkeypatch.setattr(size, "measure_shell", lambda p: shells.append(1) or measure_shell(p))
    for example in examples:
        example.load = lambda load=example.load: loads.append(1) or load()
    majority = fit(CRAB, examples, "majority", {}, 0)
    list(inspect_all(majority, examples))
    by_weight = fit(CRAB, examples, "weight-only", {}, 0)
    verdicts = list(inspect_all(by_weight, examples))
    assert len(shells) == len(loads) == 6
    afresh = [by_weight.inspect(example.load()) for example in examples]
    assert [(v.values, v.reasons) for v in verdicts] == [(v.values, v.reasons) for v in afresh]
