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
POINTS_MM = RNG.normal(0, 50, (200, 3)).round(3)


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
    "missing points": text_of([[0, 0, 0], *POINTS_MM, [1, 2, -99999.9999], [1, 2, "NaN"]]),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_point_lists(read, name):
    assert_allclose(read(CLOUDS[name]).points_mm, POINTS_MM)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gocator(end=""), "cut short"),
        (gocator() * 2, "several surfaces"),
        ("x (px),y (px),z (px)\n" + text_of(POINTS_MM), "units .* are unknown"),
        (text_of(DISTANCE_MM) + "1,2,3\n" + text_of(DISTANCE_MM), "Line 31"),
        (np.zeros((50, 3)), "no measured point"),
        (np.ones(50), "shape"),
        (text_of(DISTANCE_MM)[:-100], "cut short in line 30"),
        ("about " + text_of(coded(0)), "Line 1 is"),
        (gocator().replace("Y\\X,-5.0", "Y\\X,"), "X positions"),
    ],
    ids=range(9),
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
