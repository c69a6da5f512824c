import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchline.core.piece import Piece
from catchline.line.config import InputConfig
from catchline.line.engine.parts import Part
from catchline.line.engine.tracking import TrackedPiece, Tracker
from catchline.line.plc.messages import Trigger

INPUTS = {"photo": InputConfig(after_s=(0, 0.2)), "weight": InputConfig(after_s=(0.9, 1.1))}


def track(triggers_s, readings, inputs=INPUTS, trigger_lag_s=0.0):
    """Readings are (input, when taken, value). Returns the pieces and the count of strays."""
    tracker, strays = Tracker(inputs, {"scale": 2}, tolerance_s=0.1), 0
    pieces = [TrackedPiece(Trigger(0, 1, t, t + trigger_lag_s), t + 2) for t in triggers_s]
    events = [(piece.trigger.latest_s, piece) for piece in pieces]
    events += [(t, Part(0, name, t, Piece(facts={name: value}))) for name, t, value in readings]
    events += [(t, None) for t in np.arange(0, max(t for t, _ in events) + 4, 0.05)]
    for now_s, event in sorted(events, key=lambda timed: timed[0]):
        if isinstance(event, TrackedPiece):
            tracker.add_trigger(event, now_s)
        elif event:
            tracker.add_part(event, now_s)
        strays += tracker.advance(now_s)
    return pieces, strays


def sound(pieces):
    return [not (piece.joined.fault or piece.doubt) for piece in pieces]


def readings_of(triggers_s):
    photos = [("photo", t + 0.1, n) for n, t in enumerate(triggers_s)]
    return photos + [("weight", t + 1, n) for n, t in enumerate(triggers_s)]


def test_a_weight_joins_its_animal_though_others_were_photographed_meanwhile():
    pieces, strays = track([0, 0.4, 0.8], readings_of([0, 0.4, 0.8]))
    assert [piece.joined.facts for piece in pieces] == [
        {"scale": 2, "photo": n, "weight": n} for n in range(3)
    ]
    assert (sound(pieces), strays) == ([True] * 3, 0)


def test_a_photo_may_come_before_its_trigger():
    pieces, _ = track([1], [("photo", 1.01, 0), ("weight", 2, 0)], trigger_lag_s=0.08)
    assert sound(pieces) == [True]


def test_two_readings_for_one_piece_and_one_reading_for_two_are_refused():
    pieces, _ = track([0], [*readings_of([0]), ("photo", 0.19, 9)])
    assert "Two readings of photo" in pieces[0].joined.fault
    pieces, _ = track([0, 0.05], readings_of([0]))
    assert all("fits two pieces" in piece.joined.fault for piece in pieces)


def test_a_belt_that_slips_by_one_place_passes_nothing_on_the_next_animals_weight():
    photos = [("photo", t + 0.1, n) for n, t in enumerate([0, 0.5, 1.0, 8])]
    weights = [("weight", 1.5, 0), ("weight", 2.0, 1), ("weight", 2.5, 2), ("weight", 9, 3)]
    pieces, strays = track([0, 0.5, 1.0, 8], photos + weights)
    assert (sound(pieces), strays) == ([False, False, False, True], 1)


def test_a_free_running_camera_gives_its_first_frame_after_the_trigger():
    inputs = {"photo": InputConfig(after_s=(0.1, 0.3), free_running=True)}
    pieces, strays = track([1.01], [("photo", n / 30, n) for n in range(90)], inputs)
    assert (pieces[0].joined.facts["photo"], sound(pieces), strays) == (34, [True], 0)


@given(
    st.lists(st.floats(0.01, 1.5), min_size=1, max_size=8),
    st.lists(st.booleans(), min_size=16, max_size=16),
)
def test_whatever_the_spacing_and_losses_no_piece_gets_anothers_reading(gaps_s, kept):
    triggers_s = np.cumsum(gaps_s).tolist()
    readings = [each for each, keep in zip(readings_of(triggers_s), kept, strict=False) if keep]
    pieces, _ = track(triggers_s, readings, trigger_lag_s=0.05)
    for n, (piece, is_sound) in enumerate(zip(pieces, sound(pieces), strict=True)):
        assert not is_sound or piece.joined.facts == {"scale": 2, "photo": n, "weight": n}


def test_a_reading_lost_at_a_gap_in_the_feed_does_not_hide_a_lag():
    triggers_s = [0.7 * place for place in range(20) if place != 15]
    readings = [("photo", t + 1.5, n) for n, t in enumerate(triggers_s) if n != 13]
    pieces, _ = track(triggers_s, readings, {"photo": INPUTS["photo"]})
    assert not any(sound(pieces))


@pytest.mark.parametrize(
    ("free_running", "belt_speed"), [(False, 1), (True, 1), (True, 0.001), (True, 0)]
)
def test_photos_that_no_trigger_claims_do_not_fill_the_memory(free_running, belt_speed):
    inputs = {"photo": InputConfig(after_s=(0, 0.2), free_running=free_running)}
    tracker, photos = Tracker(inputs, {}, tolerance_s=0.1), []
    for belt_s in belt_speed * np.arange(0, 300, 0.1):
        photos.append(weakref.ref(photo := np.zeros(1)))
        tracker.add_part(Part(0, "photo", belt_s, Piece({"photo": photo})), belt_s)
        tracker.advance(belt_s)
    assert sum(each() is not None for each in photos) < 25
