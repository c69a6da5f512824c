"""With viky.cti, the GenICam committee's simulated camera, which opens no socket.

Stand-ins for buffers and features cover the formats and the encoder that it lacks.
"""

import gc
import signal
import struct
import time
import weakref
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest
from genicam.genapi import NodeMap
from harvesters.core import Buffer

from catchline.devices.base import DeviceError
from catchline.devices.config import make_device
from catchline.devices.genicam import acquisition
from catchline.devices.genicam.acquisition import Delivery, frames_lost
from tests.devices.peers import configured, opened, read_until

VIKY = {"producer": str(files("genicam") / "viky.cti"), "serial_number": "0"}
CAMERA = {"kind": "genicam-camera", **VIKY}
PROFILER = {"kind": "genicam-profiler", **VIKY}
RANGE = {"ComponentSelector": "Range", "ComponentEnable": True}


def fresh(camera):
    return read_until(camera, lambda got: got and not got[-1].fault)[-1]


def test_two_cameras_share_a_producer_and_reconnect_alone():
    handler = signal.getsignal(signal.SIGINT)
    with opened(**CAMERA) as red, opened(**CAMERA | {"serial_number": "2"}) as blue:
        assert signal.getsignal(signal.SIGINT) is handler
        fresh(blue)
        blue.close()
        blue.open()
        after = fresh(blue)
        assert after.image.mean((0, 1)).argmax() == 2
        assert fresh(red).image.mean((0, 1)).argmax() == 0


def test_a_closed_camera_lets_its_memory_go():
    with opened(**CAMERA) as camera:
        fresh(camera)
        held = [weakref.ref(camera._acquirer), weakref.ref(camera._nodes)]
    del camera
    gc.collect()
    assert [reference() for reference in held] == [None, None]


def test_frames_carry_the_devices_count_and_time(monkeypatch):
    with opened(**CAMERA) as camera:
        first = fresh(camera)
        # The simulated camera has no clock.
        monkeypatch.setattr(Buffer, "timestamp_ns", 2_500_000_000)
        second = fresh(camera)
    assert second.number > first.number
    assert (first.device_time_s, second.device_time_s) == (None, 2.5)


def test_a_camera_left_on_single_frames_is_set_to_continuous(monkeypatch):
    # The simulated camera's mode is fixed.
    mode = SimpleNamespace(value="SingleFrame")
    monkeypatch.setattr(NodeMap, "AcquisitionMode", mode, raising=False)
    with opened(**CAMERA) as camera:
        assert len(read_until(camera, lambda got: len(got) == 3)) == 3
    assert mode.value == "Continuous"
    monkeypatch.setattr(
        acquisition.GenicamDevice, "_set", lambda *call: setattr(mode, "value", call[2])
    )
    single = {"AcquisitionMode": "SingleFrame"}
    with pytest.raises(DeviceError, match="would stop"), opened(**CAMERA, features=single):
        pass


def test_of_several_streams_one_is_read_and_every_buffer_goes_back(monkeypatch):
    with opened(**CAMERA) as camera:
        # The simulated camera has one stream, so every other buffer plays the second.
        fetch = camera._acquirer.try_fetch
        monkeypatch.setattr(
            camera._acquirer, "try_fetch", lambda timeout: [fetch(timeout=5), fetch(timeout=5)]
        )
        frames = read_until(camera, lambda got: len(got) == 18)
    assert frames[-1].number >= 35  # More than there are buffers.


def test_features_are_set():
    with opened(**CAMERA, features={"PixelFormat": "Mono8", "Width": 320}) as camera:
        assert fresh(camera).image.shape == (400, 320)


def test_frames_that_waited_are_refused():
    with opened(**CAMERA) as camera:
        first = fresh(camera)
        time.sleep(2)
        frames = read_until(camera, lambda got: got and not got[-1].fault)
    assert frames[0].image is None
    assert frames[0].time_s < first.time_s + 0.01


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (CAMERA | {"serial_number": "77"}, r"number 77 \(it has: 0, 1, 2\)"),
        (CAMERA | {"producer": "absent.cti"}, "vendor's SDK"),
        (CAMERA | {"features": {"Wdith": 3}}, "Wdith"),
        (CAMERA | {"features": {"Width": 10**7}}, "Width = 10000000"),
        (CAMERA | {"stream": 1}, "has 1 streams"),
        (PROFILER, "Range"),
        (PROFILER | {"features": RANGE, "encoder_chunk": "ChunkEncoderValue"}, "each profile"),
    ],
)
def test_mistakes_say_what_to_do(settings, message):
    with pytest.raises(DeviceError, match=message), opened(**settings) as device:
        read_until(device)


