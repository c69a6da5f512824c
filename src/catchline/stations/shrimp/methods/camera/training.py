"""Learns the good peeled shrimp from photos. Every limit comes from held-out animals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from catchline.core.errors import InputError
from catchline.core.method import Example, State, measure_all
from catchline.learn.folds import grouped_folds
from catchline.stations.shrimp import text
from catchline.stations.shrimp.measure.camera.features import COLOUR_COUNT
from catchline.stations.shrimp.methods.camera import limits
from catchline.stations.shrimp.methods.camera.checks import (
    WINDOWS,
    Array,
    Scale,
    check_maps,
    overview,
    peaks,
    window_means,
)
from catchline.stations.shrimp.methods.camera.photo_checks import photo_limits
from catchline.stations.shrimp.methods.camera.sizing import fit_weight_law
from catchline.stations.shrimp.methods.camera.views import (
    SOUND_VIEWS,
    Views,
    stored_backbone,
    views_of,
)
from catchline.vision import familiarity

_MOST_SOUND_PATCHES = 8000
_Photos = list[tuple[Example, Views]]


def train(examples: Sequence[Example], backbone: str | None, seed: int) -> State:
    """`examples` each have a photo and the label `shell`."""
    state: State = {"backbone": _fetched(backbone) if backbone else None}
    peeled, shell_on = (_measured(examples, shell, backbone, seed) for shell in (False, True))
    if len(peeled) < limits.LEAST_PEELED:
        raise InputError(text.TOO_FEW_PEELED_PHOTOS(needed=limits.LEAST_PEELED, count=len(peeled)))
    state["descriptions"] = {}
    for kind in ("colour", "grey"):
        good, bad = ([p for p in own if kind in p[1].patches] for own in (peeled, shell_on))
        if len(good) >= limits.LEAST_PEELED:
            state["descriptions"][kind] = _describe(good, bad, kind, seed)
    qualities = [views.quality for _, views in peeled]
    return state | {
        **photo_limits(qualities, [views.length_mm for _, views in peeled + shell_on]),
        "weight_laws": {"peeled": _weight_law(peeled), "shell_on": _weight_law(shell_on)},
    }


def _fetched(backbone: str) -> State:
    try:
        return stored_backbone(backbone)
    except InputError as error:
        raise InputError(f"{error} Or train without it: `--set photo_features=colour`.") from None


def _measured(examples: Sequence[Example], shell: bool, backbone: str | None, seed: int) -> _Photos:
    own = [example for example in examples if example.labels["shell"] == shell]
    chosen = np.sort(np.random.default_rng(seed).permutation(len(own))[: limits.MOST_PHOTOS])
    own = [own[row] for row in chosen]
    found = measure_all(own, views_of, backbone, not shell)
    return [(example, views) for example, views in zip(own, found, strict=True) if views]


def _weight_law(photos: _Photos) -> State | None:
    weighed = [
        (v.bulk, e.labels["weight_g"]) for e, v in photos if v.length_mm and "weight_g" in e.labels
    ]
    return fit_weight_law(*map(np.array, zip(*weighed, strict=True))) if weighed else None


def _describe(peeled: _Photos, shell_on: _Photos, kind: str, seed: int) -> State:
    photos = peeled + shell_on
    shell = np.arange(len(photos)) >= len(peeled)
    groups = [example.group for example, _ in photos]
    if len(set(groups[: len(peeled)])) < limits.LEAST_GROUPS:
        groups = [None] * len(photos)
    views = [each for _, each in photos]
    taught = len(shell_on) >= limits.LEAST_SHELL_ON
    # Every other peeled photo is scored as taken again, so that the limits allow for that too.
    which = np.where(shell, 0, np.arange(len(photos)) % 2)
    as_taken = np.array([v.patches[kind][n] for v, n in zip(views, which, strict=True)], np.float32)
    shapes = np.array([each.shape for each in views])
    overviews = overview(as_taken, shapes)

    def fit(rows: Array) -> State:
        checks = _fit_checks([views[row] for row in rows[~shell[rows]]], kind, seed)
        if taught:
            # With all shell-on photos in one fold, there is nothing to learn from the others.
            bad = as_taken[rows[shell[rows]]]
            good = as_taken[rows[~shell[rows]]]
            checks["shell"] = (
                _fit_shell(checks["spot"], good, bad, seed) if len(bad) else checks["spot"]
            )
        return checks

    held_out: dict[str, Array] = {}
    strangeness = np.zeros(len(photos))
    # The peeled photos are split alone, so that shell-on ones cannot change their limits.
    for training, test in _folds(groups, len(peeled), seed):
        for name, found in peaks(check_maps(fit(training), as_taken[test], shapes[test])).items():
            held_out.setdefault(name, np.zeros(len(photos)))[test] = found
        known = familiarity.fit_familiarity(overviews[training, None])
        strangeness[test] = familiarity.distance(known, overviews[test])
    scale = Scale.fit({name: found[~shell] for name, found in held_out.items()})
    if taught:
        # Where shell stands far out, the check need not crowd the peeled shrimp.
        faintest = np.quantile(scale.score("shell", held_out["shell"][shell]), 0.05)
        scale.usual["shell"][1] *= max(1.0, float(faintest) / limits.CLEAR_SHELL_SCORE)
    departures = scale.departure(held_out)
    return {
        "checks": fit(np.arange(len(photos))),
        "usual": scale.usual,
        "held_out_peeled": np.sort(departures[~shell]),
        "held_out_shell": np.sort(departures[shell]),
        "familiarity": familiarity.fit_familiarity(overviews[:, None]),
        "familiarity_limit": familiarity.distance_limit(strangeness),
    }


def _folds(groups: list[str | None], peeled_count: int, seed: int) -> list[tuple[Array, Array]]:
    """A shell-on photo joins the fold of its group's peeled ones."""
    folds = grouped_folds(None, groups[:peeled_count], limits.FOLDS, seed)
    numbers = np.arange(len(groups)) % len(folds)
    for number, (_, test) in enumerate(folds):
        numbers[test] = number
    of_group: dict[str, Any] = {}
    for row, group in enumerate(groups):
        if group is not None:
            numbers[row] = of_group.setdefault(group, numbers[row])
    return [(np.flatnonzero(numbers != n), np.flatnonzero(numbers == n)) for n in range(len(folds))]


