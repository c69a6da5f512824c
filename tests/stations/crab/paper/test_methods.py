import cv2
import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.formats.images import write_image
from catchline.stations.crab import CRAB
from catchline.stations.crab.measure.traits import fatness
from catchline.stations.crab.paper import measuring
from catchline.stations.crab.paper.options import Measuring
from catchline.stations.crab.paper.sex import best_limit
from catchline.stations.crab.paper.template import Template
from catchline.vision.images import to_grey
from tests.stations.crab.crabs import examples, only, specimens, training_examples, unseen

QUICK = {"measuring": {"turn_step_deg": 90, "scales": [1]}, "search_settings": {"iterations": 5}}
APRON = (100, 103, 56, 56)


def disc(grey=60):
    return cv2.circle(np.full((600, 800), 220, np.uint8), (380, 310), 120, (grey,), -1, cv2.LINE_AA)


def belly(male, turn_deg=0, zoom=1.0):
    picture = np.full((200, 200), 200, np.uint8)
    if male:
        cv2.fillPoly(picture, [np.array([(100, 75), (85, 125), (115, 125)])], (70,))
    else:
        cv2.circle(picture, (100, 100), 30, (70,), -1)
    turn = cv2.getRotationMatrix2D((90, 110), turn_deg, zoom)
    return cv2.warpAffine(picture, turn, (200, 200), borderValue=200)


def test_weighted_grey():
    colours = np.array([[[255, 0, 0], [0, 255, 0], [0, 0, 255], [10, 200, 90]]], np.uint8)
    assert to_grey(colours).tolist() == [[76, 150, 29, 131]]


def test_the_median_filter():
    noisy = disc()
    noisy[::7, ::7] = 255
    noisy[300:305, 300:305] = np.arange(25).reshape(5, 5) ** 1.5
    filtered = measuring.preprocess(noisy, "back", 5)
    assert filtered[302, 302] == int(12**1.5)
    assert filtered[350, 350] == 60


def test_fatness():
    assert fatness(216, 60) == pytest.approx(100)


def test_the_match_ignores_brightness_and_a_blank_frame_scores_nothing():
    template = Template(belly(True), APRON, Measuring())
    match = template.match(belly(True) // 2 + 20)
    assert match.score > 0.95
    assert match.corners.mean(axis=0) == pytest.approx((100, 103), abs=1)
    assert template.match(np.full((80, 80), 200, np.uint8)).score == 0


def test_the_template_turns_and_scales():
    template = Template(belly(True), APRON, Measuring())
    assert template.match(belly(True, 130, 1.15)).score > 0.9
    assert template.match(belly(False)).score < 0.7


def test_the_hough_circle_measures_a_disc():
    circle, grey = measuring.measure_back(disc(), Measuring())
    assert circle.radius_px == pytest.approx(120, rel=0.02)
    assert grey == pytest.approx(60, abs=6)


def test_a_circle_that_is_not_the_shell_is_unsure():
    crab = unseen()[0]
    piece = only(crab.piece, "back", weight_g=crab.piece.facts["weight_g"])
    too_wide = {"measuring": {"min_radius": 0.22, "max_radius": 0.3}}
    model = fit(CRAB, examples([(piece, {"carapace_length_mm": 60.0})]), "ga-bp", too_wide, 0)
    verdict = model.inspect(piece)
    assert [reason.code for reason in verdict.reasons] == ["crab_circle_misfits"]
    assert "grade" not in verdict.values
    assert "mm_per_px" in model.inspect(Piece(piece.arrays)).reason


def test_a_whole_crab_and_one_with_an_input_missing():
    model, again = (fit(CRAB, training_examples(12), "ga-bp", QUICK, 1) for _ in range(2))
    assert model.to_bytes() == again.to_bytes()
    piece = unseen()[0].piece
    whole = model.inspect(piece)
    assert whole.values.keys() >= {*CRAB.shown, "shell_grey"}
    assert [mark.label for panel in whole.panels for mark in panel.marks] == ["shell", "apron"]
    partial = model.inspect(only(piece, "back", weight_g=200.0))
    assert partial.status == "unsure"
    assert partial.values["grade"] in "123"


def test_bellies_alone_give_sex():
    pairs = [(only(e.load(), "belly"), {"sex": e.labels["sex"]}) for e in training_examples(8)]
    model = fit(CRAB, examples(pairs), "bp", QUICK, 0)
    scores = [model.inspect(piece).values for piece, _ in pairs]
    assert max(scores, key=lambda values: values["template_score"])["sex"] == "male"
    limit = model.state["template"]["limit"]
    assert limit != 0.7
    assert all((v["sex"] == "male") == (v["template_score"] >= limit) for v in scores)
    strict = {"measuring": {**QUICK["measuring"], "match_threshold": 0.99}}
    assert fit(CRAB, examples(pairs), "bp", strict, 0).state["template"]["limit"] == 0.99


def test_the_limit_lies_between_the_sexes():
    assert best_limit(np.array([0.5, 0.62, 0.7]), np.array([0.3, 0.4])) == pytest.approx(0.45)
    assert best_limit(np.array([0.2, 0.6, 0.7]), np.array([0.3, 0.4])) == pytest.approx(0.5)


def test_a_crab_turned_between_two_steps_matches_as_well_as_any():
    apron = measuring.small_belly(a_male().arrays["belly"], Measuring())[0]
    region = measuring.apron_region(a_male().arrays["belly"])
    turned = cv2.warpAffine(apron, cv2.getRotationMatrix2D(region[:2], 7.5, 1), apron.shape[::-1])
    coarse, refined = (Template(apron, each, Measuring()) for each in (region[:3], region))
    assert refined.match(turned).score > max(0.95, coarse.match(turned).score + 0.05)


def a_male():
    return next(crab.piece for crab in specimens() if crab.labels["sex"] == "male")


def test_the_user_s_template_is_kept_in_the_model(tmp_path):
    photo, path = a_male().arrays["belly"], tmp_path / "apron.png"
    x_px, y_px = (round(at * photo.shape[1] / 320) for at in measuring.apron_region(photo)[:2])
    write_image(path, photo[y_px - 30 : y_px + 30, x_px - 45 : x_px + 45])
    pairs = [(only(e.load(), "belly"), {"sex": e.labels["sex"]}) for e in training_examples(4)]
    saved = fit(CRAB, examples(pairs), "bp", {"template": str(path)}, 0).to_bytes()
    path.unlink()
    values = Model.load(saved, {"crab": CRAB}).inspect(only(a_male(), "belly")).values
    assert (values["sex"], values["template_score"] > 0.9) == ("male", True)
    for picture, message in ((photo, "just the apron"), (np.zeros((50, 50), np.uint8), "blank")):
        write_image(path, picture)
        with pytest.raises(InputError, match=message):
            fit(CRAB, examples(pairs), "bp", {"template": str(path)}, 0)


def test_the_majority_baseline():
    pairs = [(Piece(), {"sex": sex}) for sex in ("male", "female", "female")]
    model = fit(CRAB, examples(pairs), "majority", {}, 0)
    assert model.inspect(Piece(facts={"weight_g": 200})).values == {"sex": "female"}
    assert model.inspect(Piece()).status == "invalid"
