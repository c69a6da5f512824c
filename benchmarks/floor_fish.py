"""The fish station on a plant floor: wrong `ok`s, beside the share still `ok`."""

import zlib
from collections.abc import Iterator

import numpy as np

from benchmarks._fish_floor import DESIGNED, HELD_OUT, BeltFish, Scene, belt_fish, scanned
from benchmarks.harness import SHARED_DATA, Figure
from catchline.core.model import Model
from catchline.core.verdict import Status
from catchline.stations.fish import FISH


def clean(fish: BeltFish, rng: np.random.Generator) -> np.ndarray:
    return fish.height_mm


def outcomes(scene: Scene, fishes: list[BeltFish], count: int) -> np.ndarray:
    """For each scan: is it `ok`, and if so, cut 2 mm early or a quarter of the head late?"""
    model, rng = Model(FISH), np.random.default_rng(zlib.crc32(scene.__name__.encode()))
    rows = []
    for index in range(count):
        fish = fishes[index % len(fishes)]
        verdict = model.inspect(scanned(scene(fish, rng), rng))
        ok = verdict.status is Status.OK
        rows.append(
            (ok, ok and not -2 <= verdict.values["cut_mm"] - fish.head_mm <= fish.head_mm / 4)
        )
    return np.array(rows)


def _shares(title: str, rows: np.ndarray) -> Iterator[Figure]:
    ok, wrong = 100 * rows.mean(axis=0)
    yield Figure(f"{title}, {len(rows)} scans: cut wrongly", wrong, "%", "real")
    yield Figure(f"{title}, {len(rows)} scans: ok", ok, "%", "real")


def run(quick: bool) -> Iterator[Figure]:
    if not SHARED_DATA.is_dir():
        return
    fishes, count = belt_fish(SHARED_DATA), 10 if quick else 150
    yield from _shares("Clean fish", outcomes(clean, fishes, count))
    for group, kinds in (("Designed against", DESIGNED), ("Held out", HELD_OUT)):
        for scene in kinds.not_one_fish:
            cut = outcomes(scene, fishes, count)[:, 0].sum()
            yield Figure(f"{group}, {scene.__name__}: cut, of {count}", cut, "scans", "simulated")
        fouled = {scene.__name__: outcomes(scene, fishes, count) for scene in kinds.fouled}
        for name, rows in {**fouled, "all fouled": np.vstack(list(fouled.values()))}.items():
            yield from _shares(f"{group}, {name} drawn on real fish", rows)