def _fit_checks(peeled: Sequence[Views], kind: str, seed: int) -> State:
    patches = np.array([each.patches[kind] for each in peeled])
    sound = patches[:, :SOUND_VIEWS].reshape(-1, *patches.shape[2:]).astype(np.float32)
    checks = {"shape": _fit_spread(np.array([each.shape for each in peeled]))}
    for name in WINDOWS:
        if name != "texture" or sound.shape[-1] > COLOUR_COUNT:
            checks[name] = _fit_spread(window_means(sound, name))
    marks = np.array([each.blemished for each in peeled])
    mean = sound.mean(axis=0)
    blemished = (patches[:, SOUND_VIEWS:] - mean)[marks]
    checks["spot"] = {"mean": mean, "direction": _direction(sound - mean, blemished, seed)}
    return checks


def _fit_spread(seen: Array) -> State:
    """A mean for each place on the body, and one covariance for all places."""
    mean = seen.mean(axis=0)
    residuals = (seen - mean).reshape(-1, seen.shape[-1])
    residuals = residuals[:: len(residuals) // (2 * _MOST_SOUND_PATCHES) + 1]
    return {"mean": mean, "whitening": familiarity.whitening(residuals, limits.SHRINKAGE)}


def _direction(sound: Array, foreign: Array, seed: int) -> Array:
    """The weights of a logistic regression from sound patches to foreign ones."""
    sound = sound.reshape(-1, sound.shape[-1])
    sound = sound[np.random.default_rng(seed).permutation(len(sound))[:_MOST_SOUND_PATCHES]]
    whitening = familiarity.whitening(sound, 3 * limits.SHRINKAGE)
    rows = np.vstack([sound, foreign]) @ whitening
    classifier = LogisticRegression(C=0.03, tol=1e-3, max_iter=300)
    classifier.fit(rows, np.arange(len(rows)) >= len(sound))
    return np.asarray(whitening @ classifier.coef_[0], np.float32)


def _fit_shell(spot: State, peeled: Array, shell_on: Array, seed: int) -> State:
    """No label says where the shell is, so each photo's most suspect patches stand for it."""
    residuals = (shell_on - spot["mean"]).reshape(len(shell_on), -1, shell_on.shape[-1])
    direction = spot["direction"]
    for _ in range(2):
        worst = np.argsort(residuals @ direction, axis=1)[:, -2:, None]
        suspects = np.take_along_axis(residuals, worst, axis=1).reshape(-1, residuals.shape[-1])
        direction = _direction(peeled - spot["mean"], suspects, seed)
    return {"mean": spot["mean"], "direction": direction}
