"""Trains the shipped shell networks from nothing, on drawn crabs alone. Needs torch and onnx.

    python -m scripts.train_shell

The defaults are the recipe of the shipped weights. A stopped run resumes from its checkpoint.
It does not give the same bytes. Then run train_shell_screener, and quantise_shell.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from catchline.stations.crab.shell.geometry import CROP_PX, PATCH_PX, SCENE_PX
from scripts import shell_scenes as scenes
from scripts.quantise_shell import TRAINED
from scripts.shell_grounds import draw_ground
from scripts.shell_networks import Edger, Finder, Screener, Tracer


class Run(NamedTuple):
    """Networks that learn side by side from one pool of drawings, and the size of their batches."""

    batches: dict[str, int]
    steps: int
    new_crabs_a_step: int
    rig_share: float
    belly_share: float


RUNS = {
    "shape": Run({"finder": 12, "tracer": 28}, 11000, 3, 0.11, 0.17),
    "edge": Run({"edger": 48}, 8000, 1, 0.45, 0.0),
}
NETWORKS = {"finder": Finder, "tracer": Tracer, "edger": Edger}
SAMPLERS = {
    "finder": scenes.finder_sample,
    "tracer": scenes.tracer_sample,
    "edger": scenes.edger_sample,
}
# Drawing a crab costs more than learning from it, so each is used in many scenes.
POOL_SIZE = 4000
FIRST_POOL_SIZE = 300
STEPS_WITHOUT_DECOYS = 4000
LEARNING_RATE = 4e-3
STEPS_A_CHECKPOINT = 500


def train(run: Run, seed: int, checkpoint: Path, out: Path) -> None:
    torch.manual_seed(seed)
    networks = torch.nn.ModuleDict({name: NETWORKS[name]() for name in run.batches})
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
    draw_crab = partial(scenes.draw_crab, rng, run.rig_share, run.belly_share)
    crabs = [draw_crab() for _ in range(FIRST_POOL_SIZE)]
    grounds = [draw_ground(rng) for _ in range(FIRST_POOL_SIZE)]
    losses: dict[str, list[float]] = {name: [] for name in run.batches}
    for step in range(done + 1, run.steps + 1):
        crabs = [*crabs[-POOL_SIZE:], *(draw_crab() for _ in range(run.new_crabs_a_step))]
        if step % 2:
            grounds = [*grounds[-POOL_SIZE:], draw_ground(rng)]
        for name, network in networks.items():
            sample = SAMPLERS[name]
            if name != "edger":
                sample = partial(sample, decoys=step > STEPS_WITHOUT_DECOYS)
            samples = [sample(rng, crabs, grounds) for _ in range(run.batches[name])]
            batch = [torch.from_numpy(np.array(part)) for part in zip(*samples, strict=True)]
            with torch.autocast("cpu", torch.bfloat16):
                loss = network.loss(*batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            losses[name].append(loss.item())
        rate = LEARNING_RATE * min(step / 50, 1, 0.01 + 2 * (1 - step / run.steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        if step % STEPS_A_CHECKPOINT == 0 or step == run.steps:
            means = {name: round(float(np.mean(past[-200:])), 3) for name, past in losses.items()}
            print(f"step {step}: {means}, {time.process_time():.0f} s of CPU", flush=True)
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
    for name, network in networks.items():
        export(network, out / f"{name}.onnx")


def export(network: torch.nn.Module, path: Path) -> None:
    """Writes ONNX with the large arrays in half precision, which halves the file."""
    free = {0: "count", 1: "rows", 2: "columns"} if isinstance(network, Finder) else {0: "count"}
    columns, rows = {Edger: PATCH_PX, Screener: SCENE_PX}.get(type(network), CROP_PX)
    example = torch.zeros((1, rows, columns, 3))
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
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/shell"))
    parser.add_argument("--out", type=Path, default=TRAINED)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    for name in arguments.runs:
        train(RUNS[name], arguments.seed, arguments.checkpoints / f"{name}.pt", arguments.out)


if __name__ == "__main__":
    main()
