"""The compiled sketch in simavr, read through a pseudo-terminal by the real driver."""

import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

from tests.devices.peers import opened, read_until, tactile_frame

HERE = Path(__file__).parent
RUN_MS = 2000


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    build = tmp_path_factory.mktemp("firmware")
    subprocess.run(["make", "-sC", HERE.parents[1] / "firmware", f"BUILD={build}"], check=True)
    subprocess.run(["gcc", HERE / "board.c", "-lsimavr", "-o", build / "board"], check=True)
    return subprocess.check_output([build / "board", build / "tactile.elf", str(RUN_MS)])


def test_the_wire_keeps_up_with_1300_frames_a_second(sent):
    assert len(sent) / 8 / (RUN_MS / 1000) == pytest.approx(1300, abs=1.5)
    assert sent[8 * 100 : 8 * 101] == tactile_frame(100, sent[801], 818)


def test_voltages_and_trigger_reach_the_driver(sent, cable):
    count = len(sent) // 8
    with opened(kind="serial-frames", port=cable.port, silence_s=30) as device:
        threading.Thread(target=cable.send, args=[sent], daemon=True).start()
        readings = read_until(device, lambda got: sum(len(r.block.rows) for r in got) == count)
    last = readings[-1].block
    assert last.first_index + len(last.rows) == count  # No gap.
    volts = np.concatenate([reading.block.rows for reading in readings]) * 5 / 1023
    time_s = np.arange(1, count + 1) / 1300
    np.testing.assert_allclose(volts[:, 0], 2 * time_s, atol=0.008)
    np.testing.assert_allclose(volts[:, 1], 4, atol=0.005)
    triggered_s = time_s[np.concatenate([reading.block.trigger for reading in readings])]
    assert triggered_s[[0, -1]] == pytest.approx([0.3, 0.5], abs=0.002)
