"""Reading users' files, beside a library call that is told the layout and checks nothing."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from benchmarks.harness import Figure, median_ms
from catchline.formats.images import read_image, write_image
from catchline.formats.sheets import read_sheet, write_table
from catchline.formats.surfaces import read_surface
from catchline.formats.waveforms import read_waveform
from catchline.stations.crab import CRAB

Job = Callable[[], object]


def run(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for scale in (1,) if quick else (1, 10):
            repeats = 2 if quick else 10 // scale + 2
            for name, ours, peers in _cases(Path(folder), scale):
                ours_ms, *peers_ms = median_ms(ours, *peers.values(), repeats=repeats)
                peer_ms, peer = min(zip(peers_ms, peers, strict=True))
                yield Figure(name, ours_ms, "ms", "simulated", peer, peer_ms)


def _cases(folder: Path, scale: int) -> Iterator[tuple[str, Job, dict[str, Job]]]:
    """Each case's jobs are run before the next case is made."""
    rng = np.random.default_rng(scale)
    text = folder / "numbers.csv"

    def text_peers(header: bool) -> dict[str, Job]:
        return {
            "np.loadtxt": lambda: np.loadtxt(text, delimiter=",", skiprows=int(header)),
            "pandas": lambda: pd.read_csv(text, header=0 if header else None).to_numpy(),
        }

    np.savetxt(text, rng.normal(0, 300, (2500 * scale, 2)), "%.6g", ",", header="a,b", comments="")
    yield f"Read a 2 x {2500 * scale:,} CSV stroke", lambda: read_waveform(text), text_peers(True)

    np.savetxt(text, rng.normal(0, 99, (10**5 * scale, 3)), "%.3f", ",")
    yield f"Read {10**5 * scale:,} x,y,z lines", lambda: read_surface(text), text_peers(False)

    z_mm = rng.normal(250, 1, (600 * scale, 640)).astype(np.float32)
    scan = f"a {len(z_mm):,} x 640"
    np.savetxt(text, z_mm, "%.4f", ",")
    yield f"Read {scan} CSV scan", lambda: read_surface(text), text_peers(False)

    array = folder / "scan.npy"
    np.save(array, z_mm)
    yield f"Read {scan} .npy scan", lambda: read_surface(array), {"np.load": lambda: np.load(array)}

    z_mm[:, :200] = np.nan
    grid = pd.DataFrame(z_mm, np.arange(len(z_mm)) / 2, np.arange(640) / 4)
    grid.to_csv(text, float_format="%.3f", index_label="Y\\X")
    peers: dict[str, Job] = {"pandas": lambda: pd.read_csv(text, index_col=0).to_numpy()}
    yield f"Read {scan} Gocator export", lambda: read_surface(text), peers

    width = round(1280 * scale**0.5)
    blobs = rng.integers(0, 256, (120, 160, 3), np.uint8)
    for kind in ("JPEG", "PNG"):
        photo = folder / f"photo.{kind.lower()}"
        write_image(photo, cv2.resize(blobs, (width, width * 3 // 4)))
        peers = {
            "Pillow": lambda photo=photo: np.asarray(ImageOps.exif_transpose(Image.open(photo))),
            "OpenCV": lambda photo=photo: cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB),
        }
        yield f"Read a {width} x {width * 3 // 4} {kind}", partial(read_image, photo), peers

    header = ["back", "weight_g", "sex", "group"]
    weights_g = rng.uniform(90, 300, 1000 * scale).round(1).tolist()
    rows = [[f"{n}.jpg", weight_g, "male", "lot 1"] for n, weight_g in enumerate(weights_g)]
    for n in range(len(rows)):
        (folder / f"{n}.jpg").touch()
    for suffix, peer in ((".csv", pd.read_csv), (".xlsx", pd.read_excel)):
        sheet = folder / f"sheet{suffix}"
        write_table(sheet, header, rows)
        yield (
            f"Read a {suffix} sheet of {len(rows):,} rows",
            lambda sheet=sheet: read_sheet(sheet, CRAB.columns),
            {"pandas": lambda sheet=sheet, peer=peer: peer(sheet).to_dict("records")},
        )
