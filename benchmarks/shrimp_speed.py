"""The time of the shrimp default beside aeon's MiniRocket, on strokes of many shapes."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

from benchmarks.harness import Figure, median_ms
from benchmarks.shrimp import arrays, example_of, real
from catchline.core.declaration.stream import Block
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from catchline.stations.shrimp.measure.stream.splitter import ContactSplitter
from catchline.stations.shrimp.simulator import RATE_HZ, simulate, stream

# Each makes one stroke out of ten slides of one material.
SHAPES: dict[str, Callable[[Any], Any]] = {
    "whole slides": lambda slides: slides[0],
    "a short crop": lambda slides: slides[0, :128, :1],
    "a crop": lambda slides: slides[0, :260, :1],
    "eight slides side by side": lambda slides: np.hstack(slides[:8]),
    "ten slides end to end": np.vstack,
}


def run(quick: bool) -> Iterator[Figure]:
    repeats = 3 if quick else 15
    slides = real("slides/hard", 5 if quick else 1)
    yield from _training_and_decision("slides", slides, slides[::25], "real", repeats)
    rng = np.random.default_rng(0)
    specimens = [simulate(rng) for _ in range(len(slides) + 40)]
    lot = [example_of(each.piece, each.labels, each.group) for each in specimens]
    yield from _training_and_decision("with a contact", lot[40:], lot[:40], "simulated", repeats)
    for name, shape in SHAPES.items():
        lot = _reshaped(slides, shape)
        peer = _peer(lot[:12])  # Its time to decide does not depend on how much it has seen.
        yield _decision(name, _model(lot[:60]), peer, lot[60:], "real", repeats)
    yield from _splitting(20 if quick else 200)


def _model(examples: Sequence[Example]) -> Model:
    return fit(SHRIMP, examples, "default", {}, 0)


def _peer(examples: Sequence[Example]) -> MiniRocketClassifier:
    return MiniRocketClassifier(random_state=0).fit(*arrays(examples))


def _reshaped(slides: Sequence[Example], shape: Callable[[Any], Any]) -> list[Example]:
    """Four materials against four others."""
    rng, strokes = np.random.default_rng(0), arrays(slides)[0].swapaxes(1, 2)
    groups = np.array([slide.group for slide in slides])
    lot = []
    for index, material in enumerate(np.tile(np.unique(groups)[:8], 9)):
        stroke = shape(strokes[rng.permutation(np.flatnonzero(groups == material))[:10]])
        piece = Piece({"stroke": np.ascontiguousarray(stroke)}, {"rate_hz": RATE_HZ})
        lot.append(example_of(piece, {"shell": index % 2 == 1}))
    return lot


def _cpu_timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start_s = time.process_time()
    return job(), time.process_time() - start_s


def _training_and_decision(
    name: str, lot: Sequence[Example], tested: Sequence[Example], data: Any, repeats: int
) -> Iterator[Figure]:
    for learn in (_model, _peer):  # Imports and compilation are not timed.
        learn([example_of(each.load(), each.labels) for each in lot[:: len(lot) // 30]])
    (model, ours_s), (peer, peer_s) = (
        _cpu_timed(lambda: _model(lot)),
        _cpu_timed(lambda: _peer(lot)),
    )
    yield Figure(f"Training on {len(lot)}, {name}, CPU", ours_s, "s", data, "MiniRocket", peer_s)
    yield _decision(name, model, peer, tested, data, repeats)


def _decision(
    name: str, model: Model, peer: Any, tested: Sequence[Example], data: Any, repeats: int
) -> Figure:
    """In runs, as on a line, where nothing else empties the processor's cache between strokes."""
    pieces, strokes = [example.load() for example in tested], arrays(tested)[0]
    ours_ms, peer_ms = median_ms(
        lambda: [model.inspect(piece) for piece in pieces],
        lambda: [peer.predict(stroke[None]) for stroke in strokes[:10]],
        repeats=repeats,
    )
    title = f"One decision on {strokes.shape[1]} x {strokes.shape[2]}, {name}"
    return Figure(title, ours_ms / len(pieces), "ms", data, "MiniRocket", peer_ms / 10)


def _splitting(count: int) -> Iterator[Figure]:
    passages = list(islice(stream(np.random.default_rng(0), per_minute=60), count))
    rows = np.concatenate([passage.block.rows for passage in passages])
    for name, size in (("in blocks of 20 ms", 26), ("whole", len(rows))):
        blocks = [Block(rows[at : at + size], at) for at in range(0, len(rows), size)]
        splitter, start_s = ContactSplitter(passages[0].facts), time.process_time()
        for block in blocks:
            splitter.push(block)
        taken_ms = 1000 * (time.process_time() - start_s) / count
        yield Figure(f"Splitting a stream {name}, CPU a shrimp", taken_ms, "ms", "simulated")
