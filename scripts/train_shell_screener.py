"""Trains the shipped screener from the tracer's weights, on drawn crabs alone.

    python -m scripts.train_shell_screener

The defaults are the recipe of the shipped weights. It needs torch and onnx.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from scripts.quantise_shell import TRAINED
from scripts.shell_faults import screener_sample
from scripts.shell_grounds import draw_ground
from scripts.shell_networks import Screener
from scripts.shell_scenes import draw_crab
from scripts.train_shell import export

SHARED_LAYERS = ("stem.", "stages.", "rises.0.")
BATCH_SIZE = 24
FIRST_POOL_SIZE = 200
LEARNING_RATE = 2.5e-3


def start_from_tracer(network: Screener) -> None:
    """The norms keep their names in the tracer's file, and each follows its kernel."""
    graph = onnx.load(TRAINED / "tracer.onnx").graph
    arrays = {
        tensor.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in graph.initializer
    }
    for convolution, norm in pairwise(graph.node):
        if norm.op_type == "BatchNormalization":
            name = norm.input[1].replace("norm.weight", "kernel")
            arrays[name] = arrays[convolution.input[1]].permute(0, 2, 3, 1).flatten(1)
    shared = {name: array for name, array in arrays.items() if name.startswith(SHARED_LAYERS)}
    network.load_state_dict(network.state_dict() | shared)


def orthogonalised(step: Tensor) -> Tensor:
    """Muon's Newton-Schulz iteration. PyTorch's own is very slow without bfloat16 instructions."""
    step = step / (step.norm() + 1e-7)
    for _ in range(4):
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    return step


def train(step_count: int, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Screener()
    crabs = [draw_crab(rng, 0.15, 0.06) for _ in range(FIRST_POOL_SIZE)]
    grounds = [draw_ground(rng) for _ in range(FIRST_POOL_SIZE)]

    def batch(size: int) -> list[Tensor]:
        samples = [screener_sample(rng, crabs, grounds) for _ in range(size)]
        return [torch.from_numpy(np.array(part)) for part in zip(*samples, strict=True)]

    start_from_tracer(network)
    # The first layers see edges and colours, which need no change, and cost the most to train.
    network.stem.requires_grad_(False)
    network.stages[0].down.requires_grad_(False)
    free = {name: p for name, p in network.named_parameters() if p.requires_grad}
    momenta = {p: torch.zeros_like(p) for name, p in free.items() if name.endswith("kernel")}
    adam = torch.optim.Adam([p for p in free.values() if p not in momenta], fused=True)
    losses = []
    for step in range(1, step_count + 1):
        crabs.append(draw_crab(rng, 0.15, 0.06))
        if step % 3 == 0:
            grounds.append(draw_ground(rng))
        loss = network.loss(*batch(BATCH_SIZE))
        loss.backward()
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(free.values(), 5)
        rate = LEARNING_RATE * min(step / 30, 1, 0.01 + 1.4 * (1 - step / step_count))
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        for kernel, momentum in momenta.items():
            change = orthogonalised(kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.07), 0.93))
            kernel.data.mul_(1 - 0.05 * rate).sub_(0.2 * rate * max(kernel.shape) ** 0.5 * change)
        network.zero_grad()
        if step % 200 == 0 or step == step_count:
            cpu_s = time.process_time()
            print(f"step {step}: {np.mean(losses[-100:]):.3f}, {cpu_s:.0f} s of CPU", flush=True)
            export(network, out)
            network.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2800)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=TRAINED / "screener.onnx")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    train(arguments.steps, arguments.seed, arguments.out)


if __name__ == "__main__":
    main()
