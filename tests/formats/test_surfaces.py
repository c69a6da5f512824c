import json

import cv2
import numpy as np
import pandas as pd
import pypcd4
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from catchline.core.errors import InputError
from catchline.formats.surfaces import read_surface

RNG = np.random.default_rng(0)
DISTANCE_MM = (250 - 20 * RNG.random((30, 40))).round(2)
DISTANCE_MM[RNG.random(DISTANCE_MM.shape) < 0.05] = np.nan
POINTS_MM = RNG.normal(0, (90, 30, 10), (200, 3)).round(3)
FIELDS = np.c_[RNG.integers(0, 256, (200, 3)), RNG.random((200, 14)).round(3)]


def text_of(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)).replace("nan", "") + "\n" for row in rows)


def coded(code):
    return np.nan_to_num(DISTANCE_MM, nan=code)


@pytest.fixture
def read(tmp_path):
    def read(content, z_scale_mm=None):
        if isinstance(content, str):
            (path := tmp_path / "扫描.CSV").write_text(content)
        else:
            np.save(path := tmp_path / "scan.npy", content)
        return read_surface(path, z_scale_mm)

    return read


MATRICES = {
    "npy": DISTANCE_MM,
    "npy with zeros": coded(0).astype(">f4"),
    "scanCONTROL's formula on raw 0": coded((0 - 32768) * 0.005 + 250),
    "Keyence": text_of(coded(-99999.9999)),
    "empty cells": text_of(DISTANCE_MM),
    "European": "Scan 7\n\n" + text_of(coded(0), ";").replace(".", ",").replace("\n", ";\n"),
    "spaces": text_of(coded(-9999), " "),
    "pandas": pd.DataFrame(DISTANCE_MM).to_csv(),
    "positions": pd.DataFrame(DISTANCE_MM, np.arange(30) / 2, np.arange(40) * 0.16).to_csv(),
    "blank lines": "\n".join(text_of(part) for part in np.split(coded(0), 3)),
}


@pytest.mark.parametrize("name", MATRICES)
def test_profile_matrices(read, name):
    grid = read(MATRICES[name])
    assert_array_equal(grid.z_mm, DISTANCE_MM.astype(np.float32), strict=True)
    assert grid.step_mm is grid.pitch_mm is None


@pytest.mark.parametrize(
    "codes", [(-32.768, -99.9999), (0, 86.16), (-999.999, -999.9999), (-9999, -32.768, 0)]
)
def test_several_codes_for_a_missing_point(read, codes):
    scan = np.where(np.isnan(DISTANCE_MM), np.resize(codes, DISTANCE_MM.shape), DISTANCE_MM)
    assert_array_equal(read(text_of(scan)).z_mm, DISTANCE_MM.astype(np.float32))


@pytest.mark.parametrize("columns", [13, 40])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_narrow_matrix_is_no_cloud(read, columns, numbered):
    along, across = np.mgrid[-1.2:1.2:600j, -1.1 : 1.1 : columns * 1j]
    height_mm = 30 * np.maximum(1 - along**2 - across**2, 0) ** 0.5 + 3 * across
    scan = (250 - height_mm + RNG.normal(0, 0.05, along.shape)).round(2)
    scan[RNG.random(scan.shape) < 0.05] = 0
    assert read(text_of(np.c_[:600, scan] if numbered else scan)).z_mm.shape == scan.shape


def test_a_belt_at_zero_is_not_missing(read):
    along, across = np.mgrid[-2:2:60j, -2:2:50j]
    height_mm = 30 * np.maximum(1 - along**2 - across**2, 0).astype(np.float32)
    assert_array_equal(read(height_mm).z_mm, height_mm)
    noisy_mm = height_mm + RNG.normal(0, 0.05, height_mm.shape)
    dropped = RNG.random(height_mm.shape) < 0.2
    assert_array_equal(np.isnan(read(np.where(dropped, 0, noisy_mm)).z_mm), dropped)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".npy", ".csv"])
def test_raw_counts_need_their_scale(tmp_path, suffix):
    raw = np.nan_to_num((DISTANCE_MM - 250) / 0.005 + 32768).round().astype(np.uint16)
    path = tmp_path / f"scan{suffix}"
    if suffix == ".npy":
        np.save(path, raw.astype(">u2"))
    elif suffix == ".csv":
        path.write_text(text_of(raw))
    else:
        cv2.imwrite(str(path), raw)
    with pytest.raises(InputError, match="z_scale_mm"):
        read_surface(path)
    assert_allclose(read_surface(path, 0.005).z_mm, DISTANCE_MM - 86.16, atol=1e-3)


def gocator(end="End\n"):
    rows = [[2 + 0.5 * at, *profile] for at, profile in enumerate(DISTANCE_MM)]
    top = ["Y\\X", *(np.arange(40) * 0.25 - 5)]
    return "Info\nCSV Version,Sensor Count\n2,1\nEnd\n\nPart\n" + text_of([top, *rows]) + end


