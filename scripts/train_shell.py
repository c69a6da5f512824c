"""Trains the shipped shell networks from nothing, on drawn crabs alone. Needs torch and onnx.

    python -m scripts.train_shell

The defaults are the recipe of the shipped weights. A stopped run resumes from its checkpoint.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from catchline.stations.crab import shell
from catchline.stations.crab.shell.geometry import CROP_PX
from scripts.shell_networks import Finder, Tracer
from scripts.shell_scenes import draw_crab, draw_ground, finder_sample, tracer_sample

BATCHES = {"finder": 12, "tracer": 28}
SAMPLERS = {"finder": finder_sample, "tracer": tracer_sample}
# Drawing a crab costs more than learning from it, so each is used in many scenes.
POOL_SIZE = 4000
FIRST_POOL_SIZE = 300
NEW_CRABS_A_STEP = 3
LEARNING_RATE = 4e-3
STEPS_A_CHECKPOINT = 500


def train(steps: int, seed: int, checkpoint: Path, out: Path) -> None:
    torch.manual_seed(seed)
    networks = torch.nn.ModuleDict({"finder": Finder(), "tracer": Tracer()})
    kernels = [p for name, p in networks.named_parameters() if name.endswith("kernel")]
    others = [p for name, p in networks.named_parameters() if not name.endswith("kernel")]
    optimisers = [
        torch.optim.Muon(kernels, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    ]
    parts, done = [networks, *optimisers], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    rng = np.random.default_rng([seed, done])
    crabs = [draw_crab(rng) for _ in range(FIRST_POOL_SIZE)]
    grounds = [draw_ground(rng) for _ in range(FIRST_POOL_SIZE)]
    losses: dict[str, list[float]] = {name: [] for name in BATCHES}
    for step in range(done + 1, steps + 1):
        crabs = [*crabs[-POOL_SIZE:], *(draw_crab(rng) for _ in range(NEW_CRABS_A_STEP))]
        if step % 2:
            grounds = [*grounds[-POOL_SIZE:], draw_ground(rng)]
        for name, network in networks.items():
            samples = [SAMPLERS[name](rng, crabs, grounds) for _ in range(BATCHES[name])]
            batch = [torch.from_numpy(np.array(part)) for part in zip(*samples, strict=True)]
            with torch.autocast("cpu", torch.bfloat16):
                loss = network.loss(*batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            losses[name].append(loss.item())
        rate = LEARNING_RATE * min(step / 50, 1, 0.01 + 2 * (1 - step / steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        if step % STEPS_A_CHECKPOINT == 0 or step == steps:
            means = {name: round(float(np.mean(past[-200:])), 3) for name, past in losses.items()}
            print(f"step {step}: {means}, {time.process_time():.0f} s of CPU", flush=True)
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
    for name, network in networks.items():
        export(network, out / f"{name}.onnx")


def export(network: torch.nn.Module, path: Path) -> None:
    """Writes ONNX with the large arrays in half precision, which halves the file."""
    free = {0: "count", 1: "rows", 2: "columns"} if isinstance(network, Finder) else {0: "count"}
    example = torch.zeros((1, CROP_PX[1], CROP_PX[0], 3))
    torch.onnx.export(
        network.eval(),
        (example,),
        path,
        input_names=["images"],
        dynamic_axes={"images": free},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.size > 2000:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=11000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoint", type=Path, default=Path("shell-checkpoint.pt"))
    parser.add_argument("--out", type=Path, default=Path(shell.__file__).parent)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    train(arguments.steps, arguments.seed, arguments.checkpoint, arguments.out)


if __name__ == "__main__":
    main()
