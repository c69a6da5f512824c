"""Photos."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from catchline.core.errors import InputError


def read_image(path: Path) -> NDArray[np.uint8]:
    try:
        return decode_image(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def decode_image(data: bytes, name: str) -> NDArray[np.uint8]:
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
        return np.array(image if image.mode == "L" else image.convert("RGB"))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error}") from None


def write_image(path: Path, image: NDArray[np.uint8]) -> None:
    Image.fromarray(image).save(path, quality=95)
