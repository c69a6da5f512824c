"""The demo's config and models."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from catchline.core.errors import InputError
from catchline.core.model import Model
from catchline.core.station import Station
from catchline.line.config import PlcConfig, RecordConfig, wiring_of
from catchline.line.record import Record
from catchline.line.simulation.belt import simulated_lane

MODEL_NAME = "demo (simulated)"


def demo_tables(folder: Path, plc_port: int, stations: Mapping[str, Station]) -> dict[str, Any]:
    """A LineConfig's fields, with one lane for each station."""
    path = folder / "record.sqlite"
    if path.exists():
        _refuse_real_record(path)
    return {
        "lane": [
            simulated_lane(name, station, wiring_of(station).demo.per_minute)
            for name, station in stations.items()
        ],
        "record": RecordConfig(path=path, budget_gb=1.0, sample_share=0.2),
        # Generous, since the simulated PLC shares a desktop's cores with everything else.
        "plc": PlcConfig(port=plc_port, trigger_tolerance_s=0.3),
    }


def demo_model(station: Station) -> Model:
    from catchline.evaluation.examples import from_piece
    from catchline.evaluation.training import train

    demo, simulate = wiring_of(station).demo, station.simulator.get()
    rng, inputs = np.random.default_rng(0), [column.name for column in station.inputs]
    examples = []
    for index in range(demo.training_count):
        specimen = simulate(rng)
        load = partial(getattr, specimen, "piece")
        examples.append(
            from_piece(
                station, str(index), load, specimen.labels, inputs, specimen.group, simulated=True
            )
        )
    return train(station, examples, options=demo.options, source="the simulator")


def _refuse_real_record(path: Path) -> None:
    """The demo would put simulated models in charge there, and evict its raw data."""
    with Record(path) as record:
        real = record.db.execute(
            "SELECT 1 FROM lanes WHERE NOT allow_simulated_model "
            "UNION ALL SELECT 1 FROM pieces WHERE NOT simulated"
        ).fetchone()
    if real:
        raise InputError(f"{path} is a real line's record. Give the demo another --dir.")
