"""YOLOv3 (Redmon and Farhadi, 2018): boxes and classes from anchors at three scales."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from pydantic import Field
from scipy.special import expit

from catchline.core.method import Example, State, measure_all
from catchline.core.piece import Piece
from catchline.stations.shrimp.measure.camera.outline import find_shrimp
from catchline.stations.shrimp.paper.detectors import boxes
from catchline.stations.shrimp.paper.detectors import yolo_network as network
from catchline.stations.shrimp.paper.detectors.boxes import Array
from catchline.stations.shrimp.paper.detectors.method import (
    Detection,
    DetectorOptions,
    detector_method,
    training_resnet,
)
from catchline.stations.shrimp.paper.detectors.views import generator_of, random_view
from catchline.vision.images import Image, shrunk, to_rgb
from catchline.vision.resnet import STRIDES, ResNet

# A small sheet gives several views of each photo, up to about this many in all.
_VIEWS, _MOST_VIEWS_A_PHOTO = 1024, 8
_BATCH = 8
_LEARNING_RATE, _WEIGHT_DECAY = 0.002, 0.05
_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99


class YoloOptions(DetectorOptions):
    side_px: int = Field(
        256, ge=64, le=608, multiple_of=32, description="The photo's long side, for the network."
    )
    epochs: int = Field(6, ge=1, le=1000, description="Passes over the training views.")


def _views(piece: Piece, source: str, side_px: int, count: int) -> list[tuple[list[Array], Array]]:
    """Each view's maps and box. The backbone is frozen, so the maps serve every epoch."""
    photo = piece.arrays["photo"]
    outline, rng, resnet = find_shrimp(photo), generator_of(photo), training_resnet(source)
    views = (random_view(photo, outline, side_px, rng) for _ in range(count))
    return [([m[0].astype(np.float16) for m in resnet.maps(v[None])], box) for v, box in views]


def _anchors_px(truth_px: Array) -> Array:
    """Nine sizes by k-means with 1 - IoU as the distance. The smallest go to the finest scale."""
    sizes, origin = boxes.sizes(truth_px), np.zeros(2)
    by_area = sizes[np.argsort(sizes.prod(axis=1))]
    count = len(STRIDES) * network.ANCHORS_A_SCALE
    anchors = by_area[np.linspace(0, len(sizes) - 1, count).astype(int)]
    shapes = boxes.from_centres(origin, sizes[:, None])
    for _ in range(30):
        nearest = boxes.overlap(shapes, boxes.from_centres(origin, anchors)).argmax(axis=1)
        for anchor in np.unique(nearest):
            anchors[anchor] = sizes[nearest == anchor].mean(axis=0)
    ordered = anchors[np.argsort(anchors.prod(axis=1))]
    return np.asarray(ordered.reshape(len(STRIDES), -1, 2), np.float32)


def _standardised(maps: Sequence[Array], state: State) -> list[Array]:
    scales = zip(maps, state["means"], state["spreads"], strict=True)
    return [(own - mean) / spread for own, mean, spread in scales]


def learn(examples: Sequence[Example], options: YoloOptions, seed: int) -> State:
    # In powers of two, so that folds of nearly one size share their views.
    count = min(_MOST_VIEWS_A_PHOTO, 2 ** max(0, int(np.log2(_VIEWS / len(examples)))))
    found = measure_all(examples, _views, options.resnet, options.side_px, count)
    maps, truth = zip(*(view for views in found for view in views or ()), strict=True)
    truth_px = np.array(truth, np.float32)
    shell = np.repeat([example.labels["shell"] for example in examples], count)
    rng = np.random.default_rng(seed)

    def batch(rows: Array) -> list[Array]:
        return [np.array(own, np.float32) for own in zip(*(maps[row] for row in rows), strict=True)]

    sample = batch(rng.permutation(len(maps))[:64])
    weights = network.initial_weights([own.shape[-1] for own in sample], rng)
    spreads = [own.std(axis=(0, 1, 2)) for own in sample]
    state = {
        "anchors_px": _anchors_px(truth_px),
        "means": [own.mean(axis=(0, 1, 2)) for own in sample],
        "spreads": [spread + spread.mean() for spread in spreads],
        "weights": weights,
    }
    batch_count = ceil(len(maps) / _BATCH)
    orders = (rng.permutation(len(maps)) for _ in range(options.epochs))
    batches = [rows for order in orders for rows in np.array_split(order, batch_count)]
    layers = [layer for scale in weights for layer in scale]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step, rows in enumerate(batches, 1):
        inputs = _standardised(batch(rows), state)
        _, gradient = network.loss_and_gradient(
            weights, inputs, np.asarray(state["anchors_px"]), truth_px[rows], shell[rows]
        )
        # AdamW, with a rate that rises and then falls to nothing.
        rate = _LEARNING_RATE * min(step / 30, 1 - step / (len(batches) + 1))
        slopes = (slope for scale in gradient for slope in scale)
        for layer, slope, (mean, square) in zip(layers, slopes, moments, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SQUARES_MOMENTUM) * (slope**2 - square)
            layer[:-1] *= 1 - rate * _WEIGHT_DECAY
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return state


def detect(photo: Image, resnet: ResNet, state: State, options: YoloOptions) -> Detection:
    """The box with the highest objectness times class probability."""
    small, step = shrunk(photo, options.side_px)
    below, beside = (-side % STRIDES[-1] for side in small.shape[:2])
    padded = np.pad(to_rgb(small), ((0, below), (0, beside), (0, 0)), "edge")
    outputs = network.predict(state["weights"], _standardised(resnet.maps(padded[None]), state))
    decoded = map(network.decode, outputs, state["anchors_px"], STRIDES)
    found = np.vstack([each.reshape(-1, 4) for each in decoded])
    chances = expit(np.vstack([each.reshape(-1, network.OUTPUTS) for each in outputs]))
    scores = chances[:, network.OBJECTNESS, None] * chances[:, network.CLASSES]
    best, shell = np.unravel_index(scores.argmax(), scores.shape)
    return Detection(found[best] * step, bool(shell))


YOLOV3 = detector_method("YOLOv3 on a photo: anchors at three scales.", YoloOptions, learn, detect)
