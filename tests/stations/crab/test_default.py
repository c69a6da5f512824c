import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

import catchline
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.stations.crab import CRAB
from catchline.stations.crab.measure.belly import framing_doubt, subject_doubt
from catchline.stations.crab.measure.window import Window
from catchline.stations.crab.shell import QuickSearch
from catchline.stations.crab.simulator import simulate
from catchline.vision.images import to_grey
from tests.stations.crab.crabs import examples, only, specimens, training_examples, unseen

OFFLINE = {"sex_features": "apron"}


@pytest.fixture(scope="module")
def model():
    return fit(CRAB, training_examples(), "default", OFFLINE, 0)


@pytest.fixture
def crab():
    return unseen()[0]


def test_a_whole_crab_gets_every_value_and_mark(model, crab):
    verdict = model.inspect(crab.piece)
    assert verdict.values.keys() >= {*CRAB.shown, *CRAB.watched, "grade_limit", "sex_confidence"}
    length_mm = verdict.values["carapace_length_mm"]
    assert length_mm == pytest.approx(crab.labels["carapace_length_mm"], rel=0.05)
    assert verdict.values["fatness"] == pytest.approx(
        1e5 * crab.piece.facts["weight_g"] / length_mm**3
    )
    marks = {panel.name: [mark.label for mark in panel.marks] for panel in verdict.panels}
    assert marks == {"back": ["shell", "length", "width"], "belly": ["apron"]}


def test_one_photo_gives_what_it_allows(model, crab):
    back = model.inspect(only(crab.piece, "back"))
    assert back.status == "ok"
    assert not back.values.keys() & {"sex", "fatness", "grade"}
    assert model.inspect(only(crab.piece, "belly")).values.keys() == {"sex", "sex_confidence"}


def test_labels_stand_in_only_for_what_cannot_be_measured(model, crab):
    truth = crab.labels["sex"]
    other = {"male": "female", "female": "male"}[truth]
    piece = only(crab.piece, "back", "belly", sex=other, carapace_length_mm=10.0)
    assert model.inspect(piece).values["sex"] == truth
    assert model.inspect(piece).values["carapace_length_mm"] > 40
    assert catchline.untrained("crab").inspect(piece).values["sex"] == other
    assert model.inspect(only(crab.piece, "back", sex=other)).values["sex"] == other


@pytest.mark.parametrize("photo", ["back", "belly"])
def test_a_failed_measurement_never_falls_back_on_a_label(model, crab, photo):
    piece = only(crab.piece, sex="male", carapace_length_mm=70.0, weight_g=250.0)
    verdict = model.inspect(replace(piece, arrays={photo: np.full((544, 800), 200, np.uint8)}))
    assert (verdict.status, verdict.values) == ("invalid", {})


def test_rows_that_tell_nothing_are_invalid(crab):
    untrained = catchline.untrained("crab")
    for piece, cause in [
        (replace(only(crab.piece, "back"), facts={}), "mm_per_px"),
        (only(crab.piece, "belly"), "learned sex"),
        (only(crab.piece), "no photo"),
        (only(crab.piece, weight_g=-3.0), "weight_g"),
    ]:
        verdict = untrained.inspect(piece)
        assert verdict.status == "invalid"
        assert cause in verdict.reason


@pytest.mark.parametrize("factor", [0.1, 2, 10])
def test_an_impossible_weight_keeps_its_best_guesses(model, crab, factor):
    weight_g = factor * crab.piece.facts["weight_g"]
    verdict = model.inspect(only(crab.piece, "back", "belly", weight_g=weight_g))
    assert verdict.status == "unsure"
    assert "impossible" in verdict.reason
    assert verdict.values.keys() >= {"grade", "fatness", "sex"}


def test_sex_by_the_apron_alone(model):
    verdicts = [model.inspect(only(crab.piece, "belly")) for crab in unseen()]
    right = [v.values["sex"] == c.labels["sex"] for v, c in zip(verdicts, unseen(), strict=True)]
    assert np.mean(right) > 0.85
    assert np.mean([verdict.status == "ok" for verdict in verdicts]) > 0.6


def test_bad_bellies_are_not_ok(model, crab):
    def inspect(belly):
        return model.inspect(replace(crab.piece, arrays={"belly": belly}, facts={}))

    belly = crab.piece.arrays["belly"]
    assert "blurred" in inspect(cv2.GaussianBlur(belly, (0, 0), 3)).reason
    assert "Two crabs" in inspect(np.hstack([belly, belly])).reason
    assert "overexposed" in inspect(cv2.convertScaleAbs(belly, alpha=2)).reason


def test_a_white_belt_is_overexposed_only_if_training_had_none():
    grey, body = np.full((400, 400), 255, np.uint8), Window(np.array([200, 200]), 100)
    assert "overexposed" in framing_doubt(grey, body, 1)
    grey[150:250, 150:250] = 200
    assert "overexposed" in framing_doubt(grey, body, 0.75)
    assert framing_doubt(grey, body, 1) is None


def test_no_back_passes_for_a_belly(model):
    for crab in unseen():
        back = crab.piece.arrays["back"]
        assert model.inspect(Piece({"belly": back})).status != "ok"
    twice = replace(crab.piece, arrays={"back": back, "belly": back.copy()})
    assert "same photo" in model.inspect(twice).reason


