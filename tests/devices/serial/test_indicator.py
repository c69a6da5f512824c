import math
import os

import pytest
from pydantic import ValidationError

from catchline.devices.base import DeviceError
from catchline.devices.serial import scale
from catchline.devices.serial.indicator import parse_line
from tests.devices.peers import Cable, configured, opened, read_until


@pytest.fixture
def cable(tmp_path, monkeypatch):
    monkeypatch.setattr(scale, "_STALL_S", 60)
    yield (cable := Cable(tmp_path / "indicator"))
    cable.unplug()


@pytest.mark.parametrize(
    ("line", "settings", "weight"),
    [
        (b"245.5", {"unit": "g"}, (245.5, True)),
        (b"ST,GS,+  0.245kg", {"unit": "lb"}, (245, True)),
        (b"US,NT,+00123.4  g", {}, (123.4, False)),
        (b"\x02-   1.5 g\x03", {}, (-1.5, True)),
        (b"   0,245 KG ?", {}, (245, False)),
        (b"OL,GS,+9999.9 g", {}, (math.inf, False)),
        (b"0017 12:30 NET 245 g", {"pattern": r"NET (.*)"}, (245, True)),
        (b"0017 12:30 NET 245 g", {}, None),
        (b"245.5", {}, None),
        (b"12 pcs", {"unit": "g"}, None),
        (b"1,250 g", {}, None),
        (b"2 45.5 g", {}, None),
        (b".5 kg", {}, None),
        (b"- N 5 g", {}, None),
    ],
)
def test_lines(line, settings, weight):
    assert parse_line(configured(kind="indicator", port="unused", **settings), line) == weight


def test_a_stream_gives_one_weight_for_each_stay(cable):
    with opened(kind="indicator", port=cable.port, unit="kg", silence_s=30) as device:
        for kg in (0, 0, 0, 0, 0.1, *[0.245] * 12, 0, 0, 0, *[0.18] * 12, 0, 0):
            os.write(cable.far, b"%8.3f\r\n" % kg)
        weighings = read_until(device, lambda found: len(found) == 2)
    assert [weighing.weight_g for weighing in weighings] == [245, 180]


def test_a_checkweigher_may_be_silent_and_its_first_line_counts(cable):
    with opened(kind="indicator", port=cable.port, prints="once", silence_s=0.1) as device:
        assert device.read(0.3) == device.read(0) == []
        os.write(cable.far, b"245.0 g\r\nNET WEIGHT\r\nUS 200 g\r\n2#5.0 g\r\n0 g\r\n180 g\r\n")
        weighings = read_until(device, lambda found: len(found) == 5)
    assert [weighing.weight_g for weighing in weighings] == [245, None, None, None, 180]
    assert weighings[2].fault.code == "indicator_weight_refused"


def test_lines_with_no_unit_say_what_to_set(cable):
    with opened(kind="indicator", port=cable.port, silence_s=1) as device:
        os.write(cable.far, b"245.0\r\n" * 3)
        with pytest.raises(DeviceError, match="set unit"):
            read_until(device)


def test_a_pattern_needs_its_group():
    with pytest.raises(ValidationError, match="exactly one"):
        configured(kind="indicator", port="unused", pattern="NET")
