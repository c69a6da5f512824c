"""The drift alarm's delay and false alarms, on each simulator's own drift."""

import itertools
import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import Figure
from catchline.core.declaration.station import Specimen, Station
from catchline.core.model import Model
from catchline.core.system.workers import ordered_map
from catchline.core.verdict import Verdict
from catchline.evaluation.examples import from_piece
from catchline.evaluation.training import train
from catchline.line.telemetry.drift import DriftMonitor, Reference
from catchline.stations import STATIONS

DRIFTS = (0.1, 0.25, 0.5, 1.0)
LONGEST_DELAY = 2000
# Animals to train on, and in the steady and each drifted pool. A crab's photos take ten times as
# long to simulate and inspect.
COUNTS, CRAB_COUNTS = (150, 300, 60), (40, 60, 10)


def _specimen(station: Station, seed: int, number: int, drift: float = 0.0) -> Specimen:
    return station.simulator.get()(np.random.default_rng([seed, number]), drift=drift)


def _trained(station: Station, count: int) -> Model:
    inputs, examples = [column.name for column in station.inputs], []
    for number in range(count):
        specimen = _specimen(station, 0, number)
        load = partial(replace, specimen.piece)
        examples.append(
            from_piece(station, str(number), load, specimen.labels, inputs, specimen.group)
        )
    return train(station, examples)


def _verdict(model: Model, drift: float, number: int) -> Verdict:
    return replace(model.inspect(_specimen(model.station, 1, number, drift).piece), panels=())


def _verdicts(model: Model, count: int, drift: float) -> list[Verdict]:
    """On every core, since this is most of the benchmark's time."""
    return list(ordered_map(partial(_verdict, model, drift), range(count)))


def _alarmed(model: Model, verdicts: Iterable[Verdict]) -> Iterator[bool]:
    monitor, reference = DriftMonitor(model.station), Reference(model.card)
    for verdict in verdicts:
        monitor.add(verdict, reference)
        yield bool(monitor.drifted)


def _delay(model: Model, steady: Sequence[Verdict], drifted: Sequence[Verdict], seed: int) -> float:
    rng = np.random.default_rng(seed)
    before = [steady[pick] for pick in rng.integers(len(steady), size=200)]
    after = [drifted[pick] for pick in rng.integers(len(drifted), size=LONGEST_DELAY)]
    alarmed = itertools.islice(_alarmed(model, before + after), len(before), None)
    return next((count for count, raised in enumerate(alarmed, 1) if raised), math.inf)


def run(quick: bool) -> Iterator[Figure]:
    """Long runs draw, with replacement, from pools of animals that training never saw."""
    run_length = 1000 if quick else 100_000
    for name, station in STATIONS.usable().items():
        counts = CRAB_COUNTS if name == "crab" else COUNTS
        trained, steady_count, drifted_count = (40, 20, 10) if quick else counts
        model = _trained(station, trained)
        steady = _verdicts(model, steady_count, 0.0)
        picks = np.random.default_rng(0).integers(steady_count, size=run_length)
        alarmed = [False, *_alarmed(model, (steady[pick] for pick in picks))]
        false_alarms = int(np.sum(np.diff(np.array(alarmed, int)) > 0))
        yield Figure(f"{name}: false alarms", false_alarms, f"in {run_length} pieces", "simulated")
        yield Figure(f"{name}: pieces under a false alarm", sum(alarmed), "pieces", "simulated")
        monitor, reference = DriftMonitor(station), Reference(model.card)
        doubted = sum(bool(monitor.add(verdict, reference)) for verdict in steady)
        yield Figure(f"{name}: sound sensor doubted", doubted, f"of {steady_count}", "simulated")
        for drift in DRIFTS[-1:] if quick else DRIFTS:
            drifted = _verdicts(model, drifted_count, drift)
            delay = statistics.median(_delay(model, steady, drifted, seed) for seed in range(21))
            yield Figure(f"{name}: median delay at drift {drift:g}", delay, "pieces", "simulated")
