"""The demo's config and models."""

import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from catchline.core.declaration.station import Specimen, Station
from catchline.core.declaration.stream import Passage
from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.line.config import RecordConfig, plc_mapping_of
from catchline.line.plc.transport import Transport
from catchline.line.record import lanes
from catchline.line.record.store import Record
from catchline.line.simulation.belt import same_rig, simulated_lane

MODEL_NAME = "demo (simulated)"


def demo_lanes(stations: Mapping[str, Station]) -> dict[str, Station]:
    """A lane for each station, and then their further lanes."""
    by_lane = dict(stations)
    for station in stations.values():
        by_lane |= {name: variant.get() for name, variant in station.more_demos.items()}
    return by_lane


def demo_tables(folder: Path, plc: Transport, stations: Mapping[str, Station]) -> dict[str, Any]:
    """A LineConfig's fields."""
    path = folder / "record.sqlite"
    if path.exists():
        _refuse_real_record(path)
    return {
        "lane": [
            simulated_lane(name, station, plc_mapping_of(station).demo.per_minute)
            for name, station in demo_lanes(stations).items()
        ],
        "record": RecordConfig(path=path, budget_gb=1.0, sample_share=0.2),
        "plc": plc,
    }


def demo_model(station: Station) -> Model:
    from catchline.evaluation.examples import from_piece
    from catchline.evaluation.training import train

    demo, inputs = plc_mapping_of(station).demo, [column.name for column in station.inputs]
    examples = []
    for index, each in enumerate(itertools.islice(specimens(station), demo.training_count)):
        load = partial(getattr, each, "piece")
        examples.append(from_piece(station, str(index), load, each.labels, inputs, simulated=True))
    # Validation would double the wait, for a score that says nothing of real animals.
    return train(station, examples, options=demo.options, source="the simulator", validate=False)


def specimens(station: Station) -> Iterator[Specimen]:
    """As the line's own rig would record them, or the drift alarm would rightly ring."""
    rng = np.random.default_rng(1)
    if not station.streaming:
        yield from (station.simulator.get()(rng) for _ in itertools.count())
        return
    splitter, recent = None, deque[Passage](maxlen=4)
    # A fuller belt has less of nothing to simulate.
    for passage in same_rig(station.streaming, rng, 2 * plc_mapping_of(station).demo.per_minute):
        splitter = splitter or station.streaming.splitter.get()(passage.facts)
        recent.append(passage)
        for piece in splitter.push(passage.block):
            middle = (piece.facts["first_index"] + piece.facts["end_index"]) / 2
            for own in recent:
                if own.first_index <= middle < own.end_index:
                    yield Specimen(piece, own.labels)


def _refuse_real_record(path: Path) -> None:
    """The demo would put simulated models in charge there, and evict its raw data."""
    with Record(path) as record:
        real = lanes.has_real_lane(record)
    if real:
        raise InputError(f"{path} is a real line's record. Give the demo another --dir.")
