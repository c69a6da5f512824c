"""Strokes as a plant floor spoils them: shell-on that passes, beside peeled that still does.

The faults are drawn over simulated strokes, and over real slides on materials that are not shrimp.
`DESIGNED` are those that the checks were designed against. `TESTED` only measure the result: never
tune a limit on them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal

from benchmarks.harness import Figure
from benchmarks.shrimp import example_of, passed_percent, passes, real
from catchline.core.declaration.stream import Block
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP, simulator
from catchline.stations.shrimp.measure.stream.splitter import ContactSplitter

_STREAM_FACTS = {"rate_hz": simulator.RATE_HZ, "belt_mm_s": simulator.STREAM_BELT_MM_S}
# Changes samples x channels, which have no offset.
Fault = Callable[[Any, Generator], Any]


def _gain(x: Any, rng: Generator, gain: float) -> Any:
    return gain * x


def _weak_film(x: Any, rng: Generator, gain: float) -> Any:
    """The signal falls, and the ADC's noise, which the quietest stretch shows, stays."""
    curvature = np.diff(x, 2, axis=0)[: len(x) // 50 * 50 - 50].reshape(-1, 50, x.shape[1])
    noise = np.quantile(curvature.std(axis=1), 0.2, axis=0) / 6**0.5
    return gain * x + (1 - gain**2) ** 0.5 * noise * rng.normal(size=x.shape)


def _filtered(x: Any, rng: Generator, order: int, hz: float, kind: str = "low") -> Any:
    design = signal.butter(order, hz, kind, fs=simulator.RATE_HZ, output="sos")
    return signal.sosfilt(design, x - x[0], axis=0)


def _frozen(x: Any, rng: Generator) -> Any:
    rows, start = np.arange(len(x)), rng.integers(len(x) // 5, len(x) // 2)
    return x[np.where((rows > start) & (rows < start + len(x) // 8), start, rows)]


def _motor(x: Any, rng: Generator) -> Any:
    phases = 2 * np.pi * rng.uniform(20, 200) / simulator.RATE_HZ * np.arange(len(x))
    return x + 0.5 * x.std(axis=0) * np.sin(phases)[:, None]


DESIGNED: dict[str, Fault] = {
    "sound": lambda x, rng: x,
    **{f"gain {gain}": partial(_gain, gain=gain) for gain in (0.85, 0.7, 0.6, 0.45, 0.3)},
    **{f"gain {gain}, same noise": partial(_weak_film, gain=gain) for gain in (0.7, 0.5, 0.3)},
    "first channel at 0.6": lambda x, rng: x * [0.6, 1],
    **{f"damped above {hz} Hz": partial(_filtered, order=1, hz=hz) for hz in (400, 250, 100)},
    **{f"steeply above {hz} Hz": partial(_filtered, order=4, hz=hz) for hz in (400, 200)},
    "first half": lambda x, rng: x[: len(x) // 2],
    "second half": lambda x, rng: x[len(x) // 2 :],
    "first half, padded": lambda x, rng: np.pad(x[: len(x) // 2], ((0, len(x) // 2), (0, 0))),
    "frozen for an eighth": _frozen,
    "reversed polarity": lambda x, rng: -x,
}
TESTED: dict[str, Fault] = {
    "soft saturation": lambda x, rng: 2 * x.std(axis=0) * np.tanh(x / (2 * x.std(axis=0))),
    "coarse ADC": lambda x, rng: np.rint(x / (np.ptp(x, axis=0) / 24)) * np.ptp(x, axis=0) / 24,
    "noisy cable": lambda x, rng: x + 0.2 * x.std(axis=0) * rng.normal(size=x.shape),
    "motor's vibration": _motor,
    "channels swapped": lambda x, rng: x[:, ::-1],
    "crosstalk": lambda x, rng: x @ [[0.7, 0.3], [0.3, 0.7]],
    "one film on both channels": lambda x, rng: x[:, [1, 1]],
    "leaky amplifier": partial(_filtered, order=1, hz=30, kind="high"),
    "each sample held twice": lambda x, rng: np.repeat(x[::2], 2, axis=0),
    "belt a quarter slower than stated": lambda x, rng: signal.resample_poly(x, 4, 3),
    "every fifth packet lost": lambda x, rng: x[np.arange(len(x)) // 32 % 5 > 0],
}


def run(quick: bool) -> Iterator[Figure]:
    for data, (training, tested) in lots(quick).items():
        model = fit(SHRIMP, training, "default", {}, 0)
        yield from faults(model, tested, DESIGNED, "Designed against", data)
        yield from faults(model, tested, TESTED, "Only tested", data)
        yield from thirty_rows(training, tested, data, 4 if quick else 20)
        if data == "simulated":
            yield from worn(model, len(tested))
            yield from pairs(model, len(tested) // 8)


def lots(quick: bool) -> dict[Any, tuple[list[Example], list[Example]]]:
    """Strokes to train on and to test with. The real ones are of the same twenty materials."""
    rng = np.random.default_rng(0)
    specimens = [simulator.simulate(rng) for _ in range(600 if quick else 1200)]
    simulated = [example_of(each.piece, each.labels, each.group) for each in specimens]
    slides = [replace(each, group=None) for each in real("slides/hard", 3 if quick else 1)]
    return {"simulated": (simulated[:400], simulated[400:]), "real": (slides[::2], slides[1::2])}


def _figures(name: str, shares: Sequence[float], data: Any) -> Iterator[Figure]:
    yield Figure(f"{name}: shell-on passed", shares[0], "%", data)
    yield Figure(f"{name}: peeled still passed", shares[1], "%", data)


def faults(
    model: Model, tested: Sequence[Example], kinds: Mapping[str, Fault], title: str, data: Any
) -> Iterator[Figure]:
    for name, fault in kinds.items():
        rng, spoiled = np.random.default_rng(0), []
        for example in tested:
            piece = example.load()
            offsets = piece.arrays["stroke"].mean(axis=0)
            stroke = fault(piece.arrays["stroke"] - offsets, rng) + offsets
            spoiled.append(example_of(replace(piece, arrays={"stroke": stroke}), example.labels))
        yield from _figures(f"{title}, {name}", passed_percent(model, spoiled), data)


def thirty_rows(
    training: Sequence[Example], tested: Sequence[Example], data: Any, repeats: int
) -> Iterator[Figure]:
    shares = []
    for seed in range(repeats):
        lot = [training[row] for row in np.random.default_rng(seed).permutation(len(training))[:30]]
        shares.append(passed_percent(fit(SHRIMP, lot, "default", {}, 0), tested[:400]))
    yield from _figures("Designed against, 30 training rows", np.mean(shares, axis=0), data)
    yield Figure("The worst of those models: shell-on passed", np.max(shares, axis=0)[0], "%", data)


def worn(model: Model, count: int) -> Iterator[Figure]:
    for drift in (0.3, 0.6, 1.0):
        rng = np.random.default_rng(1)
        specimens = [simulator.simulate(rng, drift=drift) for _ in range(count)]
        shares = passed_percent(model, [example_of(s.piece, s.labels) for s in specimens])
        yield from _figures(f"Designed against, whisker worn by {drift}", shares, "simulated")


def pairs(model: Model, count: int) -> Iterator[Figure]:
    """Two peeled shrimp of one species, with no `max_length_mm`. No such pair should pass.

    The model knows five species, so a pair of small ones is no longer than one large shrimp.
    Where eight of its own species came just before the pair, the stream has shown their length.
    """
    ways = {"on top": np.add, "side by side": np.maximum}
    for (way, combine), overlap in product(ways.items(), (0.1, 0.3, 0.5)):
        rng, passed = np.random.default_rng(2), []
        for species in simulator.SPECIES:
            bodies = iter(partial(simulator.draw_body, rng, species), None)
            peeled, rig = (body for body in bodies if not body.shell_mm), simulator.Rig.draw(rng)
            fresh, in_lot = (ContactSplitter(_STREAM_FACTS) for _ in range(2))
            lot = np.concatenate([_force(body, 80, 1800) for body in islice(peeled, 8)])
            in_lot.push(Block(rig.record(rng, lot, 0), 0))
            for front, back in islice(zip(peeled, peeled, strict=True), count // 5):
                behind_mm = 80 + (1 - overlap) * front.length_mm
                force = combine(_force(front, 80, 3000), _force(back, behind_mm, 3000))
                passed.append(
                    [
                        _any_passes(
                            model, deepcopy(splitter), Block(rig.record(rng, force, at), at)
                        )
                        for splitter, at in ((fresh, 0), (in_lot, len(lot)))
                    ]
                )
        for where, share in zip(("alone", "in a lot"), np.mean(passed, axis=0), strict=True):
            title = f"Designed against, pair {way} by {overlap:.0%}, {where}: passed"
            yield Figure(title, 100 * share, "%", "simulated")


def _force(body: simulator.Body, arrival_mm: float, count: int) -> Any:
    return simulator.stroke_force(body, arrival_mm, simulator.STREAM_BELT_MM_S, count)


def _any_passes(model: Model, splitter: ContactSplitter, block: Block) -> bool:
    return any(passes(model, piece) for piece in splitter.push(block) + splitter.finish())
