"""Rates held and latency, through real processes, SQLite and Modbus.

The simulated belts and PLCs run on the same cores as the line.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Figure
from catchline.core.declaration.station import Station
from catchline.line.config import LineConfig
from catchline.line.control.changes import Control
from catchline.line.plc.messages import Posted
from catchline.line.processes import listen
from catchline.line.record.store import Record
from catchline.line.service import Service
from catchline.line.simulation.belt import simulated_lane
from catchline.line.simulation.demo import demo_model
from catchline.line.simulation.plant import Plant
from catchline.line.telemetry.statistics import LaneStatistics
from catchline.line.telemetry.status import LineStatus
from catchline.stations import STATIONS

# Lanes and pieces a minute on each: the target, and then the loads tried until one is not held.
# Above 400 a minute, a lane's pieces would come within the sample PLC program's debounce.
LOADS = {
    "shrimp": ((8, 60), (16, 60), (24, 60)),
    "crab": ((1, 120), (1, 240), (1, 360), (2, 360)),
    "fish": ((1, 160), (1, 320), (2, 320), (3, 320)),
}
# The animals are made first, or their simulators would take the cores just as pieces complete.
# A whisker's stream would ring where it repeats, so it outlasts the run.
VARIETY = {"shrimp": 130, "crab": 12, "fish": 12}


@dataclass(frozen=True)
class Held:
    piece_count: int
    # Late, refused, badly joined or lost. An `unsure` verdict in time is not a miss.
    miss_count: int
    per_minute: float
    latency_p99_ms: float
    # From a complete piece to its register, less the inspection.
    overhead_p99_ms: float
    worst_overhead_ms: float


def run(quick: bool) -> Iterator[Figure]:
    for name, (target, *higher) in LOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "bench.model")
            demo_model(STATIONS[name]).save(model)
            held = hold(STATIONS[name], model, *target, seconds=5 if quick else 110)
            title = f"{name}, {target[0]} x {target[1]} a minute"
            for measure, value, unit in (
                ("rate", held.per_minute, "a minute"),
                (f"missed of {held.piece_count}", held.miss_count, "pieces"),
                ("complete to register, p99", held.latency_p99_ms, "ms"),
                ("the same less the inspection, p99", held.overhead_p99_ms, "ms"),
                ("the same less the inspection, slowest", held.worst_overhead_ms, "ms"),
            ):
                yield Figure(f"{title}: {measure}", value, unit, "simulated")
            if quick:
                continue
            best, limit = 0.0 if held.miss_count else held.per_minute, " (the highest tried)"
            for load in higher:
                if (held := hold(STATIONS[name], model, *load, seconds=6)).miss_count:
                    limit = f" ({load[0]} x {load[1]} missed {held.miss_count})"
                    break
                best = held.per_minute
            yield Figure(f"{name}: highest rate held{limit}", best, "a minute", "simulated")
            if name == "crab":
                held = hold(STATIONS[name], model, *target, seconds=10, shadow=True)
                measure = "with a shadow, p99 less the inspection"
                yield Figure(f"{title}: {measure}", held.overhead_p99_ms, "ms", "simulated")


def hold(
    station: Station,
    model: Path,
    lane_count: int,
    per_minute: float,
    seconds: float,
    shadow: bool = False,
) -> Held:
    with listen("127.0.0.1", 0, "a free port") as probe:
        port = probe.getsockname()[1]
    lanes = [simulated_lane(f"lane{index}", station, per_minute) for index in range(lane_count)]
    with tempfile.TemporaryDirectory() as folder:
        config = LineConfig.model_validate(
            {
                "lane": [lane.model_copy(update={"model": model}) for lane in lanes],
                "record": {"path": Path(folder, "record.sqlite"), "budget_gb": 0.2},
                "plc": {"port": port},
            }
        )
        stations = {station.name: station}
        plant = Plant(config, stations, per_minute, VARIETY[station.name])
        first: LineStatus | None = None
        last = LineStatus(0.0)

        def done(status: LineStatus) -> bool:
            """Counts from the first status after every belt has started and settled."""
            nonlocal first, last
            last = status
            counts = [sum(lane.outcomes.values()) for lane in status.lanes]
            if not first and min(counts, default=0) >= 3:
                first = status
            return bool(first and time.time() > first.time_s + seconds)

        # The line's own p99 is of one lane's last minute, which is just its slowest piece.
        timings: list[Posted] = []
        noting = patch.object(LaneStatistics, "time", lambda _, posted, __: timings.append(posted))
        with noting, Service(config, stations, plant.devices) as service, closing(plant):
            if shadow:
                with Record(config.record.path) as record:
                    Control(record, "benchmark").shadow("lane0", 0, 1)
            plant.start()
            service.run(done, lambda: plant.alive)
        assert first
        return _measure(config.record.path, first, last, timings)


def _measure(path: Path, first: LineStatus, last: LineStatus, timings: list[Posted]) -> Held:
    def total(status: LineStatus, counter: str) -> int:
        counts = (getattr(lane, counter) for lane in status.lanes)
        return sum(count for each in counts for kind, count in each.items() if kind != "shadow")

    with Record(path) as record:
        lanes = record.db.execute(
            "SELECT count(*), total(outcome IN ('late', 'fault') OR fault IS NOT NULL), "
            "60 * (count(*) - 1) / (max(time_s) - min(time_s)) "
            "FROM pieces WHERE id > ? AND id <= ? GROUP BY lane",
            (total(first, "outcomes"), total(last, "outcomes")),
        ).fetchall()
    piece_count, miss_count, per_minute = (sum(column) for column in zip(*lanes, strict=True))
    overheads_ms = [each.latency_ms - each.inspect_ms for each in timings]
    return Held(
        piece_count,
        int(miss_count) + total(last, "losses") - total(first, "losses"),
        per_minute,
        float(np.percentile([each.latency_ms for each in timings], 99)),
        float(np.percentile(overheads_ms, 99)),
        max(overheads_ms),
    )
