"""Input past a limit is refused within a cap on memory and time that reading it would break."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import h5py
import numpy as np
import openpyxl
import pytest

from catchline.formats import limits

CAPPED = """
import json, resource, sys
from pathlib import Path
import lvmio, matio, nptdms, soundfile
from catchline.core.errors import InputError
from tests.formats.samples import READERS

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 400_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
messages = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        READERS[path.name.partition("-")[0]](path)
        messages[path.name] = "read"
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""


def sparse(path, head, size):
    with path.open("wb") as file:
        file.write(head)
        file.truncate(size)


def npy(path, shape):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)


def png(path, side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 2, 0, 0, 0), b"IDAT"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def wav(path, size=200_000_000):
    layout = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, 1300, 2600, 2, 16)
    head = b"RIFF" + struct.pack("<I", size + 36) + b"WAVE" + layout
    sparse(path, head + b"data" + struct.pack("<I", size), size + 44)


def tdms(path, count=400_000_000):
    name = b"/'run'/'a'"
    meta = struct.pack(f"<II{len(name)}sIIIQI", 1, len(name), name, 20, 1, 1, count, 0)
    lead_in = struct.pack("<4sIIQQ", b"TDSm", 14, 4713, len(meta) + count, len(meta))
    sparse(path, lead_in + meta, 28 + len(meta) + count)


def mat(path):
    packed = zlib.compress(struct.pack("<II", 14, 2**31))
    path.write_bytes(
        b"MATLAB".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(packed)) + packed
    )


def mat_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("run/a", (10**9,), float)


def stray_cell(path, cell):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[cell] = "file", "x"
    book.save(path)


def merged_workbook(path):
    stray_cell(path, "A100000")
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    merges = b"</sheetData><mergeCells>%b</mergeCells>" % (b'<mergeCell ref="A2:A99999"/>' * 9999)
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(b"</sheetData>", merges))


def mat_of_cells(path):
    variable = struct.pack("<12I", 14, 40, 6, 8, 1, 0, 5, 8, 30_000, 30_000, 1, 0)
    path.write_bytes(b"MATLAB".ljust(124) + b"\0\1IM" + variable)


def packed_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(26):
            part.write(bytes(10_000_000))


def text(content):
    return lambda path: path.write_text(content())


PCD = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nPOINTS {}\n"
PCD += "DATA binary_compressed\n"
TOO_LARGE = {
    "photo-file.jpg": (limits.FILE_BYTES, lambda path: sparse(path, b"", 10**9)),
    "photo-wide.png": (limits.PIXELS, lambda path: png(path, 9_000)),
    "photo-vast.png": (limits.PIXELS, lambda path: png(path, 60_000)),
    "scan-range.png": (limits.POINTS, lambda path: png(path, 8_000)),
    "scan-file.csv": (limits.TEXT_BYTES, lambda path: sparse(path, b"1,2,3\n", 450_000_000)),
    "scan-cells.csv": (limits.TEXT_CELLS, text(lambda: ("1" + "," * 9999 + "\n") * 5000)),
    "scan-array.npy": (limits.POINTS, lambda path: npy(path, (10**5, 10**5))),
    "scan-cloud.pcd": (limits.POINTS, text(lambda: PCD.format(10**9))),
    "scan-packed.pcd": (limits.FILE_BYTES, text(lambda: PCD.format(9) + "~" * 8)),
    "scan-mesh.ply": (limits.POINTS, text(lambda: "ply\nelement vertex 999999999\nend_header\n")),
    "scan-mesh.gltf": (
        limits.POINTS,
        text(lambda: json.dumps({"accessors": [{"type": "VEC3", "count": 10**9}]})),
    ),
    "stroke-lines.csv": (limits.TEXT_LINES, text(lambda: "12\n" * 12_000_000)),
    "stroke-line.csv": (limits.LINE_CHARACTERS, text(lambda: "12," * 12_000_000)),
    "stroke-samples.csv": (limits.SAMPLES, text(lambda: ("1," * 99 + "1\n") * 350_000)),
    "stroke-array.npy": (limits.SAMPLES, lambda path: npy(path, (10**9, 2))),
    "stroke-image.npy": (limits.CHANNELS, lambda path: np.save(path, np.ones((300, 300)))),
    "stroke-sound.wav": (limits.SAMPLES, wav),
    "stroke-labview.tdms": (limits.SAMPLES, tdms),
    "stroke-v7.mat": (limits.UNPACKED_BYTES, mat),
    "stroke-v73.mat": (limits.UNPACKED_BYTES, mat_73),
    "sheet-file.csv": (limits.SHEET_BYTES, lambda path: sparse(path, b"file\n", 450_000_000)),
    "sheet-lines.csv": (limits.SHEET_LINES, text(lambda: "file\n" + "ab\n" * 9_000_000)),
    "sheet-rows.csv": (limits.SHEET_ROWS, text(lambda: "file\n" + "ab\n" * 200_001)),
    "sheet-columns.csv": (limits.SHEET_COLUMNS, text(lambda: "file," * 300_000)),
    "sheet-line.csv": (limits.LINE_CHARACTERS, text(lambda: "file," * 9_000_000)),
    "sheet-merged.xlsx": (limits.SHEET_CELLS, merged_workbook),
    "stroke-cells.mat": (limits.UNPACKED_BYTES, mat_of_cells),
    "stroke-words.csv": (limits.OTHER_LINES, text(lambda: "a1,b1\n" * 2_000_000)),
    "stroke-stamps.txt": (limits.LABELLED_SAMPLES, text(lambda: "1:00:00.1> 1\n" * 2_100_000)),
    "scan-mesh.obj": (limits.POINTS, text(lambda: "v \n" * 20_000_001)),
    "sheet-low.xlsx": (limits.SHEET_ROWS, lambda path: stray_cell(path, "XFD1048576")),
    "sheet-wide.xlsx": (limits.SHEET_CELLS, lambda path: stray_cell(path, "XFD100000")),
    "sheet-packed.xlsx": (limits.UNPACKED_BYTES, packed_workbook),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("large")
    for name, (_, write) in TOO_LARGE.items():
        write(folder / name)
    (folder / "scan-large.csv").write_text("x,y,z\n" + "1.25,2.5,250.125\n30,40,260\n" * 500_000)
    command = [sys.executable, "-c", CAPPED, folder]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    for path in folder.iterdir():
        path.unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", TOO_LARGE)
def test_the_refusal_states_the_limit(messages, name):
    limit = TOO_LARGE[name][0]
    assert f"{limit.most:,}" in messages[name]
    assert messages[name].endswith(limit.reason.english.partition("{most:,}")[2])


def test_a_million_points_fit_under_the_same_cap(messages):
    assert messages["scan-large.csv"] == "read"


def test_the_manual_states_every_limit(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/generated/limits.md").read_text("utf-8")
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"{limit.most:_}" in manual


def test_plain_files_import_no_heavy_library(tmp_path):
    script = """
import sys, numpy as np
from pathlib import Path
from catchline.formats import images, sheets, surfaces, waveforms
noise = np.random.default_rng(0).random((60, 40)) + 200
waveforms.write_waveform(Path("a.csv"), noise[:, :2], "ab")
images.write_image(Path("a.jpg"), noise.astype(np.uint8))
np.save("a.npy", noise)
waveforms.read_waveform(Path("a.csv")), images.read_image(Path("a.jpg"))
surfaces.read_surface(Path("a.npy"))
print(*{"pandas", "scipy", "trimesh", "h5py", "openpyxl", "nptdms"} & set(sys.modules))
"""
    assert not subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip()
