import json
from dataclasses import replace

import pytest

import catchline
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.compare import compare
from catchline.evaluation.training import fit
from catchline.formats.images import write_image
from catchline.stations.shrimp import SHRIMP
from tests.stations.shrimp.photos import SPECIES, codes, examples_of, passes, photo_of


@pytest.fixture(scope="module")
def examples():
    return examples_of(100, senses="both", species=SPECIES)


@pytest.fixture(scope="module")
def model(examples):
    return fit(
        SHRIMP, examples[:80], "default", {"photo_features": "colour", "catch_share": 0.8}, 0
    )


@pytest.fixture(scope="module")
def good(model, examples):
    return next(each.load() for each in examples if passes(model.inspect(each.load())))


def _with(piece, **arrays):
    return replace(
        piece, arrays={k: v for k, v in {**piece.arrays, **arrays}.items() if v is not None}
    )


def test_a_shrimp_passes_only_if_both_senses_allow_it(model, examples, good):
    felt = next(e.load() for e in examples if model.inspect(e.load()).values.get("touch_shell"))
    seen_only = model.inspect(_with(good, photo=photo_of(0, (30, 50))))
    felt_only = model.inspect(_with(felt, photo=good.arrays["photo"]))
    for verdict, by_touch in ((seen_only, False), (felt_only, True)):
        assert verdict.values["shell"]
        assert verdict.values["size_class"] == "shell"
        assert (verdict.values["touch_shell"], verdict.values["camera_shell"]) == (
            by_touch,
            not by_touch,
        )
        assert [panel.name for panel in verdict.panels] == ["stroke", "photo"]
    assert model.inspect(_with(good, photo=photo_of(0) // 2)).status == "unsure"
    assert model.inspect(_with(good, photo=photo_of(0) * 0)).status == "invalid"


@pytest.mark.parametrize(("array", "other"), [("photo", "touch"), ("stroke", "camera")])
def test_a_missing_sense_is_unsure_until_the_user_drops_it(model, good, array, other):
    piece = _with(good, **{array: None})
    verdict = model.inspect(piece)
    assert (verdict.status, verdict.values["shell"]) == ("unsure", False)
    assert codes(verdict) == [f"shrimp_{array}_missing"]
    assert passes(model.with_options(senses=other).inspect(piece))


def test_a_touch_model_shows_the_photo_and_cannot_be_told_to_judge_it(examples, good):
    touch = fit(SHRIMP, examples[:80], "default", {"senses": "touch"}, 0)
    assert [panel.name for panel in touch.inspect(good).panels] == ["stroke", "photo"]
    assert codes(touch.inspect(Piece({"photo": good.arrays["photo"]}))) == ["stroke_absent"]
    with pytest.raises(InputError, match="training had no photo"):
        touch.with_options(senses="camera")


def test_evaluation_sets_each_sense_beside_both(model, examples):
    methods = compare(SHRIMP, examples[80:], None, [], model).to_json()["methods"]
    assert list(methods) == ["default (model)", "touch", "camera"]
    assert ["weight_g" in each["labels"] for each in methods.values()] == [True, False, True]


def test_the_command_takes_photos_as_files_and_sums_up_the_lot(model, command, tmp_path):
    model.with_options(senses="camera").save(tmp_path / "camera.model")
    paths = [tmp_path / f"{seed}.JPG" for seed in range(3)]
    for seed, path in enumerate(paths):
        write_image(path, photo_of(seed, length_mm=84 + 6 * seed))
    words = ("inspect", "shrimp", *paths, "--model", tmp_path / "camera.model", "--mm-per-px", 0.36)
    rows = [json.loads(line) for line in command(*words, "--json").out.splitlines()]
    weights_g = [
        row["values"]["weight_g"]
        for row in rows
        if row["status"] == "ok" and not row["values"]["shell"]
    ]
    lot = json.loads(command(*words, "--json", "--summary").out.splitlines()[-1])
    assert len(weights_g) >= 2
    assert lot["uniformity_ratio"] == pytest.approx(max(weights_g) / min(weights_g))
    assert lot["count_per_kg"] == pytest.approx(1000 * len(weights_g) / sum(weights_g))


def test_both_senses_survive_the_trip_through_files(good, tmp_path):
    cells = SHRIMP.encode.get()(replace(good, trigger_time_s=1.0), tmp_path, "a")
    piece = catchline.read("shrimp", **cells | {k: tmp_path / cells[k] for k in ("file", "photo")})
    assert piece.facts["mm_per_px"] == good.facts["mm_per_px"]
    assert (piece.arrays["photo"] == good.arrays["photo"]).all()
    features = SHRIMP.features.get()(piece)
    assert "length_mm" in features
    assert SHRIMP.features.get()(_with(piece, photo=None)).keys() < features.keys()
