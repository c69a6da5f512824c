"""The fish station: accuracy on real and simulated fish, yield, and speed."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks._fish_scans import BELT_HEAD_MM, CHANGES, belt_scan, noisy, real_scans
from benchmarks.harness import SHARED_DATA, Figure, median_ms
from catchline.core.declaration.station import Specimen
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.verdict import Status
from catchline.stations.fish import FISH
from catchline.stations.fish.methods.cut import yield_scores
from catchline.stations.fish.methods.shape import ShapeModel
from catchline.stations.fish.paper import ridge
from catchline.stations.fish.simulator import Pose, lay, scan, simulate, stream
from catchline.stations.fish.simulator.anatomy import SPECIES, Fish
from catchline.stations.fish.splitter import FishSplitter

TRAINING, TESTING = 154, 50
# The landmarks on the body's outline. Those on the gill cover, eye and pectoral fin are left out.
OUTLINES = {
    "bluegill": (3, 4, 5, 6, 8, 9, 10, 11, 12, 18),
    "arctic_cod": (2, 4, *range(10, 17), *range(18, 23)),
}


def run(quick: bool) -> Iterator[Figure]:
    if SHARED_DATA.is_dir():
        yield from _speed(quick)
        yield from _real(quick)
        yield from _landmarks()
    yield from _carp(quick)
    yield from _new_shapes(quick)
    yield from _untrained(quick)
    yield from _stacked(quick)


def _rms(errors: Sequence[float] | np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _quick_median(rows: np.ndarray, rank: int) -> np.ndarray:
    """The median of 5 by minima and maxima, the fastest way that NumPy has."""
    a, b, c, d, e = (rows[:, start : rows.shape[1] - 2 * rank + start] for start in range(5))
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e))


def _paper_filters(distances_mm: np.ndarray, median: Callable = ridge.median_filter) -> np.ndarray:
    """Belt removal, Kalman and median of 5 on all profiles at once, and nothing after them."""
    heights_mm = 250.32 - distances_mm
    heights_mm *= (heights_mm > 2) & (distances_mm > 0)
    return median(ridge.kalman(heights_mm, 1e-4, 0.1, 1.0), 2)


def _speed(quick: bool) -> Iterator[Figure]:
    model, piece, repeats = Model(FISH), belt_scan(SHARED_DATA), 5 if quick else 100
    profiles = piece.arrays["profiles"]
    finer = Piece(
        {"profiles": profiles.repeat(5, axis=0).repeat(2, axis=1)},
        {"step_mm": 0.1, "pitch_mm": 0.08},
    )
    coarser = Piece({"profiles": profiles[::2, ::6].copy()}, {"step_mm": 1.0, "pitch_mm": 0.96})
    sizes = {
        "belt_scan.npy": piece,
        "the same with ten times the points": finer,
        "the same with a twelfth of the points": coarser,
    }
    for name, sized in sizes.items():
        jobs = (
            partial(model.inspect, sized),
            partial(_paper_filters, sized.arrays["profiles"]),
            partial(_paper_filters, sized.arrays["profiles"], _quick_median),
        )
        count = repeats // 5 if sized is finer else repeats
        # A decision is many small steps, so it loses more than its peer to a cold processor cache.
        for way, (ours, peer, tuned) in (
            ("in turns", median_ms(*jobs, repeats=count)),
            ("each repeated", [median_ms(job, repeats=count)[0] for job in jobs]),
        ):
            title = f"One decision, {way}: {name}"
            yield Figure(title, ours, "ms", "real", "the paper's filters", peer)
            yield Figure(title, ours, "ms", "real", "the same, tuned", tuned)

    scans = real_scans(SHARED_DATA)
    cloud, mesh = scans[1][0], scans[5][0]
    denser = Piece({"points": cloud.arrays["points"].repeat(10, axis=0)})
    for name, sized in (
        ("a cloud of 64,000 points", cloud),
        ("the same with ten times the points", noisy(denser, np.random.default_rng(0))),
        ("a mesh of 47,000 vertices", mesh),
    ):
        (taken,) = median_ms(partial(model.inspect, sized), repeats=repeats // 5)
        yield Figure(f"One decision: {name}", taken, "ms", "real")

    rng = np.random.default_rng(0)
    passage = next(stream(rng, per_minute=160))
    split, simulated = median_ms(
        lambda: FishSplitter(passage.facts).push(passage.block),
        partial(simulate, rng),
        repeats=repeats // 5,
    )
    yield Figure("Splitting one fish's 750 profiles from a stream", split, "ms", "simulated")
    yield Figure("Simulating one fish", simulated, "ms", "simulated")


def _real(quick: bool) -> Iterator[Figure]:
    model, scans, rng = Model(FISH), real_scans(SHARED_DATA), np.random.default_rng(0)
    sets = {"Six scans": scans, "belt_scan.npy": [(belt_scan(SHARED_DATA), BELT_HEAD_MM)]}
    for name, change in CHANGES.items():
        sets[f"Six scans, {name}"] = [
            (change(piece, rng), head_mm) for piece, head_mm in scans * (1 if quick else 5)
        ]
    for name, pairs in sets.items():
        verdicts = [model.inspect(piece) for piece, _ in pairs]
        heads_mm = np.array([verdict.values.get("head_mm", np.nan) for verdict in verdicts])
        errors_mm = np.abs(heads_mm - [head_mm for _, head_mm in pairs])
        ok = np.array([verdict.status is Status.OK for verdict in verdicts])
        yield Figure(f"{name}: mean error", float(np.nanmean(errors_mm)), "mm", "real")
        yield Figure(f"{name}: ok", 100 * ok.mean(), "%", "real")
        yield Figure(f"{name}: worst ok", errors_mm[ok].max(initial=0), "mm", "real")


def landmark_errors(name: str) -> tuple[float, float]:
    """The ten-fold RMSE of the shape model, and of the length ratio."""
    with (SHARED_DATA / "fish" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    columns = ["length_mm", "head_mm", *(f"{xy}{n}" for n in OUTLINES[name] for xy in "xy")]
    table = np.array([[float(row[column]) for column in columns] for row in rows])
    length_mm, head_mm = table[:, 0], table[:, 1]
    outlines = np.column_stack([table[:, 2:] / length_mm[:, None], np.log(length_mm)])
    by_shape_mm, by_ratio_mm = np.zeros((2, len(rows)))
    for test in np.array_split(np.random.default_rng(0).permutation(len(rows)), 10):
        rest = np.setdiff1d(np.arange(len(rows)), test)
        model, _ = ShapeModel.fit(outlines[rest], length_mm[rest], head_mm[rest])
        model = replace(model, max_leverage=np.inf)
        by_shape_mm[test] = [model.prior(outlines[row], length_mm[row]).head_mm for row in test]
        by_ratio_mm[test] = np.mean(head_mm[rest] / length_mm[rest]) * length_mm[test]
    return _rms(by_shape_mm - head_mm), _rms(by_ratio_mm - head_mm)


def _landmarks() -> Iterator[Figure]:
    for name in OUTLINES:
        shape, ratio = landmark_errors(name)
        yield Figure(f"Shape model, {name}.csv: RMSE", shape, "mm", "real", "length ratio", ratio)


def _examples(specimens: Sequence[Specimen]) -> list[Example]:
    return [Example(str(i), lambda s=s: s.piece, s.labels) for i, s in enumerate(specimens)]


def _tested(name: str, training: Sequence[Example], test: Sequence[Specimen]) -> list[dict]:
    method = FISH.method(name)
    model = Model(FISH, name, state=method.fit(training, method.options(), 0))
    rows = []
    for specimen in test:
        verdict, head_mm = model.inspect(specimen.piece), specimen.labels["head_mm"]
        values = verdict.values
        rows.append(
            {
                "error_mm": values["head_mm"] - head_mm,
                "covered": values["head_low_mm"] <= head_mm <= values["head_high_mm"],
                "ok": verdict.status is Status.OK,
                **yield_scores(specimen.labels, verdict),
            }
        )
    return rows


def _carp(quick: bool) -> Iterator[Figure]:
    """Fresh fish for every draw."""
    names = ("default", "length-ratio", "fixed-knife")
    rows: dict[str, list[dict]] = {name: [] for name in names}
    for draw in range(1 if quick else 5):
        rng = np.random.default_rng(draw)
        fish = [simulate(rng, species="carp") for _ in range(TRAINING + TESTING)]
        training = _examples(fish[:TRAINING])
        for name in names:
            rows[name] += _tested(name, training, fish[TRAINING:])

    def column(name: str, key: str) -> np.ndarray:
        return np.array([row[key] for row in rows[name]], float)

    for name in names:
        title = f"{len(rows[name])} carp, {name}"
        yield Figure(f"{title}: RMSE", _rms(column(name, "error_mm")), "mm", "simulated")
        for words, key, factor, unit in (
            ("ok", "ok", 100, "%"),
            ("interval coverage", "covered", 100, "%"),
            ("cuts into the gill cover, at 1% risk", "gill_cut_share", 100, "%"),
            ("meat given away a fish", "given_away_g", 1, "g"),
        ):
            yield Figure(f"{title}: {words}", factor * column(name, key).mean(), unit, "simulated")


def _new_shapes(quick: bool) -> Iterator[Figure]:
    """Each species in turn is tested on a model of all the others."""
    rng = np.random.default_rng(100)
    fish = {
        name: [simulate(rng, species=name) for _ in range(10 if quick else 60)]
        for name in (*SPECIES, "pike")
    }
    examples = {name: _examples(specimens) for name, specimens in fish.items()}
    tested: dict[str, list[dict]] = {"default": [], "length-ratio": []}
    for new in fish:
        training = [example for name in fish if name != new for example in examples[name]]
        for method, rows in tested.items():
            rows += _tested(method, training, fish[new])
    ours, ratio = (_rms([row["error_mm"] for row in rows]) for rows in tested.values())
    yield Figure("Species never trained on: RMSE", ours, "mm", "simulated", "length ratio", ratio)
    passed = [row for row in tested["default"] if row["ok"]]
    title = f"Species never trained on, {len(tested['default'])} fish"
    yield Figure(f"{title}: ok", 100 * len(passed) / len(tested["default"]), "%", "simulated")
    wrong = sum(abs(row["error_mm"]) > 5 and not row["covered"] for row in passed)
    yield Figure(f"{title}: ok but 5 mm off, past the interval", wrong, "fish", "simulated")


def _untrained(quick: bool) -> Iterator[Figure]:
    rng, model, errors_mm = np.random.default_rng(777), Model(FISH), []
    count = 50 if quick else 1200
    for specimen in (simulate(rng, drift=1 / 6) for _ in range(count)):
        if (verdict := model.inspect(specimen.piece)).status is Status.OK:
            errors_mm.append(abs(verdict.values["head_mm"] - specimen.labels["head_mm"]))
    title = f"{count} fish of six species, no model"
    yield Figure(f"{title}: ok", 100 * len(errors_mm) / count, "%", "simulated")
    yield Figure(f"{title}: mean error of ok", float(np.mean(errors_mm)), "mm", "simulated")
    yield Figure(f"{title}: ok but 5 mm off", sum(e > 5 for e in errors_mm), "fish", "simulated")


def _stacked(quick: bool) -> Iterator[Figure]:
    """Two fish of one species, head on head and within 8 mm and 3 degrees of each other."""
    rng, model, statuses = np.random.default_rng(778), Model(FISH), []
    along_mm, across_mm = (np.arange(0, mm, 0.6, dtype=np.float32) for mm in (400, 220))
    for species in list(SPECIES.values()) * (2 if quick else 60):
        shift_mm, side_mm, yaw_rad = rng.uniform(-1, 1, 3).tolist()
        poses = Pose(200, 110), Pose(200 + 8 * shift_mm, 110 + 4 * side_mm, 0.05 * yaw_rad)
        height_mm = sum(lay(Fish(species, rng), pose, along_mm, across_mm) for pose in poses)
        arrays = {"profiles": scan(height_mm, 0.6, 0.01, rng)}
        statuses.append(model.inspect(Piece(arrays, {"step_mm": 0.6, "pitch_mm": 0.6})).status)
    title = f"{len(statuses)} pairs stacked in line, no model: ok"
    yield Figure(title, statuses.count(Status.OK), "pairs", "simulated")
