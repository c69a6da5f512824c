"""Point clouds and meshes, whose sizes are checked from their headers."""

import json
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from catchline.core.errors import InputError
from catchline.formats import limits
from catchline.formats.reading import check_file
from catchline.formats.surfaces.cleaning import cloud
from catchline.formats.surfaces.lean_trimesh import lean_trimesh
from catchline.formats.surfaces.surface import PointCloud

MESH_SUFFIXES = (".ply", ".stl", ".obj", ".off", ".glb", ".gltf")
_HEADER_BYTES = 65_536
_MOST_PCD_FIELDS = 1000


def read_pcd(path: Path) -> PointCloud:
    from pypcd4 import pypcd4

    check_file(path)
    with path.open("rb") as file:
        header = re.match(rb"(?s).*?^DATA\s+\w+[^\n]*\n", file.read(_HEADER_BYTES), re.M)
        if not header:
            raise InputError("It has no PCD header. Export it again.")
        layout = pypcd4.MetaData.parse_header(header[0].decode("latin-1").splitlines())
        if not {"x", "y", "z"} <= set(layout.fields) or sum(layout.count) > _MOST_PCD_FIELDS:
            raise InputError(f"Its fields are {' '.join(layout.fields)[:80]}. Export x, y and z.")
        limits.POINTS.check(layout.points)
        limits.FILE_BYTES.check(layout.points * layout.build_dtype().itemsize)
        file.seek(header.end())
        if layout.data == pypcd4.Encoding.ASCII and layout.points:
            # pypcd4 allows only single spaces, and parses every field.
            columns = [sum(layout.count[: layout.fields.index(axis)]) for axis in "xyz"]
            points = np.loadtxt(file, usecols=columns, ndmin=2)
        else:
            if layout.data != pypcd4.Encoding.BINARY and layout.points:
                limits.FILE_BYTES.check(max(struct.unpack("<II", file.read(8))))
            file.seek(0)
            points = pypcd4.PointCloud.from_fileobj(file).numpy(("x", "y", "z"))
    _check_whole(len(points), layout.points, "points")
    return cloud(points.reshape(-1, 3))


def read_mesh(path: Path) -> PointCloud:
    """Every part of the file, where its nodes place it."""
    suffix = path.suffix.lower()
    check_file(path, limits.FILE_BYTES if suffix == ".glb" else limits.TEXT_BYTES)
    declared = _declared_sizes(path, suffix)
    limits.POINTS.check(declared.get("vertex", 0))
    limits.TRIANGLES.check(declared.get("face", 0))
    trimesh = lean_trimesh()
    scene = trimesh.load_scene(path, file_type=suffix[1:], process=False, skip_materials=True)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts: list[tuple[Any, Any]] = [(place, scene.geometry[name]) for place, name in placed]
    limits.POINTS.check(sum(len(part.vertices) for _, part in parts))
    limits.TRIANGLES.check(sum(len(getattr(part, "faces", ())) for _, part in parts))
    points, faces, count = [np.empty((0, 3))], [], 0
    for place, part in parts:
        if suffix == ".stl":
            # STL repeats a point for every triangle that meets there.
            part.merge_vertices()
        points.append(trimesh.transform_points(part.vertices, place))
        if len(getattr(part, "faces", ())):
            # A mirroring node turns the triangles inside out.
            faces.append(part.faces[:, :: -1 if np.linalg.det(place) < 0 else 1] + count)
        count += len(part.vertices)
    if suffix == ".ply":
        _check_whole(count, declared.get("vertex", 0), "points")
        _check_whole(sum(map(len, faces)), declared.get("face", 0), "faces")
    return cloud(np.concatenate(points), np.concatenate(faces) if faces else None)


def _declared_sizes(path: Path, suffix: str) -> dict[str, int]:
    with path.open("rb") as file:
        if suffix == ".ply":
            header = file.read(_HEADER_BYTES).partition(b"end_header")[0].decode("latin-1")
            return {name: int(n) for name, n in re.findall(r"element\s+(\w+)\s+(\d+)", header)}
        if suffix == ".obj":
            text = b"\n" + file.read()
            return {"vertex": text.count(b"\nv "), "face": text.count(b"\nf ")}
        if suffix not in (".glb", ".gltf"):
            return {}
        # In .glb, the JSON's length is the fourth of five words before it.
        length = struct.unpack("<5I", file.read(20))[3] if suffix == ".glb" else -1
        tree = json.loads(file.read(min(length, limits.TEXT_BYTES.most)))
    if packed := [name for name in tree.get("extensionsRequired", ()) if "compression" in name]:
        raise InputError(f"It is packed with {packed[0]}. Export it without compression.")
    # An accessor without a buffer is all zeros, so the file's size does not bound it.
    counts = [each["count"] for each in tree.get("accessors", ()) if each["type"] != "SCALAR"]
    indices = [each["count"] for each in tree.get("accessors", ()) if each["type"] == "SCALAR"]
    return {"vertex": max(max(counts, default=0), sum(counts) // 4), "face": sum(indices) // 3}


def _check_whole(found: int, declared: int, what: str) -> None:
    if found < declared:
        raise InputError(f"It is cut short: {found:,} of {declared:,} {what}. Export it again.")
