"""Builds DINOv2 as quantised ONNX graphs from its weights, so that no step needs PyTorch.

The makers publish weights only. The stations also need what a whole-model export lacks: tokens
and attention from inner layers, and a way to stop early.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[np.float32]]

_HEAD_WIDTH = 64
_OPSET = 20
_STAGE_COUNT = 3
# Seven bits, because without VNNI a sum of two 8-bit products saturates in ONNX Runtime.
_WEIGHT_LIMIT = 63


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        sources = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self.nodes.append(helper.make_node(operator, sources, [name], **attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def dense(self, source: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
        """`source @ weight.T + bias`, in the pattern that ONNX Runtime fuses into one kernel."""
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _WEIGHT_LIMIT
        codes, scale, zero = (f"n{len(self.nodes)}{part}" for part in ("codes", "scale", "zero"))
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [source], [codes, scale, zero]))
        product = self.add("MatMulInteger", codes, np.round(weight.T / step).astype(np.int8), zero)
        scaled = self.add(
            "Mul", self.add("Cast", product, to=TensorProto.FLOAT), self.add("Mul", scale, step)
        )
        return self.add("Add", scaled, bias)

    def normalise(self, source: str, width: int) -> str:
        return self.add("LayerNormalization", source, np.ones(width, np.float32), epsilon=1e-6)

    def serialise(
        self, source: str, shape: Sequence[int | str], outputs: Mapping[str, str]
    ) -> bytes:
        named = [helper.make_node("Identity", [node], [name]) for name, node in outputs.items()]
        graph = helper.make_graph(
            self.nodes + named,
            "stage",
            [helper.make_tensor_value_info(source, TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        model = helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", _OPSET)]
        )
        return bytes(model.SerializeToString())


def build_stages(weights: Weights) -> list[bytes]:
    """Three graphs, each a third of the layers, so that a caller can stop early.

    Each turns `tokens` (1 + n, width; the class token first) into `next`, and also gives those
    `normalised` and its last layer's `attention` (heads, 1 + n, 1 + n).
    """
    width = weights["embeddings.cls_token"].shape[-1]
    layer_count = sum(name.endswith("norm1.bias") for name in weights)
    stages = []
    for indices in np.array_split(np.arange(layer_count), _STAGE_COUNT):
        graph, tokens = Graph(), "tokens"
        for index in indices:
            prefix = f"encoder.layer.{index}."
            layer = {name.removeprefix(prefix): array for name, array in weights.items()}
            tokens, attention = _add_layer(graph, tokens, layer, width)
        normalised = graph.normalise(tokens, width)
        outputs = {"next": tokens, "normalised": normalised, "attention": attention}
        stages.append(graph.serialise("tokens", ["n", width], outputs))
    return stages


def _add_layer(graph: Graph, tokens: str, layer: Weights, width: int) -> tuple[str, str]:
    """One transformer block. Norms' gains and layer scales are folded into the dense layers."""

    def after_norm(name: str, norm: str, gain: float = 1.0) -> tuple[NDArray[Any], NDArray[Any]]:
        weight = gain * layer[f"{name}.weight"]
        bias = gain * layer[f"{name}.bias"] + weight @ layer[f"{norm}.bias"]
        return weight * layer[f"{norm}.weight"], bias

    def add_branch(tokens: str, source: str, name: str, scale: str) -> str:
        gain = layer[f"{scale}.lambda1"]
        weight, bias = layer[f"{name}.weight"] * gain[:, None], layer[f"{name}.bias"] * gain
        return graph.add("Add", tokens, graph.dense(source, weight, bias))

    normal = graph.normalise(tokens, width)

    def heads(name: str, order: list[int], gain: float = 1.0) -> str:
        flat = graph.dense(normal, *after_norm(f"attention.attention.{name}", "norm1", gain))
        split = graph.add("Reshape", flat, np.array([0, -1, _HEAD_WIDTH], np.int64))
        return graph.add("Transpose", split, perm=order)

    query, key = heads("query", [1, 0, 2], _HEAD_WIDTH**-0.5), heads("key", [1, 2, 0])
    attention = graph.add("Softmax", graph.add("MatMul", query, key))
    mixed = graph.add("MatMul", attention, heads("value", [1, 0, 2]))
    mixed = graph.add("Transpose", mixed, perm=[1, 0, 2])
    mixed = graph.add("Reshape", mixed, np.array([0, width], np.int64))
    tokens = add_branch(tokens, mixed, "attention.output.dense", "layer_scale1")
    hidden = graph.dense(graph.normalise(tokens, width), *after_norm("mlp.fc1", "norm2"))
    return add_branch(tokens, graph.add("Gelu", hidden), "mlp.fc2", "layer_scale2"), attention
