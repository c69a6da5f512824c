import time
from itertools import pairwise

import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from catchline.devices import stable_names
from catchline.devices.base import DeviceError
from catchline.devices.serial.frames import FrameDecoder
from tests.devices.peers import opened, read_until, tactile_frame

LAST = 2**19 - 1


def frames(sequences):
    return b"".join(tactile_frame(n, n % 1024, 7, n % 2) for n in sequences)


def indices(device, count):
    readings = read_until(device, lambda got: sum(len(r.block.rows) for r in got) >= count)
    return [r.block.first_index + at for r in readings for at in range(len(r.block.rows))]


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (10, 11, 0),
        (10, 267, 256),
        (LAST, 4096, 0),
        (LAST - 1, 4098, 3),
        (10, 10, None),
        (5000, 0, None),
        (LAST, 0, None),
        (LAST, 1, None),
        (10, 10 + 2**16 + 1, None),
    ],
)
def test_losses_wraps_and_resets(before, after, lost):
    assert FrameDecoder(3900).feed(frames([before, after]))[1].lost == lost


damage = st.lists(st.tuples(st.integers(0, 479), st.integers(0, 24), st.binary(max_size=12)))


@given(damage, st.integers(1, 64))
def test_damage_of_any_kind_is_a_gap_and_never_a_value(edits, chunk):
    wire = bytearray(frames(range(60)))
    for at, removed, added in edits:
        wire[at : at + removed] = added
    decoder = FrameDecoder(3900)
    chunks = [bytes(wire[at : at + chunk]) for at in range(0, len(wire), chunk)]
    samples = [sample for piece in chunks for sample in decoder.feed(piece)]
    assert [s.values[0] for s in samples] == [n for n in range(60) if frames([n]) in wire]
    assert all(s.values[1] == 7 and s.trigger == s.values[0] % 2 for s in samples)
    for before, after in pairwise(samples):
        assert after.lost in (None, after.values[0] - before.values[0] - 1)


def test_every_flipped_bit_is_caught():
    for bit in range(64):
        wire = bytearray(frames(range(3)))
        wire[8 + bit // 8] ^= 1 << bit % 8
        assert [s.lost for s in FrameDecoder(3900).feed(bytes(wire))] == [None, 1]


def test_lost_frames_and_a_reset_are_gaps(cable):
    with opened(kind="serial-frames", port=cable.port, silence_s=30) as device:
        cable.send(frames([5, 6, 9, 10, 0, 1]))
        found = indices(device, 6)
    assert found[:4] == [0, 1, 4, 5]
    assert found[5] - 1 == found[4] > 6


def test_unplugging_is_a_fault_and_then_a_gap(cable):
    with opened(kind="serial-frames", port=cable.port, silence_s=30) as device:
        cable.send(frames([5, 6]))
        assert indices(device, 2) == [0, 1]
        cable.unplug()
        with pytest.raises(DeviceError, match="cable"):
            read_until(device)
        device.close()
        with pytest.raises(DeviceError, match="Cannot open"):
            device.open()
        cable.plug()
        device.open()
        cable.send(frames([7]))
        assert indices(device, 1)[0] > 2


def test_a_whole_cycle_cannot_pass_while_nobody_reads(cable):
    with opened(kind="serial-frames", port=cable.port, silence_s=0.05) as device:
        time.sleep(0.06)
        cable.send(frames([5]))
        with pytest.raises(DeviceError, match="No data"):
            device.read(1)


def test_the_wrong_sketch_is_named(cable):
    with opened(kind="serial-frames", port=cable.port, silence_s=1.5) as device:
        cable.send(b"512,488\r\n")
        with pytest.raises(DeviceError, match=r"512,488.*baud"):
            read_until(device)


def test_two_lanes_cannot_share_a_port(cable):
    settings = {"kind": "serial-frames", "port": cable.port}
    with opened(**settings), pytest.raises(DeviceError, match="other program"), opened(**settings):
        pass


def test_a_port_with_an_adjustable_buffer_gets_one_for_many_seconds(cable, monkeypatch):
    sizes = []  # Pyserial has this method on Windows only.
    monkeypatch.setattr(serial.Serial, "set_buffer_size", sizes.append, raising=False)
    with opened(kind="serial-frames", port=cable.port):
        assert sizes[0] / (8 * 1300) > 10


def test_a_numbered_port_is_refused_while_another_could_take_its_number(
    cable, tmp_path, monkeypatch
):
    monkeypatch.setattr(stable_names, "DEV", tmp_path)
    (links := tmp_path / "serial/by-path").mkdir(parents=True)
    numbered = str(cable.link.resolve())
    (links / "usb-1").symlink_to(numbered)
    with opened(kind="serial-frames", port=numbered):
        (links / "usb-2").symlink_to(f"{numbered}999")
    with (
        pytest.raises(DeviceError, match="by-path/usb-1"),
        opened(kind="serial-frames", port=numbered),
    ):
        pass
    with opened(kind="serial-frames", port=str(links / "usb-1")) as device:
        cable.send(frames([5]))
        assert indices(device, 1) == [0]
