"""The fish station on a plant floor: wrong `ok`s, beside the share still `ok`."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks._fish_floor import (
    DESIGNED,
    HELD_OUT,
    UNEVEN,
    BeltFish,
    Scene,
    Travel,
    belt_fish,
    scanned,
)
from benchmarks.harness import SHARED_DATA, Figure
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.verdict import Status
from catchline.stations.fish import FISH
from catchline.stations.fish.simulator import simulate


def clean(fish: BeltFish, rng: np.random.Generator) -> np.ndarray:
    return fish.height_mm


def outcomes(scene: Scene, fishes: list[BeltFish], count: int) -> np.ndarray:
    rng = np.random.default_rng(zlib.crc32(scene.__name__.encode()))
    return _judged(lambda fish: scanned(scene(fish, rng), rng), fishes, count)


def uneven_outcomes(travel: Travel, fishes: list[BeltFish], count: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    return _judged(lambda fish: travel.scan(fish, rng), fishes, count)


def _judged(scan: Callable[[BeltFish], Piece], fishes: list[BeltFish], count: int) -> np.ndarray:
    """For each scan: is it `ok`, and if so, cut 2 mm early or a quarter of the head late?"""
    model, rows = Model(FISH), []
    for index in range(count):
        fish = fishes[index % len(fishes)]
        verdict = model.inspect(scan(fish))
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
    if SHARED_DATA.is_dir():
        yield from _scenes(quick)
    yield from _set_up_wrongly(quick)


def _trained(examples: Sequence[Example]) -> Model:
    method = FISH.method("default")
    return Model(FISH, state=method.fit(examples, method.options(), 0))


def _wrong_steps_ok(model: Model, pieces: Sequence[Piece]) -> list[bool]:
    """Each piece with step_mm halved, and doubled."""
    return [
        model.inspect(
            replace(piece, facts={**piece.facts, "step_mm": factor * piece.facts["step_mm"]})
        ).status
        is Status.OK
        for piece in pieces
        for factor in (0.5, 2.0)
    ]


def _cut_move_mm(examples: Sequence[Example], slip_mm: float, pieces: Sequence[Piece]) -> float:
    """How far the mean cut moves when the first label is mistyped."""
    typed = replace(examples[0], labels={"head_mm": examples[0].labels["head_mm"] + slip_mm})
    before, after = (
        np.mean([model.inspect(piece).values["cut_mm"] for piece in pieces])
        for model in (_trained(examples), _trained([typed, *examples[1:]]))
    )
    return abs(after - before)


def _set_up_wrongly(quick: bool) -> Iterator[Figure]:
    """Mistyped labels and a wrong step_mm, for a model of each simulated species."""
    rng, moves_mm, passed = np.random.default_rng(1), defaultdict(list), defaultdict(list)
    for species in ("carp", "trout", "mackerel", "bream", "perch")[: 1 if quick else None]:
        fish = [simulate(rng, species=species) for _ in range(110)]
        examples = [Example(str(i), lambda s=s: s.piece, s.labels) for i, s in enumerate(fish)]
        pieces = [specimen.piece for specimen in fish[100:]]
        for count, slip_mm in ((30, 20), (100, 20), (30, -20), (30, 5)):
            moves_mm[count, slip_mm].append(_cut_move_mm(examples[:count], slip_mm, pieces[:5]))
        passed["no model"] += _wrong_steps_ok(Model(FISH), pieces)
        passed["a model of 30"] += _wrong_steps_ok(_trained(examples[:30]), pieces)
    for (count, slip_mm), moves in moves_mm.items():
        title = f"One label of {count} off by {slip_mm} mm: the cut moves, at worst"
        yield Figure(title, max(moves), "mm", "simulated")
    for name, oks in passed.items():
        title = f"step_mm halved or doubled, {name}, {len(oks)} scans: ok"
        yield Figure(title, 100 * np.mean(oks), "%", "simulated")


def _scenes(quick: bool) -> Iterator[Figure]:
    fishes, count = belt_fish(SHARED_DATA), 10 if quick else 150
    yield from _shares("Clean fish", outcomes(clean, fishes, count))
    rng = np.random.default_rng(0)
    oks = _wrong_steps_ok(Model(FISH), [scanned(fish.height_mm, rng) for fish in 5 * fishes])
    yield Figure(
        f"step_mm halved or doubled, {len(oks)} scans: ok", 100 * np.mean(oks), "%", "real"
    )
    for title, travel in UNEVEN.items():
        yield from _shares(title, uneven_outcomes(travel, fishes, count))
    for group, kinds in (("Designed against", DESIGNED), ("Held out", HELD_OUT)):
        for scene in kinds.not_one_fish:
            cut = outcomes(scene, fishes, count)[:, 0].sum()
            yield Figure(f"{group}, {scene.__name__}: cut, of {count}", cut, "scans", "simulated")
        fouled = {scene.__name__: outcomes(scene, fishes, count) for scene in kinds.fouled}
        for name, rows in {**fouled, "all fouled": np.vstack(list(fouled.values()))}.items():
            yield from _shares(f"{group}, {name} drawn on real fish", rows)
