import io

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

from catchline.core.errors import InputError
from catchline.formats.images import decode_image, read_image, write_image

RGB = cv2.resize(np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8), (64, 48))
GREY = RGB[..., 1].copy()


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("pixels", [RGB, GREY], ids=["rgb", "grey"])
@pytest.mark.parametrize("suffix", [".png", ".BMP", ".tif", ".jpg"])
def test_a_written_photo_reads_back(tmp_path, pixels, suffix):
    write_image(tmp_path / f"蟹{suffix}", pixels)
    back = read_image(tmp_path / f"蟹{suffix}")
    assert (back.dtype, back.shape) == (np.uint8, pixels.shape)
    assert np.abs(back - pixels.astype(int)).mean() <= (3 if suffix == ".jpg" else 0)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "L"), ("JPEG", "CMYK"), ("PNG", "RGB"), ("PNG", "P")]
    + [("TIFF", mode) for mode in ("RGB", "L", "CMYK")],
)
def test_exif_turns_it_upright_once(kind, mode, orientation):
    image = Image.fromarray(RGB).convert(mode)
    image.getexif()[0x0112] = orientation
    pixels = decode_image(saved(image, kind, exif=image.getexif()), "photo")
    upright = np.array(ImageOps.exif_transpose(image).convert("L" if mode == "L" else "RGB"), int)
    assert pixels.shape == upright.shape
    assert np.abs(pixels - upright).mean() < 5


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("pixels", [RGB, GREY], ids=["rgb", "grey"])
@pytest.mark.parametrize("full", [255, 1023, 4095, 255 * 16, 255 * 256, 65535])
def test_deep_photos_equal_the_8_bit_one(suffix, pixels, full):
    deep = np.rint(pixels * (full / 255)).astype(np.uint16)
    data = cv2.imencode(suffix, deep[..., ::-1] if deep.ndim == 3 else deep)[1].tobytes()
    assert_array_equal(decode_image(data, "photo"), pixels)


def test_a_dark_16_bit_photo_is_not_brightened():
    dark = GREY // 8
    data = saved(Image.fromarray(dark.astype(np.uint16) * 257), "PNG")
    assert_array_equal(decode_image(data, "photo"), dark)


def test_float_tiff():
    data = saved(Image.fromarray(GREY / np.float32(255)), "TIFF")
    assert_array_equal(decode_image(data, "photo"), GREY)


@pytest.mark.parametrize("clear_columns", [0, 10])
def test_what_is_transparent_is_white(clear_columns):
    rgba, expected = np.dstack([RGB, np.full_like(GREY, 255)]), RGB.copy()
    rgba[:, :clear_columns, 3], expected[:, :clear_columns] = 0, 255
    assert_array_equal(decode_image(saved(Image.fromarray(rgba), "PNG"), "photo"), expected)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.95])
def test_a_half_written_photo_is_refused(kind, share):
    data = saved(Image.fromarray(RGB), kind)
    with pytest.raises(InputError, match=r"^frame 7.*(cut short|damaged)"):
        decode_image(data[: int(share * len(data))], "frame 7")


def test_a_jpeg_padded_to_its_final_size_is_refused():
    data = saved(Image.fromarray(RGB), "JPEG")
    with pytest.raises(InputError, match="cut short"):
        decode_image(data[:-200] + bytes(200), "photo")
    assert decode_image(data + b"a phone's trailer", "photo").shape == RGB.shape


def test_what_is_no_photo(tmp_path):
    (tmp_path / "text.jpg").write_text("Not found")
    for name, cause in [("text.jpg", "not a JPEG"), ("none.jpg", "not exist"), (".", "folder")]:
        with pytest.raises(InputError, match=cause):
            read_image(tmp_path / name)


def test_real_photos_agree_with_pillow(shared):
    paths = sorted((shared / "crab/backs/photos").iterdir())
    opaque = [path for path in paths if not Image.open(path).has_transparency_data]
    assert len(opaque) > 20
    for path in opaque:
        expected = np.array(ImageOps.exif_transpose(Image.open(path)).convert("RGB"), np.int16)
        assert np.abs(read_image(path) - expected).mean() < 1
