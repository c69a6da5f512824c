import time
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catchline.devices import clock
from catchline.devices.base import DeviceError
from catchline.devices.config import make_device
from catchline.devices.serial.link import SerialLink
from catchline.devices.serial.text import TextDecoder
from tests.devices.peers import configured, opened, read_until


def text_config(**settings):
    return configured(kind="serial-text", port="unused", rate_hz=1000, **settings)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        (b"512,-4.5\r\n", []),
        (b"512 -4.5\n", []),
        (b"512\t-4.5\r", []),
        (b" 512; -4.5;\r\n\r\n", []),
        (b"left:512,right:-4.5\r\n", ["left", "right"]),
        (b"left: 512 right: -4.5\r\n", ["left", "right"]),
    ],
)
def test_lines_as_sketches_print_them(line, names):
    decoder = TextDecoder(text_config())
    samples = decoder.feed(b"2,3\nSensor ready\n" + line * 5)
    assert [sample.values for sample in samples] == [[512, -4.5]] * 3
    assert decoder.facts["channel_names"] == names


def test_a_real_whisker_log(shared):
    decoder = TextDecoder(text_config())
    samples = decoder.feed((shared / "formats/serial/whisker2_data.txt").read_bytes())
    assert decoder.facts["channel_names"] == ["Pin17"]
    assert samples[0].values == [1209]
    # Every 50 readings it prints an average and a row of stars, which are not samples.
    assert [sample.lost for sample in samples[1:47]] == [0] * 44 + [None, 0]


@pytest.mark.parametrize(
    "bad", [b"1,2,3", b"1", b"1,\xff2", b"nan,2", b"1,,2", b"1,2" + b" " * 5000]
)
def test_a_corrupt_line_is_a_gap(bad):
    samples = TextDecoder(text_config()).feed(b"1,2\n" * 5 + bad + b"\n1,2\n1,2\n")
    assert [sample.lost for sample in samples[1:]] == [0, None, 0]


def test_sequence_and_trigger_columns():
    decoder = TextDecoder(text_config(columns=["sequence", "a", "skip", "trigger"]))
    numbers = [0, 0, 0, 32767, -32768, -32764, -32763, 3]
    samples = decoder.feed(b"".join(b"%d,9,1,%d\n" % (n, n % 2) for n in numbers))
    assert [sample.lost for sample in samples] == [None, 0, 3, 0, None]
    assert samples[0][1:] == ([9], True)


def test_a_sum_column_catches_a_lost_digit():
    decoder = TextDecoder(text_config(columns=["a", "b", "sum"]))
    good, wrapped = b"512,488,1000\n", b"32767,2,-32767\n"
    samples = decoder.feed(good * 4 + b"52,488,1000\n" + good + wrapped)
    assert [(s.lost, s.values[0]) for s in samples[1:]] == [(None, 512), (0, 32767)]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b"512,488", b"52,488"),
        (b"512,488", b"512,48"),
        (b"512", b"512512"),
        (b"2.51,-0.40", b"251,-0.40"),
        (b"2.51,-0.40", b"2.51,0.40"),
    ],
)
def test_a_lost_character_is_a_gap_even_with_no_sum(cable, good, bad):
    with opened(kind="serial-text", port=cable.port, rate_hz=1000, silence_s=30) as device:
        cable.send(b"\n".join([good] * 9 + [bad] + [good] * 5 + [b""]))
        readings = read_until(device, lambda got: sum(len(r.block.rows) for r in got) >= 11)
    rows = np.concatenate([reading.block.rows for reading in readings])
    assert (rows == rows[0]).all()
    last = readings[-1].block
    assert last.first_index + len(last.rows) > len(rows) == 11


@pytest.mark.parametrize(
    "values", [[512] * 9 + [60, 61, 60], [99] * 9 + [100, 99], [512] * 9 + [90, 300, 450]]
)
def test_true_steps_and_flicker_pass(values):
    samples = TextDecoder(text_config()).feed(b"".join(b"%d\n" % value for value in values))
    assert [sample.values[0] for sample in samples] == values[3:]
    assert all(sample.lost == 0 for sample in samples[1:])


@given(st.binary(max_size=200) | st.text("019.,-:a \r\n").map(str.encode), st.integers(0, 200))
def test_any_bytes_give_finite_rows_however_they_are_cut(noise, cut):
    wire = b"1,2\n" * 4 + noise
    whole, split = TextDecoder(text_config()), TextDecoder(text_config())
    samples = whole.feed(wire)
    assert samples == split.feed(wire[:cut]) + split.feed(wire[cut:])
    assert all(len(s.values) == 2 and np.isfinite(s.values).all() for s in samples)


def test_a_pause_is_a_gap_without_any_sequence_number(cable):
    with opened(kind="serial-text", port=cable.port, rate_hz=1000, silence_s=30) as device:
        cable.send(b"1,2\n" * 4)
        (first,) = read_until(device)
        time.sleep(0.3)
        cable.send(b"3,4\n")
        (second,) = read_until(device)
    assert first.facts["rate_hz"] == 1000
    assert second.block.first_index > 250


@pytest.fixture
def sketch(monkeypatch):
    """Prints `lines` every 100 ms of a fast clock."""
    sketch = SimpleNamespace(now_s=1.0, lines=100)

    def receive(_):
        sketch.now_s += 0.1
        return b"1,2\n" * sketch.lines

    monkeypatch.setattr(clock, "now_s", lambda: sketch.now_s)
    monkeypatch.setattr(SerialLink, "open", lambda _: None)
    monkeypatch.setattr(SerialLink, "receive", receive)
    return sketch


@pytest.mark.parametrize("lines", [85, 115])
def test_a_wrong_rate_is_a_fault_until_it_is_mended(sketch, lines):
    device = make_device(text_config())
    device.open()
    assert all(device.read(1) for _ in range(200))
    device.open()
    sketch.lines = lines
    with pytest.raises(DeviceError, match=f"sends {lines}0 samples a second"):
        all(device.read(1) for _ in range(100))
    device.open()
    sketch.lines = 100
    assert not device.read(1)
    assert any(device.read(1) for _ in range(100))
