"""The shrimp camera on real photos, beside DINOv2-small with logistic regression and with
nearest patches. Every test photo is of an unseen animal, turned, mirrored and rescaled."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks import _shrimp_photos as photos
from benchmarks.commands import cost
from benchmarks.harness import Figure, median_ms
from catchline.core.method import Example
from catchline.core.piece import Piece
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.training import fit
from catchline.formats.images import read_image
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.camera.body import find_body
from catchline.stations.shrimp.measure.camera.features import bulk_features
from catchline.stations.shrimp.methods.camera.sizing import fit_weight_law, weight_g
from catchline.stations.shrimp.simulator import simulate
from catchline.vision.images import to_grey

TRAINING_COUNT = 30
PATCH_WIDTHS_MM = (2, 3, 4, 6, 8, 11, 15)
NEAREST, LOGISTIC = "nearest patches", "logistic regression"


def run(quick: bool) -> Iterator[Figure]:
    stages = {name: photos.stage(name) for name in ("peeled", "tail_on", "headless", "whole")}
    yield from shell(stages, draws=1 if quick else 2)
    yield from beside_peers(stages, 12 if quick else 54)
    yield from weight(stages["peeled"])
    yield from speed(stages["peeled"])
    yield from senses(100 if quick else 200)
    yield from training()
    yield from line(5 if quick else 30)


def _train(*frames, **options):
    return fit(SHRIMP, from_sheet(SHRIMP, pd.concat(frames)), "default", options, 0)


def _piece(row):
    return Piece({"photo": row.photo}, {"mm_per_px": row.mm_per_px})


def _passes(model, piece) -> bool:
    verdict = model.inspect(piece)
    return verdict.status == "ok" and not verdict.values["shell"]


def _split(stages, seed):
    animals = np.random.default_rng(seed).permutation(stages["peeled"].index)
    return tuple(
        {name: rows.loc[[a for a in own if a in rows.index]] for name, rows in stages.items()}
        for own in (animals[:TRAINING_COUNT], animals[TRAINING_COUNT:])
    )


def shell(stages, draws: int) -> Iterator[Figure]:
    """Each draw trains on other animals."""
    rng, passed = np.random.default_rng(0), {}
    others = [read_image(path) for path in (photos.FOLDER.parent / "outlines/photos").glob("*.jpg")]
    for seed in range(100, 100 + draws):
        known, unseen = _split(stages, seed)
        models = {
            "30 peeled": _train(known["peeled"]),
            "tail_on left out": _train(known["peeled"], known["headless"], known["whole"]),
            "30 peeled, no backbone": _train(known["peeled"], photo_features="colour"),
        }
        tests = {
            name: [_piece(photos.turned(row, rng)) for row in rows.itertuples()]
            for name, rows in unseen.items()
        }
        for name in ("peeled", "tail_on"):
            tests[f"grey {name}"] = [
                Piece({"photo": to_grey(p.arrays["photo"])}) for p in tests[name]
            ]
        tests["outlines/"] = [Piece({"photo": photo}) for photo in others]
        for title, model in models.items():
            for name, pieces in tests.items():
                if title == "30 peeled" or name in ("peeled", "tail_on", "outlines/"):
                    passed.setdefault((title, name), []).extend(_passes(model, p) for p in pieces)
    for (title, name), own in passed.items():
        yield Figure(f"{title}: {name} passed, of {len(own)}", 100 * np.mean(own), "%", "real")


def beside_peers(stages, test_count: int) -> Iterator[Figure]:
    rng, (known, unseen) = np.random.default_rng(1), _split(stages, 100)
    model = _train(known["peeled"])
    seen = {
        name: np.array(
            [photos.dino_tokens(photos.turned(row, rng).photo) for row in rows.itertuples()]
        )
        for name, rows in known.items()
        if name != "tail_on"
    }
    bank = seen["peeled"][:, 1:].reshape(-1, seen["peeled"].shape[-1])
    logistic = LogisticRegression(C=100, class_weight="balanced", max_iter=1000).fit(
        np.vstack([tokens[:, 0] for tokens in seen.values()]),
        [name != "peeled" for name, tokens in seen.items() for _ in tokens],
    )

    def judge(rows):
        """Whether we pass each, its nearest patches' distance, and the regression's pass."""
        tokens = [photos.dino_tokens(row.photo) for row in rows]
        return (
            np.array([_passes(model, _piece(row)) for row in rows]),
            np.array([photos.nearest_patches(each, bank) for each in tokens]),
            ~logistic.predict([each[0] for each in tokens]),
        )

    peeled, tails = (list(unseen[name][:test_count].itertuples()) for name in ("peeled", "tail_on"))
    results = {
        name: judge([photos.turned(row, rng) for row in rows])
        for name, rows in (("peeled", peeled), ("tail_on", tails))
    }
    # The peer's limit is set on the test photos themselves, to send back at least as many as we do.
    limit = np.sort(results["peeled"][1])[-1 - max(1, np.count_nonzero(~results["peeled"][0]))]
    for name, (ours, distances, regression) in results.items():
        for peer, theirs in ((NEAREST, distances <= limit), (LOGISTIC, regression)):
            title = f"One draw: {name} passed, of {test_count}"
            yield Figure(title, 100 * ours.mean(), "%", "real", peer, 100 * theirs.mean())
    for width_mm in PATCH_WIDTHS_MM:
        pairs = zip(peeled, tails, strict=True)
        rows = [photos.turned(a, rng, photos.pasted(a, b, width_mm, rng)) for a, b in pairs]
        ours, distances, _ = judge(rows)
        caught = 100 * np.mean(~ours), 100 * np.mean(distances > limit)
        yield Figure(
            f"Pasted shell {width_mm} mm wide caught", caught[0], "%", "real", NEAREST, caught[1]
        )
    yield from _ground(model, peeled, tails)


def _ground(model, peeled, tails) -> Iterator[Figure]:
    """Each ground gets the same peeled shrimp, so only the ground can tell the label."""
    grounds = [photos.ground(row) for row in peeled + tails]
    shell = np.arange(len(grounds)) >= len(peeled)
    shrimp = [row.photo for row in peeled] * 2
    pairs = zip(shrimp, grounds, strict=True)
    ours = [not _passes(model, Piece({"photo": photos.on_ground(*pair)})) for pair in pairs]
    looks = [[*cv2.mean(each)[:3], cv2.Laplacian(each, cv2.CV_32F).std() * 50] for each in grounds]
    folds = KFold(4, shuffle=True, random_state=0)
    leak = cross_val_predict(LogisticRegression(max_iter=1000), looks, shell, cv=folds)
    yield Figure(
        "Label told from the ground alone (chance is 50)",
        100 * np.mean(ours == shell),
        "%",
        "real",
        "a classifier of the ground's colour and grain",
        100 * np.mean(leak == shell),
    )
    for name, rgb in (("blue", (40, 90, 190)), ("green", (50, 140, 90)), ("black", (8, 8, 8))):
        belt = np.full_like(peeled[0].photo, rgb)
        for title, rows in (("peeled", peeled), ("tail_on", tails)):
            own = [_passes(model, Piece({"photo": photos.on_ground(r.photo, belt)})) for r in rows]
            yield Figure(f"Moved to a {name} belt: {title} passed", 100 * np.mean(own), "%", "real")


def weight(peeled) -> Iterator[Figure]:
    rng, rows = np.random.default_rng(2), list(peeled.itertuples())
    weights_g = peeled.weight_g.to_numpy()
    bulks, areas = [], []
    for own in (rows, [photos.turned(row, rng) for row in rows]):
        bodies = [(find_body(row.photo), row.mm_per_px) for row in own]
        bulks.append(np.array([bulk_features(*each) for each in bodies]))
        areas.append(np.log([[body.area_px * scale**2] for body, scale in bodies]))
    ours, theirs = np.zeros((2, len(rows)))
    for known, test in KFold(6, shuffle=True, random_state=0).split(rows):
        law = fit_weight_law(bulks[0][known], weights_g[known])
        ours[test] = [weight_g(law, bulk) for bulk in bulks[1][test]]
        area_law = LinearRegression().fit(areas[0][known], np.log(weights_g[known]))
        theirs[test] = np.exp(area_law.predict(areas[1][test]))
    errors = [100 * np.abs(each / weights_g - 1).mean() for each in (ours, theirs)]
    yield Figure("Mean weight error on peeled", errors[0], "%", "real", "area law", errors[1])


def speed(peeled) -> Iterator[Figure]:
    known, piece = peeled[:TRAINING_COUNT], _piece(list(peeled.itertuples())[-1])
    model, light = _train(known), _train(known, photo_features="colour")
    bank = np.vstack([photos.dino_tokens(photo)[1:] for photo in known.photo])
    photo = piece.arrays["photo"]
    ours_ms, light_ms, logistic_ms, nearest_ms = median_ms(
        lambda: model.inspect(piece),
        lambda: light.inspect(piece),
        lambda: photos.dino_tokens(photo)[0] @ bank[0],
        lambda: photos.nearest_patches(photos.dino_tokens(photo), bank),
    )
    yield Figure("One decision", ours_ms, "ms", "real", LOGISTIC, logistic_ms)
    yield Figure("One decision", ours_ms, "ms", "real", NEAREST, nearest_ms)
    yield Figure("One decision, no backbone", light_ms, "ms", "real", LOGISTIC, logistic_ms)


def _simulated(count: int, seed: int, senses: str) -> list[Example]:
    rng = np.random.default_rng(seed)
    specimens = [simulate(rng, senses=senses) for _ in range(count)]
    return [Example(str(n), lambda s=s: s.piece, s.labels) for n, s in enumerate(specimens)]


def senses(count: int) -> Iterator[Figure]:
    model = fit(SHRIMP, _simulated(count, 0, "both"), "default", {}, 0)
    tests = _simulated(count, 1, "both")
    shell = np.array([each.labels["shell"] for each in tests])
    for name in ("touch", "camera", "both"):
        own = model.with_options(senses=name)
        passed = np.array([_passes(own, each.load()) for each in tests])
        yield Figure(f"{name}: shell-on passed", 100 * passed[shell].mean(), "%", "simulated")
        yield Figure(f"{name}: peeled passed", 100 * passed[~shell].mean(), "%", "simulated")


def training() -> Iterator[Figure]:
    """The whole command, with its validation. Peeled photos take longest."""
    rows = pd.read_csv(photos.FOLDER / "sheet.csv").sort_values("shell", kind="stable")[:100]
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.csv")
        rows.assign(photo=[photos.FOLDER / path for path in rows.photo]).to_csv(sheet)
        taken = cost("train", "shrimp", sheet, "--out", Path(folder, "a.model"))
    yield Figure("Training on 100 photos", taken.wall_s, "s", "real")
    yield Figure("The same, CPU time", taken.cpu_s, "s", "real")
    yield Figure("The same, peak memory of one process", taken.peak_mb, "MB", "real")


def line(seconds: float) -> Iterator[Figure]:
    from benchmarks.line import hold
    from catchline.stations.shrimp.plc import CAMERA_DEMO

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "camera.model")
        fit(SHRIMP, _simulated(80, 0, "camera"), "default", {}, 0).save(path)
        # Closer pieces fall within the sample PLC program's debounce.
        for per_minute in (240, 360):
            held = hold(CAMERA_DEMO, path, 1, per_minute, seconds)
            title = f"One lane at {per_minute} a minute"
            yield Figure(
                f"{title}: missed of {held.piece_count}", held.miss_count, "pieces", "simulated"
            )
            yield Figure(
                f"{title}: complete to register, p99", held.latency_p99_ms, "ms", "simulated"
            )
