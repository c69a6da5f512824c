"""Scans: profile matrices, x, y, z text, point clouds and meshes."""

from pathlib import Path

import numpy as np

from catchline.formats import limits, reasons
from catchline.formats.reading import Source, read_array, reading
from catchline.formats.surfaces.cleaning import from_array, grid
from catchline.formats.surfaces.clouds import MESH_SUFFIXES, read_mesh, read_pcd, read_ply
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid
from catchline.formats.surfaces.text import parse_text
from catchline.formats.tables.lines import read_lines

__all__ = ["PointCloud", "ProfileGrid", "read_surface"]

_IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg")


def read_surface(source: Source, z_scale_mm: float | None = None) -> ProfileGrid | PointCloud:
    """The scan in mm. `z_scale_mm` is the size of one unit of a bare matrix or range image.

    A file with an unknown suffix is read as text.
    """
    with reading(source), np.errstate(all="ignore"):
        suffix = source.suffix.lower() if isinstance(source, Path) else ""
        if suffix in _IMAGE_SUFFIXES or hasattr(source, "getbands"):
            return _read_range_image(source, z_scale_mm)
        if suffix == ".npy" or not isinstance(source, Path):
            return from_array(read_array(source, limits.POINTS, numbers_each=3), z_scale_mm)
        if suffix == ".pcd":
            return read_pcd(source)
        if suffix in MESH_SUFFIXES:
            return read_ply(source) if suffix == ".ply" else read_mesh(source)
        return parse_text(read_lines(source), z_scale_mm)


def _read_range_image(source: Source, z_scale_mm: float | None) -> ProfileGrid:
    from catchline.formats.images import read_pixels

    pixels = read_pixels(source, limits.POINTS)
    if pixels.ndim == 3:
        if (pixels != pixels[..., :1]).any():
            raise reasons.SCAN_IN_COLOUR.error()
        pixels = pixels[..., 0]
    # Pillow widens some 16-bit formats to 32 bits.
    if pixels.dtype == np.int32 and 0 <= pixels.min() <= pixels.max() < 2**16:
        pixels = pixels.astype(np.uint16)
    return grid(pixels, z_scale_mm)
