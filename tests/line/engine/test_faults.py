"""Each fault on a fast clock. test_service.py injects the same into real processes and drivers."""

import gc
from collections import Counter

import pytest

from catchline.line.plc.handshake import BUFFER_SIZE, CLOCK_HZ, CLOCK_WRAP, LAST_NUMBER
from catchline.line.plc.registers import At
from catchline.line.record.queries import lots
from catchline.line.record.totals import EVERY_PIECE
from catchline.line.telemetry.status import FaultCode
from tests.line.rig import Rig


def test_every_animal_passes_when_nothing_is_wrong(tmp_path):
    rig = Rig(tmp_path, lane_count=2)
    rig.run(20)
    assert not any(rig.settle().values())
    assert rig.counts["passed"] == rig.counts["animals"] == rig.counts["rows"] > 70
    assert not any(lane.losses or lane.faults for lane in rig.status.lanes)


# The fault that the PLC and the page are shown, and the trace that is left.
SIGNS = {
    "corrupt bytes": (None, "Samples were lost"),
    "lost samples": (None, "Samples were lost"),
    "stale frame": (FaultCode.OUT_OF_STEP, "No reading of photo"),
    "missing photo": (FaultCode.OUT_OF_STEP, "No reading of photo"),
    "half a file": (None, "cut short"),
    "unplugged serial": (FaultCode.DEVICE, "trace does not work. It is silent"),
    "silent scale": (FaultCode.DEVICE, "weight_g does not work. It is silent"),
    "lost PLC": (FaultCode.PLC_SILENT, "unseen"),
    "deaf PLC": (FaultCode.OVERRUN, "undelivered"),
    "hung worker": (None, "within the deadline"),
    "killed worker": (FaultCode.WORKER, "It died"),
    "full disk": (FaultCode.RECORD, "unrecorded"),
    "kill -9": (None, "unseen"),
}


@pytest.mark.parametrize("fault", SIGNS)
def test_a_fault_is_never_a_pass_and_the_line_recovers(tmp_path, fault):
    rig = Rig(tmp_path)
    rig.run(5)
    rig.obeys_ready = False
    rig.faults.add(fault)
    rig.run(0 if fault in ("full disk", "kill -9") else 3)
    first = rig.counts["animals"]
    status = rig.inject(fault, 8)
    during = range(first, rig.counts["animals"] - 4)
    rig.obeys_ready = True
    rig.run(20)

    assert not any(rig.settle().values())
    assert len(during) > 8
    assert not any(rig.gated[index].tracked.passes for index in during)
    assert all(animal.tracked.passes for animal in list(rig.gated)[-8:])
    code, trace = SIGNS[fault]
    assert [fault.code for fault in status.lanes[0].faults][:1] == [code] * bool(code)
    reasons = " ".join(row[0] for row in rig.reader.db.execute("SELECT reason FROM pieces"))
    assert trace in reasons or rig.status.lanes[0].losses[trace] > 0
    assert rig.status.lanes[0].ready
    assert not rig.status.lanes[0].faults


def test_a_deaf_plc_fills_the_buffer_and_finds_no_ok_waiting(tmp_path):
    rig = Rig(tmp_path)
    rig.run(5)
    rig.inject("deaf PLC", 10)
    inputs = rig.belts[0].inputs
    assert (inputs[At.BUFFERED], inputs[At.OVERRUN], inputs[At.CODE]) == (BUFFER_SIZE, 1, 0)
    assert rig.reader.db.execute("SELECT total(undelivered) FROM pieces").fetchone()[0] > 0


@pytest.mark.parametrize("is_killed", [False, True])
def test_only_what_the_plc_took_is_counted_as_ok(tmp_path, is_killed):
    rig = Rig(tmp_path)
    rig.run(5)
    rig.faults.add("deaf PLC")
    rig.run(0.6 if is_killed else 10)
    if is_killed:
        rig.inject("kill -9", 0)
    rig.faults.clear()
    rig.settle()
    counts = Counter()
    for total in lots.totals(rig.reader, 0, ["lane0"]):
        counts[total.outcome] += total.piece_count * (total.measure == EVERY_PIECE)
    assert counts["undelivered"] > 0
    assert counts["ok"] + counts["undelivered"] >= rig.counts["passed"] >= counts["ok"]
    assert counts.total() == rig.counts["rows"]


@pytest.mark.parametrize("steps", range(10))
def test_a_kill_at_any_moment_loses_nothing_uncounted(tmp_path, steps):
    rig = Rig(tmp_path)
    rig.run(5 + steps * 0.05)
    rig.inject("kill -9", 0.05)
    rig.run(5)
    assert not any(rig.settle().values())
    numbers = [row[0] for row in rig.reader.db.execute("SELECT number FROM pieces")]
    assert numbers == sorted(set(numbers))
    assert len(numbers) + rig.counts["unseen"] == rig.counts["animals"]


def test_the_piece_number_and_the_clock_wrap(tmp_path):
    rig = Rig(tmp_path, start_s=3 * CLOCK_WRAP / CLOCK_HZ - 5)
    rig.belts[0].plc.number = LAST_NUMBER - 3
    rig.run(10)
    assert not any(rig.settle().values())
    assert rig.counts["passed"] == rig.counts["animals"]
    assert {LAST_NUMBER, 1} <= {animal.tracked.number for animal in list(rig.gated)[-40:]}


def test_a_soak_under_every_fault_stays_safe_and_flat(tmp_path):
    rig = Rig(tmp_path, lane_count=2, budget_gb=0.0001)
    rig.soak(1)
    gc.collect()
    objects = len(gc.get_objects())
    rig.soak(2 * rig.counts["animals"])
    assert not any(rig.settle().values())
    assert rig.counts["passed"] > rig.counts["animals"] / 2
    gc.collect()
    assert len(gc.get_objects()) - objects < 1000


def test_the_rig_notices_a_result_on_the_wrong_piece(tmp_path):
    rig = Rig(tmp_path)
    rig.run(5)
    _, _, _, animal = rig.belts[0].coming[-1]
    animal.serial += 1
    assert rig.settle()["on the wrong piece"] == 1
