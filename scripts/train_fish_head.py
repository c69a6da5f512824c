"""Trains the fish station's head network on drawn flanks: python -m scripts.train_fish_head.

It needs torch and onnx. The shipped weights are those saved at step 4,500 of 5,500.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scripts.fish_heads import COLUMNS, NO_HEAD, ROWS, draw

OUT = Path(__file__).parents[1] / "src/catchline/stations/fish/measure/head.onnx"
_BATCH, _WIDTH = 64, 48
# Each drawing is learned from this often. Drawing one costs about as much as learning from it.
_REUSE, _POOL = 2, 4096


def _layer(inputs, outputs, kernel, stride=1, dilation=1):
    padding = [dilation * (side // 2) if side % 2 else 0 for side in kernel]
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def relief_maps(heights):
    """Curvatures and slope, on a logarithmic scale."""
    z = heights[:, None]

    def curvature(reach):
        middle = z[..., reach:-reach]
        return functional.pad(
            z[..., 2 * reach :] + z[..., : -2 * reach] - 2 * middle, (reach, reach)
        )

    across = functional.pad(z[:, :, 2:] + z[:, :, :-2] - 2 * z[:, :, 1:-1], (0, 0, 1, 1))
    slope = functional.pad(z[..., 2:] - z[..., :-2], (1, 1))
    maps = torch.cat([8 * curvature(2), 4 * curvature(5), 6 * across, 3 * slope], 1)
    return maps.sign() * (1 + maps.abs()).log()


class HeadNetwork(nn.Module):
    """Two sets of log-odds: of the groove at each column or no head at all, and of the stretch."""

    def __init__(self):
        super().__init__()
        self.local = nn.Sequential(
            _layer(4, 16, (3, 5), 2),
            _layer(16, 24, (3, 3), (2, 1)),
            _layer(24, 24, (3, 3), (2, 1)),
            _layer(24, _WIDTH, (4, 3)),
        )
        self.place = nn.Conv2d(2, _WIDTH, 1)
        self.context = nn.ModuleList(
            _layer(_WIDTH, _WIDTH, (1, 3), 1, d) for d in (1, 2, 4, 8, 16, 2)
        )
        self.edge = nn.Conv2d(_WIDTH, 2, 1)
        self.whole = nn.Linear(2 * _WIDTH, 4)

    def forward(self, maps, half_widths):
        widths = half_widths[:, None, None, ::2] / 20 - 1
        places = torch.linspace(-1.5, 1.5, COLUMNS // 2) + 0 * widths
        x = self.local(maps.contiguous(memory_format=torch.channels_last))
        x = x + self.place(torch.cat([widths, places], 1))
        for layer in self.context:
            x = x + layer(x)
        whole = self.whole(torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1))
        columns = self.edge(x)[:, :, 0].transpose(1, 2).flatten(1)
        return torch.cat([columns, whole[:, :1]], 1), whole[:, 1:]


class BothWays(nn.Module):
    """One flank's mean chances, since either the back or the belly may be in the first row."""

    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, heights, half_widths):
        maps = relief_maps(heights[None])
        log_odds = self.network(torch.cat([maps, maps.flip(2)]), half_widths[None])
        return tuple(each.softmax(1).mean(0) for each in log_odds)


def export(network, path):
    examples = torch.zeros(ROWS, COLUMNS), torch.zeros(COLUMNS)
    names = ["heights", "half_widths"]
    torch.onnx.export(BothWays(network), examples, path, input_names=names, dynamo=False)


def _batches(rng):
    while True:
        drawn = zip(*(draw(rng) for _ in range(_POOL)), strict=True)
        heights, half_widths, columns, stretches = (
            torch.tensor(np.float32(part)) for part in drawn
        )
        near = torch.softmax(-0.5 * (torch.arange(COLUMNS) - columns[:, None]) ** 2, 1)
        no_head = (columns == NO_HEAD)[:, None].float()
        targets = torch.cat([near * (1 - no_head), no_head], 1)
        for _ in range(_REUSE):
            heights = heights.flip(1)
            for rows in torch.randperm(_POOL).split(_BATCH):
                yield heights[rows], half_widths[rows], targets[rows], stretches[rows].long()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5500)
    parser.add_argument("--out", type=Path, default=OUT)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    network = HeadNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, arguments.steps, pct_start=0.1)
    losses, batches = [], _batches(np.random.default_rng(0))
    for step in range(1, arguments.steps + 1):
        heights, half_widths, targets, stretches = next(batches)
        groove, stretch = network(relief_maps(heights), half_widths)
        on_heads = functional.cross_entropy(stretch, stretches, reduction="none") * (
            1 - targets[:, -1]
        )
        loss = functional.cross_entropy(groove, targets) + on_heads.mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 250 == 0 or step == arguments.steps:
            print(f"step {step}: loss {np.mean(losses[-250:]):.3f}", flush=True)
            export(network, arguments.out)


if __name__ == "__main__":
    main()
