"""Scans."""

from pathlib import Path

import numpy as np

from catchline.core.errors import InputError
from catchline.formats.surfaces.surface import PointCloud, ProfileGrid

__all__ = ["PointCloud", "ProfileGrid", "read_surface"]


def read_surface(path: Path, z_scale_mm: float | None = None) -> ProfileGrid | PointCloud:
    try:
        if path.suffix == ".npy":
            z = np.load(path).astype(np.float32)
            z[z == 0] = np.nan
            return ProfileGrid(z * np.float32(z_scale_mm or 1))
        if path.suffix == ".pcd":
            return PointCloud(np.loadtxt(path, skiprows=11, usecols=(0, 1, 2)))
        import trimesh

        mesh = trimesh.load_mesh(path)
        scale = 1000 if mesh.extents.max() < 5 else 1
        return PointCloud(np.asarray(mesh.vertices) * scale, np.asarray(mesh.faces))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
