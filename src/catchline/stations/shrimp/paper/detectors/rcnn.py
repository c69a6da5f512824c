"""R-CNN (Girshick et al., 2014): proposals, their CNN features, an SVM a class, box regression."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import Field

from catchline.core.method import Example, State, measure_all
from catchline.core.piece import Piece
from catchline.formats.resizing import resized
from catchline.stations.shrimp.measure.camera.outline import find_shrimp
from catchline.stations.shrimp.paper.detectors import boxes
from catchline.stations.shrimp.paper.detectors.boxes import Array
from catchline.stations.shrimp.paper.detectors.method import (
    Detection,
    DetectorOptions,
    detector_method,
    training_resnet,
)
from catchline.stations.shrimp.paper.detectors.proposals import propose
from catchline.stations.shrimp.paper.detectors.views import generator_of, random_view
from catchline.vision.familiarity import feature_spread
from catchline.vision.images import Image, to_rgb
from catchline.vision.resnet import ResNet

# The context around a region, as a share of its size: the original's 16 pixels of 227.
_CONTEXT = 16 / 195
# A region is background below the first overlap, and teaches box regression above the second.
_BACKGROUND_OVERLAP, _NEAR_OVERLAP = 0.5, 0.6
# Each view gives one region: the true box, with its edges moved by this share of its size.
_VIEWS, _VIEW_PX, _JITTER = 12, 448, 0.07
# This many views also give their whole frame, as background that holds a shrimp.
_WHOLE_VIEWS = 3
_RIDGE = 1000.0


class RcnnOptions(DetectorOptions):
    side_px: int = Field(
        96, ge=64, le=224, multiple_of=32, description="Each region is warped to this square."
    )
    proposals: int = Field(16, ge=2, le=200, description="The most regions tried in a photo.")
    penalty: float = Field(0.001, gt=0, description="The linear SVMs' C.")


class _Regions(NamedTuple):
    looks: Array
    layouts: Array
    # Of each region with the true box, and the move that would take it there.
    overlaps: Array
    moves: Array


def _warped(photo: Image, box: Array, side_px: int) -> Image:
    wider = boxes.from_centres(boxes.centres(box), (1 + 2 * _CONTEXT) * boxes.sizes(box))
    size = np.maximum(boxes.sizes(wider).round(), 1).astype(int)
    region = cv2.getRectSubPix(photo, size.tolist(), (boxes.centres(box) - 0.5).tolist())
    return to_rgb(resized(np.asarray(region), side_px, side_px))


def _features(resnet: ResNet, regions: Sequence[Image]) -> tuple[Array, Array]:
    """For the SVMs, the mean of each map. For box regression, the finest map in 4 x 4 cells."""
    maps = resnet.maps(np.array(regions))
    count, side, _, channels = maps[0].shape
    cells = maps[0].reshape(count, 4, side // 4, 4, side // 4, channels).mean(axis=(2, 4))
    return np.hstack([each.mean(axis=(1, 2)) for each in maps]), cells.reshape(count, -1)


def _regions(piece: Piece, source: str, side_px: int, proposals: int) -> _Regions:
    photo = piece.arrays["photo"]
    outline, rng = find_shrimp(photo), generator_of(photo)
    tried = [(photo, box, np.array(outline.box_px)) for box in propose(photo, proposals)]
    for number in range(_VIEWS):
        view, box = random_view(photo, outline, _VIEW_PX, rng)
        tried.append((view, box + rng.normal(0, _JITTER, 4) * np.tile(boxes.sizes(box), 2), box))
        if number < _WHOLE_VIEWS:
            tried.append((view, np.array([0, 0, _VIEW_PX, _VIEW_PX]), box))
    warped = [_warped(image, box, side_px) for image, box, _ in tried]
    found, truth = (np.array([each[column] for each in tried]) for column in (1, 2))
    shifts = (boxes.centres(truth) - boxes.centres(found)) / boxes.sizes(found)
    moves = np.hstack([shifts, np.log(boxes.sizes(truth) / boxes.sizes(found))])
    return _Regions(*_features(training_resnet(source), warped), boxes.overlap(found, truth), moves)


def learn(examples: Sequence[Example], options: RcnnOptions, seed: int) -> State:
    from sklearn.linear_model import Ridge
    from sklearn.svm import LinearSVC

    found = measure_all(examples, _regions, options.resnet, options.side_px, options.proposals)
    photos = [regions for regions in found if regions]
    looks, layouts, overlaps, moves = map(np.concatenate, zip(*photos, strict=True))
    shell = np.repeat([e.labels["shell"] for e in examples], [len(each.looks) for each in photos])
    near = overlaps >= _NEAR_OVERLAP
    clear = near | (overlaps < _BACKGROUND_OVERLAP)

    def linear(estimator: Ridge | LinearSVC, features: Array, targets: Array) -> Array:
        """Its weights and then its bias, for features that are not standardised."""
        mean, spread = features.mean(axis=0), feature_spread(features)
        estimator.fit((features - mean) / spread, targets)
        weights = estimator.coef_ / spread
        return np.vstack([weights.T, estimator.intercept_ - weights @ mean])

    svm = LinearSVC(C=options.penalty, class_weight="balanced", random_state=seed)
    svms = [linear(svm, looks[clear], (near & (shell == own))[clear]) for own in (False, True)]
    return {
        "svms": np.hstack(svms),
        "regression": linear(Ridge(_RIDGE), layouts[near], moves[near]),
    }


def detect(photo: Image, resnet: ResNet, state: State, options: RcnnOptions) -> Detection:
    """The region and class with the highest SVM score, with its box refined."""
    found = propose(photo, options.proposals)
    looks, layouts = _features(resnet, [_warped(photo, box, options.side_px) for box in found])
    scores = looks @ state["svms"][:-1] + state["svms"][-1]
    best, shell = np.unravel_index(scores.argmax(), scores.shape)
    move = layouts[best] @ state["regression"][:-1] + state["regression"][-1]
    centre, size = boxes.centres(found[best]), boxes.sizes(found[best])
    box = boxes.from_centres(centre + size * move[:2], size * np.exp(move[2:]))
    return Detection(box, bool(shell))


RCNN = detector_method("R-CNN on a photo: proposed regions, then SVMs.", RcnnOptions, learn, detect)
