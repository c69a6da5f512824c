"""Photos, as upright 8-bit grey or RGB."""

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from catchline.core.errors import InputError
from catchline.core.files import replacing
from catchline.formats import limits
from catchline.formats.limits import Limit
from catchline.formats.reading import check_file, reading

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
_WRITE_OPTIONS = {".jpg": {"quality": 95}, ".jpeg": {"quality": 95}, ".png": {"compress_level": 1}}
_SENSOR_BITS = (8, 10, 12, 14, 16)
_JPEG_END = b"\xff\xd9"


def read_image(path: Path) -> NDArray[np.uint8]:
    """(height, width) for grey, or (height, width, 3) for RGB."""
    with reading(path, "a photo"):
        check_file(path)
        data = path.read_bytes()
    return decode_image(data, str(path))


def decode_image(data: bytes, name: str) -> NDArray[np.uint8]:
    """As `read_image`, for a file's bytes. Errors call it `name`."""
    with reading(name, "a photo"):
        return _eight_bit(decode_pixels(data, limits.PIXELS))


def write_image(path: Path, image: NDArray[np.uint8]) -> None:
    """Writes grey or RGB in the format of the path's suffix."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write a photo as {path.name}. End its name in .png or .jpg.")
    options = _WRITE_OPTIONS.get(path.suffix.lower(), {})
    with replacing(path) as draft:
        Image.fromarray(image).save(draft, None, **options)


def decode_pixels(data: bytes, limit: Limit) -> NDArray[Any]:
    """Upright grey or RGB pixels, at the depth of the file."""
    file = io.BytesIO(data)
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        raise InputError(
            "It is not a JPEG, PNG, BMP or TIFF image, or is damaged. Save it as one of these."
        ) from None
    except Image.DecompressionBombError:
        raise InputError(
            f"It has far more than the limit of {limit.most:,} {limit.what}. {limit.remedy}"
        ) from None
    limit.check(image.width * image.height)
    # Decoders fill the rest of a JPEG with grey where the file was padded but not yet written.
    if image.format in ("JPEG", "MPO") and data.find(_JPEG_END, file.tell()) < 0:
        raise InputError("The JPEG is cut short. Wait until it is written, or save it again.")
    if image.mode in ("L", "RGB") and not image.has_transparency_data:
        return _by_opencv(data, image)
    if image.mode == "RGBA" and image.getchannel("A").getextrema() == (255, 255):
        return _by_opencv(data, image)
    upright = ImageOps.exif_transpose(image)
    if upright.mode[0] in "IF":
        return np.array(upright)
    if upright.has_transparency_data:
        upright = Image.alpha_composite(
            Image.new("RGBA", upright.size, "white"), upright.convert("RGBA")
        )
    return np.array(upright.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))


def _by_opencv(data: bytes, header: Image.Image) -> NDArray[Any]:
    """Faster than Pillow, which also drops the low byte of 16-bit colour. It applies EXIF too."""
    colour = cv2.IMREAD_GRAYSCALE if header.mode == "L" else cv2.IMREAD_COLOR_RGB
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), colour | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise InputError("The image is damaged or cut short. Save it again.")
    return pixels


def _eight_bit(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8:
        return pixels
    darkest, brightest = pixels.min(), pixels.max()
    if not 0 <= darkest <= brightest < 2**16:
        raise InputError(
            f"Its pixels run from {darkest:g} to {brightest:g}. Save it with 8 or 16 bits."
        )
    if pixels.dtype.kind == "f":
        pixels = np.rint(pixels * 255 if brightest <= 1 else pixels)
        brightest = pixels.max()
    levels = pixels.astype(np.uint16)
    # Cameras put 10, 12 or 14 bits in the low end of 16. Values that were shifted or stretched to
    # the high end show it in their low bits, however dark the photo is.
    bits = next(bits for bits in _SENSOR_BITS if brightest < 2**bits)
    sample = levels.ravel()[:: 1 + levels.size // 50_000]
    steps = {8: (), 14: (16, 257)}.get(bits, (256, 257))
    if any(not (sample % step).any() for step in steps):
        bits = 16
    return (levels >> (bits - 8)).astype(np.uint8)