def test_the_shells_networks_tell_what_a_belly_photo_shows():
    def doubt(photo):
        return subject_doubt(photo, QuickSearch(to_grey(photo)))

    first, second = (crab.piece.arrays for crab in unseen()[:2])
    assert doubt(first["belly"]) is None
    assert "a back" in doubt(first["back"])
    assert "second crab" in doubt(np.hstack([first["belly"], second["belly"]]))


@pytest.mark.parametrize(
    ("photos", "facts", "cause"),
    [
        ((), {"sex": "male", "weight_g": 0.212}, "grams"),
        ((), {"sex": "male", "weight_g": 0.212, "carapace_length_mm": 6.6}, "grams"),
        (("back",), {"mm_per_px": 1 / 0.44}, "mm_per_px"),
        (("back",), {"mm_per_px": 0.044}, "mm_per_px"),
    ],
)
def test_a_wrong_unit_is_doubted(crab, photos, facts, cause):
    verdict = catchline.untrained("crab").inspect(only(crab.piece, *photos, **facts))
    assert verdict.status == "unsure"
    assert cause in verdict.reason


def test_a_back_that_is_also_given_as_the_belly_is_not_learned_from(crab):
    back = crab.piece.arrays["back"]
    twice = replace(crab.piece, arrays={"back": back, "belly": back})
    pairs = [(twice, crab.labels), *((c.piece, c.labels) for c in specimens()[:12])]
    refused = dict(fit(CRAB, examples(pairs), "default", OFFLINE, 0).card.refused)
    assert "same photo" in refused["0"]


def test_a_refused_belly_gives_its_place_to_the_next():
    pairs = [(only(c.piece, "belly"), {"sex": c.labels["sex"]}) for c in specimens()[:24]]
    blank = Piece({"belly": np.full((100, 100), 200, np.uint8)})
    pairs += [(blank, {"sex": sex}) for sex in ("male", "female") * 10]
    model = fit(CRAB, examples(pairs), "default", OFFLINE | {"max_bellies": 12}, 0)
    assert model.card.refused
    assert model.state["sex"]["fewest_photos"] == 6


def test_a_dimming_lamp_shows_in_a_watched_value():
    model = catchline.untrained("crab")
    bright, dim = (
        model.inspect(simulate(np.random.default_rng(0), drift=drift, size_px=(800, 544)).piece)
        for drift in (0, 0.5)
    )
    assert dim.values["background_grey"] < 0.8 * bright.values["background_grey"]


def test_the_same_seed_gives_the_same_model():
    first, second = (fit(CRAB, training_examples(12), "default", OFFLINE, 3) for _ in range(2))
    assert first.to_bytes() == second.to_bytes()


def test_a_sheet_of_one_sex_or_with_no_scale_is_refused(crab):
    males = examples([(only(crab.piece, "belly"), {"sex": "male"})] * 4)
    with pytest.raises(InputError, match="each sex"):
        fit(CRAB, males, "default", OFFLINE, 0)
    unscaled = examples([(replace(crab.piece, facts={}), {"grade": grade}) for grade in "12"])
    with pytest.raises(InputError, match="mm_per_px"):
        fit(CRAB, unscaled, "default", OFFLINE, 0)


@pytest.mark.parametrize(
    "header", ["雌雄,体重(g),头胸甲长(mm)", "Sex,Weight (g),Shell length (mm)"]
)
def test_calliper_sheets_as_people_head_them(header, tmp_path, command):
    (tmp_path / "crabs.csv").write_text(f"{header}\nM,216,60\n", encoding="utf-8")
    out = command("inspect", "crab", "--sheet", tmp_path / "crabs.csv", "--json").out
    values = json.loads(out)["values"]
    assert (values["sex"], values["fatness"]) == ("male", pytest.approx(100))


def test_only_the_mistyped_contest_weight_is_impossible(shared, command):
    out = command("inspect", "crab", "--sheet", shared / "crab" / "contest.csv", "--json").out
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["values"]["weight_g"] for row in rows if "impossible" in row["reason"]] == [445.3]
    females = [row["values"]["fatness"] for row in rows if row["values"]["sex"] == "female"]
    assert np.mean(females) == pytest.approx(62.9, abs=0.05)


def test_plausible_weights_of_other_species_pass(shared):
    folder, model = shared / "crab" / "backs", catchline.untrained("crab")
    for row in csv.DictReader((folder / "sheet.csv").read_text().splitlines()):
        length_cm, width_cm = (float(row[f"carapace_{n}_mm"]) / 10 for n in ("length", "width"))
        piece = catchline.read(
            "crab",
            back=folder / row["back"],
            mm_per_px=row["mm_per_px"],
            weight_g=0.6 * length_cm**2 * width_cm,
        )
        assert "impossible" not in model.inspect(piece).reason


def test_a_model_lists_every_word_that_it_can_answer(model):
    assert list(model.answers()["grade"]) == ["1", "2", "3"]
    by_recipe = model.with_options(grading="recipe").answers()
    assert list(by_recipe["grade"]) == ["special", "first", "second", "ungraded"]
    assert set(by_recipe["sex"]) == {"male", "female"}


def test_a_recipe_whose_grades_are_not_the_sheets_is_noted():
    pairs = [
        (Piece(facts={"weight_g": 150 + 10 * row, "carapace_length_mm": 68}), {"grade": grade})
        for row, grade in enumerate("333322221111")
    ]
    learned = fit(CRAB, examples(pairs), "default", {}, 0)
    by_recipe = learned.with_options(grading="recipe")
    assert "crab_grades_named_otherwise" in [note.code for note in by_recipe.notes()]
    assert "crab_grades_named_otherwise" not in [note.code for note in learned.notes()]
