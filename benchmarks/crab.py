"""Sex on real bellies, grades on simulated crabs, and the time of one whole decision."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from typing import Literal

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import SHARED_DATA, Figure, median_ms
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_piece, from_sheet
from catchline.evaluation.splits import cross_validation
from catchline.evaluation.training import fit, inspect_all
from catchline.stations.crab import CRAB
from catchline.stations.crab.simulator import simulate
from catchline.vision.images import Image, to_grey

PEER = "DINOv2-small in PyTorch"
TRAINING_CRABS = 56


@cache
def dinov2() -> Callable[[Image], Callable[[], np.ndarray]]:
    """Prepares a photo at 224 px, and returns the forward pass alone."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    network = AutoModel.from_pretrained("facebook/dinov2-small").eval().requires_grad_(False)

    def prepare(photo: Image) -> Callable[[], np.ndarray]:
        small = np.atleast_3d(cv2.resize(photo, (224, 224), interpolation=cv2.INTER_AREA))
        scaled = (small / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        batch = torch.tensor(scaled.transpose(2, 0, 1)[None], dtype=torch.float32)
        return lambda: network(batch).pooler_output[0].numpy()

    return prepare


def percent(flags: Sequence[bool]) -> float:
    return 100 * float(np.mean(flags))


def decision_time(
    title: str, cases: Sequence[tuple[Model, Piece]], data: Literal["real", "simulated"]
) -> Figure:
    forward = dinov2()(cases[0][1].arrays["belly"])
    times_ms = [median_ms(partial(m.inspect, piece), forward, repeats=3) for m, piece in cases]
    ours_ms, peer_ms = np.median(times_ms, axis=0)
    return Figure(title, ours_ms, "ms", data, f"{PEER}, one image", peer_ms)


def _sex_figures(name: str, right: list[bool], ok: list[bool], *peer: object) -> Iterator[Figure]:
    yield Figure(f"{name}: right", percent(right), "%", "real", *peer)
    yield Figure(f"{name}: ok", percent(ok), "%", "real")
    yield Figure(f"{name}: wrong among ok", percent(~np.array(right)[ok]), "%", "real")


def sex_on_real_bellies() -> Iterator[Figure]:
    colour = from_sheet(CRAB, SHARED_DATA / "crab" / "bellies" / "sheet.csv")
    sexes = np.array([example.labels["sex"] for example in colour])
    folds = cross_validation(CRAB, colour, 5, 0).folds
    # Catchline turns each photo grey first, so these models are also those that grey photos train.
    models = [fit(CRAB, [colour[row] for row in rows], "default", {}, 0) for rows, _ in folds]
    for view, change in (("colour", np.asarray), ("grey", to_grey)):
        photos = [change(example.load().arrays["belly"]) for example in colour]
        features = np.array([dinov2()(photo)() for photo in photos])
        right, ok, peer_right = [], [], []
        for model, (training, test) in zip(models, folds, strict=True):
            peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
            peer.fit(features[training], sexes[training])
            peer_right += list(peer.predict(features[test]) == sexes[test])
            for row in test:
                verdict = model.inspect(Piece({"belly": photos[row]}))
                right.append(verdict.values.get("sex") == sexes[row])
                ok.append(verdict.status == "ok")
        peer_score = f"{PEER}, logistic regression", percent(peer_right)
        yield from _sex_figures(f"Sex of unseen animals, {view}", right, ok, *peer_score)
    backs = [each.load() for each in from_sheet(CRAB, SHARED_DATA / "crab" / "backs" / "sheet.csv")]
    # A back photo vouches that the crab is alone, so the belly gets a quicker search.
    back = next(each for each in backs if Model(CRAB).inspect(each).status == "ok")
    right, ok = [], []
    for model, (_, test) in zip(models, folds, strict=True):
        for row in test:
            verdict = model.inspect(Piece({**back.arrays, **colour[row].load().arrays}, back.facts))
            right.append(verdict.values.get("sex") == sexes[row])
            ok.append(verdict.status == "ok")
    yield from _sex_figures("Sex of unseen animals, beside a back", right, ok)
    passed = [
        model.inspect(Piece({"belly": back.arrays["back"]})).status == "ok"
        for model in models
        for back in backs
    ]
    yield Figure(f"Backs passed as bellies, of {len(passed)} tries", sum(passed), "photos", "real")
    carried = fit(CRAB, simulated(30, 11), "default", {}, 0)
    verdicts = [carried.inspect(example.load()) for example in colour]
    right = [v.values.get("sex") == sex for v, sex in zip(verdicts, sexes, strict=True)]
    ok = [verdict.status == "ok" for verdict in verdicts]
    yield from _sex_figures("Sex by a model of 30 simulated crabs", right, ok)
    pairs = [
        (model, colour[row].load())
        for model, (_, test) in zip(models, folds, strict=True)
        for row in test
    ]
    cases = [
        (model, Piece({**back.arrays, **belly.arrays}, back.facts))
        for (model, belly), back in zip(pairs, cycle(backs))
    ]
    yield decision_time("One decision on a back and another crab's belly", cases, "real")


def simulated(count: int, seed: int, size_px: tuple[int, int] = (1600, 1088)) -> list[Example]:
    rng = np.random.default_rng(seed)
    crabs = [simulate(rng, size_px=size_px) for _ in range(count)]
    return [
        from_piece(CRAB, str(row), partial(replace, crab.piece), crab.labels, crab.piece.arrays)
        for row, crab in enumerate(crabs)
    ]


def simulated_crabs(quick: bool) -> Iterator[Figure]:
    training, test = simulated(TRAINING_CRABS, 11), simulated(30 if quick else 120, 12)
    contenders = {
        "weight-only": ("weight-only", {}),
        "default": ("default", {}),
        "default with sex_features=apron": ("default", {"sex_features": "apron"}),
    }
    peer: tuple[str, float | None] = ("", None)
    for name, (method, options) in contenders.items():
        start_s = time.perf_counter()
        model = fit(CRAB, training, method, options, 0)
        taken_s = time.perf_counter() - start_s
        verdicts = list(inspect_all(model, test))
        grade, sex = (
            np.array(
                [v.values.get(key) != e.labels[key] for v, e in zip(verdicts, test, strict=True)]
            )
            for key in ("grade", "sex")
        )
        yield Figure(f"Wrong grades, {name}", percent(grade), "%", "simulated", *peer)
        if method == "weight-only":
            peer = (name, percent(grade))
            continue
        yield Figure(f"Wrong sexes, {name}", percent(sex), "%", "simulated")
        yield Figure(f"Training on {len(training)} crabs, {name}", taken_s, "s", "simulated")
        ok = np.array([verdict.status == "ok" for verdict in verdicts])
        yield Figure(f"Crabs ok, {name}", percent(ok), "%", "simulated")
        yield Figure(f"Wrong grades among ok, {name}", percent(grade[ok]), "%", "simulated")
        for size, crabs in (
            ("1600 x 1088", test[:20]),
            ("5000 x 3400", simulated(3, 13, (5000, 3400))),
        ):
            cases = [(model, example.load()) for example in crabs]
            yield decision_time(f"One decision on two {size} photos, {name}", cases, "simulated")


def run(quick: bool) -> Iterator[Figure]:
    yield from simulated_crabs(quick)
    if SHARED_DATA.is_dir() and not quick:
        yield from sex_on_real_bellies()
