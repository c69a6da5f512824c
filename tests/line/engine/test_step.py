"""Lagging devices and stray readings, on the fast clock."""

import pytest

from catchline.line.telemetry.status import FaultCode
from tests.line.rig import PERIOD_S, Rig


def started(folder, **changes):
    rig = Rig(folder)
    vars(rig).update({"jitter_s": 0.0} | changes)
    rig.run(8)
    return rig


def seconds_until_a_pass(rig, limit_s=60):
    """Until an animal enters that goes on to pass."""
    start_s, first = rig.now_s, rig.belts[0].plc.number
    while rig.now_s < start_s + limit_s:
        rig.run(0.25)
        if any(each.tracked.passes and each.tracked.number > first + 4 for each in rig.gated):
            return rig.now_s - start_s - 2.2
    return None


@pytest.mark.parametrize("obeys_ready", [True, False])
@pytest.mark.parametrize("pieces", [0.6, 1, 2, 7, 13])
@pytest.mark.parametrize(
    ("fault", "tells"),
    [("lagging camera", None), ("lagging camera", "number"), ("lagging scale", None)],
)
def test_a_lasting_lag_passes_nothing_and_is_measured(tmp_path, fault, tells, pieces, obeys_ready):
    rig = started(tmp_path, lag_s=pieces * PERIOD_S, obeys_ready=obeys_ready, camera_tells=tells)
    sound_count = rig.counts["animals"]
    (lane,) = rig.inject(fault, 30).lanes
    assert rig.counts["passed"] == sound_count
    (shown,) = lane.faults
    assert shown.reasons[0].values["late_s"] == pytest.approx(rig.lag_s, abs=0.11)
    if obeys_ready:
        assert shown.code is FaultCode.LAG
    rig.obeys_ready = True
    assert seconds_until_a_pass(rig) < 25
    assert not any(rig.settle().values())


@pytest.mark.parametrize(
    ("changes", "limit_s"),
    [
        ({}, 5),
        ({"obeys_ready": False, "camera_tells": "number"}, 3),
        ({"obeys_ready": False, "camera_tells": "device_time_s"}, 3),
        ({"obeys_ready": False, "jitter_s": 0.2}, 15),
    ],
    ids=["a pause", "frame numbers", "device stamps", "uneven spacing"],
)
def test_one_missed_photo_costs_seconds(tmp_path, changes, limit_s):
    rig = started(tmp_path, **changes)
    rig.inject("missing photo", PERIOD_S)
    assert seconds_until_a_pass(rig) < limit_s
    assert not any(rig.settle().values())


def test_a_steady_feed_that_never_pauses_cannot_tell_a_loss_from_a_lag(tmp_path):
    rig = started(tmp_path, obeys_ready=False)
    rig.inject("missing photo", PERIOD_S)
    assert seconds_until_a_pass(rig, 30) is None
    assert not rig.status.lanes[0].ready


@pytest.mark.parametrize("tells", [None, "number"])
def test_an_extra_photo_neither_hides_a_lag_nor_stops_a_sound_lane(tmp_path, tells):
    rig = started(tmp_path, obeys_ready=False, camera_tells=tells)
    rig.inject("extra photo", PERIOD_S)
    assert seconds_until_a_pass(rig) < 3
    rig.run(5)
    rig.faults.add("lagging camera")
    rig.run(5)
    rig.inject("extra photo", PERIOD_S)
    assert seconds_until_a_pass(rig, 15) is None
    assert not any(rig.settle().values())


@pytest.mark.parametrize("outage", ["kill -9", "lost PLC", "silent scale"])
def test_a_lag_that_begins_unwatched_passes_nothing(tmp_path, outage):
    rig = started(tmp_path, obeys_ready=False)
    rig.faults.add("lagging scale")
    rig.inject(outage, 4)
    assert seconds_until_a_pass(rig, 20) is None
    assert not any(rig.settle().values())


def test_a_file_name_that_counts_seconds_is_no_frame_number(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.line.rig.PERIOD_S", 1.0)
    rig = started(tmp_path, obeys_ready=False, camera_tells="number", lag_s=1.0)
    rig.run(5)
    rig.belts[0].frame_count += 1
    rig.faults.add("lagging camera")
    assert seconds_until_a_pass(rig, 15) is None
