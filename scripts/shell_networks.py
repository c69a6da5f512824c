"""The shell networks and their losses, for train_shell.py. All take (n, h, w, 3) images."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from catchline.stations.crab.shell.geometry import CROP_PX, PATCH_PX
from scripts.shell_scenes import BACK, NEITHER


class Layer(nn.Module):
    """Convolution and batch norm. The kernel is kept as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, side: int = 3) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, side, side, inputs), stride
        fan_in = side * side * inputs
        self.kernel = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.kernel.view(self.shape).permute(0, 3, 1, 2)
        return self.norm(functional.conv2d(x, kernel, None, self.stride, (self.shape[1] - 1) // 2))


class Stage(nn.Module):
    """Halves the resolution, then adds residual layers."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.down = Layer(inputs, outputs, 2)
        self.layers = nn.ModuleList(Layer(outputs, outputs) for _ in range(depth))

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x).relu_()
        for layer in self.layers:
            x = layer(x).add_(x).relu_()
        return x


class Rise(nn.Module):
    """Doubles the resolution and merges the finer features."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow, self.merge = Layer(inputs, outputs, side=1), Layer(outputs, outputs)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        x = functional.interpolate(self.narrow(coarse), scale_factor=2.0) + fine
        return self.merge(x).relu_()


class Finder(nn.Module):
    """For each cell: a shell's logit, the way to its centre, log size, heading and doubled heading.

    The doubled heading gives the axis even where head and tail look alike.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(3, 16, 2, 4)
        self.stages = nn.ModuleList([Stage(16, 32, 0), Stage(32, 64, 1), Stage(64, 128, 4)])
        self.rise = Rise(128, 64)
        self.head = nn.Conv2d(64, 8, 1)

    def forward(self, images: Tensor) -> Tensor:
        x = self.stem(images.permute(0, 3, 1, 2)).relu_()
        eighth = self.stages[1](self.stages[0](x))
        return self.head(self.rise(self.stages[2](eighth), eighth)).float()

    def loss(self, images: Tensor, truth: Tensor) -> Tensor:
        cells = self(images).permute(0, 2, 3, 1)
        inside = truth[..., 0]
        found = functional.binary_cross_entropy_with_logits(cells[..., 0], inside)
        cos, sin = truth[..., 4:5], truth[..., 5:6]
        wanted = torch.cat([truth[..., 1:], cos * cos - sin * sin, 2 * cos * sin], -1)
        misses = functional.smooth_l1_loss(cells[..., 1:], wanted, reduction="none", beta=0.05)
        misses = (misses * torch.tensor([2, 2, 2, 0.6, 0.6, 0.6, 0.6])).sum(-1)
        # A large shell covers many cells, and should not outweigh a small one.
        weight = inside * torch.exp(-1.5 * truth[..., 3])
        return 25 * found + (misses * weight).sum() / weight.sum()


class Tracer(nn.Module):
    """Mask logits at half size, four landmarks, the kind of crop, and log errors of both sizes."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(3, 16, 2, 4)
        self.stages = nn.ModuleList([Stage(16, 32, 1), Stage(32, 64, 2), Stage(64, 128, 3)])
        self.rises = nn.ModuleList([Rise(128, 64), Rise(64, 32)])
        self.head = nn.Conv2d(32, 16, 3, padding=1)
        self.summary = nn.Linear(128, 5)
        columns, rows = (torch.arange(side // 4) * 4 + 1.5 for side in CROP_PX)
        self.grid = nn.Buffer(torch.stack(torch.meshgrid(columns, rows, indexing="xy")).flatten(1))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return self._outputs(images)[:4]

    def _outputs(self, images: Tensor) -> tuple[Tensor, ...]:
        x = self.stem(images.permute(0, 3, 1, 2)).relu_()
        quarter = self.stages[0](x)
        eighth = self.stages[1](quarter)
        deep = self.stages[2](eighth)
        features = self.rises[1](self.rises[0](deep, eighth), quarter)
        with torch.autocast("cpu", enabled=False):
            maps = self.head(features.float()).contiguous()
            summary = self.summary(deep.float().mean((2, 3)))
        mask = functional.pixel_shuffle(2 * maps[:, :4], 2)[:, 0]
        # Each cell votes for where each landmark is, with a weight.
        weights = (2 * maps[:, 4:8]).flatten(2).log_softmax(-1)
        votes = self.grid + 4 * maps[:, 8:].flatten(2).unflatten(1, (4, 2))
        landmarks = (weights.exp()[:, :, None] * votes).sum(-1)
        return mask, landmarks, summary[:, :3], summary[:, 3:], weights

    def loss(self, images: Tensor, masks: Tensor, points: Tensor, kinds: Tensor) -> Tensor:
        mask, landmarks, kind, log_errors, weights = self._outputs(images)
        outline = functional.binary_cross_entropy_with_logits(mask, masks, reduction="none")
        # A round shell's widest point may lie anywhere along its side.
        care = torch.tensor([[0.6, 1.5], [0.6, 1.5], [0.7, 0.25], [0.7, 0.25]])
        misses = functional.smooth_l1_loss(landmarks, points, reduction="none", beta=0.2)
        nearness = (-(self.grid - points[..., None]).square().sum(2) / 18).softmax(-1)
        sizes, true_sizes = (
            (ends[:, ::2] - ends[:, 1::2]).norm(dim=-1) for ends in (landmarks.detach(), points)
        )
        # Laplace likelihood of the relative errors, in per cent.
        errors = 100 * (sizes / true_sizes - 1).abs().clamp(max=0.5)
        each = (
            15 * outline.mean((1, 2))
            + 0.25 * (misses * care).sum((1, 2))
            - 0.2 * (nearness * weights).sum((1, 2))
            + 0.15 * (errors * torch.exp(-log_errors) + log_errors).sum(1)
        )
        weight = (kinds != NEITHER) * torch.where(kinds == BACK, 1, 0.4)
        sorting = functional.cross_entropy(kind, kinds, label_smoothing=0.01)
        return (each * weight).sum() / weight.sum() + sorting


class Screener(nn.Module):
    """Three logits: a second crab, a hidden front or rear, and a shell hidden elsewhere.

    Its layers start as the tracer's. A crab is symmetric, so each place is also compared with
    its mirror image. Maps of what does not belong are learned too, since they teach faster.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(3, 16, 2, 4)
        self.stages = nn.ModuleList([Stage(16, 32, 1), Stage(32, 64, 2), Stage(64, 128, 3)])
        self.rises = nn.ModuleList([Rise(128, 64)])
        self.mirrors = nn.ModuleList(Layer(width, width, side=1) for width in (64, 128))
        for mirror in self.mirrors:
            nn.init.constant_(mirror.norm.weight, 0.05)
        self.head = nn.Conv2d(64, 6, 1)
        self.summary = nn.Linear(128, 3)

    def forward(self, images: Tensor) -> Tensor:
        return self._outputs(images)[0]

    def _outputs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        x = self.stem(images.permute(0, 3, 1, 2)).relu_()
        eighth = self.stages[1](self.stages[0](x))
        eighth = eighth + self.mirrors[0]((eighth - eighth.flip(3)).abs())
        deep = self.stages[2](eighth)
        deep = deep + self.mirrors[1]((deep - deep.flip(3)).abs())
        maps = 2 * self.head(self.rises[0](deep, eighth)).float() - 3
        peaks = maps[:, 3:].flatten(2).logsumexp(2) - 3
        return peaks + self.summary(deep.mean((2, 3))).float(), maps[:, :3]

    def loss(self, images: Tensor, maps: Tensor, faults: Tensor) -> Tensor:
        """A fault of -1 is a borderline case, which teaches nothing."""
        logits, found = self._outputs(images)
        each = functional.binary_cross_entropy_with_logits(
            logits, faults.clamp(0.003, 0.997), reduction="none"
        )
        mapping = functional.binary_cross_entropy_with_logits(found, maps, reduction="none")
        mapping = mapping.mean((0, 2, 3)) @ torch.tensor([8.0, 12.0, 3.0])
        return (each * (faults >= 0)).mean(0) @ torch.tensor([1, 1, 0.4]) + mapping


class Edger(nn.Module):
    """For the front, the rear and either side: the logit that the shell ends at each row."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.second = Layer(3, 16, 2, 4), Layer(16, 32)
        self.across = Layer(32 * PATCH_PX[0] // 2, 48, side=1)
        self.along = nn.ModuleList(Layer(48, 48) for _ in range(5))
        self.head = nn.Linear(48, 6)

    def forward(self, images: Tensor) -> Tensor:
        x = self.second(self.stem(images.permute(0, 3, 1, 2)).relu_()).relu_()
        x = self.across(x.permute(0, 2, 3, 1).flatten(2)[:, :, None].permute(0, 3, 1, 2)).relu_()
        for layer in self.along:
            x = layer(x).add_(x).relu_()
        logits = 2 * self.head(x[..., 0].transpose(1, 2)).float()
        return logits.reshape(-1, PATCH_PX[1], 3).transpose(1, 2)

    def loss(self, images: Tensor, ends: Tensor, rows: Tensor) -> Tensor:
        logits = self(images)[torch.arange(len(ends)), ends.clamp(max=2)]
        shares = (1 - (torch.arange(PATCH_PX[1]) - rows[:, None]).abs()).clamp(min=0)
        return functional.cross_entropy(logits, shares)
