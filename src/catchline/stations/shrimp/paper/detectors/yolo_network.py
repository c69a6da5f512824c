"""YOLOv3's layers after the backbone, its loss, and their gradients.

Scales are listed finest first. An output is (photos, rows, columns, anchors, OUTPUTS), and holds
t_x, t_y, t_w, t_h, objectness, and the classes peeled and shell, all before their sigmoids.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.special import expit

from catchline.stations.shrimp.paper.detectors import boxes
from catchline.stations.shrimp.paper.detectors.boxes import Array
from catchline.vision.resnet import STRIDES

ANCHORS_A_SCALE, OUTPUTS = 3, 7
OBJECTNESS, CLASSES = 4, np.s_[5:]
# The channels of each scale's 1 x 1 layer. Its 3 x 3 layer has twice as many.
_WIDTHS = (16, 32, 64)
_LEAK = np.float32(0.1)
# A prediction that overlaps the shrimp by more is not punished, even if it is another anchor's.
_IGNORED_OVERLAP = 0.5
# Unlike in Darknet, such a prediction learns the class too, because it may be the one that wins.
_NEAR_CLASS_WEIGHT = 0.1

# For each scale: the 1 x 1, the 3 x 3 and the output layer. A layer's last row is its bias.
Weights = list[list[Array]]


class _Pass(NamedTuple):
    """What each of one scale's three layers was given, and the last one's output."""

    joined: Array
    windows: Array
    hidden: Array
    output: Array


def initial_weights(channel_counts: Sequence[int], rng: Generator) -> Weights:
    def layer(inputs: int, outputs: int, gain: float = 2) -> Array:
        kernel = rng.normal(0, np.sqrt(gain / inputs), (inputs, outputs))
        return np.vstack([kernel, np.zeros(outputs)]).astype(np.float32)

    weights = []
    for channels, width, coarser in zip(channel_counts, _WIDTHS, (*_WIDTHS[1:], 0), strict=True):
        output = layer(2 * width, ANCHORS_A_SCALE * OUTPUTS, 0.01)
        output[-1, OBJECTNESS::OUTPUTS] = -7  # Nearly every cell is empty.
        weights.append([layer(channels + 2 * coarser, width), layer(9 * width, 2 * width), output])
    return weights


def _dense(inputs: Array, layer: Array) -> Array:
    flat = inputs.reshape(-1, inputs.shape[-1]) @ layer[:-1] + layer[-1]
    return np.asarray(flat.reshape(*inputs.shape[:-1], -1))


def _leaky(values: Array) -> Array:
    return np.asarray(np.maximum(values, _LEAK * values))


def _windows(maps: Array) -> Array:
    """Each cell's 3 x 3 neighbours side by side, so that a convolution is a dense layer."""
    padded = np.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = sliding_window_view(sliding_window_view(padded, 3, axis=1), 3, axis=2)
    return windows.transpose(0, 1, 2, 4, 5, 3).reshape(*maps.shape[:3], -1)


def _forward(weights: Weights, maps: Sequence[Array]) -> list[_Pass]:
    """From the coarsest scale, whose features are upsampled and joined to the next one's."""
    passes: list[_Pass] = []
    coarser: list[Array] = []
    for own, (reduce, mix, predict) in zip(maps[::-1], weights[::-1], strict=True):
        joined = np.concatenate([own, *coarser], axis=-1)
        reduced = _leaky(_dense(joined, reduce))
        windows = _windows(reduced)
        hidden = _leaky(_dense(windows, mix))
        output = _dense(hidden, predict).reshape(*own.shape[:3], ANCHORS_A_SCALE, OUTPUTS)
        passes.insert(0, _Pass(joined, windows, hidden, output))
        coarser = [hidden.repeat(2, axis=1).repeat(2, axis=2)]
    return passes


def predict(weights: Weights, maps: Sequence[Array]) -> list[Array]:
    return [each.output for each in _forward(weights, maps)]


def decode(output: Array, anchors_px: Array, stride: int) -> Array:
    """b_x = sigmoid(t_x) + c_x, and b_w = p_w exp(t_w), for one scale's anchors."""
    cells = np.indices(output.shape[1:3], np.float32)[::-1].transpose(1, 2, 0)[:, :, None]
    size = anchors_px * np.exp(np.minimum(output[..., 2:4], 5))
    return boxes.from_centres((expit(output[..., :2]) + cells) * stride, size)


