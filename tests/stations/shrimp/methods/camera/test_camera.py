import csv

import cv2
import numpy as np
import pytest

import catchline
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.camera.body import find_body
from catchline.stations.shrimp.methods.camera.sizing import fit_weight_law, weight_g
from catchline.vision.images import to_grey, to_rgb
from tests.stations.shrimp.photos import (
    SPECIES,
    codes,
    examples_of,
    passes,
    photo_of,
    piece_of,
    turned,
    with_second,
)

OFFLINE = {"photo_features": "colour"}


@pytest.fixture(scope="module")
def peeled():
    return examples_of(30, species=SPECIES, shell=False)


@pytest.fixture(scope="module")
def model(peeled):
    return fit(SHRIMP, peeled, "default", OFFLINE, 0)


@pytest.fixture(scope="module")
def taught(peeled):
    return fit(
        SHRIMP, peeled + examples_of(20, 1, species=SPECIES, shell=True), "default", OFFLINE, 0
    )


def test_peeled_photos_alone_train_a_model_that_passes_and_weighs_others(model):
    others = examples_of(20, 2, species=SPECIES, shell=False)
    verdicts = [model.inspect(each.load()) for each in others]
    assert sum(map(passes, verdicts)) >= 18
    weights_g = [verdict.values["weight_g"] for verdict in verdicts]
    assert weights_g == pytest.approx([each.labels["weight_g"] for each in others], rel=0.08)
    assert verdicts[0].values["count_per_kg"] == pytest.approx(1000 / weights_g[0])
    assert [note.code for note in model.notes()] == ["camera_catch_unmeasured"]


@pytest.mark.parametrize(
    "change", [to_grey, lambda photo: to_rgb(to_grey(photo)), lambda photo: turned(photo, 40)]
)
def test_grey_and_turned_photos_are_judged_alike(model, change):
    assert sum(passes(model.inspect(piece_of(change(photo_of(seed))))) for seed in range(8)) >= 6
    assert not passes(model.inspect(piece_of(change(photo_of(0, (40, 48))))))


@pytest.mark.parametrize("start_mm", [12, 40, 70])
def test_the_marked_region_holds_the_shell(model, start_mm):
    photo = photo_of(5, (start_mm, start_mm + 7))
    verdict = model.inspect(piece_of(photo))
    assert (verdict.values["shell"], codes(verdict)) == (True, ["unlike_peeled_shrimp"])
    x, y = find_body(photo).midline_px[round(63 * (start_mm + 3.5) / 90)]
    ((left, top, right, bottom),) = verdict.values["shell_boxes_px"]
    assert left <= x <= right
    assert top <= y <= bottom
    assert max(right - left, bottom - top) < 90
    assert "shell" in [mark.label for mark in verdict.panels[0].marks]


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 3), "shrimp_photo_blurred"),
        (lambda photo: cv2.blur(photo, (15, 1)), "shrimp_photo_blurred"),
        (lambda photo: photo // 2, "shrimp_photo_light"),
        (lambda photo: cv2.convertScaleAbs(photo, alpha=1.5), "shrimp_photo_overexposed"),
        (lambda photo: cv2.resize(photo, None, fx=2.6, fy=2.6), "shrimp_length_unusual"),
        (lambda photo: photo[..., ::-1].copy(), "unlike_peeled_shrimp"),
    ],
)
def test_a_spoiled_photo_is_unsure(model, spoil, code):
    verdict = model.inspect(piece_of(spoil(photo_of(6))))
    assert verdict.status == "unsure"
    assert code in codes(verdict)


def test_touching_shrimp_are_never_ok(taught):
    shifts = [(25, 0), (0, 30), (-40, 40), (60, 60), (0, -90)]
    pairs = [with_second(photo_of(seed), shift) for seed in range(4) for shift in shifts]
    assert "ok" not in {taught.inspect(piece_of(photo)).status for photo in pairs}


def test_shell_on_photos_confirm_shell_and_never_loosen_the_limit(model, taught):
    verdict = taught.inspect(piece_of(photo_of(7, (30, 50))))
    assert (verdict.status, verdict.values["shell"]) == ("ok", True)
    assert verdict.values["size_class"] == "shell"
    assert taught.notes()[0].values["count"] == 20
    for seed in range(6):
        piece = piece_of(cv2.circle(photo_of(seed), (320, 240), 3 + seed, (90, 220, 90), -1))
        before, after = (each.inspect(piece).values.get("departure", 0) for each in (model, taught))
        assert after >= before - 1e-3


def test_a_higher_send_back_share_is_stricter(model):
    piece = piece_of(photo_of(8, (40, 43)))
    usual, strict = (model.with_options(send_back_share=s).inspect(piece) for s in (0.02, 0.2))
    assert strict.values["departure"] > 1.5 * usual.values["departure"]


def test_without_a_scale_there_is_a_verdict_and_no_size(model):
    verdict = model.inspect(Piece({"photo": photo_of(9)}))
    assert passes(verdict)
    assert not {"length_mm", "weight_g", "size_class"} & verdict.values.keys()


def test_too_few_peeled_photos_are_refused(peeled):
    with pytest.raises(InputError, match="needs 10 or more, but has 4"):
        fit(SHRIMP, peeled[:4], "default", OFFLINE, 0)


def test_a_mistyped_weight_does_not_bend_the_law():
    bulks = np.column_stack([np.linspace(8, 9, 20), np.zeros(20)])
    weights_g = np.exp(bulks[:, 0]) / 1000
    weights_g[-1] *= 10
    assert weight_g(fit_weight_law(bulks, weights_g), bulks[-2]) == pytest.approx(
        weights_g[-2], rel=0.02
    )


def test_real_tails_are_caught_by_a_model_that_never_saw_one(shared):
    sheet = shared / "shrimp/peeling/sheet.csv"
    stages = [row["stage"] for row in csv.DictReader(sheet.read_text().splitlines())]
    examples = list(zip(stages, from_sheet(SHRIMP, sheet), strict=True))
    peeled, tails = ([e for stage, e in examples if stage == own] for own in ("peeled", "tail_on"))
    model = fit(SHRIMP, peeled[::3], "default", {}, 0)
    assert sum(passes(model.inspect(each.load())) for each in peeled[1::3]) >= 25
    assert not any(passes(model.inspect(each.load())) for each in tails[1::3])
    others = sorted((shared / "shrimp/outlines/photos").glob("*.jpg"))
    assert not any(passes(model.inspect(catchline.read("shrimp", photo=path))) for path in others)
