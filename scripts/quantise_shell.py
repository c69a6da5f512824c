"""Makes the shipped shell networks from the trained ones in shell_weights/.

    python -m scripts.quantise_shell

In 8 bits they take a third less time, and move a length by about 0.2%. The edger decides the last
fraction of a pixel and is cheap, so it is copied as it is.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx

from catchline.stations.crab.shell.networks import WEIGHTS
from scripts.shell_faults import screener_sample
from scripts.shell_grounds import draw_ground
from scripts.shell_scenes import draw_crab, finder_sample, tracer_sample

# After the product's imports, which turn its telemetry off.
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions  # isort: skip
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static  # isort: skip

TRAINED = Path(__file__).with_name("shell_weights")
SCENE_COUNT = 64


class Scenes(CalibrationDataReader):
    def __init__(self, images: Iterator[Any]) -> None:
        self._feeds = ({"images": image[None]} for image in images)

    def get_next(self) -> dict[str, Any] | None:
        return next(self._feeds, None)


def quantise(name: str, scenes: Scenes) -> None:
    with TemporaryDirectory() as folder:
        settings, folded = SessionOptions(), Path(folder, "folded.onnx")
        settings.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_BASIC
        settings.optimized_model_filepath = str(folded)
        InferenceSession(TRAINED / f"{name}.onnx", settings)
        nodes = onnx.load(folded).graph.node
        head = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
        quantize_static(
            folded,
            WEIGHTS / f"{name}.onnx",
            scenes,
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            nodes_to_exclude=[node.name for node in nodes[head:]],
            activation_type=QuantType.QUInt8,
            per_channel=True,
            # Without VNNI, a sum of two 8-bit products saturates.
            reduce_range=True,
        )


def main() -> None:
    rng = np.random.default_rng(0)
    crabs = [draw_crab(rng, 0.15, 0.15) for _ in range(SCENE_COUNT)]
    grounds = [draw_ground(rng) for _ in range(SCENE_COUNT)]
    samplers = {
        "finder": lambda: finder_sample(rng, crabs, grounds, decoys=True),
        "tracer": lambda: tracer_sample(rng, crabs, grounds, decoys=True),
        "screener": lambda: screener_sample(rng, crabs, grounds),
    }
    for name, sample in samplers.items():
        quantise(name, Scenes(sample()[0] for _ in range(SCENE_COUNT)))
    shutil.copy(TRAINED / "edger.onnx", WEIGHTS)


if __name__ == "__main__":
    main()
