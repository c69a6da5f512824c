import csv
import subprocess
import sys
from copy import deepcopy

import cv2
import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

import catchline
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.stations.crab import CRAB
from catchline.stations.crab.runtime import session
from catchline.stations.crab.sex.backbone import Backbone
from catchline.stations.crab.sex.training import calibrated_slope
from catchline.stations.crab.sex.weights import backbone_state
from tests.stations.crab.crabs import training_examples

WIDTH = 128
DENSE = {
    **{f"attention.attention.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")},
    "attention.output.dense": (WIDTH, WIDTH),
    "mlp.fc1": (200, WIDTH),
    "mlp.fc2": (WIDTH, 200),
}


def tiny_weights():
    rng = np.random.default_rng(0)
    weights = {
        "embeddings.cls_token": rng.normal(size=(1, 1, WIDTH)),
        "embeddings.position_embeddings": rng.normal(size=(1, 10, WIDTH)),
        "embeddings.patch_embeddings.projection.weight": rng.normal(0, 0.03, (WIDTH, 3, 14, 14)),
        "embeddings.patch_embeddings.projection.bias": rng.normal(size=WIDTH),
    }
    for layer in (f"encoder.layer.{index}." for index in range(3)):
        for name, shape in DENSE.items():
            weights[f"{layer}{name}.weight"] = rng.normal(0, 0.1, shape)
            weights[f"{layer}{name}.bias"] = rng.normal(0, 0.3, shape[0])
        for index in "12":
            for name in ("norm{}.weight", "norm{}.bias", "layer_scale{}.lambda1"):
                weights[layer + name.format(index)] = rng.normal(0.5, 0.5, WIDTH)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def normalise(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def plain_block(x, w):
    def dense(name, x):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    normal = normalise(x) * w["norm1.weight"] + w["norm1.bias"]
    heads = [
        np.hsplit(dense(f"attention.attention.{n}", normal), 2) for n in ("query", "key", "value")
    ]
    mixed = np.hstack([softmax(q @ k.T / 8, axis=1) @ v for q, k, v in zip(*heads, strict=True)])
    x = x + w["layer_scale1.lambda1"] * dense("attention.output.dense", mixed)
    hidden = dense("mlp.fc1", normalise(x) * w["norm2.weight"] + w["norm2.bias"])
    return x + w["layer_scale2.lambda1"] * dense("mlp.fc2", hidden * (1 + erf(hidden / 2**0.5)) / 2)


def test_the_graph_from_a_folder_agrees_with_a_plain_transformer(tmp_path):
    w = tiny_weights()
    save_file(w, tmp_path / "model.safetensors")
    grey = np.random.default_rng(1).integers(0, 256, (42, 42), dtype=np.uint8)
    rgb = (grey[..., None] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    projection = "embeddings.patch_embeddings.projection"
    patches = np.einsum("ryqxc,dcyx->rqd", rgb.reshape(3, 14, 3, 14, 3), w[f"{projection}.weight"])
    x = np.vstack([w["embeddings.cls_token"][0], patches.reshape(9, -1) + w[f"{projection}.bias"]])
    x += w["embeddings.position_embeddings"][0]
    for index in range(3):
        x = plain_block(x, {k.removeprefix(f"encoder.layer.{index}."): v for k, v in w.items()})
    tokens, _ = Backbone(backbone_state(str(tmp_path))).run(grey, 3, 3)
    assert np.abs(tokens[:, -WIDTH:] - normalise(x)[1:]).mean() < 0.03


def test_equal_backbones_share_their_sessions(tmp_path):
    save_file(tiny_weights(), tmp_path / "model.safetensors")
    state = backbone_state(str(tmp_path))
    Backbone(state)
    built = session.cache_info().misses
    Backbone(deepcopy(state))
    assert session.cache_info().misses == built


def test_a_failed_download_names_both_ways_round_it(monkeypatch):
    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(InputError, match=r"some/model.*backbone=FOLDER.*sex_features=apron"):
        fit(CRAB, training_examples(), "default", {"backbone": "some/model"}, 0)


def test_a_wrong_folder_is_named(tmp_path):
    (tmp_path / "model.safetensors").write_text("not weights")
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match=folder.name):
            backbone_state(str(folder))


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


def test_a_saved_model_needs_no_training_package(real, shared, tmp_path):
    real[0].save(tmp_path / "sex.model")
    script = """import sys, catchline
print(catchline.load(sys.argv[1]).inspect(catchline.read("crab", belly=sys.argv[2])).values["sex"])
print(*{"torch", "onnx", "huggingface_hub", "safetensors", "sklearn", "scipy"} & set(sys.modules))
"""
    photo = shared / "crab" / "bellies" / "photos" / "000.jpg"
    words = [sys.executable, "-c", script, tmp_path / "sex.model", photo]
    assert subprocess.check_output(words, text=True).split() == ["female"]