@pytest.mark.parametrize(
    "text", [gocator(), gocator().replace(",", ";").replace(".", ",")], ids=",;"
)
def test_gocator_gives_its_spacing(read, text):
    grid = read(text)
    assert_array_equal(grid.z_mm, DISTANCE_MM.astype(np.float32))
    assert (grid.step_mm, grid.pitch_mm, grid.origin_mm) == (0.5, 0.25, (2, -5))


CLOUDS = {
    "npy": POINTS_MM,
    "npy by axis": POINTS_MM.T,
    "npy organised": POINTS_MM.reshape(10, 20, 3),
    "metres": text_of(POINTS_MM / 1000, " "),
    "colours and a count": "200\n" + text_of(np.c_[POINTS_MM, np.full((200, 3), 9)], " "),
    "named": "n,Z (cm),X (cm),Y (cm)\n" + text_of(np.c_[:200, POINTS_MM[:, [2, 0, 1]] / 10]),
    "CloudCompare": "//X Y Z Nx\n" + text_of(np.c_[POINTS_MM, np.ones(200)], " "),
    "many fields": "//X Y Z" + " f" * 17 + "\n200\n" + text_of(np.c_[POINTS_MM, FIELDS], " "),
    "many fields, no header": text_of(np.c_[POINTS_MM, FIELDS]),
    "many fields, numbered": text_of(np.c_[:200, POINTS_MM, FIELDS]),
    "many fields first": "f," * 17 + "Pos X,Pos Y,Pos Z\n" + text_of(np.c_[FIELDS, POINTS_MM]),
    "npy with many fields": np.c_[POINTS_MM, FIELDS],
    "npy with colours by axis": np.c_[POINTS_MM, FIELDS[:, :3]].T,
    "missing points": text_of([[0, 0, 0], *POINTS_MM, [1, 2, -99999.9999], [1, 2, "NaN"]]),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_point_lists(read, name):
    assert_allclose(read(CLOUDS[name]).points_mm, POINTS_MM)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gocator(end=""), "cut short"),
        (gocator().replace("Part", "Profile").replace("Y\\X", "Frame"), "in Surface mode"),
        (gocator() * 2, "2 uniform surfaces"),
        ("x (px),y (px),z (px)\n" + text_of(POINTS_MM), "units .* are unknown"),
        (text_of(DISTANCE_MM) + "1,2,3\n" + text_of(DISTANCE_MM), "Line 31"),
        (np.zeros((50, 3)), "no measured point"),
        (np.ones(50), "shape"),
        (text_of(DISTANCE_MM)[:-100], "cut short"),
        ("about " + text_of(coded(0)), "Line 1 is"),
        (gocator().replace("Y\\X,-5.0", "Y\\X,"), "X positions"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_pcd(tmp_path, encoding):
    with_gap = np.vstack([POINTS_MM, [np.nan] * 3]).astype(np.float32)
    path = tmp_path / "scan.pcd"
    pypcd4.PointCloud.from_xyz_points(with_gap).save(path, pypcd4.Encoding(encoding))
    assert_allclose(read_surface(path).points_mm, POINTS_MM, atol=1e-4)
    path.write_bytes(path.read_bytes()[:-120])
    with pytest.raises(InputError, match="cut short"):
        read_surface(path)


@pytest.mark.parametrize(
    "header",
    [
        "VERSION .5\nCOLUMNS x y z\nPOINTS 200",
        "# .PCD v0.6\nFIELDS X Y Z\nSIZE 4 4 4\nTYPE f f f\nWIDTH 20\nHEIGHT 10",
    ],
)
@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_pcd_headers_that_pcl_takes(tmp_path, header, encoding):
    as_text = text_of(POINTS_MM, "\t").encode()
    body = as_text if encoding == "ascii" else POINTS_MM.astype("<f4").tobytes()
    (tmp_path / "scan.pcd").write_bytes(f"{header}\nDATA {encoding}\n".encode() + body)
    assert_allclose(read_surface(tmp_path / "scan.pcd").points_mm, POINTS_MM, atol=1e-4)


def ply(encoding, body, elements="", kind="float", count=200):
    axes = "".join(f"property {kind} {axis}\n" for axis in "xyz")
    header = f"ply\nformat {encoding} 1.0\nelement vertex {count}\n{axes}{elements}end_header\n"
    return header.encode() + body


PACKED = POINTS_MM.astype("<f4").tobytes()
POLYGONS = b"".join(bytes([n]) + np.arange(n, dtype="<i4").tobytes() for n in (3, 4))
PLY_FILES = {
    "PCL's empty faces": ply("binary_little_endian", PACKED, "element face 0\n"),
    "PCL's missing points": ply(
        "ascii", b"nan nan nan\n\n" + text_of(POINTS_MM, " ").encode(), count=201
    ),
    "a last line end": ply("binary_little_endian", PACKED + b"\n"),
    "big doubles": ply("binary_big_endian", POINTS_MM.astype(">f8").tobytes(), kind="double"),
    "triangles and quads": ply(
        "binary_little_endian",
        PACKED + POLYGONS,
        "element face 2\nproperty list uchar int vertex_indices\n",
    ),
}


@pytest.mark.parametrize("name", PLY_FILES)
def test_ply_as_other_tools_write_it(tmp_path, name):
    (tmp_path / "扫描.ply").write_bytes(PLY_FILES[name])
    assert_allclose(read_surface(tmp_path / "扫描.ply").points_mm, POINTS_MM, atol=1e-4)


def test_ply_far_from_its_origin_keeps_its_digits(tmp_path):
    points_mm = POINTS_MM + np.array([5e7, 0, 0])
    (tmp_path / "s.ply").write_bytes(
        ply("binary_little_endian", points_mm.tobytes(), kind="double")
    )
    assert_array_equal(read_surface(tmp_path / "s.ply").points_mm, points_mm)


def test_gltf_that_needs_more_than_is_read(tmp_path):
    files = trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box([90, 50, 20])))
    tree = json.loads(files.pop("model.gltf"))

    def read(**changes):
        (tmp_path / "s.gltf").write_text(json.dumps(tree | changes))
        return read_surface(tmp_path / "s.gltf")

    with pytest.raises(InputError, match=r"\.bin, which is not beside it"):
        read()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert len(read(extensionsRequired=["KHR_materials_unlit"]).points_mm) == 8
    for name in ("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "VENDOR_new"):
        with pytest.raises(InputError, match=name):
            read(extensionsRequired=[name])
    with pytest.raises(InputError, match="KHR_mesh_quantization"):
        read(accessors=[each | {"componentType": 5123} for each in tree["accessors"]])


@pytest.mark.parametrize("suffix", [".ply", ".STL", ".obj", ".off", ".glb"])
def test_meshes(tmp_path, suffix):
    mesh = trimesh.creation.icosphere(1, radius=100)
    mesh.export(tmp_path / f"scan{suffix}", suffix[1:].lower())
    scan = read_surface(tmp_path / f"scan{suffix}")
    assert len(scan.points_mm) == len(mesh.vertices)
    assert_allclose(scan.points_mm[scan.faces], mesh.triangles, atol=1e-4)


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_ply_points(tmp_path, encoding):
    path = tmp_path / "scan.ply"
    trimesh.PointCloud(POINTS_MM).export(path, encoding=encoding)
    assert_allclose(read_surface(path).points_mm, POINTS_MM, atol=1e-4)
    assert read_surface(path).faces is None
    path.write_bytes(path.read_bytes()[:-1200])
    with pytest.raises(InputError, match="cut short"):
        read_surface(path)


def test_gltf_is_in_metres_and_placed_by_its_nodes(tmp_path):
    scene, box = trimesh.Scene(), trimesh.creation.box([1, 1, 1])
    scene.add_geometry(box, transform=np.diag([0.3, 0.1, 0.05, 1]))
    scene.add_geometry(
        box.copy(), transform=[[0.1, 0, 0, 0.2], [0, 0.1, 0, 0], [0, 0, -0.1, 0], [0, 0, 0, 1]]
    )
    scene.export(tmp_path / "scan.glb")
    scan = read_surface(tmp_path / "scan.glb")
    assert_allclose(np.ptp(scan.points_mm, axis=0), [400, 100, 100], rtol=1e-6)
    assert trimesh.Trimesh(scan.points_mm, scan.faces, process=False).volume == pytest.approx(2.5e6)


def test_real_gocator_export(shared):
    path = shared / "formats/profiler/gocator_export.csv"
    top = next(at for at, line in enumerate(path.read_text().splitlines()) if "Y\\X" in line)
    expected = pd.read_csv(path, skiprows=top, nrows=428, index_col=0).to_numpy(np.float32)
    grid = read_surface(path)
    assert_array_equal(grid.z_mm, expected, strict=True)
    assert (grid.step_mm, grid.pitch_mm, grid.origin_mm) == (0.3, 0.3, (-63.6, -67.5))


def test_real_gocator_points(shared):
    path = shared / "formats/profiler/gocator_xyz.csv"
    points = np.loadtxt(path, delimiter=",")
    assert_array_equal(read_surface(path).points_mm, points[points[:, 2] != -32.768])


def test_real_scancontrol_blocks(shared, tmp_path):
    path = shared / "formats/profiler/scancontrol_blocks.csv"
    blocks = path.read_text().replace(",", ".").replace(";", " ").split("\n\n")
    expected = np.array([block.split() for block in blocks], float).T
    assert_array_equal(read_surface(path).points_mm, expected)
    (tmp_path / "cut.csv").write_bytes(path.read_bytes()[:-50_000])
    with pytest.raises(InputError, match="cut short"):
        read_surface(tmp_path / "cut.csv")


def test_real_fish(shared):
    path = shared / "fish/scans/fish5.pcd"
    assert_array_equal(read_surface(path).points_mm, np.loadtxt(path, skiprows=11)[:, :3])
    # This glTF holds millimetres, against its format's rule.
    assert 400 < np.ptp(read_surface(shared / "fish/scans/fish6.glb").points_mm[:, 0]) < 600
    distance_mm = np.load(shared / "fish/belt_scan.npy")
    assert_array_equal(np.isnan(read_surface(shared / "fish/belt_scan.npy").z_mm), distance_mm == 0)
