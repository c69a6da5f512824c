import time

import pytest

from catchline.line.plc.registers import At
from catchline.line.setup.steps import LaneSteps, Proposal
from catchline.line.telemetry.status import FaultCode
from tests.devices.peers import wait_until
from tests.line.live import Live
from tests.line.rig import Rig


def test_no_piece_is_ok_during_setup_and_new_windows_apply_at_once(tmp_path):
    rig = Rig(tmp_path)
    rig.obeys_ready = False
    rig.run(8)

    def outcomes(seconds):
        rig.run(0.25)  # The loop's next look at the record.
        last_id = rig.reader.last_id()
        rig.run(seconds)
        rows = rig.reader.db.execute("SELECT outcome FROM pieces WHERE id > ?", (last_id,))
        return {outcome for (outcome,) in rows}

    def steps():
        return LaneSteps(rig.reader, "lane0")

    assert outcomes(2) == {"ok"}
    steps().start("Ann")
    assert outcomes(3) == {"fault"}
    assert not rig.status.lanes[0].ready
    steps().save("Ann", Proposal("windows", {"inputs.photo.after_s": [0.25, 0.35]}, {}))
    steps().finish("Ann")
    assert "ok" not in outcomes(6)

    # All between two looks, so that the loop never sees the lane held.
    steps().start("Ann")
    steps().roll_back("Ann")
    steps().finish("Ann")
    rig.obeys_ready = True
    assert "ok" in outcomes(15)
    assert not any(rig.settle().values())


@pytest.fixture
def line(tmp_path):
    line = Live(tmp_path)
    yield line
    line.close()


def test_a_running_line_is_set_up_and_held_by_a_scale_that_is_a_tenth_off(line, command):
    def setup(step, *words):
        return command("setup", step, line.folder, "tags", *words, "--by", "Ann")

    def weigh(grams):
        """Until the line has captured it. A busy machine may spoil a weighing."""

        def is_captured():
            wait_until(lambda: line.scale.idle)
            line.scale.place([grams] * 8)
            time.sleep(1)
            return f"weight_g {grams}\n" in command("setup", "signal", line.folder, "tags").out

        wait_until(is_captured)

    line.passes_again()
    setup("start")
    line.wait_for(At.FAULT, FaultCode.SETUP)
    assert not line.inputs[At.READY]
    for _ in range(30):
        assert not line.send().passes
        time.sleep(2.3)
        if (result := setup("windows", "--save")).status == 0:
            break
        if "of 5 pieces" not in result.err:
            setup("clear")
    assert "inputs.weight_g.after_s" in result.out, result.err
    # A busy machine would miss windows as narrow as these.
    assert setup("roll-back").status == 0

    weigh(200)
    reference = ("--true", "weight_g=200", "--without", "photo", "--without", "trace")
    assert setup("reference", *reference, "--save").status == 0
    assert setup("finish").status == 0
    line.passes_again()

    setup("start", "--check")
    weigh(220)
    assert setup("check").status == 1
    setup("finish", "--check")
    line.process.kill()
    line.process.wait()
    line.start()
    wait_until(lambda: line.inputs and line.inputs[At.FAULT] != FaultCode.SETUP)
    assert not line.send().passes
    wait_until(lambda: "read 220, and should read 200" in line.send().reason)
    assert not line.inputs[At.READY]

    setup("start", "--check")
    weigh(201)
    assert setup("check").status == 0
    line.passes_again()
