"""100,000 pieces on a fast clock, under every fault. tests/line/rig.py says what is real."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Figure
from catchline.line.telemetry.status import LOSSES
from tests.line.rig import ENCODER, Rig, random_legs


def run(quick: bool) -> Iterator[Figure]:
    count = 5_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), lane_count=8)
        rig.soak(count // 5)
        early_bytes = psutil.Process().memory_info().rss
        rig.soak(count)
        growth_mb = (psutil.Process().memory_info().rss - early_bytes) / 1e6
        never = rig.settle()
    counts = {name: rig.counts[name] for name in ("animals", "faults", "rows", "passed")}
    losses = {f"counted as {kind}": rig.counts[kind] for kind in LOSSES if rig.counts[kind]}
    for name, value in (counts | losses | never).items():
        yield Figure(f"Soak: {name} = {value:,}", value, "", "simulated")
    yield Figure("Soak: memory growth after the first fifth", growth_mb, "MB", "simulated")
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), lane_count=4, legs=random_legs(0, count / 5), encoder=ENCODER)
        rig.soak(count // 5)
        never = rig.settle()
    for name, value in ({name: rig.counts[name] for name in ("animals", "passed")} | never).items():
        yield Figure(f"Soak on a belt that stops: {name} = {value:,}", value, "", "simulated")