def test_a_quiet_camera_is_probed_and_silence_can_be_a_fault(monkeypatch):
    monkeypatch.setattr(acquisition, "_PROBE_S", 0)
    with opened(**CAMERA, silence_s=0.5) as camera:
        camera._nodes.AcquisitionStop.execute()
        with pytest.raises(DeviceError, match="sent nothing"):
            read_until(camera, lambda _: False)


def test_the_simulated_ball_arrives_as_profiles_in_millimetres():
    with opened(**PROFILER, features=RANGE) as profiler:
        first, second = read_until(profiler, lambda got: len(got) == 2)
    assert first.facts == {"pitch_mm": 1.0, "first_point_mm": 0.0}
    assert first.block.rows.shape == (400, 400)
    assert second.block.first_index % 400 == 0 < second.block.first_index
    assert np.nanmax(first.block.rows) == pytest.approx(41, abs=1)


def test_frame_ids():
    pairs = [(4, 5), (4, 8), (65535, 1), (65535, 65536), (9, 1), (9, 9)]
    assert [frames_lost(*pair) for pair in pairs] == [0, 3, 0, 0, 1, 1]


def component(data_format, values, padding=0):
    values = np.atleast_3d(values)
    height, width, depth = values.shape
    return SimpleNamespace(
        data_format=data_format,
        data=np.pad(values.reshape(height, -1), ((0, 0), (0, padding))).ravel(),
        width=width,
        height=height,
        delivered_image_height=0,
        num_components_per_pixel=depth,
        x_padding=padding * values.itemsize,
    )


@pytest.mark.parametrize("order", ["RGGB", "GRBG", "GBRG", "BGGR"])
def test_bayer_orders(order):
    cell = np.array([{"R": 200, "G": 100, "B": 30}[letter] for letter in order], np.uint8)
    mosaic = component(f"Bayer{order[:2]}8", np.tile(cell.reshape(2, 2), (4, 4)), padding=3)
    frame = make_device(configured(**CAMERA))._reading([mosaic], None, Delivery(0, 0, 0))
    assert frame.image[4, 4].tolist() == [200, 100, 30]


class Features:
    """A line-scan profiler's node map, as the naming convention lays it out."""

    def __init__(self, mode, counts=(), **changes):
        self.mode, self.changes = mode, changes
        self.Scan3dCoordinateSelector = SimpleNamespace(value="CoordinateA")
        self.ChunkScanLineSelector = line = SimpleNamespace(value=0)
        self.ChunkEncoderValue = type(
            "Node", (), {"value": property(lambda _: counts[line.value])}
        )()

    def __getattr__(self, name):
        across = self.Scan3dCoordinateSelector.value == "CoordinateA"
        values = {
            "Scan3dDistanceUnit": "Millimeter",
            "Scan3dOutputMode": self.mode,
            "Scan3dCoordinateScale": 0.25 if across else 0.01,
            "Scan3dCoordinateOffset": -5 if across else 100,
            "Scan3dInvalidDataFlag": True,
            "Scan3dInvalidDataValue": 65535,
        }
        if (value := (values | self.changes).get(name)) is None:
            raise AttributeError(name)
        return SimpleNamespace(value=value)


def profiles(nodes, data_format, values, lost=0, **settings):
    profiler = make_device(configured(**PROFILER, **settings))
    profiler._prepare(nodes)
    buffer = [component(data_format, np.array(values, np.uint16), padding=1)]
    return profiler._reading(buffer, nodes, Delivery(0, 0, lost))


def test_rectified_profiles_with_an_encoder_that_wraps():
    nodes = Features("RectifiedC_Linescan", [65530, 4, 65535])
    settings = {"encoder_chunk": "ChunkEncoderValue", "encoder_bits": 16}
    rows = profiles(nodes, "Coord3D_C16", [[0, 500, 65535]] * 3, lost=2, **settings)
    np.testing.assert_allclose(rows.block.rows[0], [100, 105, np.nan])
    assert rows.block.encoder_counts.tolist() == [65530, 65540, 65535]
    assert (rows.block.first_index, rows.facts) == (6, {"pitch_mm": 0.25})


