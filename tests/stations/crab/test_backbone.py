import csv
import subprocess
import sys

import cv2
import huggingface_hub
import numpy as np
import pytest

import catchline
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.crab import CRAB
from catchline.stations.crab.measure.window import Window
from catchline.stations.crab.methods.sex.training import calibrated_slope
from catchline.stations.crab.shell import QuickSearch
from catchline.vision.images import to_grey
from tests.stations.crab.crabs import training_examples


def test_a_failed_download_names_both_ways_round_it(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(InputError, match=r"some/model.*backbone=FOLDER.*sex_features=apron"):
        fit(CRAB, training_examples(), "default", {"backbone": "some/model"}, 0)


def test_calibration_recovers_a_known_slope():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=5000)
    signs = np.where(rng.random(5000) < 1 / (1 + np.exp(-3 * scores)), 1, -1)
    assert calibrated_slope((scores * signs)[:, None]) == pytest.approx(3, rel=0.08)


@pytest.fixture(scope="module")
def real(shared):
    """A model of eight animals, and the other four's photos."""
    examples = from_sheet(CRAB, shared / "crab" / "bellies" / "sheet.csv")
    held = ("crab02", "crab05", "crab09", "crab11")
    model = fit(CRAB, [e for e in examples if e.group not in held][::2], "default", {}, 0)
    return model, [e for e in examples if e.group in held][::2]


def test_unseen_real_animals_turned_and_in_grey(real):
    model, held_out = real
    right = ok = 0
    for turns, example in enumerate(held_out):
        grey = cv2.cvtColor(example.load().arrays["belly"], cv2.COLOR_RGB2GRAY)
        verdict = model.inspect(Piece({"belly": np.rot90(grey, turns)}))
        right += verdict.values["sex"] == example.labels["sex"]
        ok += verdict.status == "ok"
    assert right >= 0.9 * len(held_out)
    assert ok >= 0.7 * len(held_out)


def test_backs_do_not_pass_for_bellies(real, shared):
    folder = shared / "crab" / "backs"
    rows = list(csv.DictReader((folder / "sheet.csv").read_text().splitlines()))[::3]
    verdicts = [real[0].inspect(catchline.read("crab", belly=folder / r["back"])) for r in rows]
    assert not any(verdict.status == "ok" for verdict in verdicts)


def test_a_model_of_real_crabs_seldom_passes_simulated_ones(real):
    bellies = [example.load().arrays["belly"] for example in training_examples()[:10]]
    assert sum(real[0].inspect(Piece({"belly": belly})).status == "ok" for belly in bellies) <= 1


def test_a_model_of_simulated_crabs_seldom_passes_real_ones(real):
    model = fit(CRAB, training_examples(), "default", {}, 0)
    verdicts = [model.inspect(example.load()) for example in real[1]]
    assert sum(verdict.status == "ok" for verdict in verdicts) <= len(verdicts) / 4


def test_a_lone_back_does_not_vouch_for_two_crabs_in_the_belly_photo(real, shared):
    model, held_out = real
    back = from_sheet(CRAB, shared / "crab" / "backs" / "sheet.csv")[0].load()
    greys = [to_grey(example.load().arrays["belly"]) for example in held_out]
    shells = [(grey, crab.pose) for grey in greys for crab in QuickSearch(grey).plain_crabs()[:1]]
    singles = [Window(pose.centre_px, 2.2 * pose.size_px).cut(grey, 500) for grey, pose in shells]
    pairs = [np.hstack([single, single]) for single in singles]
    alone, paired = (
        [model.inspect(Piece({**back.arrays, "belly": each}, back.facts)).status for each in photos]
        for photos in (
            singles,
            [pair for pair in pairs if len(QuickSearch(pair).plain_crabs()) == 2],
        )
    )
    assert alone.count("ok") >= 0.7 * len(alone)
    assert len(paired) >= 3
    assert "ok" not in paired


def test_a_saved_model_needs_no_training_package(real, shared, tmp_path):
    real[0].save(tmp_path / "sex.model")
    script = """import sys, catchline
print(catchline.load(sys.argv[1]).inspect(catchline.read("crab", belly=sys.argv[2])).values["sex"])
print(*{"torch", "onnx", "huggingface_hub", "safetensors", "sklearn", "scipy"} & set(sys.modules))
"""
    photo = shared / "crab" / "bellies" / "photos" / "000.jpg"
    words = [sys.executable, "-c", script, tmp_path / "sex.model", photo]
    assert subprocess.check_output(words, text=True).split() == ["female"]
