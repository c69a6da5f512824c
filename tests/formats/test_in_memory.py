"""An array reads as the file that holds it, and a DataFrame as the sheet."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal
from PIL import Image

from catchline.core.errors import InputError
from catchline.formats.images import read_image
from catchline.formats.sheets import read_sheet
from catchline.formats.surfaces import read_surface
from catchline.formats.waveforms import read_waveform
from tests.formats.samples import COLUMNS

RNG = np.random.default_rng(0)
STROKE = RNG.normal(0, 1, (2, 100))
SCAN = np.where(RNG.random((30, 40)) < 0.1, 0, RNG.normal(250, 5, (30, 40))).astype(np.float32)
RGB = RNG.integers(0, 256, (20, 30, 3), np.uint8)


@pytest.mark.parametrize("convert", [np.copy, np.ndarray.tolist])
@pytest.mark.parametrize(
    ("read", "array"), [(read_waveform, STROKE), (read_surface, SCAN), (read_surface, SCAN[:, :3])]
)
def test_an_array_reads_as_its_npy_and_stays_unchanged(tmp_path, read, array, convert):
    np.save(tmp_path / "a.npy", array)
    given = convert(array)
    assert_equal(astuple(read(given)), astuple(read(tmp_path / "a.npy")))
    assert_array_equal(given, array)


def test_masked_points_are_missing():
    masked = np.ma.masked_array(SCAN + 200, SCAN == 0)
    assert_array_equal(np.isnan(read_surface(masked).z_mm), SCAN == 0)


def test_a_stroke_as_a_data_frame_keeps_its_names():
    waveform = read_waveform(pd.DataFrame({"time_s": np.arange(100) / 1300, "a (mV)": STROKE[0]}))
    assert (waveform.rate_hz, waveform.channel_units) == (1300, ("mV",))


@pytest.mark.parametrize("pixels", [RGB, RGB[..., 0]], ids=["rgb", "grey"])
@pytest.mark.parametrize(
    "convert", [np.ndarray.tolist, Image.fromarray, np.atleast_3d, lambda pixels: pixels / 255]
)
def test_photos(pixels, convert):
    assert_array_equal(read_image(convert(pixels)), pixels, strict=True)


def test_a_pil_image_is_turned_upright_but_not_changed():
    image = Image.fromarray(RGB)
    image.getexif()[0x0112] = 6
    assert_array_equal(read_image(image), np.rot90(RGB, -1))
    assert_array_equal(image, RGB)


@pytest.mark.parametrize(
    ("read", "given", "code"),
    [
        (read_waveform, [[1, 2], [3]], "array_not_numbers"),
        (read_waveform, ["a.csv", "b.csv"], "array_not_numbers"),
        (read_waveform, [], "recording_empty"),
        (read_waveform, np.broadcast_to(0.0, (10**10, 2)), "too_many_samples"),
        (read_image, RGB.T, "image_shape"),
        (read_image, RGB * np.nan, "image_levels"),
        (read_surface, SCAN.astype(np.uint16), "scan_raw_counts"),
        (read_surface, [], "scan_shape"),
    ],
    ids=range(8),
)
def test_refusals(read, given, code):
    with pytest.raises(InputError, match=r"^<(list|ndarray)>") as refusal:
        read(given)
    assert refusal.value.reasons[0].code == code


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pd.DataFrame.convert_dtypes])
def test_a_data_frame_reads_as_its_sheet(tmp_path, monkeypatch, convert):
    monkeypatch.chdir(tmp_path)
    cells = {"File": ["a.csv", None, "c.csv"], "Weight (kg)": [0.1845, np.nan, -1.5]}
    cells |= {"shell": [True, False, pd.NA], "group": [1, 2, np.nan], 7: ["x", "y", "z"]}
    frame = convert(pd.DataFrame(cells, pd.Index([5, 6, 7], name="id")))
    frame.to_csv("sheet.csv", float_format="%g")
    rows = read_sheet(frame, COLUMNS)
    assert rows == read_sheet(tmp_path / "sheet.csv", COLUMNS)
    assert rows[0].cells == {"file": tmp_path / "a.csv", "weight_g": 184.5, "shell": True}


def test_a_data_frame_may_hold_arrays():
    given = [STROKE, STROKE.tolist(), Image.fromarray(RGB)]
    rows = read_sheet(pd.DataFrame([{"file": cell} for cell in given]), COLUMNS)
    assert [row.id for row in rows] == ["1", "2", "3"]
    assert all(row.cells["file"] is cell for row, cell in zip(rows, given, strict=True))
