"""What packing gives away, and the header's weight and tail cut on simulated fish."""

import csv
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import SHARED_DATA, Figure
from catchline.core.model import Model
from catchline.line.packing.trial import given_away_share, pack_weights
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import simulate
from tests.stations.fish.scenes import examples_of, trained

COUNT = 1000
# Each draws COUNT weights, and has its target.
SIMULATED = {
    "normal, CV 5%, 10.25 a box": (lambda rng: rng.normal(400, 20, COUNT), 4100),
    "normal, CV 5%, 10.5 a box": (lambda rng: rng.normal(400, 20, COUNT), 4200),
    "normal, CV 7%, 10.5 a box": (lambda rng: rng.normal(400, 28, COUNT), 4200),
    "normal, CV 10%, 10.5 a box": (lambda rng: rng.normal(200, 20, COUNT), 2100),
    "normal, CV 20%, 9.1 a box": (lambda rng: rng.normal(22, 4.4, COUNT).clip(5), 200),
    "log-normal, CV 50%, 10 a box": (lambda rng: rng.lognormal(6.09, 0.47, COUNT), 5000),
    "uniform, 10 a box": (lambda rng: rng.uniform(50, 150, COUNT), 1000),
    "two sizes, 10 a box": (lambda rng: rng.normal(rng.choice([150, 250], COUNT), 12), 2000),
    "mean drifts by half, 10 a box": (
        lambda rng: rng.normal(np.linspace(80, 120, COUNT), 12),
        1000,
    ),
}
# In the simulator, a fish is narrowest at this share of its length.
TAIL_ROOT = 0.84


def _percent(orders: list[np.ndarray], target_g: float, chute_count: int) -> np.ndarray:
    packed = (pack_weights(order.round(1).tolist(), target_g, chute_count) for order in orders)
    return 100 * np.array(list(map(given_away_share, packed)))


def _given_away(name: str, orders: list[np.ndarray], target_g: float, chutes: int = 4) -> Figure:
    shares, alone = _percent(orders, target_g, chutes), _percent(orders[:3], target_g, 1)
    title = f"Given away: {name} (worst of {len(orders)}: {shares.max():.2f})"
    data = "real" if name.startswith("contest") else "simulated"
    return Figure(title, shares.mean(), "%", data, "one box at a time", alone.mean())


def _crabs(repeats: int) -> Iterator[Figure]:
    with (SHARED_DATA / "crab" / "contest.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    weights_g = np.array([float(row["weight_g"]) for row in rows])
    female = np.array([row["sex"] == "female" for row in rows])
    rng = np.random.default_rng(1)

    def shuffled(chosen: np.ndarray, count: int = repeats) -> list[np.ndarray]:
        return [rng.permutation(chosen) for _ in range(count)]

    yield _given_away("contest, 2500 g", shuffled(weights_g, 4 * repeats), 2500)
    yield _given_away("contest in its own order, 2500 g", [weights_g], 2500)
    yield _given_away("contest females, 2000 g", shuffled(weights_g[female]), 2000)
    yield _given_away("contest males, 3000 g", shuffled(weights_g[~female]), 3000)
    for chutes in (2, 8):
        yield _given_away(f"contest, 2500 g, {chutes} chutes", shuffled(weights_g), 2500, chutes)
    start_s = time.process_time()
    pack_weights(weights_g.tolist(), 2500, 4)
    yield Figure(
        "CPU time a piece", 1000 * (time.process_time() - start_s) / len(rows), "ms", "real"
    )


def _header(count: int) -> Iterator[Figure]:
    rng = np.random.default_rng(1)
    fish = [simulate(rng) for _ in range(30 + count)]
    models = {"untrained": Model(FISH), "fitted": trained("default", examples_of(fish[:30]))}
    for name, model in models.items():
        pairs = [(model.inspect(each.piece), each.labels) for each in fish[30:]]
        ok = [(verdict.values, labels) for verdict, labels in pairs if verdict.status == "ok"]
        misses = [abs(values["weight_g"] / labels["weight_g"] - 1) for values, labels in ok]
        title = f"Fish weight, {name}: mean error of {len(ok)} ok in {count}"
        yield Figure(title, 100 * np.mean(misses), "%", "simulated")
    misses = [v["tail_mm"] - TAIL_ROOT * labels["length_mm"] for v, labels in ok if "tail_mm" in v]
    errors_mm = {
        "bias": np.mean(misses),
        "mean": np.mean(np.abs(misses)),
        "worst": max(map(abs, misses)),
    }
    for name, error_mm in errors_mm.items():
        yield Figure(f"Tail cut, found on {len(misses)}: {name} error", error_mm, "mm", "simulated")


def run(quick: bool) -> Iterator[Figure]:
    repeats = 1 if quick else 5
    if SHARED_DATA.is_dir():
        yield from _crabs(repeats)
    for name, (draw, target_g) in SIMULATED.items():
        rng = np.random.default_rng(1)
        yield _given_away(name, [draw(rng) for _ in range(repeats)], target_g)
    yield from _header(20 if quick else 100)
