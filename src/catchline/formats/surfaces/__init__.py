"""A scan is a matrix of profiles, a point cloud or a mesh. z may be a height or a distance.

- **A matrix as text or .npy**, such as Keyence's height CSV: one profile a row, in mm. It needs
  `step_mm` and `pitch_mm`. Row and column numbers are left out.
- **Raw counts**, as 16-bit PNG, TIFF, .npy or text, also need `z_scale_mm`. That is 0.001,
  0.002 or 0.005 for a scanCONTROL -25, -50 or -100. The z offset does not matter.
- **A Gocator's CSV export** has its own spacing. Use Surface mode, with one frame a file.
- **X, Y and Z blocks** have one profile a line, and are parted by blank lines.
- **Points as text or .npy:** the columns named x, y and z, in the header's units, or else the
  first three. With no such names, a table of over 12 columns is points only if its first three
  differ as x, y and z do.
- **.pcd**, from version 0.5: ASCII, binary or compressed.
- **.ply, .stl, .obj, .off, .glb and .gltf:** points or meshes. A glTF that needs an extension
  for its shape, such as compression, is refused.

A scan that ends in half a line is refused. Points with no stated unit are in mm, or in metres
if they span less than 5. That holds for glTF too, since scanners write both.

A point is missing where its cell is empty or NaN, or holds one of these codes. A value with
true ones within 0.5 mm of it is no code.

- Anything beyond 9,990 mm (Keyence), -32.768 (Gocator), and -99.9999, -999, 999.999 and the
  like.
- Raw 0, also after scanCONTROL's formula (32.232, 29.464 or 86.16 mm), and raw -32768 and
  65535.
- 0, unless over a tenth of the points lie there and others rise from it, as from a belt.
"""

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
