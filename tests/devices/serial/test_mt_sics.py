import math
import os
from contextlib import closing

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from catchline.devices.base import DeviceError
from catchline.devices.serial.mt_sics import parse_reply
from catchline.devices.serial.weighing import Platform
from tests.devices.peers import ScaleServer, configured, opened, read_until, wait_until

SCALE = "catchline.devices.serial.scale"


@pytest.fixture(autouse=True)
def busy_machine(monkeypatch):
    monkeypatch.setattr(f"{SCALE}._STALL_S", 60)


@pytest.fixture
def server():
    with closing(ScaleServer()) as server:
        yield server


def weigh(*stays, zero_g=0.0, rate_hz=20):
    platform = Platform(configured(kind="mt-sics", port="unused"))
    readings = [zero_g] * 3
    for stay in stays:
        readings += [*stay, *[zero_g] * 3]
    found = (platform.add(g, g == zero_g, at / rate_hz) for at, g in enumerate(readings))
    return [weighing for weighing in found if weighing]


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        (b"S S     100.00 g", (100, True)),
        (b"S D      0.125 kg", (125, False)),
        (b"\x11S S      -0.02 g", (-0.02, True)),
        (b"S +", (math.inf, False)),
        (b"S -", (-math.inf, False)),
        (b"S I", None),
        (b"ES", None),
        (b'I4 A "1234"', None),
        (b"S S 12 PCS", None),
        (b"S S 1 00.00 g", None),
        (b"S S nan g", None),
        (b"S S 100.0", None),
    ],
)
def test_replies(line, reply):
    assert parse_reply(line) == reply


@given(st.binary(max_size=20), st.integers(0, 16), st.integers(0, 16))
def test_a_damaged_reply_never_raises(noise, start, removed):
    line = b"S S     100.00 g"
    reply = parse_reply(line[:start] + noise + line[start + removed :])
    assert reply is None or not math.isnan(reply[0])


@given(st.lists(st.floats(-1e12, 1e12) | st.sampled_from([0, 150, math.inf, -math.inf])))
def test_any_readings_give_a_weight_within_them_or_a_fault(readings):
    for weighing in weigh(readings):
        assert (weighing.weight_g is None) == bool(weighing.fault)
        assert weighing.fault or 20 <= weighing.weight_g <= max(readings) + 0.01


@given(st.integers(0, 15), st.integers(0, 17), st.integers(1, 3), st.text("0159.- ", max_size=2))
@example(4, 9, 1, "")  # The first 150.00 on the platform reads 10.00, and is stable.
def test_one_damaged_reply_never_gives_a_wrong_weight(index, start, removed, noise):
    lines = [b"S S %10.2f g" % grams for grams in [0] * 4 + [150] * 9 + [0] * 3]
    lines[index] = lines[index][:start] + noise.encode() + lines[index][start + removed :]
    platform = Platform(configured(kind="mt-sics", port="unused"))
    for at, reply in enumerate(filter(None, map(parse_reply, lines))):
        if (weighing := platform.add(*reply, at / 20)) and not weighing.fault:
            assert weighing.weight_g == pytest.approx(150, abs=1)


def test_moving_crabs_are_weighed_within_the_tolerance():
    rng = np.random.default_rng(0)
    kicks = (rng.random((200, 20)) < 0.08) * rng.normal(0, 40, (200, 20))
    stays = [[40, 110, *row, 100, 30] for row in 150 + rng.normal(0, 3, (200, 20)) + kicks]
    weights_g = np.array([w.weight_g for w in weigh(*stays) if not w.fault])
    assert len(weights_g) > 185
    assert np.abs(weights_g - 150).max() < 3
    assert weights_g.mean() == pytest.approx(150, abs=0.3)


@pytest.mark.parametrize(
    ("stay", "cause"),
    [
        ([150] * 6 + [290] * 20, "two animals"),
        ([150] * 20 + [290] * 6 + [150] * 6, "two animals"),
        ([150] * 8 + [0] + [152] * 8, "for a moment"),
        ([150] * 5 + [math.inf] + [150] * 5, "range"),
        ([100, 150], "only 2 readings"),
        ([30, 60, 90, 120, 150, 120, 90, 60, 30], "unsteady"),
    ],
)
def test_a_doubtful_stay_has_no_weight(stay, cause):
    (weighing,) = weigh(stay)
    assert weighing.weight_g is None
    assert cause in weighing.fault


def test_water_left_on_the_platform_is_taken_off():
    assert weigh([158] * 9, zero_g=8)[0].weight_g == 150


def test_an_animal_that_stays_is_weighed_once_and_a_knock_never():
    (weighing,) = weigh([500], [150] * 200)
    assert weighing.time_s - weighing.start_s == pytest.approx(2, abs=0.06)


def test_over_tcp(server):
    server.place([60, 149, 151, 150, 190, 150, 149, 151, 150, 70])
    with opened(kind="mt-sics", port=server.port, silence_s=30, longest_s=60) as scale:
        (weighing,) = read_until(scale)
    assert weighing.weight_g == pytest.approx(150, abs=0.5)
    wait_until(lambda: server.commands == [b"SIR\r\n", b"SI\r\n"])


def test_over_a_serial_port_a_load_seen_only_in_part_is_passed_over(cable):
    with opened(kind="mt-sics", port=cable.port, silence_s=30) as scale:
        assert os.read(cable.far, 16) == b"SIR\r\n"
        cable.send(b"".join(b"S S %10.3f kg\r\n" % kg * 5 for kg in (0.3, 0, 0.125, 0)))
        assert [weighing.weight_g for weighing in read_until(scale)] == [125]


@pytest.mark.parametrize(
    ("idle", "advice"),
    [(None, "No data.*power"), (b"ES", "No weight.*ES"), (b"S -", "No weight.*S -")],
)
def test_a_silent_or_refusing_scale_is_a_fault(server, idle, advice):
    server.idle = idle
    with (
        opened(kind="mt-sics", port=server.port, silence_s=1) as scale,
        pytest.raises(DeviceError, match=advice),
    ):
        read_until(scale)


def test_a_platform_that_never_empties_is_a_fault(server, monkeypatch):
    monkeypatch.setattr(f"{SCALE}._LONGEST_LOAD_S", 0)
    server.idle = b"S S      35.00 g"
    with (
        opened(kind="mt-sics", port=server.port, silence_s=30, longest_s=0.1) as scale,
        pytest.raises(DeviceError, match="zero it"),
    ):
        read_until(scale)


def test_weights_that_went_unread_are_dropped(server, monkeypatch):
    monkeypatch.setattr(f"{SCALE}._STALL_S", 0.05)
    server.place([150] * 5)
    with opened(kind="mt-sics", port=server.port, silence_s=30) as scale:
        wait_until(lambda: not server.script)
        with pytest.raises(DeviceError, match="went unread"):
            scale.read(1)
