"""Learns sex from labelled belly photos, and calibrates it on animals held out from that."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from catchline.core.errors import InputError
from catchline.core.method import Example, State, measure_all
from catchline.core.piece import Piece
from catchline.learn.folds import held_out_folds
from catchline.stations.crab import limits
from catchline.stations.crab.measure.belly import belly_grey, clipped_share
from catchline.stations.crab.measure.checks import same_photo_doubts
from catchline.stations.crab.measure.size import note_shell
from catchline.stations.crab.measure.traits import SEXES
from catchline.stations.crab.methods.options import DefaultOptions
from catchline.stations.crab.methods.sex.backbone_extractor import SIGHT
from catchline.stations.crab.methods.sex.extractor import (
    FeatureExtractor,
    TrainingPhoto,
    own_rng,
)
from catchline.stations.crab.methods.sex.probe import apply_probe, fit_classifier
from catchline.stations.crab.methods.sex.reader import make_extractor
from catchline.vision.familiarity import distance, distance_limit, fit_familiarity
from catchline.vision.weights import backbone_state

_FOLD_COUNT = 5
_MANY_OF_EACH_SEX = 30


@dataclass(frozen=True)
class _Backbone:
    """Workers are sent the state, which is slow to make. The source alone identifies it."""

    source: str | None
    state: State | None = field(compare=False)

    @classmethod
    def of(cls, options: DefaultOptions) -> "_Backbone":
        if options.sex_features != "backbone":
            return cls(None, None)
        try:
            return cls(options.backbone, backbone_state(options.backbone))
        except InputError as error:
            raise InputError(
                f"{error} Or, for rig photos on a plain belt, train with no download with "
                "`--set sex_features=apron`."
            ) from None


@lru_cache(maxsize=1)
def _extractor(backbone: _Backbone) -> FeatureExtractor:
    return make_extractor(backbone.state, SIGHT)


def has_belly(piece: Piece) -> bool:
    return "belly" in piece.arrays


def _prepare(piece: Piece, backbone: _Backbone, seed: int, has_many: bool) -> TrainingPhoto | None:
    if not has_belly(piece):
        return None
    if doubts := same_photo_doubts(piece):
        raise InputError(*doubts)
    note_shell(piece)
    grey, _ = belly_grey(piece.arrays["belly"])
    return (
        _extractor(backbone)
        .prepare(grey, own_rng(grey, seed), has_many)
        ._replace(clipped_share=clipped_share(grey))
    )


def _sample(
    by_sex: Sequence[Sequence[Example]], count: int, backbone: _Backbone, seed: int
) -> dict[Example, TrainingPhoto]:
    """Up to `count` sound photos of each sex. The next in line takes a refused one's place."""
    has_many = min(count, *map(len, by_sex)) >= _MANY_OF_EACH_SEX
    photos: dict[Example, TrainingPhoto | None] = {}
    while True:
        usable = ([each for each in one_sex if photos.get(each, True)] for one_sex in by_sex)
        wanted = [example for one_sex in usable for example in one_sex[:count]]
        if not (batch := [example for example in wanted if example not in photos]):
            return {example: photo for example in wanted if (photo := photos[example])}
        photos |= zip(batch, measure_all(batch, _prepare, backbone, seed, has_many), strict=True)


def fit_sex(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    """Empty unless there are at least two belly photos of each sex."""
    # In an order that other folds share, so that their samples overlap.
    shuffled = sorted(examples, key=lambda example: zlib.crc32(example.id.encode()))
    by_sex = [[e for e in shuffled if e.labels.get("sex") == sex] for sex in SEXES]
    if not all(any(e.measure(has_belly) for e in one_sex) for one_sex in by_sex):
        return {}
    backbone = _Backbone.of(options)
    extractor, source = _extractor(backbone), backbone.source
    kept = _sample(by_sex, options.max_bellies // 2, backbone, seed)
    signs = np.array([1.0 if example.labels["sex"] == "male" else -1.0 for example in kept])
    if (fewest := int(min((signs > 0).sum(), (signs < 0).sum()))) < 2:
        return {}
    photos = list(kept.values())

    margins, distances = [], []
    groups = [example.group for example in kept]
    folds = list(held_out_folds(signs.tolist(), groups, min(_FOLD_COUNT, fewest), seed))
    for training, test in folds:
        pooling, classifier = _fit_head(
            extractor, [photos[row] for row in training], signs[training]
        )
        features = np.array([extractor.pool(pooling, photos[row]) for row in test])
        margins.append(apply_probe(classifier, features) * signs[test, None])
        distances.append(distance(classifier, features))
    pooling, classifier = _fit_head(extractor, photos, signs)
    return {
        "backbone": backbone.state,
        "finder": extractor.fit_locator(photos),
        "pooling": pooling,
        "classifier": classifier,
        "slope": calibrated_slope(np.vstack(margins)),
        "max_distance": distance_limit(np.vstack(distances)),
        "body_familiarity": _fit_body_familiarity(photos, folds) if source else None,
        "min_sharpness": limits.MIN_SHARPNESS_SHARE
        * float(np.quantile([photo.sharpness for photo in photos], 0.05)),
        "max_white_share": max(photo.clipped_share for photo in photos)
        + limits.CLIPPED_SHARE_MARGIN,
        "most_looks": limits.MAX_BELLY_VIEWS,
        "fewest_photos": fewest,
    } | ({"sight": SIGHT, "decisive_confidence": limits.DECISIVE_CONFIDENCE} if source else {})


def _fit_body_familiarity(photos: Sequence[TrainingPhoto], folds: Sequence[Any]) -> State:
    """Another species can look usual in the features that tell the sex, but not as a whole."""
    embeddings = np.array([photo.embeddings for photo in photos])
    held_out = [
        distance(fit_familiarity(embeddings[rows]), embeddings[test]) for rows, test in folds
    ]
    usual = float(np.median(np.vstack(held_out).mean(axis=1)))
    return fit_familiarity(embeddings) | {"max_distance": limits.BODY_DISTANCE_MARGIN * usual}


def _fit_head(
    extractor: FeatureExtractor, photos: Sequence[TrainingPhoto], signs: NDArray[Any]
) -> tuple[State, State]:
    pooling = extractor.fit_pooling(photos, signs)
    features = np.array([extractor.pool(pooling, photo) for photo in photos])
    return pooling, fit_classifier(features, signs) | fit_familiarity(features)


def calibrated_slope(margins: NDArray[Any]) -> float:
    """Platt's scaling through the origin, from (photos, views) scores, positive where right."""

    def cost(slope: float) -> float:
        loss = np.logaddexp(0, -slope * margins).mean(axis=1).sum()
        return float(loss + (slope / limits.SLOPE_PRIOR_SD) ** 2 / 2)

    return float(minimize_scalar(cost, bounds=(1e-3, 50), method="bounded").x)