def test_uneven_points_are_spaced_evenly_and_holes_stay():
    x = np.array([20, 18, 16, 6, 3, 2, 0])
    points = np.stack([x, 100 * x], axis=1)[None]
    rows = profiles(Features("CalibratedAC_Linescan"), "Coord3D_AC16", points, pitch_mm=0.5)
    heights_mm = rows.block.rows[0] - 100
    np.testing.assert_allclose(heights_mm[[0, 1, 2, 3, 9, 10]], [0, 2, 4, 6, 18, 20], atol=1e-4)
    assert np.isnan(heights_mm[4:8]).all()


def test_uncalibrated_heights_need_a_scale_and_zero_is_missing():
    nodes = Features("UncalibratedC", Scan3dInvalidDataFlag=False)
    with pytest.raises(DeviceError, match="z_scale_mm"):
        profiles(nodes, "Mono16", [[1]])
    settings = {"z_scale_mm": 0.005, "z_offset_mm": 86.16, "big_endian": True}
    rows = profiles(nodes, "Mono16", [[0, 0x0080]], **settings)
    np.testing.assert_allclose(rows.block.rows[0], [np.nan, 250])


@pytest.mark.parametrize(("mode", "offset_mm"), [("UncalibratedC", 0), ("RectifiedC", 100)])
def test_a_given_scale_keeps_the_devices_missing_value_and_offset(mode, offset_mm):
    nodes = Features(mode, Scan3dInvalidDataValue=2047)
    rows = profiles(nodes, "Coord3D_C16", [[0, 100, 2047]], z_scale_mm=0.1)
    np.testing.assert_allclose(rows.block.rows[0] - offset_mm, [0, 10, np.nan])


@pytest.mark.parametrize(("unit", "mm"), [(None, 1), ("Meter", 1000), ("Inch", 25.4)])
def test_units_apply_to_heights_and_to_x(unit, mm):
    nodes = Features("CalibratedAC_Linescan", Scan3dDistanceUnit=unit)
    rows = profiles(nodes, "Coord3D_AC16", [[[4, 300], [2, 200], [0, 100]]])
    np.testing.assert_allclose(rows.block.rows[0] / mm, [101, 102, 103], rtol=1e-5)
    assert rows.facts == pytest.approx({"pitch_mm": 0.5 * mm, "first_point_mm": -5 * mm})


def test_x_that_is_no_length_is_refused_and_not_ignored():
    nodes = Features("CalibratedAC_Linescan", Scan3dDistanceUnit="Pixel")
    with pytest.raises(DeviceError, match="each point's x"):
        profiles(nodes, "Coord3D_AC16", [[[0, 1], [5, 1]]], z_scale_mm=0.1)


def gocator_image(layout):
    """Three profiles of 50 points, in an image with room for five of 64."""
    heights = np.zeros((5, 64), np.uint16)
    heights[:3, :50], heights[1, 7] = 32768 + 1000, 0
    stamps = [1, 7, 0, 0, 0, 0, -12_000_000, 500_000, 0, 400_000, -32768 * 10_000, 10_000, 50, 3]
    packed = struct.pack(">15q", *stamps, layout == "intensity")
    row, bright = np.pad(struct.unpack(">60H", packed), (0, 4)), np.full((5, 64), 51200)
    if layout == "rgb":
        return "RGB16", np.dstack([heights, bright, np.vstack([row, np.zeros((4, 64))])])
    return "Mono16", np.vstack([heights, *[bright] * (layout == "intensity"), row])


@pytest.mark.parametrize("layout", ["heights", "intensity", "rgb"])
def test_a_gocators_stamps_give_the_scales_and_are_no_heights(layout):
    rows = profiles(SimpleNamespace(), *gocator_image(layout))
    assert rows.facts == {"first_point_mm": -12, "pitch_mm": 0.5, "step_mm": 0.4}
    assert rows.block.rows.shape == (3, 50)
    np.testing.assert_allclose(rows.block.rows, 10, atol=1e-3)


def test_a_gocator_image_without_stamps_is_refused():
    nodes = Features(None, DeviceVendorName="LMI Technologies")
    with pytest.raises(DeviceError, match="no stamps"):
        profiles(nodes, "Mono16", np.ones((4, 64)), z_scale_mm=0.01)
