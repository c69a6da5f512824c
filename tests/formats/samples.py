"""One small, valid file of every kind, with the reader that takes it."""

import lvmio
import matio
import numpy as np
import pypcd4
import soundfile
import trimesh
from nptdms import ChannelObject, TdmsWriter

from catchline.core.columns import Column
from catchline.formats.images import read_image, write_image
from catchline.formats.sheets import read_sheet, write_table
from catchline.formats.surfaces import read_surface
from catchline.formats.waveforms import read_waveform

COLUMNS = (
    Column("file", "file", ""),
    Column("weight_g", "number", ""),
    Column("shell", "flag", ""),
)
READERS = {
    "sheet": lambda path: read_sheet(path, COLUMNS),
    "stroke": read_waveform,
    "photo": read_image,
    "scan": read_surface,
}
_RNG = np.random.default_rng(0)
_TABLE = _RNG.normal(200, 20, (30, 20)).round(2)


def _lines(pattern, count=30):
    return "".join(pattern.format(*row, n=n) + "\n" for n, row in enumerate(_TABLE[:count]))


_PROFILE = ";".join(["{}"] * 20)
# The layouts that Catchline parses itself. A name begins with its reader.
TEXTS = {
    "sheet-plain.csv": "Lot 3\nid,file,Weight (kg),shell\n" + _lines('{n},a\\{n}.csv,"{}",yes', 4),
    "stroke-plain.csv": "Rate: 1000 Hz\ntime,a,b\nms,V,V\n" + _lines("{n},{},{}"),
    "stroke-european.csv": _lines("{};{};ok").replace(".", ","),
    "stroke-mono.csv": _lines("{}"),
    "stroke-labels.txt": "Ready\n" + _lines("10:00:00.{n:02} -> A:{} B:{}"),
    "stroke-clock.txt": _lines("2027-01-02 10:00:00.{n:02}\t{}\t{}"),
    "stroke-long.csv": "fs=1.3 kS/s\nt,ch,v\n" + _lines("{n},a,{}\n{n},b,{}"),
    "stroke-side.csv": "Sample Interval,1e-3,,0,1\n" + _lines(",,,{n}.5,{}"),
    "scan-matrix.csv": _lines(_PROFILE, 6),
    "scan-points.csv": "x (mm),y (mm),z (mm)\n" + _lines("{},{},{}"),
    "scan-gocator.csv": "Info\nEnd\nY\\X,0,1,2,3\n" + _lines("{n},{},,{},{}", 6) + "End\n",
    "scan-blocks.csv": "\n".join(
        _lines(row, 3) for row in (_PROFILE, ";".join(["{n}.000"] * 20), _PROFILE)
    ),
}


def write_binaries(folder):
    """Files that libraries parse. A name begins with its reader."""
    a, b, _ = (points := _TABLE[:, :3].astype(np.float32)).T.copy()
    write_table(folder / "sheet-book.xlsx", ["file", "weight_g"], [["a.csv", 1.5]])
    np.save(folder / "stroke-array.npy", points)
    np.save(folder / "scan-array.npy", _TABLE)
    soundfile.write(folder / "stroke-sound.wav", points / 1000, 1300)
    lvmio.write_lvm(folder / "stroke-labview.lvm", {"a": a.tolist(), "b": b.tolist()})
    with TdmsWriter(folder / "stroke-labview.tdms") as writer:
        writer.write_segment([ChannelObject("run", "a", a), ChannelObject("run", "b", b)])
    for version in ("v7", "v7.3"):
        matio.save_to_mat(str(folder / f"stroke-{version}.mat"), {"a": a, "b": b}, version=version)
    for suffix in ("jpg", "png", "bmp", "tif"):
        write_image(folder / f"photo-grey.{suffix}", _TABLE.astype(np.uint8))
    for encoding in ("ascii", "binary", "binary_compressed"):
        cloud = pypcd4.PointCloud.from_xyz_points(points.round(-1))
        cloud.save(folder / f"scan-{encoding}.pcd", pypcd4.Encoding(encoding))
    for suffix in ("ply", "stl", "obj", "glb"):
        trimesh.creation.box([100, 50, 20]).export(folder / f"scan-mesh.{suffix}")
