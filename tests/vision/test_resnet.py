import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file, save_file

from catchline.core.errors import InputError
from catchline.vision.resnet import ResNet, resnet_graph
from catchline.vision.weights import DEFAULT_RESNET, find_weights


def windows(x, side, stride):
    padded = np.pad(x, ((side // 2,) * 2, (side // 2,) * 2, (0, 0)))
    return sliding_window_view(padded, (side, side), (0, 1))[::stride, ::stride]


def test_the_graph_agrees_with_a_plain_resnet():
    w = load_file(find_weights(DEFAULT_RESNET, ""))

    def layer(x, name, norm, stride=1):
        kernel = w[f"{name}.weight"]
        x = np.tensordot(windows(x, kernel.shape[-1], stride), kernel, ((2, 3, 4), (1, 2, 3)))
        x = (x - w[f"{norm}.running_mean"]) / np.sqrt(w[f"{norm}.running_var"] + 1e-5)
        return x * w[f"{norm}.weight"] + w[f"{norm}.bias"]

    image = np.random.default_rng(0).integers(0, 256, (64, 96, 3), dtype=np.uint8)
    x = (image / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    x, expected = windows(layer(x, "conv1", "bn1", 2).clip(0), 3, 2).max(axis=(3, 4)), []
    for name in (f"layer{stage}.{block}" for stage in "1234" for block in "01"):
        stride = 2 if name in ("layer2.0", "layer3.0", "layer4.0") else 1
        inner = layer(x, f"{name}.conv1", f"{name}.bn1", stride).clip(0)
        if stride == 2:
            x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        expected.append(x := (x + layer(inner, f"{name}.conv2", f"{name}.bn2")).clip(0))
    maps = ResNet(resnet_graph(DEFAULT_RESNET)).maps(image[None])
    for (ours,), theirs in zip(maps, expected[3::2], strict=True):
        assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)


def test_other_weights_and_a_missing_folder_are_named(tmp_path):
    save_file({"a": np.ones(2)}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match=r"as ResNet-18's weights.*resnet=FOLDER"):
        resnet_graph(str(tmp_path))
    with pytest.raises(InputError, match=r"does not exist.*resnet=FOLDER"):
        resnet_graph(str(tmp_path / "absent"))
