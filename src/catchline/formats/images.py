"""A photo is a JPEG, PNG, BMP, TIFF (its first page), WebP or PGM/PPM, told apart by content.

Each becomes upright 8-bit grey or RGB. A phone's HEIC is not read: save it as JPEG.

- EXIF rotation is applied. CMYK and palettes are converted, and what is transparent becomes
  white. Colour profiles are ignored.
- A 16-bit file is taken as 8, 10, 12, 14 or 16 bits: the fewest that hold its brightest pixel.
  So a dark 16-bit photo is brightened. A TIFF is refused if it has such colours in separate
  planes, or floating-point colours.
- A half-written file is refused. JPEG has no checksum, so damage in the middle of one may pass.
"""

import io
import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from catchline.core.errors import InputError
from catchline.core.system.files import replacing
from catchline.formats import limits, reasons
from catchline.formats.limits import Limit
from catchline.formats.reading import Source, check_file, read_array, reading

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
_WRITE_OPTIONS = {".jpg": {"quality": 95}, ".jpeg": {"quality": 95}}
_SENSOR_BITS = (8, 10, 12, 14, 16)
_JPEG_END = b"\xff\xd9"
_SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"BM", b"II*", b"II+", b"MM\0", b"RIFF")
# Pillow's own reader scrambles a TIFF with 16-bit colours in separate planes.
TiffImagePlugin.READ_LIBTIFF = True


def read_image(source: Source) -> NDArray[np.uint8]:
    """(height, width) for grey, or (height, width, 3) for RGB."""
    with reading(source):
        return _eight_bit(read_pixels(source, limits.PIXELS))


def decode_image(data: bytes, name: str) -> NDArray[np.uint8]:
    """As `read_image`, for a file's bytes. Errors call it `name`."""
    with reading(name):
        return _eight_bit(_decode(data, limits.PIXELS))


def write_image(path: Path, image: NDArray[np.uint8]) -> None:
    """Writes grey or RGB in the format of the path's suffix."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot write a photo as {path.name}. End its name in .png or .jpg.")
    with replacing(path) as draft:
        if suffix == ".png":  # OpenCV takes half of Pillow's time.
            pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
            draft.write_bytes(cv2.imencode(suffix, pixels)[1].data)
        else:
            Image.fromarray(image).save(draft, None, **_WRITE_OPTIONS.get(suffix, {}))


def read_pixels(source: Source, limit: Limit) -> NDArray[Any]:
    """Upright grey or RGB pixels, at the depth of the source."""
    if isinstance(source, Path):
        check_file(source)
        return _decode(source.read_bytes(), limit)
    if isinstance(source, Image.Image):
        limit.check(source.width * source.height)
        return _upright(ImageOps.exif_transpose(source))
    pixels = read_array(source, limit, numbers_each=3)
    if not pixels.size or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        raise reasons.IMAGE_SHAPE.error(shape=pixels.shape)
    if pixels.shape[2:] == (4,):
        return _upright(Image.fromarray(_eight_bit(pixels)))
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def _decode(data: bytes, limit: Limit) -> NDArray[Any]:
    file = io.BytesIO(data)
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if data.startswith(_SIGNATURES):
            raise
        raise reasons.IMAGE_FORMAT.error() from None
    except Image.DecompressionBombError:
        raise limit.reason.error(count=limit.most + 1, most=limit.most) from None
    limit.check(image.width * image.height)
    # Decoders fill the rest of a JPEG with grey where the file was padded but not yet written.
    if image.format in ("JPEG", "MPO") and data.find(_JPEG_END, file.tell()) < 0:
        raise reasons.FILE_CUT_SHORT.error()
    tags = getattr(image, "tag_v2", {})
    deep = any(re.search(r";16[BLN]|, 65535\)", str(tile.args)) for tile in image.tile)
    pixels = _upright(image)
    if image.format == "TIFF" and pixels.dtype == np.uint16:
        white_is_zero = tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
        return ~pixels if white_is_zero else pixels
    # Pillow keeps the high byte of 16-bit colour, which is too little of a camera's 10 to 14 bits.
    if deep and tags.get(TiffImagePlugin.PLANAR_CONFIGURATION) == 2 and pixels.ndim == 3:
        if pixels.max() < 64:
            raise reasons.IMAGE_PLANES.error()
    elif deep and image.mode in ("RGB", "RGBA") and _is_opaque(image):
        flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH
        return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), flags), np.uint16)
    return pixels


def _is_opaque(image: Image.Image) -> bool:
    return image.mode == "RGB" or image.getchannel("A").getextrema() == (255, 255)


def _upright(image: Image.Image) -> NDArray[Any]:
    """Turns the image itself."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":
        pixels = np.array(image)
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image if image.mode == mode else image.convert(mode))


def _eight_bit(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8:
        return pixels
    darkest, brightest = pixels.min(), pixels.max()
    if not 0 <= darkest <= brightest < 2**16:
        raise reasons.IMAGE_LEVELS.error(darkest=f"{darkest:g}", brightest=f"{brightest:g}")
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
