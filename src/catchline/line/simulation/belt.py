"""A simulated belt: when each animal trips the photo-eye, and what its devices then give."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from catchline.core.declaration.station import Station, Streaming
from catchline.core.declaration.stream import Block, Passage
from catchline.core.piece import Piece
from catchline.devices.base import Frame, Reading, Rows, Weighing
from catchline.line.config import InputConfig, LaneConfig, plc_mapping_of
from catchline.line.engine.knife import Knife

BLOCK_S = 0.04
WEIGHING_S = 0.2


@dataclass(frozen=True)
class BeltEvent:
    """A reading that reaches an input or, with none, a piece at the photo-eye."""

    time_s: float
    name: str = ""
    reading: Reading | None = None

    def later(self, by_s: float) -> "BeltEvent":
        reading = self.reading and replace(self.reading, time_s=self.reading.time_s + by_s)
        if isinstance(reading, Weighing):
            reading = replace(reading, start_s=reading.start_s + by_s)
        elif isinstance(reading, Rows):
            # Rows are dated by their index, so a wait skips some.
            index = reading.block.first_index + round(by_s * reading.facts["rate_hz"])
            reading = replace(reading, block=replace(reading.block, first_index=index))
        return BeltEvent(self.time_s + by_s, self.name, reading)


def can_simulate(station: Station) -> bool:
    """The belt makes streams, photos and weights, but no exported files."""
    if station.plc_mapping is None:
        return False
    mapping = plc_mapping_of(station)
    feeds = [mapping.feeds[name] for name in mapping.demo.delays_s]
    return feeds == ["stream"] if station.streaming else "stream" not in feeds


def simulated_lane(name: str, station: Station, per_minute: float) -> LaneConfig:
    """The config that fits the belt."""
    plc_mapping = plc_mapping_of(station)
    slack_s = min(0.25, 15 / per_minute)
    return LaneConfig(
        name=name,
        station=station.name,
        model=plc_mapping.demo.model,
        deadline_s=plc_mapping.demo.deadline_s,
        inputs={
            name: InputConfig(after_s=(delay_s - slack_s, delay_s + slack_s))
            for name, delay_s in plc_mapping.demo.delays_s.items()
        },
        settings=dict(plc_mapping.demo.settings),
        allow_simulated_model=True,
        knife=Knife(x=(1, 0, 0), y=(0, 1, 0), feed="either") if plc_mapping.cut else None,
    )


def animals(
    station: Station, rng: np.random.Generator, per_minute: float, variety: int | None = None
) -> Iterator[list[BeltEvent]]:
    """Each animal's events, timed from the belt's start. After `variety`, animals repeat."""
    if station.streaming:
        return _streamed(station, station.streaming, rng, per_minute, variety)
    return _photographed(station, rng, per_minute, variety)


def same_rig(
    streaming: Streaming, rng: np.random.Generator, per_minute: float
) -> Iterator[Passage]:
    """A stream draws its sensor with its first animal. Here only the later animals follow `rng`."""
    source = np.random.default_rng(0)
    passages = streaming.simulator.get()(source, per_minute=per_minute)
    yield next(passages)
    source.bit_generator.state = rng.bit_generator.state
    yield from passages


def _streamed(
    station: Station,
    streaming: Streaming,
    rng: np.random.Generator,
    per_minute: float,
    variety: int | None,
) -> Iterator[list[BeltEvent]]:
    ((name, delay_s),) = plc_mapping_of(station).demo.delays_s.items()
    passages = same_rig(streaming, rng, per_minute)
    if variety:
        # The first passage leads with empty belt.
        first, *others = itertools.islice(passages, variety + 1)
        passages = itertools.chain([first], itertools.cycle(others))
    index, next_count = 0, 0
    for passage in passages:
        block, rate_hz = passage.block, passage.facts["rate_hz"]
        counts = block.encoder_counts
        if counts is not None:
            counts = counts - counts[0] + next_count
            next_count = counts[-1] + round(np.diff(counts).mean())
        seen_s = (index + passage.first_index - block.first_index) / rate_hz - delay_s
        events = [BeltEvent(seen_s)]
        size = max(round(BLOCK_S * rate_hz), 1)
        for start in range(0, len(block.rows), size):
            rows = slice(start, start + size)
            part = Block(
                block.rows[rows],
                index,
                None if block.trigger is None else block.trigger[rows],
                None if counts is None else counts[rows],
            )
            index += len(part.rows)
            time_s = (index - 1) / rate_hz
            events.append(BeltEvent(time_s, name, Rows(part, passage.facts, time_s)))
        yield events


def _photographed(
    station: Station, rng: np.random.Generator, per_minute: float, variety: int | None
) -> Iterator[list[BeltEvent]]:
    plc_mapping, simulate = plc_mapping_of(station), station.simulator.get()
    pieces: Iterator[Piece] = (simulate(rng).piece for _ in itertools.count())
    if variety:
        pieces = itertools.cycle(list(itertools.islice(pieces, variety)))
    for index, piece in enumerate(pieces):
        events = [BeltEvent(seen_s := index * 60 / per_minute)]
        for name, delay_s in plc_mapping.demo.delays_s.items():
            time_s = seen_s + delay_s
            reading: Reading
            if plc_mapping.feeds[name] == "weight":
                reading = Weighing(piece.facts[name], time_s, time_s + WEIGHING_S)
            else:
                reading = Frame(piece.arrays[name], time_s)
            events.append(BeltEvent(reading.time_s, name, reading))
        yield events
