"""Learns sex from labelled belly photos, and calibrates it on animals held out from that."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from catchline.core.method import Example, State
from catchline.core.piece import Piece
from catchline.learn.folds import held_out_folds
from catchline.stations.crab.options import DefaultOptions
from catchline.stations.crab.sex.eye import Eye, Study, belly_grey, own_rng
from catchline.stations.crab.sex.probe import apply_probe, distance, fit_classifier
from catchline.stations.crab.sex.reader import make_eye
from catchline.stations.crab.sex.weights import backbone_state
from catchline.stations.crab.traits import SEXES

_FOLD_COUNT = 5
# The prior on the slope, which keeps a few lucky photos from claiming certainty.
_SLOPE_PRIOR_SD = 8.0
_DISTANCE_MARGIN, _SHARPNESS_MARGIN = 1.1, 0.75


@lru_cache(maxsize=1)
def _eye(source: str | None) -> Eye:
    return make_eye(backbone_state(source) if source else None)


def has_belly(piece: Piece) -> bool:
    return "belly" in piece.arrays


def _study(piece: Piece, source: str | None, seed: int) -> Study | None:
    if not has_belly(piece):
        return None
    grey, _ = belly_grey(piece.arrays["belly"])
    return _eye(source).study(grey, own_rng(grey, seed))


def fit_sex(examples: Sequence[Example], options: DefaultOptions, seed: int) -> State:
    """Empty unless there are at least two belly photos of each sex."""
    source = options.backbone if options.sex_features == "backbone" else None
    # In an order that other folds share, so that their samples overlap.
    shuffled = sorted(examples, key=lambda example: zlib.crc32(example.id.encode()))
    by_sex = [[e for e in shuffled if e.labels.get("sex") == sex] for sex in SEXES]
    if not all(any(e.measure(has_belly) for e in one_sex) for one_sex in by_sex):
        return {}
    eye = _eye(source)  # Here, so that a failed download is not blamed on each photo.
    kept: list[tuple[Example, Study]] = []
    for one_sex in by_sex:
        limit = len(kept) + options.max_bellies // 2
        for example in one_sex:
            if len(kept) < limit and (study := example.measure(_study, source, seed)):
                kept.append((example, study))
    signs = np.array([1.0 if example.labels["sex"] == "male" else -1.0 for example, _ in kept])
    if (fewest := int(min((signs > 0).sum(), (signs < 0).sum()))) < 2:
        return {}
    studies = [study for _, study in kept]
    finder = eye.fit_finder(studies)
    tokens = np.array([study.tokens for study in studies], np.float32)

    scores, distances = np.zeros(tokens.shape[:2]), np.zeros(tokens.shape[:2])
    groups = [example.group for example, _ in kept]
    for training, test in held_out_folds(signs.tolist(), groups, min(_FOLD_COUNT, fewest), seed):
        pooling, classifier = _fit_head(eye, tokens[training], signs[training])
        features = eye.pool(pooling, tokens[test])
        scores[test] = apply_probe(classifier, features)
        distances[test] = distance(classifier, features)
    pooling, classifier = _fit_head(eye, tokens, signs)
    return {
        "backbone": backbone_state(source) if source else None,
        "finder": finder,
        "pooling": pooling,
        "classifier": classifier,
        "slope": calibrated_slope(scores * signs[:, None]),
        "max_distance": _DISTANCE_MARGIN * float(np.quantile(distances, 0.96)),
        "min_sharpness": _SHARPNESS_MARGIN
        * float(np.quantile([study.sharpness for study in studies], 0.05)),
        "fewest_photos": fewest,
    }


def _fit_head(eye: Eye, tokens: NDArray[Any], signs: NDArray[Any]) -> tuple[State, State]:
    pooling = eye.fit_pooling(tokens, signs)
    return pooling, fit_classifier(eye.pool(pooling, tokens), signs)


def calibrated_slope(margins: NDArray[Any]) -> float:
    """Platt's scaling through the origin, from (photos, views) scores, positive where right."""

    def cost(slope: float) -> float:
        loss = np.logaddexp(0, -slope * margins).mean(axis=1).sum()
        return float(loss + (slope / _SLOPE_PRIOR_SD) ** 2 / 2)

    return float(minimize_scalar(cost, bounds=(1e-3, 50), method="bounded").x)
