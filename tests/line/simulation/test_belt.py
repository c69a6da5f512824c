import itertools

import numpy as np
import pytest

from catchline.line.engine.feeds import Feed
from catchline.line.engine.tracking import Claim, Tracker
from catchline.line.plc.messages import Trigger
from catchline.line.simulation.belt import animals, simulated_lane
from catchline.stations import STATIONS


@pytest.mark.parametrize(
    ("name", "per_minute"), [("shrimp", 60), ("crab", 120), ("fish", 160), ("fish", 320)]
)
def test_every_animal_on_a_repeating_belt_is_joined_to_its_trigger(name, per_minute):
    station = STATIONS[name]
    lane = simulated_lane(name, station, per_minute)
    feeds = {name: Feed(0, name, station, lane.settings) for name in lane.inputs}
    tracker, claims, strays = Tracker(lane.inputs, lane.settings, 0.1), [], 0
    belt = itertools.islice(animals(station, np.random.default_rng(3), per_minute, variety=3), 30)
    for each in sorted(itertools.chain(*belt), key=lambda each: each.time_s):
        if each.reading:
            for arrival in feeds[each.name].take(each.reading):
                tracker.offer(arrival, each.time_s)
        else:
            trigger = Trigger(0, 1, each.time_s - 0.02, each.time_s + 0.02)
            claims.append(Claim(trigger, each.time_s + lane.deadline_s))
            tracker.expect(claims[-1], each.time_s)
        strays += tracker.advance(each.time_s)
    assert [claim.piece.fault or claim.doubt for claim in claims[:-3]] == [None] * 27
    assert not strays
    assert 29 * 60 / (claims[-1].due_s - claims[0].due_s) == pytest.approx(per_minute, rel=0.1)


def test_a_belt_that_waits_before_every_fish_still_dates_them():
    name, station = "fish", STATIONS["fish"]
    demo = station.plc_mapping.get().demo
    lane = simulated_lane(name, station, demo.per_minute)
    ((input_name, given),) = lane.inputs.items()
    feed, triggers_s, arrivals = Feed(0, input_name, station, lane.settings), [], []
    belt = animals(station, np.random.default_rng(3), demo.per_minute, variety=2)
    for waits, happenings in enumerate(itertools.islice(belt, 6)):
        trigger, *readings = (each.later(5000 + 0.7 * waits) for each in happenings)
        triggers_s.append(trigger.time_s)
        arrivals += [arrival for each in readings for arrival in feed.take(each.reading)]
    assert len(arrivals) >= 5
    for trigger_s, arrival in zip(triggers_s, arrivals, strict=False):
        assert given.after_s[0] < arrival.time_s - trigger_s < given.after_s[1]
        assert not arrival.part.fault
