"""Joining by the encoder, weights from the PLC and lots by number, on the fast clock."""

from dataclasses import replace

import pytest

from catchline.core.piece import Piece
from catchline.line.control.changes import Control
from catchline.line.engine.parts import Part
from catchline.line.engine.step import StepCheck
from catchline.line.plc.messages import Trigger
from catchline.line.plc.registers import At
from catchline.line.record.store import reasons_of
from tests.line.rig import ENCODER, PERIOD_S, Rig, random_legs

STOP_AND_GO = [(8, 1), (30, 0), (5, 0.3), (0.7, 0), (3, 1), (2, 0.6), (4, 0), (6, 0.8)]


def reason_codes(rig):
    rows = rig.reader.db.execute("SELECT * FROM pieces WHERE outcome != 'ok'")
    return [reasons_of(row)[0].code for row in rows]


@pytest.mark.parametrize("plc_weighs", [False, True])
def test_stops_and_changes_of_speed_send_nothing_to_recheck(tmp_path, plc_weighs):
    rig = Rig(
        tmp_path, legs=STOP_AND_GO + random_legs(1, 60), encoder=ENCODER, plc_weighs=plc_weighs
    )
    rig.run(120)
    assert not any(rig.settle().values())
    assert rig.counts["passed"] == rig.counts["animals"] > 80


def test_time_windows_send_the_same_pieces_to_recheck(tmp_path):
    rig = Rig(tmp_path, legs=STOP_AND_GO)
    rig.run(60)
    rig.settle()
    assert rig.counts["passed"] < 0.8 * rig.counts["animals"]


@pytest.mark.parametrize("obeys_ready", [True, False])
@pytest.mark.parametrize("pieces", [1, 2, 7])
@pytest.mark.parametrize("fault", ["lagging camera", "lagging scale"])
def test_a_change_of_speed_does_not_hide_a_lag(tmp_path, fault, pieces, obeys_ready):
    legs = [(14, 1), *[(2 * PERIOD_S, 0), (6, 1), (4 * PERIOD_S, 0.5), (9, 1)] * 3]
    rig = Rig(tmp_path, legs=legs, encoder=ENCODER)
    vars(rig).update(jitter_s=0.0, lag_s=pieces * PERIOD_S, obeys_ready=obeys_ready)
    rig.run(8)
    rig.inject(fault, 55)
    rig.obeys_ready, passed_count = True, rig.counts["passed"]
    rig.run(40)
    assert rig.counts["passed"] > passed_count + 10
    assert not any(rig.settle().values())


@pytest.mark.parametrize("steady", [True, False])
def test_uneven_spacing_rules_out_a_lag_only_at_a_steady_speed(steady):
    """One delay is 0.5 s of belt time when the belt is slow, and 2 s when it is fast."""
    check = StepCheck("photo", (0.0, 0.2), 0.1)
    check.check_piece(Trigger(0, 1, 0.0, 0.0), (), 0.5)
    for belt_s in (0.5, 1.0, 3.0):
        if belt_s == 3.0 and not steady:
            check.note_speed(2.0)
        part = Part(0, "photo", belt_s + 0.1, Piece(), window_count=1)
        doubt = check.check_piece(Trigger(0, 1, belt_s, belt_s), [part], belt_s + 0.5)
    assert (doubt is None) == steady


@pytest.mark.parametrize("plc_weighs", [False, True])
def test_no_piece_gets_anothers_answer_under_every_fault_on_an_unsteady_belt(tmp_path, plc_weighs):
    rig = Rig(tmp_path, legs=random_legs(2, 900), encoder=ENCODER, plc_weighs=plc_weighs)
    rig.soak(1)
    assert not any(rig.settle().values())
    assert rig.counts["passed"] > 50


@pytest.mark.parametrize(("jump", "code"), [(5000, "belt_too_fast"), (-5000, "belt_reversed")])
def test_a_count_that_jumps_sends_the_pieces_on_the_belt_to_recheck(tmp_path, jump, code):
    """The jump is one whole place on the belt."""
    rig = Rig(tmp_path, encoder=ENCODER)
    rig.run(8)
    rig.belts[0].encoder_start += jump
    rig.run(20)
    assert code in reason_codes(rig)
    assert rig.gated[-1].tracked.passes
    assert not any(rig.settle().values())


