"""What the two detectors share: their training photos, the station's checks and the verdict."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import Field

from catchline.core.errors import InputError
from catchline.core.marks import Mark
from catchline.core.method import Example, Inspector, Method, Options, State, measure_all
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict
from catchline.learn.folds import grouped_folds
from catchline.stations.shrimp.measure.camera import features
from catchline.stations.shrimp.measure.camera.body import Body, find_body
from catchline.stations.shrimp.measure.camera.quality import Quality, measure_quality
from catchline.stations.shrimp.measure.camera.reasons import NO_PHOTO
from catchline.stations.shrimp.methods.camera.checks import overview
from catchline.stations.shrimp.methods.camera.limits import SHRINKAGE
from catchline.stations.shrimp.methods.camera.photo_checks import photo_doubts, photo_limits
from catchline.stations.shrimp.panels import photo_panel
from catchline.stations.shrimp.paper.detectors import boxes, reasons
from catchline.stations.shrimp.paper.detectors.boxes import Array
from catchline.stations.shrimp.paper.window import answer_confidences, validation_fold
from catchline.vision import familiarity
from catchline.vision.images import Image
from catchline.vision.resnet import ResNet, resnet_graph
from catchline.vision.weights import DEFAULT_RESNET

# Of each class. The most is the paper's number.
_LEAST_PHOTOS, _MOST_PHOTOS = 5, 500
# The usual mark of a true detection, as in PASCAL VOC.
_LEAST_OVERLAP = 0.5
_FAMILIARITY_FOLDS = 5
_UNUSED = ("file", "length_mm", "weight_g", "size_class")


class DetectorOptions(Options):
    resnet: str = Field(
        DEFAULT_RESNET, description="A ResNet-18 of timm: its name on Hugging Face, or a folder."
    )


OptionsT = TypeVar("OptionsT", bound=DetectorOptions)


class Detection(NamedTuple):
    box_px: Array
    shell: bool


class _Measured(NamedTuple):
    """What the checks need of a photo."""

    quality: Quality
    length_mm: float | None
    shape: Array
    overview: Array


@lru_cache(maxsize=1)
def training_resnet(source: str) -> ResNet:
    return ResNet(resnet_graph(source))


def _body_of(piece: Piece) -> Body:
    if "photo" not in piece.arrays:
        raise InputError(NO_PHOTO())
    return find_body(piece.arrays["photo"])


def _measure(piece: Piece, body: Body | None = None) -> _Measured:
    body, mm_per_px = body or _body_of(piece), piece.facts.get("mm_per_px")
    colours = features.patch_features(features.levelled(body), None)
    shape = features.shape_features(body)
    return _Measured(
        measure_quality(piece.arrays["photo"], body),
        body.length_px * mm_per_px if mm_per_px else None,
        shape,
        overview(colours[None], shape[None])[0],
    )


def _usable(examples: Sequence[Example], seed: int) -> dict[Example, _Measured]:
    labelled = [example for example in examples if "shell" in example.labels]
    found = dict(zip(labelled, measure_all(labelled, _measure), strict=True))
    shuffled = [labelled[row] for row in np.random.default_rng(seed).permutation(len(labelled))]
    peeled, shell_on = (
        [(e, own) for e in shuffled if (own := found[e]) and e.labels["shell"] == shell]
        for shell in (False, True)
    )
    if min(len(peeled), len(shell_on)) < _LEAST_PHOTOS:
        raise InputError(
            f"A detector needs photos of at least {_LEAST_PHOTOS} shell-on and {_LEAST_PHOTOS} "
            f"peeled shrimp, and has {len(shell_on)} and {len(peeled)}. Add rows that have a "
            "photo and the label shell."
        )
    return dict(peeled[:_MOST_PHOTOS] + shell_on[:_MOST_PHOTOS])


def _fit_shape(shapes: Array) -> State:
    mean = shapes.mean(axis=0)
    return {"mean": mean, "whitening": familiarity.whitening(shapes - mean, SHRINKAGE)}


def _shape_distance(usual: State, shapes: Array) -> Array:
    return np.asarray(np.linalg.norm((shapes - usual["mean"]) @ usual["whitening"], axis=-1))


def _with_limit(
    fit: Callable[[Array], State], distance: Callable[[State, Array], Array], rows: Array, seed: int
) -> State:
    folds = grouped_folds(None, [None] * len(rows), _FAMILIARITY_FOLDS, seed)
    held_out = [distance(fit(rows[known]), rows[test]) for known, test in folds]
    return {**fit(rows), "limit": familiarity.distance_limit(np.concatenate(held_out))}


def _learn_checks(photos: dict[Example, _Measured], seed: int) -> State:
    peeled = [own for example, own in photos.items() if not example.labels["shell"]]
    overviews = np.array([own.overview for own in photos.values()])
    shapes = np.array([own.shape for own in peeled])
    lengths_mm = [own.length_mm for own in photos.values()]
    return {
        **photo_limits([own.quality for own in peeled], lengths_mm),
        "any_shrimp": _with_limit(
            familiarity.fit_familiarity, familiarity.distance, overviews[:, None], seed
        ),
        "peeled_shape": _with_limit(_fit_shape, _shape_distance, shapes, seed),
    }


def detector_method(
    summary: str,
    options_type: type[OptionsT],
    learn: Callable[[Sequence[Example], OptionsT, int], State],
    detect: Callable[[Image, ResNet, State, OptionsT], Detection],
) -> Method:
    """`learn` gets photos that each show one whole shrimp, and `detect` gets what it returned."""

    def fit(examples: Sequence[Example], options: OptionsT, seed: int) -> State:
        photos = _usable(examples, seed)
        usable, shell = list(photos), np.array([example.labels["shell"] for example in photos])
        training, validation = validation_fold(usable, shell, seed)
        resnet = training_resnet(options.resnet)
        detector = learn([usable[row] for row in training], options, seed)
        unseen = (usable[row].load().arrays["photo"] for row in validation)
        answers = np.array([detect(photo, resnet, detector, options).shell for photo in unseen])
        return {
            "resnet": resnet_graph(options.resnet),
            "detector": detector,
            "checks": _learn_checks(photos, seed),
            "confidences": answer_confidences(answers, shell[validation]),
        }

    def build(state: State, options: OptionsT) -> Inspector:
        resnet = ResNet(state["resnet"])

        def inspect(piece: Piece) -> Verdict:
            body = _body_of(piece)
            found = detect(piece.arrays["photo"], resnet, state["detector"], options)
            return _verdict(piece, body, found, state)

        return inspect

    return Method(summary, options_type, fit, build, unused=lambda state, options: _UNUSED)


def _verdict(piece: Piece, body: Body, found: Detection, state: State) -> Verdict:
    photo, own, checks = piece.arrays["photo"], _measure(piece, body), state["checks"]
    box_px = np.clip(found.box_px, 0, np.tile(photo.shape[1::-1], 2))
    doubts = photo_doubts(checks, own.quality, own.length_mm)
    known, peeled = checks["any_shrimp"], checks["peeled_shape"]
    # Two shrimp that lie together have one outline, and a detector takes them for one.
    misshapen = not found.shell and _shape_distance(peeled, own.shape) > peeled["limit"]
    if misshapen or familiarity.distance(known, own.overview) > known["limit"]:
        doubts.append(reasons.UNFAMILIAR())
    overlap = float(boxes.overlap(box_px, np.array(body.outline.box_px)))
    if overlap < _LEAST_OVERLAP:
        doubts.append(reasons.BOX_MISSES(overlap=overlap))
    values: dict[str, Any] = {
        "shell": found.shell,
        "confidence": state["confidences"][found.shell],
        "box_px": box_px.tolist(),
    }
    label = "shell" if found.shell else "peeled"
    mark = Mark("outline", label, box_px[[0, 2, 2, 0]], box_px[[1, 1, 3, 3]])
    return Verdict.judged(values, doubts, (photo_panel(photo, [mark]),))
