"""Scans: profile matrices, x, y, z text, point clouds and meshes."""

from pathlib import Path

import numpy as np

from catchline.core.errors import InputError
from catchline.formats import limits
from catchline.formats.reading import check_file, read_npy, reading
from catchline.formats.surfaces.cleaning import from_array, grid
from catchline.formats.surfaces.clouds import MESH_SUFFIXES, read_mesh, read_pcd
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid
from catchline.formats.surfaces.text import parse_text
from catchline.formats.tables.lines import read_lines

__all__ = ["PointCloud", "ProfileGrid", "read_surface"]

_IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg")


def read_surface(path: Path, z_scale_mm: float | None = None) -> ProfileGrid | PointCloud:
    """The scan in mm. `z_scale_mm` is the size of one unit of a bare matrix or range image.

    A file with an unknown suffix is read as text.
    """
    suffix = path.suffix.lower()
    with reading(path, "a scan"), np.errstate(all="ignore"):
        if suffix == ".npy":
            return from_array(read_npy(path, limits.POINTS, numbers_each=3), z_scale_mm)
        if suffix == ".pcd":
            return read_pcd(path)
        if suffix in MESH_SUFFIXES:
            return read_mesh(path)
        if suffix in _IMAGE_SUFFIXES:
            return _read_range_image(path, z_scale_mm)
        return parse_text(read_lines(path), z_scale_mm)


def _read_range_image(path: Path, z_scale_mm: float | None) -> ProfileGrid:
    from catchline.formats.images import decode_pixels

    check_file(path)
    pixels = decode_pixels(path.read_bytes(), limits.POINTS)
    if pixels.ndim == 3:
        if (pixels != pixels[..., :1]).any():
            raise InputError("It is a colour picture, not a range image. Export 16-bit heights.")
        pixels = pixels[..., 0]
    # Pillow widens some 16-bit formats to 32 bits.
    if pixels.dtype == np.int32 and 0 <= pixels.min() <= pixels.max() < 2**16:
        pixels = pixels.astype(np.uint16)
    return grid(pixels, z_scale_mm)