def _loss(
    outputs: Sequence[Array], anchors_px: Array, truth_px: Array, shell: Array
) -> tuple[float, list[Array]]:
    """Summed over the photos, with its gradient by each output.

    The anchor most like the shrimp's box answers for it, in the cell that holds its centre. Sizes
    have a squared error, and all else a cross-entropy. As in Darknet, a small box counts for more.
    """
    size, origin = boxes.sizes(truth_px), np.zeros(2)
    shapes = boxes.from_centres(origin, size[:, None])
    best = boxes.overlap(shapes, boxes.from_centres(origin, anchors_px.reshape(-1, 2))).argmax(1)
    total, slopes = 0.0, []
    for scale, (output, stride) in enumerate(zip(outputs, STRIDES, strict=True)):
        target, weight = np.zeros_like(output), np.zeros_like(output)
        found = decode(output, anchors_px[scale], stride)
        overlaps = boxes.overlap(found, truth_px[:, None, None, None])
        weight[..., OBJECTNESS] = overlaps <= _IGNORED_OVERLAP
        weight[overlaps > _IGNORED_OVERLAP, CLASSES] = _NEAR_CLASS_WEIGHT
        target[..., CLASSES] = np.c_[~shell, shell][:, None, None, None]
        for photo in np.flatnonzero(best // ANCHORS_A_SCALE == scale):
            anchor = best[photo] % ANCHORS_A_SCALE
            cell, offset = np.divmod(boxes.centres(truth_px[photo]) / stride, 1)
            place = photo, int(cell[1]), int(cell[0]), anchor
            stretch = np.log(size[photo] / anchors_px[scale, anchor])
            target[place] = *offset, *stretch, 1, not shell[photo], shell[photo]
            area_share = size[photo].prod() / (stride**2 * output.shape[1] * output.shape[2])
            weight[place] = *[2 - area_share] * 4, 1, 1, 1
        counted = weight > 0
        squared = np.isin(np.nonzero(counted)[-1], (2, 3))
        given, wanted = output[counted], target[counted]
        entropies = np.logaddexp(0, given) - wanted * given
        total += weight[counted] @ np.where(squared, (given - wanted) ** 2 / 2, entropies)
        weight[counted] *= np.where(squared, given, expit(given)) - wanted
        slopes.append(weight)
    return float(total), slopes


def loss_and_gradient(
    weights: Weights, maps: Sequence[Array], anchors_px: Array, truth_px: Array, shell: Array
) -> tuple[float, Weights]:
    """`anchors_px` is (scales, anchors, 2). Each photo has one true box."""

    def by_layer(inputs: Array, slope: Array) -> Array:
        flat = slope.reshape(-1, slope.shape[-1])
        return np.vstack([inputs.reshape(len(flat), -1).T @ flat, flat.sum(axis=0)])

    def by_input(slope: Array, kernel: Array) -> Array:
        return np.tensordot(slope, kernel, (-1, -1))

    passes = _forward(weights, maps)
    total, slopes = _loss([each.output for each in passes], anchors_px, truth_px, shell)
    gradient, from_finer = [], np.float32(0)
    for own, (reduce, mix, last), seen, slope in zip(maps, weights, passes, slopes, strict=True):
        count, rows, columns, channels = own.shape
        width = reduce.shape[1]
        at_output = slope.reshape(count, rows, columns, -1)
        at_hidden = by_input(at_output, last[:-1]) + from_finer
        at_hidden *= np.maximum(seen.hidden > 0, _LEAK)
        # A convolution's gradient is the convolution with its kernel turned half round.
        turned = mix[:-1].reshape(9, width, -1)[::-1].swapaxes(0, 1).reshape(width, -1)
        at_reduced = by_input(_windows(at_hidden), turned)
        at_reduced *= np.maximum(seen.windows[..., 4 * width : 5 * width] > 0, _LEAK)
        gradient.append(list(map(by_layer, seen[:3], (at_reduced, at_hidden, at_output))))
        if len(gradient) < len(weights):
            upsampled = by_input(at_reduced, reduce[channels:-1])
            from_finer = upsampled.reshape(count, rows // 2, 2, columns // 2, 2, -1).sum((2, 4))
    return total, gradient
