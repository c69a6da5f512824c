"""A dimming lamp, on the fast clock."""

import pytest

from catchline.cli.main import main
from catchline.line.control.changes import Control
from catchline.line.plc.registers import At
from catchline.line.telemetry.status import FaultCode
from tests.line.rig import Rig
from tests.line.tags import STATIONS


def passes(rig, seconds=8):
    rig.run(seconds)
    return {animal.tracked.passes for animal in list(rig.gated)[-4:]}


@pytest.mark.parametrize("dimming", [0.2, 2, 100])
def test_nothing_passes_under_a_dim_lamp_and_the_alarm_clears_after_a_repair(tmp_path, dimming):
    rig = Rig(tmp_path)
    rig.dimming = dimming
    assert passes(rig) == {True}
    (lane,) = rig.inject("dimming lamp", 70).lanes
    assert (lane.ready, lane.sensor_alarms) == (True, {"lamp": None})
    assert rig.belts[0].inputs[At.FAULT] == FaultCode.SENSOR
    assert passes(rig, 50) == {True}
    assert not any(rig.settle().values())


def test_an_alarm_outlasts_restarts_and_options_until_a_person_accepts_it(tmp_path, capsys):
    rig = Rig(tmp_path)
    accept = ["accept", str(tmp_path), "lane0", "--by", "Ann"]
    assert main(accept) == 2
    rig.faults.add("dimming lamp")
    assert passes(rig, 20) == {False}
    rig.dimming, rig.belts[0].lamp = 0, 185
    Control(rig.reader, "Ann").set_options("lane0", 0, {"size": "large"}, STATIONS)
    rig.inject("kill -9", 0)
    rig.run(0.3)
    assert rig.status.lanes[0].sensor_alarms == {"lamp": None}
    assert passes(rig, 20) == {False}
    assert "lamp has drifted" in rig.gated[-1].row["reason"]
    assert main([*accept[:-1], " "]) == 2
    assert main(accept) == 0
    rig.inject("kill -9", 0)
    assert passes(rig, 15) == {True}
    assert rig.status.lanes[0].sensor_alarms == {"lamp": "Ann"}

    rig.belts[0].lamp = 170
    assert passes(rig, 20) == {False}
    assert rig.inject("kill -9", 0).lanes[0].sensor_alarms == {"lamp": None}
    assert passes(rig) == {False}
    assert main(accept) == 0
    assert passes(rig, 30) == {True}

    rig.faults.clear()
    rig.run(60)
    rig.dimming = 2
    assert rig.inject("dimming lamp", 20).lanes[0].sensor_alarms == {"lamp": None}
