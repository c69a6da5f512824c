import itertools

import numpy as np
import pytest

from catchline.line.engine.parts import PartMaker
from catchline.line.engine.tracking import TrackedPiece, Tracker
from catchline.line.plc.messages import Trigger
from catchline.line.simulation.belt import animals, simulated_lane
from catchline.stations import STATIONS


@pytest.mark.parametrize(
    ("name", "per_minute"), [("shrimp", 60), ("crab", 120), ("fish", 160), ("fish", 320)]
)
def test_every_animal_on_a_repeating_belt_is_joined_to_its_trigger(name, per_minute):
    station = STATIONS[name]
    lane = simulated_lane(name, station, per_minute)
    makers = {name: PartMaker(0, name, station, lane.settings) for name in lane.inputs}
    tracker, pieces, strays = Tracker(lane.inputs, lane.settings, 0.1), [], 0
    belt = itertools.islice(animals(station, np.random.default_rng(3), per_minute, variety=3), 30)
    for each in sorted(itertools.chain(*belt), key=lambda each: each.time_s):
        if each.reading:
            for part in makers[each.name].take(each.reading):
                tracker.add_part(part, each.time_s)
        else:
            trigger = Trigger(0, 1, each.time_s - 0.02, each.time_s + 0.02)
            pieces.append(TrackedPiece(trigger, each.time_s + lane.deadline_s))
            tracker.add_trigger(pieces[-1], each.time_s)
        strays += tracker.advance(each.time_s)
    assert [piece.joined.fault or piece.doubt for piece in pieces[:-3]] == [None] * 27
    assert not strays
    assert 29 * 60 / (pieces[-1].due_s - pieces[0].due_s) == pytest.approx(per_minute, rel=0.1)


def test_a_belt_that_waits_before_every_fish_still_dates_them():
    name, station = "fish", STATIONS["fish"]
    demo = station.plc_mapping.get().demo
    lane = simulated_lane(name, station, demo.per_minute)
    ((input_name, given),) = lane.inputs.items()
    maker, triggers_s, parts = PartMaker(0, input_name, station, lane.settings), [], []
    belt = animals(station, np.random.default_rng(3), demo.per_minute, variety=2)
    for waits, events in enumerate(itertools.islice(belt, 6)):
        trigger, *readings = (each.later(5000 + 0.7 * waits) for each in events)
        triggers_s.append(trigger.time_s)
        parts += [part for each in readings for part in maker.take(each.reading)]
    assert len(parts) >= 5
    for trigger_s, part in zip(triggers_s, parts, strict=False):
        assert given.after_s[0] < part.time_s - trigger_s < given.after_s[1]
        assert not part.content.fault


def test_a_whiskers_stream_is_joined_again_after_the_feed_has_paused():
    station = STATIONS["shrimp"]
    lane = simulated_lane("a", station, 40)
    maker, triggers_s, parts = PartMaker(0, "file", station, lane.settings), [], []
    for count, events in enumerate(
        itertools.islice(animals(station, np.random.default_rng(3), 40), 7)
    ):
        trigger, *readings = (each.later(5 * (count // 3)) for each in events)
        triggers_s.append(trigger.time_s)
        parts += [part for each in readings for part in maker.take(each.reading)]
    earliest_s, latest_s = lane.inputs["file"].after_s
    assert any(earliest_s < part.time_s - triggers_s[4] < latest_s for part in parts)
