"""Point clouds and meshes, whose sizes are checked from their headers."""

import io
import json
import math
import re
import struct
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

import numpy as np

from catchline.formats import limits, reasons
from catchline.formats.reading import check_file
from catchline.formats.surfaces.cleaning import cloud
from catchline.formats.surfaces.surface import PointCloud

MESH_SUFFIXES = (".ply", ".stl", ".obj", ".off", ".glb", ".gltf")
_HEADER_BYTES = 65_536
_MOST_PCD_FIELDS = 1000
# These change only how a surface looks.
_HARMLESS_EXTENSION = re.compile(r"[A-Z]+_(materials?|textures?|lights|techniques)_")
_GLTF_FLOAT = 5126
_FAR_MM = 50_000


def read_pcd(path: Path) -> PointCloud:
    from pypcd4 import pypcd4

    check_file(path)
    data = path.read_bytes()
    header = re.match(rb"(?si).*?^DATA\s+\w+[^\n]*\n", data[:_HEADER_BYTES], re.M)
    if not header:
        raise reasons.FILE_NOT_READ.error(format=".pcd")
    layout, body = pypcd4.MetaData(**_pcd_layout(header[0])), data[header.end() :]
    if not {"x", "y", "z"} <= set(layout.fields) or sum(layout.count) > _MOST_PCD_FIELDS:
        raise reasons.SCAN_FIELDS.error(names=layout.fields[:20])
    limits.POINTS.check(layout.points)
    limits.FILE_BYTES.check(layout.points * int(np.dot(layout.size, layout.count)))
    if not layout.points:
        raise reasons.SCAN_NO_POINTS.error()
    if layout.data == pypcd4.Encoding.ASCII:
        # pypcd4 allows only single spaces, and parses every field.
        columns = [sum(layout.count[: layout.fields.index(axis)]) for axis in "xyz"]
        points = np.loadtxt(io.BytesIO(body), usecols=columns, ndmin=2)
    else:
        if layout.data != pypcd4.Encoding.BINARY:
            limits.FILE_BYTES.check(max(struct.unpack_from("<II", body)))
        file: Any = io.BytesIO(layout.compose_header().encode() + body)
        points = pypcd4.PointCloud.from_fileobj(file).numpy(("x", "y", "z"))
    if len(points) < layout.points:
        raise reasons.FILE_CUT_SHORT.error()
    return cloud(points.reshape(-1, 3))


def _pcd_layout(header: bytes) -> dict[str, Any]:
    """pypcd4 takes only a whole header of version 0.7. PCL has defaults for most of it."""
    lines = map(str.split, header.decode("latin-1").lower().splitlines())
    stated = {words[0]: words[1:] for words in lines if len(words) > 1}
    fields = stated.get("fields") or stated["columns"]
    count = math.prod(map(int, stated.get("points") or stated["width"] + stated.get("height", [])))
    return {
        "fields": fields,
        "size": stated.get("size", [4] * len(fields)),
        "type": [kind.upper() for kind in stated.get("type", "F" * len(fields))],
        "count": stated.get("count", [1] * len(fields)),
        "points": count,
        "width": count,
        "data": stated["data"][0],
    }


def read_ply(path: Path) -> PointCloud:
    import pyminiply

    check_file(path, limits.TEXT_BYTES)
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).partition(b"end_header")[0].decode("latin-1")
    declared = {name: int(n) for name, n in re.findall(r"(?m)^element\s+(\w+)\s+(\d+)", header)}
    limits.POINTS.check(declared.get("vertex", 0))
    limits.TRIANGLES.check(declared.get("face", 0))
    if not {"x", "y", "z"} <= set(fields := re.findall(r"(?m)^property.* (\w+)", header)):
        raise reasons.SCAN_FIELDS.error(names=fields[:20])
    with TemporaryDirectory() as folder:
        readable = path
        # miniply stops at a blank line, and at PCL's nan for a missing point. 1e39 is infinite.
        if "format ascii" in header:
            text = re.sub(rb"(?i)-?\b(nan|inf)\b", b"1e39", path.read_bytes())
            readable = Path(folder, "finite.ply")
            readable.write_bytes(re.sub(rb"\n\s+", b"\n", text))
        points, faces, *_ = pyminiply.read(readable, False, False, False)
    if points is None or (faces is None and declared.get("face")):
        raise reasons.FILE_NOT_READ.error(format=".ply")
    scan = cloud(points, faces if declared.get("face") else None)
    # miniply's 32-bit numbers are too coarse far from the origin.
    far = np.abs(scan.points_mm[0]).max() > _FAR_MM
    return read_mesh(path) if far and re.search(r"(double|float64) x\b", header) else scan


def read_mesh(path: Path) -> PointCloud:
    """Every part of the file, where its nodes place it."""
    import trimesh

    suffix = path.suffix.lower()
    check_file(path, limits.FILE_BYTES if suffix == ".glb" else limits.TEXT_BYTES)
    if suffix == ".obj":
        text = b"\n" + path.read_bytes()
        limits.POINTS.check(text.count(b"\nv "))
        limits.TRIANGLES.check(text.count(b"\nf "))
    elif suffix in (".glb", ".gltf"):
        _check_gltf(path)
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
    return cloud(np.concatenate(points), np.concatenate(faces) if faces else None)


def _check_gltf(path: Path) -> None:
    with path.open("rb") as file:
        # In .glb, the JSON's length is the fourth of five words before it.
        length = struct.unpack("<5I", file.read(20))[3] if path.suffix.lower() == ".glb" else -1
        tree = json.loads(file.read(min(length, limits.TEXT_BYTES.most)))
    accessors = tree.get("accessors", ())
    parts = [part for mesh in tree.get("meshes", ()) for part in mesh["primitives"]]
    positions = [accessors[part["attributes"]["POSITION"]] for part in parts]
    needed = list(tree.get("extensionsRequired", ()))
    if any(each["componentType"] != _GLTF_FLOAT for each in positions):
        needed.append("KHR_mesh_quantization")
    for name in needed:
        if not _HARMLESS_EXTENSION.match(name):
            raise reasons.MESH_EXTENSION.error(name=name)
    for uri in (buffer.get("uri", "data:") for buffer in tree.get("buffers", ())):
        if not uri.startswith("data:") and not (path.parent / unquote(uri)).exists():
            raise reasons.MESH_PART_MISSING.error(name=uri[:100])
    # An accessor without a buffer is all zeros, so the file's size does not bound it.
    counts = [each["count"] for each in accessors if each["type"] != "SCALAR"]
    limits.POINTS.check(max(max(counts, default=0), sum(counts) // 4))
    limits.TRIANGLES.check(
        sum(each["count"] for each in accessors if each["type"] == "SCALAR") // 3
    )
