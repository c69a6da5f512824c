from copy import deepcopy

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from catchline.core.errors import InputError
from catchline.vision.backbone import Backbone
from catchline.vision.runtime import session
from catchline.vision.weights import backbone_state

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


@pytest.mark.parametrize("shape", [(42, 42), (42, 42, 3)])
def test_the_graph_from_a_folder_agrees_with_a_plain_transformer(tmp_path, shape):
    w = tiny_weights()
    save_file(w, tmp_path / "model.safetensors")
    image = np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)
    rgb = (np.atleast_3d(image) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    projection = "embeddings.patch_embeddings.projection"
    patches = np.einsum("ryqxc,dcyx->rqd", rgb.reshape(3, 14, 3, 14, 3), w[f"{projection}.weight"])
    x = np.vstack([w["embeddings.cls_token"][0], patches.reshape(9, -1) + w[f"{projection}.bias"]])
    x += w["embeddings.position_embeddings"][0]
    for index in range(3):
        x = plain_block(x, {k.removeprefix(f"encoder.layer.{index}."): v for k, v in w.items()})
    found = Backbone(backbone_state(str(tmp_path), colour=image.ndim == 3)).embed(image, 3, 3)
    assert np.abs(found.patches[:, -WIDTH:] - normalise(x)[1:]).mean() < 0.03
    assert np.abs(found.pooled[-WIDTH:] - normalise(x)[0]).mean() < 0.03


def test_equal_backbones_share_their_sessions(tmp_path):
    save_file(tiny_weights(), tmp_path / "model.safetensors")
    state = backbone_state(str(tmp_path))
    Backbone(state)
    built = session.cache_info().misses
    Backbone(deepcopy(state))
    assert session.cache_info().misses == built


def test_a_wrong_folder_is_named(tmp_path):
    (tmp_path / "model.safetensors").write_text("not weights")
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match=folder.name):
            backbone_state(str(folder))


def test_the_default_download_is_pinned_and_another_can_be(monkeypatch):
    asked = []

    def unreachable(name, _, revision):
        asked.append((name, revision))
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    backbone_state.cache_clear()
    for source in ("facebook/dinov2-small", "some/model@v2"):
        with pytest.raises(InputError, match=r"HF_ENDPOINT.*backbone=FOLDER"):
            backbone_state(source)
    assert len(asked[0][1]) == 40
    assert asked[1] == ("some/model", "v2")


def test_fewer_stages_give_the_first_part_of_the_embeddings(tmp_path):
    save_file(tiny_weights(), tmp_path / "model.safetensors")
    grey = np.random.default_rng(1).integers(0, 256, (50, 90), dtype=np.uint8)
    whole = Backbone(backbone_state(str(tmp_path))).embed(grey, 2, 4)
    short = Backbone(backbone_state(str(tmp_path), stage_count=2)).embed(grey, 2, 4)
    assert np.array_equal(short.patches, whole.patches[:, : 2 * WIDTH])
    assert short.attention.shape == (2, 4)
