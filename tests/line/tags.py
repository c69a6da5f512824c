"""A station whose animals carry their serial number in every input.

Its model repeats what it is shown and never compares, so a wrong join would reach the PLC.
"""

import sys
import time
from pathlib import Path

import numpy as np

from catchline.core.columns import Column
from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.core.declaration.station import Specimen, Station, Streaming
from catchline.core.errors import InputError
from catchline.core.loading.lazy import Lazy
from catchline.core.method import Method, Options
from catchline.core.model import Card, Model
from catchline.core.piece import Piece
from catchline.core.reasons import as_reasons
from catchline.core.verdict import Verdict

HERE = "tests.line.tags"
# A photo of this grey hangs the worker.
HANG = 251
# A photo of this shape shows the lamp's brightness in its last pixel.
LAMP_SHAPE, LAMP = (1, 2), 200


class TagOptions(Options):
    size: str = "small"
    doubt: str = ""


def build(state, options):
    def inspect(piece):
        values = {name: int(array.flat[0]) for name, array in piece.arrays.items()}
        if "photo" in values and piece.arrays["photo"].shape == LAMP_SHAPE:
            values["lamp"] = int(piece.arrays["photo"].flat[-1])
        if "weight_g" in piece.facts:
            values["weight_g"] = piece.facts["weight_g"]
        if not values:
            raise InputError("Nothing to see.")
        if values.get("photo") == HANG:
            time.sleep(600)
        return Verdict.judged(
            values | {"size": options.size}, [options.doubt] * bool(options.doubt)
        )

    return inspect


class RunSplitter:
    """A piece is a run of rows above zero."""

    def __init__(self, facts):
        self._facts, self._run, self._next_index, self._gap = facts, [], None, False

    def push(self, block):
        pieces = []
        self._gap |= self._next_index not in (None, block.first_index)
        self._next_index = block.first_index + len(block.rows)
        for index, value in enumerate(block.rows[:, 0].tolist(), block.first_index):
            if value:
                self._run.append((index, value))
                continue
            if self._run:
                indices, values = zip(*self._run, strict=True)
                facts = {**self._facts, "first_index": indices[0], "end_index": index}
                fault = "Samples were lost." if self._gap else None
                pieces.append(Piece({"trace": np.array(values)}, facts, faults=as_reasons(fault)))
            self._run, self._gap = [], False
        return pieces


def decode(cells):
    return Piece({"trace": np.loadtxt(cells["trace"], ndmin=1)})


def simulate(rng, *, drift=0.0):
    return Specimen(Piece({"photo": np.ones((2, 2), np.uint8)}), {"size": "small"})


DEFAULT = Method(
    "Repeats its inputs.",
    TagOptions,
    lambda *_: {"trained": 1},
    build,
    adjustable=frozenset({"size", "doubt"}),
    answers=lambda _, options: {"size": [options.size]},
)
PLC_MAPPING = PlcMapping(
    feeds={"trace": "stream", "photo": "photo", "weight_g": "weight"},
    registers={"trace": 1, "photo": 1, "weight_g": 1},
    codes={"size": {"small": 1, "large": 2}},
    demo=Demo(60, {"photo": 0.1}, 2.0, 4),
)
TAG = Station(
    name="tag",
    summary="Numbered animals.",
    inputs=(
        Column("trace", "file", "a stream"),
        Column("photo", "file", "a photo"),
        Column("weight_g", "number", "a weight"),
    ),
    settings=(Column("rate_hz", "number", "rows a second"),),
    labels=(Column("size", "text", "small or large"),),
    methods={"default": Lazy(f"{HERE}:DEFAULT")},
    decode=Lazy(f"{HERE}:decode"),
    encode=Lazy(f"{HERE}:decode"),
    simulator=Lazy(f"{HERE}:simulate"),
    watched=("lamp",),
    sensor_health=("lamp",),
    lot_keys=("size",),
    lot_measures=("weight_g",),
    streaming=Streaming("trace", Lazy(f"{HERE}:RunSplitter"), Lazy(f"{HERE}:simulate")),
    plc_mapping=Lazy(f"{HERE}:PLC_MAPPING"),
)
STATIONS = {"tag": TAG}


def tag_model(simulated=False, **options):
    card = Card(simulated=simulated, reference={"lamp": list(range(LAMP - 10, LAMP + 11)) * 5})
    return Model(TAG, options=options, state={"trained": 1}, card=card)


if __name__ == "__main__":
    from catchline.cli.line.serving import Config, serve, stop_requests
    from catchline.line.config import load_config

    with stop_requests() as stopping:
        sys.exit(serve(load_config(Path(sys.argv[1]), STATIONS, Config), STATIONS, stopping))
