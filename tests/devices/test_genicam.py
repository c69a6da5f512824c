"""With viky.cti, the GenICam committee's simulated camera, which opens no socket.

Stand-ins for buffers and features cover the formats and the encoder that it lacks.
"""

import gc
import signal
import time
import weakref
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest

from catchline.devices import genicam
from catchline.devices.base import DeviceError
from catchline.devices.config import make_device
from catchline.devices.genicam import Delivery, frames_lost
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
        (PROFILER, "Range"),
        (PROFILER | {"features": RANGE, "encoder_chunk": "ChunkEncoderValue"}, "each profile"),
    ],
)
def test_mistakes_say_what_to_do(settings, message):
    with pytest.raises(DeviceError, match=message), opened(**settings) as device:
        read_until(device)


def test_a_quiet_camera_is_probed_and_silence_can_be_a_fault(monkeypatch):
    monkeypatch.setattr(genicam, "_PROBE_S", 0)
    with opened(**CAMERA, silence_s=0.5) as camera:
        camera._nodes.AcquisitionStop.execute()
        with pytest.raises(DeviceError, match="sent nothing"):
            read_until(camera, lambda _: False)


def test_the_simulated_ball_arrives_as_profiles_in_millimetres():
    with opened(**PROFILER, features=RANGE) as profiler:
        first, second = read_until(profiler, lambda got: len(got) == 2)
    assert first.facts == {"pitch_mm": 1.0}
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

    def __init__(self, mode, counts=()):
        self.mode = mode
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
        return SimpleNamespace(value=values[name])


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
    nodes = Features("UncalibratedC")
    with pytest.raises(DeviceError, match="z_scale_mm"):
        profiles(nodes, "Mono16", [[1]])
    settings = {"z_scale_mm": 0.005, "z_offset_mm": 86.16, "big_endian": True}
    rows = profiles(nodes, "Mono16", [[0, 0x0080]], **settings)
    np.testing.assert_allclose(rows.block.rows[0], [np.nan, 250])
