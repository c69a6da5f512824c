import io
import struct
import zlib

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
    [
        ("JPEG", "RGB"),
        ("JPEG", "L"),
        ("JPEG", "CMYK"),
        ("PNG", "RGB"),
        ("PNG", "P"),
        ("WEBP", "RGB"),
        ("WEBP", "RGBA"),
    ]
    + [("TIFF", mode) for mode in ("RGB", "L", "CMYK")],
)
def test_exif_turns_it_upright_once(kind, mode, orientation):
    image = Image.fromarray(RGB).convert(mode)
    image.getexif()[0x0112] = orientation
    pixels = decode_image(saved(image, kind, exif=image.getexif(), lossless=True), "photo")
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


def tiff(pixels, planar, order="<", deflate=False, photometric=2):
    """Pillow and OpenCV write neither planes nor big-endian colour."""
    pixels = np.atleast_3d(pixels).astype(pixels.dtype.newbyteorder(order))
    height, width, colours = pixels.shape
    strips = [part.tobytes() for part in (np.moveaxis(pixels, 2, 0) if planar else [pixels])]
    strips = [zlib.compress(strip) for strip in strips] if deflate else strips
    sizes = list(map(len, strips))
    tags = {256: [width], 257: [height], 258: [8 * pixels.itemsize] * colours}
    tags |= {259: [8 if deflate else 1], 262: [photometric], 273: np.cumsum([8, *sizes[:-1]])}
    tags |= {277: [colours], 278: [height], 279: sizes, 284: [1 + planar]}
    body, entries = b"".join(strips), b""
    for tag, values in tags.items():
        entries += struct.pack(
            f"{order}HHII", tag, 4, len(values), 8 + len(body) if len(values) > 1 else values[0]
        )
        body += struct.pack(f"{order}{len(values)}I", *values)
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("pixels", [RGB, RGB * np.uint16(257)], ids=["8", "16"])
def test_every_layout_of_a_tiff(pixels, planar, order, deflate):
    assert_array_equal(decode_image(tiff(pixels, planar, order, deflate), "photo"), RGB)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("pixels", [GREY, GREY * np.uint16(257)], ids=["8", "16"])
def test_grey_tiff(pixels, order):
    assert_array_equal(decode_image(tiff(pixels, False, order, photometric=1), "photo"), GREY)
    assert_array_equal(decode_image(tiff(~pixels, False, photometric=0), "photo"), GREY)


def test_twelve_bits_in_planes_are_not_read_as_a_dark_photo():
    with pytest.raises(InputError, match="separate planes"):
        decode_image(tiff(RGB * np.uint16(16), planar=True), "photo")


def test_webp_whose_exif_keeps_its_jpeg_prefix():
    (exif := Image.Exif())[0x0112] = 6
    # Pillow takes one prefix off as it saves.
    data = saved(Image.fromarray(RGB), "WEBP", exif=b"Exif\0\0" + exif.tobytes(), lossless=True)
    assert b"Exif\0\0" in data
    assert_array_equal(decode_image(data, "photo"), np.rot90(RGB, -1))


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
    with pytest.raises(InputError, match=r"^frame 7.*cut short"):
        decode_image(data[: int(share * len(data))], "frame 7")


def test_a_jpeg_padded_to_its_final_size_is_refused():
    data = saved(Image.fromarray(RGB), "JPEG")
    with pytest.raises(InputError, match="cut short"):
        decode_image(data[:-200] + bytes(200), "photo")
    assert decode_image(data + b"a phone's trailer", "photo").shape == RGB.shape


def test_what_is_no_photo(tmp_path):
    (tmp_path / "text.jpg").write_text("Not found")
    (tmp_path / "phone.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    for name, cause in [
        ("phone.heic", "HEIC"),
        ("text.jpg", "not a JPEG"),
        ("none.jpg", "not exist"),
        (".", "folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_image(tmp_path / name)


def test_real_photos_agree_with_opencv(shared):
    paths = sorted((shared / "crab/backs/photos").iterdir())
    opaque = [path for path in paths if not Image.open(path).has_transparency_data]
    assert len(opaque) > 20
    for path in opaque:
        expected = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB).astype(np.int16)
        assert np.abs(read_image(path) - expected).mean() < 1
