"""A pretrained ResNet-18 as an ONNX graph, built from its weights so that no step needs PyTorch."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from catchline.core.errors import InputError
from catchline.vision.images import Image
from catchline.vision.weights import MEAN, SPREAD, find_weights

# Of the three maps that it gives, in pixels.
STRIDES = (8, 16, 32)
_ADVICE = "Give a folder that holds ResNet-18's model.safetensors with `--set resnet=FOLDER`."
_NORM_EPSILON = 1e-5


class ResNet:
    def __init__(self, graph: NDArray[np.uint8]) -> None:
        from catchline.vision.runtime import session

        self._session = session(graph.tobytes())

    def maps(self, images: Image) -> list[NDArray[np.float32]]:
        """For each stride, (images, rows, columns, channels) of (images, height, width, RGB)."""
        pixels = ((images / 255 - MEAN) / SPREAD).astype(np.float32).transpose(0, 3, 1, 2)
        return [each.transpose(0, 2, 3, 1) for each in self._session.run(None, {"pixels": pixels})]


@lru_cache(maxsize=1)
def resnet_graph(source: str) -> NDArray[np.uint8]:
    """What a model file holds. The weights have timm's names, and are kept at half precision."""
    from onnx import TensorProto
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from catchline.vision.graph import Graph

    graph, path = Graph(), find_weights(source, _ADVICE)

    def convolve(maps: str, name: str, norm: str, stride: int = 1) -> str:
        """With the batch normalisation that follows it folded in."""
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + _NORM_EPSILON)
        kernel = weights[f"{name}.weight"] * gain[:, None, None, None]
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        widened = graph.add("Cast", kernel.astype(np.float16), to=TensorProto.FLOAT)
        pads = [kernel.shape[-1] // 2] * 4
        return graph.add("Conv", maps, widened, bias, strides=[stride] * 2, pads=pads)

    def add_block(maps: str, name: str) -> str:
        stride, shortcut = 1, maps
        if f"{name}.downsample.0.weight" in weights:
            stride, shortcut = 2, convolve(maps, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        inner = graph.add("Relu", convolve(maps, f"{name}.conv1", f"{name}.bn1", stride))
        residual = convolve(inner, f"{name}.conv2", f"{name}.bn2")
        return graph.add("Relu", graph.add("Add", residual, shortcut))

    try:
        weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}
        maps = graph.add("Relu", convolve("pixels", "conv1", "bn1", 2))
        maps = graph.add("MaxPool", maps, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        outputs = {}
        for layer in ("layer1", "layer2", "layer3", "layer4"):
            maps = outputs[layer] = add_block(add_block(maps, f"{layer}.0"), f"{layer}.1")
        if any(".conv3." in name or ".2.conv1." in name for name in weights):
            raise ValueError("it is a deeper ResNet")
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot read {path} as ResNet-18's weights ({error}). {_ADVICE}"
        ) from None
    del outputs["layer1"]
    return np.frombuffer(graph.serialise("pixels", ["n", 3, "y", "x"], outputs), np.uint8)