def test_an_encoder_that_has_come_off_the_belt_is_named(tmp_path, monkeypatch):
    rig = Rig(tmp_path, encoder=ENCODER)
    rig.run(8)
    stuck_s = rig.motion.travel_s(rig.now_s)
    monkeypatch.setattr(rig.motion, "travel_s", lambda _: stuck_s)
    rig.obeys_ready = False
    rig.run(6)
    (fault,) = rig.status.lanes[0].faults[:1]
    assert fault.reasons[0].code == "encoder_stuck"
    assert not any(rig.settle().values())


def test_a_plc_that_writes_no_count_is_named(tmp_path):
    rig = Rig(tmp_path, encoder=ENCODER)
    rig.has_encoder = False
    rig.run(4)
    (lane,) = rig.status.lanes
    assert (lane.ready, lane.faults[0].reasons[0].code) == (False, "encoder_silent")


def test_pieces_that_stood_too_long_go_to_recheck(tmp_path):
    rig = Rig(tmp_path, legs=[(8, 1), (10, 0)], encoder=ENCODER | {"longest_stop_s": 5})
    rig.run(30)
    assert set(reason_codes(rig)) == {"belt_stopped_too_long"}
    assert rig.gated[-1].tracked.passes


def test_a_lost_or_empty_weight_from_the_plc_costs_only_its_own_piece(tmp_path):
    rig = Rig(tmp_path, plc_weighs=True)
    rig.run(8)
    belt = rig.belts[0]
    lost, *_ = (due for due in belt.coming if due[1] == "weight_g")
    belt.coming.remove(lost)
    rig.run(5)
    due_s, name, weighing, animal = empty = next(d for d in belt.coming if d[1] == "weight_g")
    belt.coming[belt.coming.index(empty)] = due_s, name, replace(weighing, weight_g=0), animal
    rig.run(20)
    assert reason_codes(rig) == ["plc_weight_missing", "plc_weight_refused"]
    assert not any(rig.settle().values())


def lots(rig):
    return [tuple(row) for row in rig.reader.db.execute("SELECT name, ended_s IS NULL FROM lots")]


def test_the_plc_starts_a_lot_by_number_once_for_all_its_lanes(tmp_path):
    rig = Rig(tmp_path, lane_count=2)
    Control(rig.reader, "Ann").set_operator("lane0", "Ann")
    for number in (20270102, 7):
        for belt in rig.belts:
            belt.lot = number
        rig.run(6)
        rig.inject("kill -9", 1)
        rig.run(1)
        for belt in rig.belts:
            assert belt.inputs[At.LOT_ACK_HIGH] << 16 | belt.inputs[At.LOT_ACK_LOW] == number
    assert lots(rig) == [("20270102", 0), ("7", 1)]
    rows = rig.reader.db.execute("SELECT DISTINCT lot, operator FROM pieces WHERE lane = 'lane0'")
    assert list(map(tuple, rows)) == [("20270102", "Ann"), ("7", "Ann")]


def test_a_restart_does_not_undo_the_operators_later_lot(tmp_path):
    rig = Rig(tmp_path)
    rig.belts[0].lot = 7
    rig.run(2)
    Control(rig.reader, "Ann").start_lot("by hand", ["lane0"])
    rig.inject("kill -9", 1)
    rig.run(2)
    assert (rig.status.lanes[0].lot, rig.belts[0].inputs[At.LOT_ACK_LOW]) == ("by hand", 0)


def test_a_lot_that_is_asked_for_on_a_full_disk_starts_when_there_is_room(tmp_path):
    rig = Rig(tmp_path)
    rig.run(4)
    rig.belts[0].lot = 7
    assert not rig.inject("full disk", 2).lanes[0].ready
    rig.run(2)
    assert lots(rig) == [("7", 1)]
